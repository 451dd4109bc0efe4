"""The audit's decisions on public tables, with no flag but --target."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import audit_rates as rates
from audit_tables import INNOCENT, LEAKS

# File, target, group, dropped columns.
TABLES = [
    ("tables/adult.csv", "income", None, []),
    ("tables/german_credit.csv", "class", None, []),
    ("tables/heart_cleveland.csv", "num", None, []),
    ("tables/ionosphere.csv", "Class", None, ["V2"]),
    ("tables/iris.csv", "species", None, []),
    ("tables/letter.csv", "lettr", None, []),
    ("tables/parkinsons.csv", "status", "subject", ["name"]),
    ("tables/penguins.csv", "species", None, []),
    ("tables/phoneme.csv", "class", None, []),
    ("tables/pima.csv", "diabetes", None, []),
    ("tables/shuttle.csv", "Class", None, []),
    ("tables/spambase.csv", "type", None, []),
    ("tables/titanic.csv", "Survived", None, ["PassengerId", "Name"]),
    ("tables/vehicle.csv", "Class", None, []),
    ("tables/wdbc.csv", "diagnosis", None, []),
    ("tables/wine.csv", "cultivar", None, []),
    ("traps/visits.csv", "dx", "subject", ["record_id"]),
    ("traps/visits_no_signal.csv", "dx", "subject", ["record_id"]),
    ("traps/penguins_raw.csv", "Sex", "Individual ID", ["Sample Number", "Region", "Stage"]),
    ("formats/messy/bank.csv", "y", None, []),
    ("formats/messy/student-mat.csv", "G3", None, []),
    ("formats/messy/ecoli.data", "9", None, ["1"]),
    ("formats/xlsx/Raisin_Dataset.xlsx", "Class", None, []),
    # 240 of its 1,599 rows repeat an earlier one in all eleven measurements.
    ("formats/messy/winequality-red.csv", "quality", "(copy of)", []),
    # In these two a sample or hospital number recurs when the same patient came back.
    ("formats/messy/breast-cancer-wisconsin.data", "11", "1", []),
    ("formats/messy/horse-colic.data", "24", "3", []),
]


@pytest.fixture
def audit(bakeoff, tmp_path):
    """Runs the quickest comparison, and returns a reader of featurize's files."""

    def run(table, target, *flags):
        out = tmp_path / "run"
        quick = ["--models", "majority", "--repeats", 1]
        bakeoff("compare", table, "--target", target, *quick, "--out", out, *flags)
        return lambda name: pd.read_parquet(out / "featurize" / f"{name}.parquet")

    return run


def decisions(read):
    columns = read("columns")
    groups = columns[columns.role == "group"].column.tolist()
    return (groups[0] if groups else None), columns[columns.role == "dropped"].column.tolist()


@pytest.mark.parametrize(("table", "target", "group", "dropped"), TABLES, ids=[row[0] for row in TABLES])
def test_only_true_subjects_group_and_no_real_predictor_is_lost(audit, data, table, target, group, dropped):
    assert decisions(audit(data / table, target)) == (group, dropped)


@pytest.mark.parametrize("table", ["visits", "visits_no_signal"])
@pytest.mark.parametrize("disguised", [False, True])
def test_subjects_are_found_without_their_names(audit, data, tmp_path, table, disguised):
    rows = pd.read_csv(data / f"traps/{table}.csv").rename(columns={"record_id": "a", "subject": "b"})
    if disguised:
        rows = rows.assign(b=rows.b.str[1:].astype(int)).sample(frac=0.8, random_state=1)
    rows.to_csv(tmp_path / "renamed.csv", index=False)
    read = audit(tmp_path / "renamed.csv", "dx")
    assert decisions(read) == ("b", ["a"])
    tested = read("splits").query("scheme == 'main'").merge(read("features/renamed"), on="row")
    assert tested.groupby("b").fold.nunique().eq(1).all()


def test_parkinsons_as_published_is_grouped_by_the_start_of_its_names(audit, data, tmp_path):
    pd.read_csv(data / "tables/parkinsons.csv").drop(columns="subject").to_csv(
        tmp_path / "p.csv", index=False
    )
    task = audit(tmp_path / "p.csv", "status")("tasks").iloc[0]
    assert (task.group, task.groups) == ("name (start)", 32)


