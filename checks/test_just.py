"""The justfile: every study through `just all`, one stage, and the release archive."""

import subprocess
import tarfile
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[1]


def just(*words):
    result = subprocess.run(["just", *words], cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def runs():
    just("all")
    return ROOT / "runs"


def test_every_study_has_a_report_in_the_index_and_none_runs_twice(runs):
    studies = [pipeline.stem for pipeline in (ROOT / "pipelines").glob("*.toml")]
    index = (runs / "index.html").read_text()
    assert all(f"{study}/report/index.html" in index for study in studies)
    assert all((runs / study / "report/index.html").stat().st_size < 5e6 for study in studies)
    assert just("all").stderr.count("up to date") == 6 * len(studies)
    assert just("train", "feature-positioning").stderr.count("up to date") == 3


def test_hadamard_shows_anti_learning_and_its_control_does_not(runs):
    means = duckdb.sql(f"""
        select split_part(task, '-', 1) as kind, model, avg(test_accuracy) test, min(training_accuracy) training
        from '{runs}/hadamard/evaluate/diagnoses.parquet'
        where split_part(task, '-', 2)::int >= 408 group by all order by all""").df()
    print(means)
    hadamard = means[means.kind == "hadamard"].set_index("model")
    assert (hadamard.test[["logistic-l2", "svm-rbf", "mlp-adam"]] < [0.12, 0.25, 0.30]).all()
    assert hadamard.test["tree-full"] > 0.85 and (hadamard.training[["svm-rbf", "mlp-adam"]] > 0.999).all()
    assert (means[means.kind == "noise"].test - 0.5).abs().max() < 0.05
    found = duckdb.sql(f"from '{runs}/hadamard/evaluate/findings.parquet' where kind = 'anti-learning'").df()
    assert len(found) > 90 and found.task.str.startswith("hadamard").all()


def test_the_archives_binary_runs_outside_the_checkout(tmp_path):
    with tarfile.open(ROOT / just("dist").stdout.strip()) as archive:
        archive.extractall(tmp_path, filter="data")
    (folder,) = tmp_path.iterdir()
    command = [folder / "bakeoff", "compare", folder / "data/tables/iris.csv", "--target", "species"]
    assert "leads" in subprocess.check_output(command, cwd=tmp_path, text=True)
    assert (tmp_path / "runs/iris/report/index.html").exists()
