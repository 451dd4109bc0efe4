"""Single commands and single models, each beside what a Python user would write for it."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peer
import pyarrow as pa
import pyarrow.parquet as pq
from shapes import generated
from timing import BAKEOFF, CORES, Measured, Tables, figure, measure, process, timed


def against(work: str, ours: Measured, rival: str = "", theirs: float | None = None) -> Tables:
    row = {"Work": work, "bakeoff, s": figure(ours.wall), "Peak MiB": figure(ours.peak_mib), "Peer": rival}
    if theirs is not None:
        row |= {"Peer, s": figure(theirs), "Times as fast": figure(theirs / ours.wall)}
    return {"Other work": [row]}


def commands(folder: Path) -> Tables:
    """Each on a small input and a large one. bakeoff's time includes its start-up, and the peer's does not."""
    small, large = (generated("tall", folder, slice(rows)) for rows in (1000, 1_000_000))
    results = [
        *(import_table(table, rows, folder) for table, rows in [(small, 1000), (large, 1_000_000)]),
        *predict({1000: small, 1_000_000: large}, folder),
        *(test(rows, folder) for rows in (1000, 1_000_000)),
        *(differ(rows, folder) for rows in (1000, 50_000)),
        *(search(documents, folder) for documents in (1000, 100_000)),
    ]
    return {"Other work": [row for tables in results for row in tables["Other work"]]}


def large_import(folder: Path) -> Tables:
    return import_table(generated("tall", folder), 1_000_000, folder)


def import_table(table: Path, rows: int, folder: Path) -> Tables:
    pipeline = folder / "import.toml"
    pipeline.write_text(f"table = [{{ path = '{table}', target = 'y' }}]")
    ours = process("gen", pipeline, "--out", folder / f"import-{rows}", "--force")
    theirs = timed(lambda: pd.read_csv(table).to_parquet(folder / "pandas.parquet"))
    return against(f"Import, {rows:,} × 20", ours, "pandas", theirs)


def predict(tables: dict[int, Path], folder: Path) -> list[Tables]:
    """From a CSV file of rows to one of probabilities, with a model of 10,000 rows."""
    training, out = generated("tall", folder, slice(10_000)), folder / "predicted.csv"
    frame, results = pd.read_csv(training), []
    for model in ("logistic", "bagged-trees"):
        measure(BAKEOFF, "compare", training, "--target", "y", "--models", model, "--out", folder / model)
        rival = peer.presets(20, len(frame))[model].fit(frame.drop(columns="y"), frame.y)
        for rows, table in tables.items():

            def with_pandas(table: Path = table, rival: Any = rival) -> None:
                probabilities = pd.DataFrame(rival.predict_proba(pd.read_csv(table).drop(columns="y")))
                probabilities.assign(predicted=probabilities.idxmax(axis=1)).to_csv(out)

            ours = process("predict", folder / model, table, "--out", out)
            work = f"`predict` with `{model}`, {rows:,} rows"
            results.append(against(work, ours, "pandas and scikit-learn", timed(with_pandas)))
    return results


def test(rows: int, folder: Path) -> Tables:
    from statsmodels.stats.contingency_tables import mcnemar

    table = folder / "answers.csv"
    answers = np.random.default_rng(1).choice(["no", "yes"], (rows, 3))
    pd.DataFrame(answers, columns=["truth", "a", "b"]).to_csv(table, index=False)

    def with_pandas() -> None:
        frame = pd.read_csv(table)
        mcnemar(pd.crosstab(frame.a == frame.truth, frame.b == frame.truth))

    ours = process("test", "mcnemar-exact", table, "--truth", "truth")
    return against(f"`test mcnemar-exact`, {rows:,} rows", ours, "pandas and statsmodels", timed(with_pandas))


def differ(rows: int, folder: Path) -> Tables:
    halves = [generated("tall", folder, slice(start, start + rows)) for start in (0, rows)]
    return against(
        f"`differ`, two tables of {rows:,} × 21",
        process("differ", *halves, "--out", folder / f"differ-{rows}", "--force"),
    )


def search(documents: int, folder: Path) -> Tables:
    pipeline, run = folder / "collection.toml", folder / f"collection-{documents}"
    size = f"{{ documents = {documents}, queries = 50, judged = 10 }}"
    pipeline.write_text(f"collection = [{{ synthetic = {size} }}]")
    measure(BAKEOFF, "run", pipeline, "--out", run)
    query = pd.read_parquet(run / "gen/queries").text[0]
    return against(f"`search` with the winner, {documents:,} documents", process("search", run, query))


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


def simulate(folder: Path) -> Tables:
    pipeline = folder / "million.toml"
    pipeline.write_text("search = [{ name = 'six', k = 6, queries = 1_000_000, processes = [] }]")
    ours = process("gen", pipeline, "--out", folder / "run", "--force")
    return against(
        "A million simulated queries to Parquet",
        ours,
        "NumPy and pyarrow",
        timed(lambda: simulate_with_numpy(folder)),
    )


def tune(folder: Path, limit: float) -> Tables:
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
        ours = process(stage, pipeline, "--out", folder / "run", "--force")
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
    return against(
        "30 SVM tuning steps", ours, f"Optuna, {len(study.trials)} steps", time.perf_counter() - start
    )


def one_model(model: str, table: str, target: str, folder: Path) -> Tables:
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
        ours = process(stage, pipeline, "--out", folder / "run", "--force")
    (task,) = peer.tasks_of(folder / "run").values()
    theirs = timed(lambda: cross_val_predict(rival, task.x, task.y, cv=task.folds(), n_jobs=CORES))
    return against(f"{model.capitalize()} on {Path(table).stem}", ours, f"`{type(rival).__name__}`", theirs)
