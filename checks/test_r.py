"""The R page runs in real R, and bakeoff scores its outside model as scikit-learn does."""

import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss


def test_the_r_page_runs(binary, tmp_path):
    page = (Path(__file__).parents[1] / "docs/r.md").read_text()
    (tmp_path / "page.R").write_text(
        "\n".join(re.findall(r"^```r\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    )
    environment = {**os.environ, "PATH": f"{binary.parent}:{os.environ['PATH']}"}
    command = [os.environ.get("RSCRIPT", "Rscript"), "page.R"]
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    assert re.search(r"probit +outside", result.stdout)

    run = tmp_path / "runs/infert"
    features = pd.read_parquet(run / "featurize/features/infert.parquet")
    predicted = pd.read_csv(tmp_path / "probit.csv").merge(features, on="row")
    scores = (
        pd.read_parquet(run / "evaluate/scores.parquet").query("model == 'probit'").set_index("metric").value
    )
    is_case = predicted.case == "1"
    assert scores["accuracy"] == pytest.approx(((predicted.score_1 > 0.5) == is_case).mean())
    assert scores["brier"] == pytest.approx(brier_score_loss(is_case, predicted.score_1))
    assert len(pd.read_parquet(tmp_path / "predicted.parquet")) == 6
