"""On identical folds, the models whose definition scikit-learn shares predict what it predicts."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import peer


def has_tied_neighbours(pipeline, x):
    """Whether the k-th neighbour is no nearer than the next, so that the choice between them is arbitrary."""
    model = pipeline[-1]
    distances, _ = model.kneighbors(pipeline[0].transform(x), model.n_neighbors + 1)
    return np.isclose(distances[:, -1], distances[:, -2], rtol=1e-9, atol=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("table, target", [("wdbc", "diagnosis"), ("vehicle", "Class"), ("spambase", "type")])
def test_predictions_agree_ties_aside(bakeoff, data, tmp_path, table, target):
    models = ",".join([*peer.SHARED, "discriminant-quadratic"])
    flags = ["--target", target, "--models", models, "--repeats", 1, "--out", tmp_path]
    bakeoff("compare", data / f"tables/{table}.csv", *flags)
    task = peer.tasks_of(tmp_path)[table]
    ours = pd.read_parquet(tmp_path / "train/predictions").pivot(
        index="row", columns="model", values="predicted"
    )

    shares = {}
    for name in ours.columns.drop("majority"):
        agrees = []
        for train, test in task.folds():
            model = peer.presets(task.x.shape[1], len(train))[name]
            if name == "logistic":
                # The benchmark's peer stops early. This one runs on to the maximum of the likelihood.
                model.steps[-1] = ("logistic", LogisticRegression(C=1e6, solver="newton-cholesky", tol=1e-8))
            if name == "discriminant-quadratic":
                # The benchmark's peer shrinks the covariances.
                model.set_params(solver="svd", shrinkage=None, tol=0)
            if name.startswith("svm"):
                # Otherwise a tied vote goes to the first class.
                model.set_params(svc__break_ties=True)
            try:
                theirs = np.array(task.classes)[model.fit(task.x[train], task.y[train]).predict(task.x[test])]
            except np.linalg.LinAlgError:
                continue
            tied = (
                has_tied_neighbours(model, task.x[test])
                if name.startswith("knn")
                else np.zeros(len(test), bool)
            )
            agrees.extend((theirs == ours[name].to_numpy()[test])[~tied])
        shares[name] = round(np.mean(agrees), 4)
    print(shares)
    assert not {name: share for name, share in shares.items() if not share >= 0.99}
