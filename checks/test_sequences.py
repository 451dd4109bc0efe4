"""Sequences from a long table, on the Japanese Vowels of Kudo, Toyama and Shimbo."""

import pandas as pd
import pytest

SEQUENCE = ["--target", "label", "--sequence-id", "id", "--sequence-step", "step"]


@pytest.fixture(scope="module")
def halves(data, tmp_path_factory):
    """The published split."""
    folder, long = tmp_path_factory.mktemp("vowels"), pd.read_csv(data / "sequences/japanese_vowels_long.csv")
    for half in ("train", "test"):
        long[long.id.str.startswith(half)].to_csv(folder / f"{half}.csv", index=False)
    return folder


def external_accuracy(run):
    scores = pd.read_parquet(run / "evaluate/schemes.parquet")
    return scores.query("scheme == 'external' and metric == 'accuracy'").set_index("model").value


def test_the_lstm_reaches_94_percent_and_predicts_new_sequences(bakeoff, halves, tmp_path):
    flags = [*SEQUENCE, "--test", halves / "test.csv", "--holdout", 0.2, "--repeats", 1, "--models", "lstm"]
    accuracies = []
    for seed in range(1, 6):
        bakeoff("compare", halves / "train.csv", *flags, "--seed", seed, "--out", tmp_path / "run")
        accuracies.append(external_accuracy(tmp_path / "run")["lstm"])
    print(accuracies)
    assert sum(accuracies) / 5 >= 0.94

    pd.read_csv(halves / "test.csv").sample(frac=1, random_state=1).to_csv(tmp_path / "new.csv", index=False)
    bakeoff("predict", tmp_path / "run", tmp_path / "new.csv", "--out", tmp_path / "predicted.csv")
    predicted = pd.read_csv(tmp_path / "predicted.csv")
    assert predicted.id.nunique() == len(predicted) == 370
    assert (predicted.predicted == predicted.label).mean() > 0.9


def test_other_models_get_summaries(bakeoff, halves, tmp_path):
    flags = [*SEQUENCE, "--test", halves / "test.csv", "--repeats", 1, "--models", "discriminant-linear"]
    bakeoff("compare", halves / "train.csv", *flags, "--out", tmp_path)
    assert external_accuracy(tmp_path)["discriminant-linear"] > 0.9
    steps = pd.read_csv(halves / "train.csv").groupby("id").c3
    features = pd.read_parquet(tmp_path / "featurize/features/train.parquet").set_index("id").iloc[:270]
    pd.testing.assert_series_equal(features["sd(c3)"], steps.std(), check_names=False)
