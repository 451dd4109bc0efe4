"""Times the Python package beside the binary, on the same table and settings.

The command reads a Parquet file, and Python starts from a data frame, after its imports. The two take turns.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import bakeoff
import numpy as np
import pandas as pd
from timing import BAKEOFF


def synthetic(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, 10))
    return pd.DataFrame(x).add_prefix("x").assign(diagnosis=x[:, :3].sum(axis=1) > rng.normal(size=rows))


def compare_times(name: str, frame: pd.DataFrame, models: str, turns: int) -> None:
    command, python = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.parquet"
        frame.to_parquet(path)
        for turn in range(turns):
            flags = ["--target=diagnosis", f"--models={models}", f"--out={folder}/command-{turn}", "--quiet"]
            start = time.perf_counter()
            subprocess.run([BAKEOFF, "compare", path, *flags], check=True, stdout=subprocess.DEVNULL)
            middle = time.perf_counter()
            bakeoff.compare(frame, "diagnosis", models=models, out=f"{folder}/python-{turn}", quiet=True)
            command.append(middle - start)
            python.append(time.perf_counter() - middle)
    ours, theirs = statistics.median(python), statistics.median(command)
    print(f"| {name} | `{models}` | {theirs:.2f} | {ours:.2f} | {ours / theirs - 1:+.0%} |")


if __name__ == "__main__":
    print("| Table | Models | Command, s | Python, s | Added |\n|---|---|--:|--:|--:|")
    compare_times("wdbc", pd.read_csv(Path(__file__).parents[1] / "data/tables/wdbc.csv"), "default", 5)
    compare_times("synthetic, 1,000,000 × 10", synthetic(1_000_000), "logistic,tree-medium", 2)
