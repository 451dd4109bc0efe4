"""Saved models, on public tables."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss


@pytest.fixture
def compare(bakeoff, tmp_path):
    def compare(table, target, models):
        run = tmp_path / "run"
        bakeoff("compare", table, "--target", target, "--models", models, "--repeats", 1, "--out", run)
        return run

    return compare


@pytest.fixture
def predict(bakeoff, tmp_path):
    def predict(run, table, *flags):
        bakeoff("predict", run, table, "--out", tmp_path / "out.parquet", *flags)
        return pd.read_parquet(tmp_path / "out.parquet")

    return predict


def test_identifiers_come_through_and_column_order_does_not_matter(compare, predict, data, tmp_path):
    table = pd.read_csv(data / "tables/titanic.csv")
    run = compare(data / "tables/titanic.csv", "Survived", "logistic")
    table[table.columns[::-1]].drop(columns="Survived").to_csv(tmp_path / "new.csv", index=False)
    found, same = predict(run, tmp_path / "new.csv"), predict(run, data / "tables/titanic.csv")
    assert list(found.PassengerId) == list(table.PassengerId)
    assert list(found.p_1) == list(same.p_1)
    assert (found.predicted.astype(int) == table.Survived).mean() > 0.78
    assert found["flags"].isna().all()


def test_another_model_is_fitted_without_the_training_table(compare, predict, data, tmp_path):
    source = shutil.copy(data / "tables/iris.csv", tmp_path / "iris.csv")
    run = compare(source, "species", "tree-coarse")
    source.unlink()
    found = predict(run, data / "tables/iris.csv", "--model", "knn-fine")
    assert list(found.predicted) == list(found.species)


def test_margins_become_probabilities_that_hold_on_new_rows(compare, predict, data, tmp_path):
    table = pd.read_csv(data / "tables/phoneme.csv").sample(frac=1, random_state=0)
    table[:2000].to_csv(tmp_path / "old.csv", index=False)
    table[2000:].to_csv(tmp_path / "new.csv", index=False)
    found = predict(compare(tmp_path / "old.csv", "class", "svm-gaussian-medium"), tmp_path / "new.csv")
    np.testing.assert_allclose(found.p_0 + found.p_1, 1)
    odds = np.log(found.p_1 / found.p_0).to_frame()
    recalibrated = LogisticRegression(C=1e9).fit(odds, found["class"]).predict_proba(odds)
    assert log_loss(found["class"], found.p_1) < log_loss(found["class"], recalibrated) + 0.01


def test_coefficients_give_the_saved_predictions_and_glucose_matters_most(compare, predict, data, tmp_path):
    table = pd.read_csv(data / "tables/pima.csv").dropna()
    table.to_csv(tmp_path / "pima.csv", index=False)
    run = compare(tmp_path / "pima.csv", "diabetes", "logistic")
    weights = pd.read_parquet(run / "refit/coefficients.parquet").set_index("term").coefficient
    odds = table.assign(**{"(intercept)": 1})[weights.index] @ weights
    saved = predict(run, tmp_path / "pima.csv")
    # Calibration then shrinks the log-odds a little, and keeps their order and the predicted classes.
    assert ((saved.predicted == "pos") == (odds.to_numpy() > 0)).all()
    assert (np.argsort(saved.p_pos.to_numpy()) == np.argsort(odds.to_numpy())).all()
    np.testing.assert_allclose(saved.p_pos, 1 / (1 + np.exp(-odds)), atol=0.08)
    assert pd.read_parquet(run / "refit/importance.parquet").column[0] == "glucose"
    curve = pd.read_parquet(run / "refit/dependence.parquet").query(
        "column == 'glucose' and `class` == 'pos'"
    )
    assert len(curve) > 1
    assert curve.probability.is_monotonic_increasing


def test_the_trees_conditions_select_the_rows_that_it_counts(compare, data):
    run = compare(data / "tables/iris.csv", "species", "tree-coarse")
    nodes, path = pd.read_parquet(run / "refit/trees.parquet"), [pd.read_csv(data / "tables/iris.csv")]
    assert len(nodes) >= 5
    for node in nodes[1:].itertuples():
        column, relation, cut = node.condition.rsplit(" ", 2)
        above = path[node.depth - 1]
        path[node.depth :] = [above[(above[column] < float(cut)) == (relation == "<")]]
        assert len(path[-1]) == node.rows


def test_inputs_are_never_overwritten_and_a_damaged_model_is_refused(bakeoff, compare, data, tmp_path):
    source, new = (shutil.copy(data / "tables/iris.csv", tmp_path / name) for name in ["iris.csv", "new.csv"])
    run = compare(source, "species", "tree-coarse")
    model = run / "refit/models/iris.parquet"
    for out in [source, new, model]:
        before = out.read_bytes()
        assert bakeoff("predict", run, new, "--out", out, check=False).returncode == 2
        assert out.read_bytes() == before
    model.write_bytes(model.read_bytes()[:-20])
    result = bakeoff("predict", run, new, "--out", tmp_path / "out.csv", check=False)
    assert result.returncode == 2
    assert "damaged" in result.stderr
