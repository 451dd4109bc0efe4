"""Measures how often a useless set of predictors is said to add something, and whether a target sensitivity holds.

Every table is synthetic. Two predictors tell the outcome, and four more are either noise or noisy copies of them.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def table(rows: int, copies: bool, rng: np.random.Generator) -> pd.DataFrame:
    useful = rng.normal(size=(rows, 2))
    useless = rng.normal(size=(rows, 4)) + copies * np.tile(useful, 2)
    frame = pd.DataFrame(np.hstack([useful, useless]).round(3), columns=["a1", "a2", "b1", "b2", "b3", "b4"])
    return frame.assign(y=(rng.random(rows) < expit(useful @ [1.0, 0.7] - 1)).astype(int))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bakeoff", default="target/release/bakeoff")
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--models", default="logistic,discriminant,bayes-gaussian,knn-medium,tree-coarse")
    settings = parser.parse_args()

    rng = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pipeline = f"[splits]\nrepeats = 1\n[train]\nmodels = {settings.models.split(',')}\n"
        pipeline += "threshold = 'sensitivity=0.9'\n[evaluate]\nmetric = 'auc'\nfeatures.useful = ['a*']\n"
        for number in range(settings.tables):
            for part, rows in [("train", settings.rows), ("fresh", 1000)]:
                table(rows, number % 2 == 1, rng).to_csv(folder / f"{part}-{number}.csv", index=False)
            pipeline += f"[[table]]\npath = 'train-{number}.csv'\ntest = 'fresh-{number}.csv'\ntarget = 'y'\n"
        (folder / "rates.toml").write_text(pipeline)
        for stage in ["gen", "featurize", "train", "evaluate"]:
            subprocess.run(
                [settings.bakeoff, stage, folder / "rates.toml", "--out", folder / "run", "-q"], check=True
            )
        differences, verdicts, fresh = (
            pd.read_parquet(folder / f"run/evaluate/{file}.parquet")
            for file in ["feature_sets", "verdicts", "schemes"]
        )

    print(
        f"useless predictors were said to add something in {(differences.low > 0).sum()} of {len(differences)} tables"
    )
    fresh = fresh.query("scheme == 'external' and metric == 'sensitivity'")
    sensitivity = fresh.merge(
        verdicts[["task", "best"]], left_on=["task", "model"], right_on=["task", "best"]
    ).value
    print(
        f"the winner's sensitivity on fresh rows: mean {sensitivity.mean():.3f}, standard error {sensitivity.sem():.3f}"
    )


if __name__ == "__main__":
    main()
