"""The study against the paper, and its files in other tools."""

from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

PIPELINE = Path(__file__).parents[1] / "pipelines/feature-positioning.toml"

# The mean and the standard deviation of Table 10's t over 400 independent simulations in NumPy.
T_VALUES = {
    "two-basic-ordered": (50.12, 0.33),
    "two-basic-grouped": (47.25, 0.32),
    "six-basic-ordered": (65.49, 0.95),
    "six-basic-grouped": (64.76, 0.74),
    "ten-basic-ordered": (-0.01, 0.84),
    "ten-basic-grouped": (-0.02, 1.15),
    "ctr-basic-ordered": (0.04, 1.01),
    "ctr-basic-grouped": (-0.08, 1.05),
}


@pytest.fixture(scope="module")
def runs(bakeoff, tmp_path_factory):
    folders = [tmp_path_factory.mktemp(f"seed-{seed}") for seed in (1, 2, 3)]
    for seed, folder in enumerate(folders, start=1):
        bakeoff("run", PIPELINE, "--seed", seed, "--out", folder)
    return folders


@pytest.fixture(scope="module")
def figures(runs):
    return pd.concat(pd.read_parquet(run / "evaluate/published.parquet").assign(run=run.name) for run in runs)


def test_the_comparable_cells_lie_near_the_papers(figures):
    cells = figures[(figures.quantity == "accuracy") & figures.note.isna()]
    means = cells.groupby(["task", "model"])[["published", "reproduced"]].mean()
    near = (means.published - means.reproduced).abs() <= 0.025 + 1e-12
    print(f"{near.sum()} of {len(near)} cells lie within 2.5 points\n{means[~near]}")
    assert len(near) == 342 and near.mean() >= 0.95


def test_each_tasks_best_model_lies_near_its_ceiling(figures):
    cells = (
        figures[figures.quantity == "accuracy"].groupby(["task", "model"])[["reproduced", "ceiling"]].mean()
    )
    best = cells.groupby("task").max()
    print(f"the largest gap is {(best.reproduced - best.ceiling).abs().max():.4f}")
    assert len(best) == 16 and (best.reproduced - best.ceiling).abs().max() <= 0.035


def test_the_t_values_and_the_click_through_rates_are_those_of_the_process(figures):
    t = figures[figures.quantity == "t"]
    distances = [
        abs(row.reproduced - T_VALUES[row.task][0]) / T_VALUES[row.task][1] for row in t.itertuples()
    ]
    rates = figures[figures.quantity.str.startswith("ctr-")]
    gap = (rates.published - rates.reproduced).abs().max()
    print(f"t lies at most {max(distances):.2f} sd from its mean, and a rate {gap:.4f} from the paper's")
    assert len(distances) == 24 and max(distances) <= 4
    assert len(rates) == 60 and gap <= 0.002


def test_duckdb_and_pandas_open_every_file_and_it_says_where_it_came_from(runs):
    files = list(runs[1].rglob("*.parquet"))
    assert len(files) > 80
    for file in files:
        assert duckdb.execute("from read_parquet(?)", [str(file)]).df().shape == pd.read_parquet(file).shape
        metadata = pq.read_metadata(file).metadata
        assert metadata[b"bakeoff.seed"] == b"2" and metadata[b"bakeoff.format"] and metadata[b"bakeoff.hash"]
