"""Bayesian against random search, on the SVM space of the example tables."""

from pathlib import Path

import duckdb

TABLES = {"iris": "species", "wine": "cultivar", "penguins": "species", "wdbc": "diagnosis"}
SETTINGS = """
[splits]
holdout = 0.2
repeats = 20

[train]
models = []
model = [
    { name = "bayesian", like = "svm-gaussian-medium", tune = { search = "bayesian" } },
    { name = "random", like = "svm-gaussian-medium", tune = { search = "random" } },
]
"""


def test_bayesian_search_finds_a_lower_error_on_average(bakeoff, tmp_path):
    folder = Path(__file__).parents[1] / "data/tables"
    blocks = [f"[[table]]\npath = '{folder}/{name}.csv'\ntarget = '{y}'\n" for name, y in TABLES.items()]
    (tmp_path / "svm.toml").write_text("".join(blocks) + SETTINGS)
    for stage in ("gen", "featurize", "train"):
        bakeoff(stage, tmp_path / "svm.toml", "--out", tmp_path)
    # Each repeat has a seed of its own, and both searches get the same inner folds.
    last = f"from '{tmp_path}/train/trials/**/*.parquet' where step = 30"
    errors = duckdb.sql(
        f"pivot (select task, model, least_error {last}) on model using avg(least_error)"
    ).df()
    print(errors)
    assert len(errors) == 4 and errors.bayesian.mean() < errors["random"].mean()
