"""scikit-learn's estimators in bakeoff, and bakeoff in scikit-learn."""

import pickle
from pathlib import Path

import bakeoff
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_classifiers_train, parametrize_with_checks

TABLES = Path(__file__).parents[1] / "data/tables"
TEN_TABLES = [
    "banknote",
    "blood_transfusion",
    "breast_w",
    "climate_crashes",
    "cmc",
    "colic",
    "credit_approval",
    "dermatology",
    "ilpd",
    "saheart",
]


def test_lightgbm_enters_on_ten_tables(data):
    tables = [data / f"suite/{name}.csv" for name in TEN_TABLES]
    lightgbm = LGBMClassifier(n_estimators=30, verbose=-1, n_jobs=1)
    run = bakeoff.compare(
        tables, "target", estimators={"lightgbm": lightgbm}, models="tree,logistic", repeats=1
    )

    assert run.leaderboard.query("model == 'lightgbm'")["rank"].notna().sum() == 10
    assert any(
        verdict.best == "lightgbm" and "lightgbm leads" in verdict.text for verdict in run.verdicts.values()
    )
    assert run.table("evaluate/ranks").set_index("model").tasks["lightgbm"] == 10
    (diagram,) = (run.folder / "report/figures").glob("*critical*.svg")
    assert "lightgbm" in diagram.read_text()


def test_an_estimator_scores_as_in_scikit_learn_and_predicts_when_it_wins(tmp_path):
    frame = pd.read_csv(TABLES / "wdbc.csv")
    x, y = frame.drop(columns="diagnosis"), frame.diagnosis
    mine = make_pipeline(StandardScaler(), LogisticRegression(class_weight={y[0]: 2}))
    run = bakeoff.compare(
        frame, "diagnosis", estimators={"mine": mine}, models="tree-coarse", repeats=1, out=tmp_path
    )

    tests = [fold.row.to_numpy() for _, fold in run.table("featurize/splits").groupby("fold")]
    folds = [(np.setdiff1d(frame.index, test), test) for test in tests]
    expected = (cross_val_predict(mine, x, y, cv=folds) == y).mean()
    assert run.leaderboard.set_index("model").value["mine"] == pytest.approx(expected)
    assert (run.verdict.best, run.verdict.saved) == ("mine", "tree-coarse")

    np.testing.assert_allclose(
        run.predict(x).filter(like="p_"), clone(mine).fit(x, y).predict_proba(x), atol=1e-9
    )
    with pytest.warns(match="predicting with tree-coarse"):
        assert bakeoff.open(tmp_path).predict(x).equals(run.predict(x, model="tree-coarse"))
    assert {file.suffix for file in tmp_path.glob("[!pr]*/**/*") if file.is_file()} == {".parquet"}


class Numbered(RidgeClassifier):
    """Takes only the labels 0, 1, …, as XGBoost does."""

    def fit(self, X, y):
        if y.dtype.kind != "i":
            raise ValueError("the labels must be numbers")
        return super().fit(X, y)


class Islands:
    """A rule that gives only classes, and owes nothing to scikit-learn."""

    def fit(self, X, y):
        self.usual = pd.Series(y).groupby(X.island.to_numpy()).agg(lambda labels: labels.mode()[0])

    def predict(self, X):
        return self.usual[X.island].to_numpy()


def test_awkward_estimators_run_or_say_why_not():
    frame = pd.read_csv(TABLES / "penguins.csv").sample(frac=1, random_state=1)
    estimators = {
        "margins": RidgeClassifier(),
        "numbered": Numbered(),
        "rule": Islands(),
        "coin": DummyClassifier(strategy="uniform"),
        "broken": LogisticRegression(C=-1),
    }
    keywords = {"estimators": estimators, "models": "logistic", "repeats": 1, "test": frame[300:]}
    run, again = (bakeoff.compare(frame[:300], "species", **keywords) for _ in range(2))
    board = run.leaderboard.set_index("model")
    assert board.value["margins"] > 0.95 and board.value["numbered"] > 0.9 and 0.6 < board.value["rule"] < 0.8
    assert board.status["broken"] == "failed" and "'C' parameter" in board.reason["broken"]
    assert run.scores.equals(again.scores)
    assert (
        run.table("evaluate/schemes").query("model == 'margins' and metric == 'accuracy'").value.item() > 0.9
    )

    new = frame[300:].assign(island="Atlantis")
    assert (run.predict(new, model="margins").predicted == new.species).mean() > 0.9
    with pytest.raises(ValueError, match="has a model `logistic`"):
        bakeoff.compare(frame, "species", estimators={"logistic": RidgeClassifier()}, models="logistic")


def test_the_classifier_works_in_pipelines_and_searches():
    frame = pd.read_csv(TABLES / "penguins.csv").sample(frac=1, random_state=1)
    x, y = frame.drop(columns="species"), frame.species
    classifier = bakeoff.Classifier(["logistic", "tree-coarse"], repeats=1)
    assert (
        cross_val_score(make_pipeline(StandardScaler(), classifier), x.select_dtypes("number"), y, cv=2).min()
        > 0.9
    )
    search = GridSearchCV(classifier, {"top": [1, 5]}, cv=2).fit(x, y)
    assert search.best_params_ == {"top": 5} and search.best_estimator_.get_params()["repeats"] == 1
    assert (pickle.loads(pickle.dumps(search)).predict_proba(x) == search.predict_proba(x)).all()


KEEPS_ITS_CLASSES = "a named preset keeps its classes, so in a close call they are not the most probable ones"


@parametrize_with_checks(
    [bakeoff.Classifier(["logistic", "tree-coarse"], repeats=1)],
    expected_failed_checks=lambda _: {"check_classifiers_train": KEEPS_ITS_CLASSES},
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_the_default_models_pass_the_check_that_named_ones_cannot():
    check_classifiers_train("Classifier", bakeoff.Classifier(repeats=1))
