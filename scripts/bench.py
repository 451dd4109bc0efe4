"""Times bakeoff beside its Python peers, on the same cores, predictors and folds, and prints Markdown.

A case is `paper`, `simulate`, `tune`, a generated shape (wide, classes, categorical, imbalanced), or
TABLE:TARGET, which `boosting=` or `network=` in front narrows to that one model. With no case, it
takes all of the named ones and the tables that ship with the project.
"""

import argparse
import math
import os
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peer
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.datasets import make_classification

ROOT = Path(__file__).parents[1]
BAKEOFF = os.environ.get("BAKEOFF", str(ROOT / "target/release/bakeoff"))
CORES = len(os.sched_getaffinity(0))
SHIPPED = {"iris": "species", "wine": "cultivar", "penguins": "species", "wdbc": "diagnosis"}
SHAPES: dict[str, dict[str, Any]] = {
    "wide": {"n_samples": 200, "n_features": 10_000, "n_informative": 50},
    "classes": {"n_samples": 5000, "n_features": 20, "n_informative": 15, "n_classes": 50},
    "categorical": {"n_samples": 4000, "n_features": 12, "n_informative": 8},
    "imbalanced": {"n_samples": 10_000, "n_features": 20, "n_informative": 8, "weights": [0.98]},
}


def timed(work: Callable[[], object]) -> float:
    """The median wall time of five runs, or of fewer once they have taken ten seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 10:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*arguments: object, out: Path) -> float:
    command = [BAKEOFF, *map(str, arguments), "--out", str(out), "--force", "--quiet"]
    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def generated(shape: str, folder: Path) -> Path:
    x, y = make_classification(**SHAPES[shape], random_state=0)
    frame = pd.DataFrame(x.round(4)).add_prefix("x")
    if shape == "categorical":
        frame = frame.apply(lambda column: pd.qcut(column, 6, labels=list("abcdef")))
    frame.assign(y=y).to_csv(folder / f"{shape}.csv", index=False)
    return folder / f"{shape}.csv"


def against_battery(name: str, ours: float, run: Path, options: argparse.Namespace) -> dict[str, Any]:
    families = pd.read_parquet(run / "train/models.parquet").set_index("model").family
    our_seconds = pd.read_parquet(run / "train/fits").groupby("model").seconds.sum()
    wall, finished, their_seconds, agreement = 0.0, True, pd.Series(0.0, families.index), []
    for task_name, task in peer.tasks_of(run).items():
        result = peer.battery(task, CORES, options.limit, options.onedal)
        wall, finished = wall + result.wall, finished and result.finished
        their_seconds = their_seconds.add(pd.Series(result.seconds), fill_value=0)
        rows = pd.read_parquet(run / "train/predictions" / task_name, columns=["model", "row", "predicted"])
        for model in (model for model in peer.SHARED if (result.predicted[model] >= 0).all()):
            own = rows[rows.model == model]
            agreement.append(
                (np.array(task.classes)[result.predicted[model][own.row]] == own.predicted).mean()
            )
    over = "" if finished else "over "
    row = {"work": name, "bakeoff, s": f"{ours:.3g}", "peer, s": f"{over}{wall:.3g}"}
    row |= {"ratio": f"{over}{wall / ours:.1f}", "same predictions": f"{np.mean(agreement):.1%}"}
    if finished:
        ratios = their_seconds.groupby(families).sum() / our_seconds.groupby(families).sum()
        row["slowest families"] = ", ".join(
            f"{f} {r:.1f}" for f, r in ratios.drop("majority").nsmallest(2).items()
        )
    return row


def against(name: str, ours: float, theirs: float) -> dict[str, Any]:
    return {
        "work": name,
        "bakeoff, s": f"{ours:.3g}",
        "peer, s": f"{theirs:.3g}",
        "ratio": f"{theirs / ours:.1f}",
    }


def simulate_with_numpy(folder: Path) -> None:
    """A million complete searches for six clicks among ten results."""
    draws = np.random.default_rng(1).random((1_000_000, 10))
    before: Any = np.cumsum(draws > 0.5, axis=1) - (draws > 0.5)
    draws[before >= 6] = 0
    rows, ranks = np.nonzero(draws > 0.5)
    clicks = np.zeros(draws.shape, dtype=np.int64)
    clicks[rows, before[rows, ranks]] = ranks + 1
    columns = {
        f"{kind}_{j + 1}": a[:, j] for kind, a in (("draw", draws), ("click", clicks)) for j in range(10)
    }
    pq.write_table(pa.table(columns), folder / "numpy.parquet")


def simulate(folder: Path) -> dict[str, Any]:
    pipeline = folder / "million.toml"
    pipeline.write_text("search = [{ name = 'six', k = 6, queries = 1_000_000, processes = [] }]")
    ours = process("gen", pipeline, out=folder / "run")
    return against("a million queries to Parquet (NumPy)", ours, timed(lambda: simulate_with_numpy(folder)))


def tune(folder: Path, limit: float) -> dict[str, Any]:
    """Both sides take 30 steps of five folds over the same space, with at most a million iterations a fit."""
    import optuna
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    pipeline = folder / "tune.toml"
    pipeline.write_text(
        "search = [{ name = 'two', k = 2, processes = ['grouped'], features = ['enhanced'] }]\n"
        "splits = { holdout = 0.2, repeats = 1 }\ntrain = { models = ['svm-tuned'] }"
    )
    for stage in ("gen", "featurize", "train"):
        ours = process(stage, pipeline, out=folder / "run")
    (task,) = peer.tasks_of(folder / "run").values()
    train, _ = task.folds()[0]

    def accuracy(trial: Any) -> float:
        settings = {"kernel": trial.suggest_categorical("kernel", ["rbf", "linear", "poly"]), "coef0": 1}
        if settings["kernel"] == "rbf":
            settings["gamma"] = trial.suggest_float("scale", 1e-3, 1e3, log=True) ** -2
        if settings["kernel"] == "poly":
            settings |= {"gamma": 1 / task.x.shape[1], "degree": trial.suggest_int("degree", 2, 3)}
        model = SVC(C=trial.suggest_float("c", 1e-3, 1e3, log=True), max_iter=1_000_000, **settings)
        scaler = StandardScaler() if trial.suggest_categorical("standardise", [True, False]) else None
        scores = cross_val_score(make_pipeline(scaler, model), task.x[train], task.y[train], n_jobs=CORES)
        return float(scores.mean())

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
    start = time.perf_counter()
    study.optimize(accuracy, n_trials=30, timeout=limit if math.isfinite(limit) else None)
    return against(f"30 SVM steps (Optuna, {len(study.trials)} steps)", ours, time.perf_counter() - start)


def one_model(model: str, table: str, target: str, folder: Path) -> dict[str, Any]:
    """The train stage beside five fits of LightGBM's defaults, or of the same network for 50 epochs."""
    from lightgbm import LGBMClassifier
    from sklearn.model_selection import cross_val_predict
    from sklearn.neural_network import MLPClassifier

    if model == "boosting":
        settings, rival = "like = 'gradient-boosting'", LGBMClassifier(n_jobs=1, verbose=-1)
    else:
        settings = "like = 'mlp-adam', max_iterations = 50, patience = 0"
        rival = MLPClassifier(max_iter=50, n_iter_no_change=50)
    pipeline = folder / "one.toml"
    pipeline.write_text(
        f"table = [{{ path = '{Path(table).resolve()}', target = '{target}' }}]\nsplits = {{ repeats = 1 }}\n"
        f"train = {{ models = [], model = [{{ name = 'ours', {settings} }}] }}"
    )
    for stage in ("gen", "featurize", "train"):
        ours = process(stage, pipeline, out=folder / "run")
    (task,) = peer.tasks_of(folder / "run").values()
    theirs = timed(lambda: cross_val_predict(rival, task.x, task.y, cv=task.folds(), n_jobs=CORES))
    return against(f"{model} on {Path(table).stem} ({type(rival).__name__})", ours, theirs)


