"""`bakeoff test` and `bakeoff differ` on public tables, against SciPy."""

import json

import pandas as pd
import pytest
from scipy import stats


@pytest.mark.parametrize(
    ("test", "reference"),
    [
        ("mann-whitney", stats.mannwhitneyu),
        ("welch-t", lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
        ("kruskal-wallis", stats.kruskal),
        ("anova", stats.f_oneway),
    ],
)
def test_ages_with_gaps_by_class_match_scipy(bakeoff, data, test, reference):
    path = data / "tables/titanic.csv"
    said = bakeoff("test", test, path, "--columns", "Age", "--between", "Sex", "--by", "Pclass", "--json")
    for row, (level, passengers) in zip(
        json.loads(said.stdout), pd.read_csv(path).groupby("Pclass"), strict=True
    ):
        expected = reference(*(ages.dropna() for _, ages in passengers.groupby("Sex")["Age"]))
        assert row["stratum"] == f"Pclass = {level}"
        assert (row["statistic"], row["p"]) == pytest.approx(tuple(expected), rel=1e-6)


def test_a_table_does_not_differ_from_itself(bakeoff, data, tmp_path):
    path = data / "tables/pima.csv"
    rows = json.loads(bakeoff("differ", path, path, "--out", tmp_path, "--json").stdout)
    assert rows[0]["p"] == 1


def test_the_dead_and_the_living_differ_most_in_sex_and_not_in_identifiers(bakeoff, data, tmp_path):
    for survived, passengers in pd.read_csv(data / "tables/titanic.csv").groupby("Survived"):
        passengers.drop(columns="Survived").to_csv(tmp_path / f"{survived}.csv", index=False)
    said = bakeoff("differ", tmp_path / "0.csv", tmp_path / "1.csv", "--out", tmp_path / "run").stdout
    assert "the clearest first: `Sex`" in said
    assert "PassengerId" not in said
