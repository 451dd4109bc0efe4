"""The saved model on public tables: its strength, free text, thresholds and importance."""

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split


def test_the_winner_is_as_good_as_catboost_and_never_certain(bakeoff, data, tmp_path):
    """On every fifth table of the suite, split as docs/strength.md describes."""
    catboost = pd.read_csv(data / "suite/peers.csv").query("method == 'catboost'").iloc[::5]
    losses = []
    for name in catboost.table:
        path = data / f"suite/{name}.csv"
        table = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype={"target": str})
        train, test = train_test_split(table, test_size=1 / 3, stratify=table.target, random_state=0)
        train.to_csv(tmp_path / "train.csv", index=False)
        test.to_csv(tmp_path / "test.csv", index=False)
        bakeoff("compare", tmp_path / "train.csv", "--target", "target", "--out", tmp_path / name)
        bakeoff("predict", tmp_path / name, tmp_path / "test.csv", "--out", tmp_path / "p.parquet")
        classes = sorted(table.target.unique())
        risks = pd.read_parquet(tmp_path / "p.parquet")[[f"p_{label}" for label in classes]]
        assert risks.min(axis=None) > 1e-6
        losses.append(log_loss(test.target, risks, labels=classes))
    assert np.mean(losses) < catboost.log_loss.mean()


def test_reviews_are_read_as_text(bakeoff, data, tmp_path):
    table = data / "studies/fine_foods.csv"
    bakeoff("compare", table, "--target", "score", "--metric", "auc", "--out", tmp_path)
    assert pd.read_parquet(tmp_path / "evaluate/verdicts.parquet").estimate[0] >= 0.85


def test_importance_hardly_depends_on_the_seed(bakeoff, data, tmp_path):
    importances = {}
    for seed in range(1, 5):
        flags = ["--target", "day30", "--drop", "tri", "--seed", seed, "--out", tmp_path]
        bakeoff("compare", data / "studies/gusto_west.csv", *flags)
        importance = pd.read_parquet(tmp_path / "refit/importance.parquet")
        assert {"age", "killip"} <= set(importance.column[:3].str.lower())
        importances[seed] = importance.set_index("column").importance
    assert pd.DataFrame(importances).corr().min(axis=None) >= 0.9