def test_unlabelled_penguins_are_counted(audit, data):
    task = audit(data / "traps/penguins_raw.csv", "Sex")("tasks").iloc[0]
    assert (task.rows, task.unlabelled_rows) == (333, 11)


@pytest.mark.parametrize("title", LEAKS)
def test_each_kind_of_leak_is_mostly_stopped(title):
    results = rates.simulate(LEAKS[title], 8, seed=1)
    assert sum(rates.is_missed(case, audited) for case, audited in results) <= 2


@pytest.mark.parametrize("title", INNOCENT)
def test_innocent_tables_are_mostly_left_alone(title):
    assert rates.false_alarms(rates.simulate(INNOCENT[title], 8, seed=1)).total() <= 2


def test_published_tables_are_grouped_as_expected(data):
    wild = pd.read_csv(data / "wild/expected.csv", dtype=str)
    results = rates.audit([(data / "wild" / row.file, row.target) for row in wild.itertuples()])
    pairs = zip(wild.file, wild.group, results, strict=True)
    assert not [
        file for file, group, audited in pairs if not rates.is_grouped_rightly(audited.task.group, group)
    ]


def test_the_standard_tables_keep_their_rows_their_predictors_and_their_random_folds(data):
    names = pd.read_csv(data / "suite/sources.csv").name
    results = rates.audit([(data / f"suite/{name}.csv", "target") for name in names])
    acted = {name: audited.actions - {"second score"} for name, audited in zip(names, results, strict=True)}
    assert {name: actions for name, actions in acted.items() if actions} == {
        "kc1": {"group"},
        "pc1": {"group"},
    }


def test_predict_repeats_what_the_audit_did_to_the_columns(bakeoff, tmp_path):
    rng = np.random.default_rng(1)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=900), unit="D")
    codes = rng.integers(20, size=900)
    y = (days.day_of_week >= 5) | (codes % 3 == 0)
    marker = np.where(rng.random(900) < 0.3, 5 + 0.1 * y, rng.normal(5 + 0.1 * y).round(3))
    rows = pd.DataFrame({"seen": days, "zip": 10_000 + 37 * codes, "marker": marker, "y": y.astype(int)})
    train, new, run = tmp_path / "train.csv", tmp_path / "new.csv", tmp_path / "run"
    rows[:600].to_csv(train, index=False)
    rows[600:].to_csv(new, index=False)
    bakeoff("compare", train, "--target", "y", "--models", "bagged-trees", "--test", new, "--out", run)
    added = " ".join(pd.read_parquet(run / "featurize/transforms.parquet")["transform"])
    assert all(word in added for word in ["weekday", "category", "missing"])
    bakeoff("predict", run, new, "--out", tmp_path / "predicted.csv")
    accuracy = (pd.read_csv(tmp_path / "predicted.csv").predicted == y[600:]).mean()
    external = pd.read_parquet(run / "evaluate/schemes.parquet").query(
        "scheme == 'external' and model == 'bagged-trees' and metric == 'accuracy'"
    )
    assert accuracy == pytest.approx(external.value.item())
    assert accuracy > 0.95


def test_external_rows_are_tested_only_in_their_own_scheme(audit, data):
    read = audit(data / "traps/visits.csv", "dx", "--test", data / "traps/visits_new_subjects.csv")
    splits = read("splits")
    external = splits[splits.row >= 300]
    assert set(zip(external.scheme, external.part, strict=True)) == {("main", "unused"), ("external", "test")}
    assert (splits.scheme == "external").sum() == 2000


def test_the_best_model_on_titanic_scores_80_to_85_percent(bakeoff, data, tmp_path):
    bakeoff("compare", data / "tables/titanic.csv", "--target", "Survived", "--out", tmp_path)
    scores = pd.read_parquet(tmp_path / "evaluate/scores.parquet")
    assert 0.80 <= scores[scores.metric == "accuracy"].value.max() <= 0.85


def test_a_table_without_signal_does_not_beat_chance(bakeoff, data, tmp_path):
    bakeoff("compare", data / "traps/visits_no_signal.csv", "--target", "dx", "--out", tmp_path)
    assert not pd.read_parquet(tmp_path / "evaluate/verdicts.parquet").beats_chance.item()
