"""The 25 classic presets in scikit-learn: the peer that bakeoff is timed and scored against."""

import math
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

# The deterministic models whose definition scikit-learn shares.
SHARED = [
    *("discriminant-linear", "logistic", "bayes-gaussian", "bayes-kernel"),
    *(f"svm-{kind}" for kind in ("linear", "quadratic", "cubic")),
    *(f"svm-gaussian-{scale}" for scale in ("fine", "medium", "coarse")),
    *(f"knn-{kind}" for kind in ("fine", "medium", "coarse", "cosine", "cubic", "weighted")),
]


class KernelNaiveBayes:
    """A Gaussian kernel density for each class and column, summed over distinct values."""

    def fit(self, x: Any, y: Any) -> Self:
        self.classes, counts = np.unique(y, return_counts=True)
        self.log_prior = np.log(counts / len(y))
        self.densities = [[self.density(column) for column in x[y == c].T] for c in self.classes]
        return self

    @staticmethod
    def density(column: Any) -> tuple[Any, Any, float]:
        spread = np.median(np.abs(column - np.median(column))) / 0.6745 or np.ptp(column)
        values, counts = np.unique(column, return_counts=True)
        return values, counts / len(column), spread * (4 / (3 * len(column))) ** 0.2 or 1.0

    def predict(self, x: Any) -> Any:
        score = np.tile(self.log_prior, (len(x), 1))
        for j, column in enumerate(x.T):
            points, back = np.unique(column, return_inverse=True)
            for c, densities in enumerate(self.densities):
                values, weights, width = densities[j]
                blocks = np.array_split(points, len(points) // 256 + 1)
                sums = [np.exp(-0.5 * ((block[:, None] - values) / width) ** 2) @ weights for block in blocks]
                score[:, c] += np.log(np.concatenate(sums) / width + 1e-300)[back]
        return self.classes[score.argmax(1)]


def inverse_square(distance: Any) -> Any:
    return 1 / np.maximum(distance, 1e-12) ** 2


def presets(p: int, rows: int, onedal: bool = False) -> dict[str, Any]:
    from imblearn.ensemble import RUSBoostClassifier
    from sklearn import discriminant_analysis, ensemble, neighbors, svm
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    forest, nearest, svc = ensemble.RandomForestClassifier, neighbors.KNeighborsClassifier, svm.SVC
    if onedal:
        import sklearnex.ensemble
        import sklearnex.neighbors
        import sklearnex.svm

        forest = sklearnex.ensemble.RandomForestClassifier
        nearest, svc = sklearnex.neighbors.KNeighborsClassifier, sklearnex.svm.SVC

    def tree(splits: int) -> Any:
        return DecisionTreeClassifier(max_leaf_nodes=splits + 1, min_samples_split=10, random_state=0)

    def machine(**settings: Any) -> Any:
        return make_pipeline(StandardScaler(), svc(C=1, cache_size=1000, **settings))

    def knn(k: int, **settings: Any) -> Any:
        return make_pipeline(StandardScaler(), nearest(min(k, rows), **settings))

    def subspace(model: Any) -> Any:
        half = math.ceil(p / 2)
        return ensemble.BaggingClassifier(model, 30, bootstrap=False, max_features=half, random_state=0)

    boosting = {"n_estimators": 30, "learning_rate": 0.1, "random_state": 0}
    linear = discriminant_analysis.LinearDiscriminantAnalysis
    quadratic = discriminant_analysis.QuadraticDiscriminantAnalysis
    return {
        "tree-fine": tree(100),
        "tree-medium": tree(20),
        "tree-coarse": tree(4),
        "discriminant-linear": linear(),
        "discriminant-quadratic": quadratic(solver="eigen", shrinkage=1e-4),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(C=1e6, max_iter=200)),
        "bayes-gaussian": GaussianNB(),
        "bayes-kernel": KernelNaiveBayes(),
        "svm-linear": machine(kernel="linear"),
        "svm-quadratic": machine(kernel="poly", degree=2, coef0=1, gamma=1 / p),
        "svm-cubic": machine(kernel="poly", degree=3, coef0=1, gamma=1 / p),
        "svm-gaussian-fine": machine(gamma=16 / p),
        "svm-gaussian-medium": machine(gamma=1 / p),
        "svm-gaussian-coarse": machine(gamma=1 / (16 * p)),
        "knn-fine": knn(1),
        "knn-medium": knn(10),
        "knn-coarse": knn(100),
        "knn-cosine": knn(10, metric="cosine"),
        "knn-cubic": knn(10, p=3),
        "knn-weighted": knn(10, weights=inverse_square),
        "boosted-trees": ensemble.AdaBoostClassifier(tree(20), **boosting),
        "bagged-trees": forest(30, random_state=0),
        "subspace-discriminant": subspace(linear()),
        "subspace-knn": subspace(nearest(1)),
        "rusboosted-trees": RUSBoostClassifier(tree(20), **boosting),
    }


