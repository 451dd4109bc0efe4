"""Counts how often `bakeoff differ` reports a difference, on synthetic tables whose answer is known.

Usage: python scripts/differ_level.py BINARY [SEEDS [CASE...]]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

BINARY = Path(sys.argv[1]).resolve()
Tables = Callable[[Path, int], list[Path]]


def bakeoff(folder: Path, *words: object) -> str:
    command = [str(word) for word in (BINARY, *words, "--quiet")]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def searches(process: str) -> Tables:
    def tables(folder: Path, seed: int) -> list[Path]:
        (folder / "ten.toml").write_text('[[search]]\nname = "ten"\nk = 10\n')
        bakeoff(folder, "gen", "ten.toml", "--seed", seed)
        return [folder / f"runs/ten/gen/tables/ten-{name}.parquet" for name in (process, "complete")]

    return tables


def patients(sizes: tuple[int, int], visits: int = 1, shift: float = 0) -> Tables:
    """Identifiers, five measurements that follow the patient, a rating, rare levels and gaps."""

    def tables(folder: Path, seed: int) -> list[Path]:
        rng = np.random.default_rng(seed)
        for side, size in enumerate(sizes):
            rows = size * visits
            traits = rng.normal(size=(size, 5)).repeat(visits, axis=0)
            table = pd.DataFrame(traits + rng.normal(size=(rows, 5)) / 2).add_prefix("x")
            table["x0"] += side * shift * table["x0"].std()
            table["x4"] = table["x4"].mask(rng.random(rows) < 0.1)
            table["rating"] = rng.integers(1, 6, rows)
            table["blood"] = rng.choice(["O", "A", "B", "AB"], size, p=[0.5, 0.4, 0.08, 0.02]).repeat(visits)
            table["patient_id"] = (np.arange(size) + 10_000 * side).repeat(visits)
            table.to_csv(folder / f"{side}.csv", index=False)
        return [folder / "0.csv", folder / "1.csv"]

    return tables


CASES = {
    "grouped": searches("grouped"),
    "ordered": searches("ordered"),
    "unequal": patients((30, 300)),
    "visits": patients((40, 40), visits=5),
    "shifted": patients((200, 200), shift=0.5),
}


def differs(tables: Tables, seed: int) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = json.loads(bakeoff(folder, "differ", *tables(folder, seed), "--seed", seed, "--json"))
    return bool(rows[0]["p"] <= 0.05)


def main() -> None:
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 100
    for case in sys.argv[3:] or CASES:
        alarms = sum(differs(CASES[case], seed) for seed in range(1, seeds + 1))
        print(f"{case}: {alarms} of {seeds}", flush=True)


if __name__ == "__main__":
    main()