def measure(case: str, folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    run = folder / "run"
    if case == "simulate":
        return simulate(folder)
    if case == "tune":
        return tune(folder, options.limit)
    if case.startswith(("boosting=", "network=")):
        model, labelled = case.split("=", 1)
        table, target = labelled.rsplit(":", 1)
        return one_model(model, table, target, folder)
    if case == "paper":
        ours = process("run", ROOT / "pipelines/feature-positioning.toml", out=run)
        return against_battery("the 16 paper tasks", ours, run, options)
    table, target = (str(generated(case, folder)), "y") if case in SHAPES else case.rsplit(":", 1)
    ours = process("compare", table, "--target", target, "--models", "classic", "--repeats", 1, out=run)
    return against_battery(Path(table).stem, ours, run, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument(
        "--limit", type=float, default=math.inf, help="stop the peer after so many seconds a task"
    )
    parser.add_argument("--onedal", action="store_true", help="patch the peer with scikit-learn-intelex")
    options = parser.parse_args()
    warnings.filterwarnings("ignore")
    shipped = [f"{ROOT}/data/tables/{name}.csv:{target}" for name, target in SHIPPED.items()]
    headings = ["work", "bakeoff, s", "peer, s", "ratio", "same predictions", "slowest families"]
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for case in options.cases or ["paper", *shipped, *SHAPES, "simulate", "tune"]:
        with tempfile.TemporaryDirectory() as folder:
            row = measure(case, Path(folder), options)
        print("|", " | ".join(row.get(heading, "") for heading in headings), "|", flush=True)


if __name__ == "__main__":
    main()
