"""Default `compare`, with its dozen models, beside five folds of one LightGBM."""

from pathlib import Path

import pandas as pd
import peer
from lightgbm import LGBMClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_predict
from timing import CORES, Tables, figure, process, timed

TITLE = "The default run"


def default_run(name: str, table: str, target: str, folder: Path) -> Tables:
    run = folder / "run"
    ours = process("compare", table, "--target", target, "--metric", "accuracy", "--out", run, "--force")
    (task,) = peer.tasks_of(run).values()
    accuracies: list[float] = []

    def five_folds() -> None:
        model = LGBMClassifier(n_jobs=CORES, verbose=-1)
        accuracies.append(accuracy_score(task.y, cross_val_predict(model, task.x, task.y, cv=task.folds())))

    theirs = timed(five_folds)
    rows, columns = task.x.shape
    winner = pd.read_parquet(run / "evaluate/leaderboard.parquet").iloc[0]
    row = {
        "Table": name,
        "Rows × columns": f"{rows:,} × {columns:,}",
        "bakeoff, s": figure(ours.wall),
        "LightGBM, s": figure(theirs),
        "Times as long": figure(ours.wall / theirs),
        "Peak MiB": figure(ours.peak_mib),
        "Audit's share": f"{ours.stages['featurize'] / ours.wall:.0%}",
        "Winner's accuracy": f"{winner.value:.1%}",
        "LightGBM's": f"{accuracies[0]:.1%}",
    }
    return {TITLE: [row]}