class Task(NamedTuple):
    """A task of a bakeoff run: the same predictors and the same folds."""

    x: Any
    y: Any
    classes: list[str]
    tests: list[Any]

    def folds(self) -> list[tuple[Any, Any]]:
        return [(np.setdiff1d(np.arange(len(self.y)), test), test) for test in self.tests]


def tasks_of(run: Path) -> dict[str, Task]:
    columns = pd.read_parquet(run / "featurize/columns.parquet").query("role == 'predictor'")
    splits = pd.read_parquet(run / "featurize/splits.parquet").query("scheme == 'main' and repeat == 0")
    tasks = {}
    for task in pd.read_parquet(run / "featurize/tasks.parquet").itertuples():
        frame = pd.read_parquet(run / f"featurize/features/{task.task}.parquet")
        x = pd.get_dummies(frame[columns[columns.task == task.task].column]).astype(float)
        y = pd.Categorical(frame[task.target], task.classes).codes
        tests = [fold.row.to_numpy() for _, fold in splits[splits.task == task.task].groupby("fold")]
        tasks[task.task] = Task(np.ascontiguousarray(x.fillna(x.median())), y, list(task.classes), tests)
    return tasks


def fit(name: str, x: Any, y: Any, train: Any, test: Any, onedal: bool) -> tuple[str, Any, Any, float]:
    warnings.filterwarnings("ignore")
    model = presets(x.shape[1], len(train), onedal)[name]
    start = time.perf_counter()
    try:
        predicted = model.fit(x[train], y[train]).predict(x[test])
    except (ValueError, IndexError, np.linalg.LinAlgError):
        predicted = np.full(len(test), -1)
    return name, test, predicted, time.perf_counter() - start


class Battery(NamedTuple):
    # Each model's class for each row, or -1 where it failed or did not run.
    predicted: dict[str, Any]
    seconds: dict[str, float]
    wall: float
    finished: bool


def battery(task: Task, jobs: int, limit: float = math.inf, onedal: bool = False) -> Battery:
    """Runs every preset on every fold. The wall time leaves out Python's start-up and the reading of
    the table. Past `limit` seconds it stops, and the wall time is then a lower bound."""
    names, folds = list(presets(1, 1)), task.folds()
    predicted = {name: np.full(len(task.y), -1) for name in names}
    seconds = dict.fromkeys(names, 0.0)
    with Parallel(jobs, return_as="generator_unordered") as pool:
        # This starts the workers.
        list(pool(delayed(fit)("bayes-gaussian", task.x, task.y, *fold, onedal) for fold in folds))
        start = time.perf_counter()
        fits = pool(delayed(fit)(name, task.x, task.y, *fold, onedal) for name in names for fold in folds)
        for name, test, classes, taken in fits:
            predicted[name][test] = classes
            seconds[name] += taken
            if time.perf_counter() - start > limit:
                return Battery(predicted, seconds, time.perf_counter() - start, False)
        return Battery(predicted, seconds, time.perf_counter() - start, True)
