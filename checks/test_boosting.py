"""Gradient boosting against LightGBM's defaults, on the same folds."""

import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score


@pytest.mark.parametrize(
    ("name", "target", "positive"),
    [("adult", "income", ">50K"), ("spambase", "type", "spam"), ("phoneme", "class", "1")],
)
def test_auc_is_within_half_a_point_of_lightgbm(bakeoff, data, tmp_path, name, target, positive):
    path, run = data / f"tables/{name}.csv", tmp_path / "run"
    bakeoff(
        "compare", path, "--target", target, "--models", "gradient-boosting", "--repeats", 1, "--out", run
    )
    splits = pd.read_parquet(run / "featurize/splits.parquet").query("scheme == 'main'")
    predictions = pd.concat(map(pd.read_parquet, (run / "train/predictions").rglob("*.parquet")))
    predictions = predictions.query("model == 'gradient-boosting' and scheme == 'main' and variant == 'none'")

    x = pd.read_csv(path)
    y = x.pop(target).astype(str) == positive
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
    gaps = []
    for fold, listed in splits.groupby("fold"):
        train, test = x.index.difference(listed.row), listed.row[listed.part == "test"]
        peer = LGBMClassifier(n_jobs=1, verbose=-1).fit(x.loc[train], y[train])
        theirs = roc_auc_score(y[test], peer.predict_proba(x.loc[test])[:, 1])
        ours = predictions[predictions.fold == fold].set_index("row")[f"score_{positive}"]
        gaps.append(theirs - roc_auc_score(y[test], ours[test]))
    assert len(gaps) == 5
    assert sum(gaps) / len(gaps) < 0.005
