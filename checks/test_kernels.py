"""The SVM and nearest-neighbour presets against scikit-learn, on the same folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def peers(p):
    def svm(**settings):
        return SVC(break_ties=True, **settings)

    return {
        "svm-linear": svm(kernel="linear"),
        "svm-quadratic": svm(kernel="poly", degree=2, coef0=1, gamma=1 / p),
        "svm-cubic": svm(kernel="poly", degree=3, coef0=1, gamma=1 / p),
        "svm-gaussian-fine": svm(gamma=16 / p),
        "svm-gaussian-medium": svm(gamma=1 / p),
        "svm-gaussian-coarse": svm(gamma=1 / (16 * p)),
        "knn-fine": KNeighborsClassifier(1),
        "knn-medium": KNeighborsClassifier(10),
        "knn-coarse": KNeighborsClassifier(100),
        "knn-cosine": KNeighborsClassifier(10, metric="cosine"),
        "knn-cubic": KNeighborsClassifier(10, p=3),
        "knn-weighted": KNeighborsClassifier(10, weights=lambda d: np.maximum(d, 1e-12) ** -2),
    }


@pytest.mark.parametrize(
    ("name", "target", "folds"), [("wdbc", "diagnosis", 5), ("vehicle", "Class", 5), ("spambase", "type", 1)]
)
def test_predictions_agree_with_scikit_learn(bakeoff, data, tmp_path, name, target, folds):
    path, run = data / f"tables/{name}.csv", tmp_path / "run"
    x = pd.read_csv(path)
    y = x.pop(target)
    models = peers(x.shape[1])
    bakeoff("compare", path, "--target", target, "--models", ",".join(models), "--repeats", 1, "--out", run)
    splits = pd.read_parquet(run / "featurize/splits.parquet").query("scheme == 'main'")
    predictions = pd.concat(map(pd.read_parquet, (run / "train/predictions").rglob("*.parquet")))
    predictions = predictions.query("scheme == 'main' and variant == 'none'")

    for model, peer in models.items():
        agreements = []
        for fold, listed in list(splits.groupby("fold"))[:folds]:
            train = x.index.difference(listed.row)
            ours = predictions[(predictions.model == model) & (predictions.fold == fold)]
            theirs = make_pipeline(StandardScaler(), peer).fit(x.loc[train], y[train])
            agreements.extend(theirs.predict(x.loc[ours.row]) == ours.predicted.to_numpy())
        assert np.mean(agreements) >= 0.99, model
