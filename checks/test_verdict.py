"""The verdict and the scores, through the binary, on public and synthetic tables."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CLICK_RATES = [0.3458, 0.1721, 0.1051, 0.0714, 0.0511, 0.0379, 0.0289, 0.0227, 0.0182, 0.0153]
QUICK = "logistic,tree-coarse,svm-linear"


def read(run, name):
    return pd.read_parquet(run / "evaluate" / f"{name}.parquet")


@pytest.fixture
def compare(bakeoff, tmp_path):
    """Runs `compare` on a file or a data frame, and gives the run folder and its verdict."""

    def run(table, target, *flags):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "synthetic.csv", index=False)
            table = tmp_path / "synthetic.csv"
        bakeoff("compare", table, "--target", target, "--out", tmp_path / "run", "--force", *flags)
        return tmp_path / "run", read(tmp_path / "run", "verdicts").iloc[0]

    return run


def test_visits_without_a_signal_do_not_beat_chance(compare, data):
    run, verdict = compare(data / "traps/visits_no_signal.csv", "dx")
    assert not verdict.beats_chance
    assert verdict.low < verdict.chance and "majority" in verdict.tied
    assert read(run, "findings").empty


def test_a_weak_signal_in_200_searches_is_found_four_times_in_five(bakeoff, tmp_path):
    scenario = (
        f'k = 10\nclick = {CLICK_RATES}\nqueries = 100\nprocesses = ["ordered"]\nfeatures = ["basic"]\n'
    )
    pipeline = tmp_path / "power.toml"
    pipeline.write_text("".join(f'[[search]]\nname = "ctr{table}"\n{scenario}' for table in range(40)))
    for stage in ["gen", "featurize", "train", "evaluate"]:
        bakeoff(stage, pipeline, "--out", tmp_path / "run")
    assert read(tmp_path / "run", "verdicts").beats_chance.mean() >= 0.8


def test_the_scores_follow_from_the_stored_predictions(compare, data):
    run, verdict = compare(data / "tables/wdbc.csv", "diagnosis", "--models", QUICK)
    predictions = pd.read_parquet(run / "train/predictions")
    accuracy = (predictions.truth == predictions.predicted).groupby(predictions.model).mean()
    scores = read(run, "scores").set_index(["metric", "model"])
    assert dict(scores.value["accuracy"]) == pytest.approx(dict(accuracy))
    assert (verdict.best, verdict.chance) == (accuracy.idxmax(), pytest.approx(accuracy["majority"]))
    assert verdict.beats_chance and verdict.low < verdict.estimate < verdict.high
    assert verdict.estimate == pytest.approx(accuracy.max() - verdict.optimism + verdict.size_gain)

    defined = scores.dropna(subset="value")
    assert ((defined.low <= defined.value) & (defined.value <= defined.high)).all()
    assert (scores.value.isna() == scores.reason.notna()).all()
    assert scores.value["auc", "majority"] == 0.5
    assert "margins" in scores.reason["log-loss", "svm-linear"]
    assert (read(run, "confusion").groupby("model")["count"].sum() == 569).all()


def test_a_loss_ranks_from_the_lowest_and_leaves_margins_unranked(compare, data):
    run, verdict = compare(data / "tables/wdbc.csv", "diagnosis", "--models", QUICK, "--metric", "brier")
    leaderboard = read(run, "leaderboard")
    assert leaderboard.value.dropna().is_monotonic_increasing
    assert list(leaderboard.model[[0, 2, 3]]) == [verdict.best, "majority", "svm-linear"]
    assert "One model has no score" in verdict.text


def test_a_mistyped_metric_is_refused_before_any_work(bakeoff, data, tmp_path):
    table, run = data / "tables/wdbc.csv", tmp_path / "run"
    result = bakeoff(
        "compare", table, "--target", "diagnosis", "--metric", "acuracy", "--out", run, check=False
    )
    assert result.returncode == 2 and "`accuracy`" in result.stderr
    assert not (run / "train").exists()


def test_a_rare_class_is_judged_by_auc_and_accuracy_points_there(compare):
    rng = np.random.default_rng(1)
    ill = rng.random(3000) < 0.05
    table = pd.DataFrame({"marker": rng.normal(0.8 * ill), "ill": ill})
    _, verdict = compare(table, "ill", "--models", QUICK)
    assert verdict.beats_chance and verdict.metric == "auc"
    _, verdict = compare(table, "ill", "--models", QUICK, "--metric", "accuracy")
    assert not verdict.beats_chance and "--metric auc" in verdict.text


@pytest.mark.parametrize(
    ("name", "target"),
    [("watch", "exercise"), ("cogload", "state"), ("gusto_regions", "day30"), ("gusto_west", "day30")],
)
def test_real_studies_beat_chance_with_no_flag(compare, data, name, target):
    _, verdict = compare(data / f"studies/{name}.csv", target)
    assert verdict.beats_chance and verdict.low > verdict.chance


@pytest.mark.parametrize(("table", "target"), [("tables/wdbc", "diagnosis"), ("studies/watch", "exercise")])
def test_an_independent_script_gets_the_same_verdict(compare, data, table, target):
    run, _ = compare(data / f"{table}.csv", target, "--models", f"{QUICK},bayes-gaussian", "--repeats", 5)
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts/check_verdict.py"))
    ours, theirs = script["stored"](run), script["recompute"](run)
    assert (ours.best, ours.tied, ours.beats_chance) == (theirs.best, theirs.tied, theirs.beats_chance)
    figures = [theirs.estimate, theirs.low, theirs.high]
    assert [ours.estimate, ours.low, ours.high] == pytest.approx(figures, abs=0.002)


def test_the_external_table_is_scored_and_named(compare, data):
    external = data / "traps/visits_new_subjects.csv"
    run, verdict = compare(data / "traps/visits.csv", "dx", "--models", QUICK, "--test", external)
    score = (
        read(run, "schemes")
        .set_index(["scheme", "model", "metric"])
        .value["external", verdict.best, "accuracy"]
    )
    assert f"On the external table it scores {100 * score:.1f}%" in verdict.text


def test_no_shuffle_matches_a_real_signal_and_subgroups_add_up(compare, data):
    flags = ["--models", QUICK, "--permutations", 19, "--by", "sex"]
    run, verdict = compare(data / "tables/penguins.csv", "species", *flags)
    assert verdict.permutation_p == pytest.approx(1 / 20)
    subgroups = read(run, "subgroups").query("model == @verdict.best and metric == 'accuracy'")
    assert len(subgroups) == 3 and subgroups.rows.sum() == 344
    assert np.average(subgroups.value, weights=subgroups.rows) == pytest.approx(
        read(run, "leaderboard").value[0]
    )


@pytest.mark.parametrize("metric", ["accuracy", "balanced-accuracy"])
def test_shuffles_that_change_what_guessing_scores_give_no_p_value(compare, metric):
    cases = np.arange(500) < 80
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(500, 4)) + cases[:, None]).add_prefix("x")
    oversampled = table.assign(y=cases).iloc[np.repeat(np.arange(500), np.where(cases, 5, 1))]
    _, verdict = compare(oversampled, "y", "--models", QUICK, "--permutations", 19, "--metric", metric)
    assert verdict.beats_chance and "subjects" not in verdict.text
    if metric == "accuracy":
        assert pd.isna(verdict.permutation_p) and "give no p-value" in verdict.text
    else:
        assert verdict.permutation_p == pytest.approx(1 / 20)


@pytest.mark.parametrize("orthogonal", [True, False])
def test_anti_learning_is_found_in_a_hadamard_matrix_and_not_in_noise(compare, orthogonal):
    matrix = np.ones((1, 1))
    for _ in range(8):
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    if not orthogonal:
        matrix = np.random.default_rng(1).choice([-1, 1], matrix.shape)
    table = pd.DataFrame(matrix[:, 100:200]).add_prefix("x")
    run, _ = compare(table, "x0", "--models", "discriminant-linear,svm-linear", "--repeats", 1)
    findings = read(run, "findings")
    assert list(findings.kind) == ["anti-learning"] * orthogonal
    assert all("-1.00" in message for message in findings.message)
