"""Works out a run's verdict again from its Parquet files, by the formulas of docs/verdict.md, and prints both.

    python scripts/check_verdict.py RUN

It shares no code with bakeoff. It covers a run on one table that ranks by accuracy, with or without subjects.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05
BASELINE = "majority"
DRAWS = 200_000
CAUTION_WITHOUT_SIGNAL = 1.25


@dataclass
class Verdict:
    best: str
    tied: list[str]
    beats_chance: bool
    estimate: float
    low: float
    high: float


class Study:
    """The out-of-fold predictions, and the variances that follow from them."""

    def __init__(self, run: Path) -> None:
        predictions = pd.read_parquet(run / "train/predictions").astype({"model": str})
        main = predictions.query("scheme == 'main' and variant == 'none'")
        self.hits = hits_by_model(main)
        self.repeats, self.folds = main.repeat.nunique(), main.fold.nunique()
        rows = self.hits.index.get_level_values("row")
        group = pd.read_parquet(run / "featurize/tasks.parquet").group.iloc[0]
        features = pd.read_parquet(next((run / "featurize/features").iterdir()))
        self.unit = features[group].to_numpy()[rows] if pd.notna(group) else rows
        sizes = pd.Series(self.unit).value_counts()
        self.units, self.rows = len(sizes), rows.nunique()
        self.df = sizes.sum() ** 2 / (sizes**2).sum() - 1
        labels = main.drop_duplicates(["repeat", "row"]).set_index(["repeat", "row"]).truth[self.hits.index]
        self.trials = self.units if labels.groupby(self.unit).nunique().max() == 1 else self.rows

        influence = (self.hits - self.hits.mean()) / len(self.hits)
        self.influence = influence.groupby(self.unit).sum()
        self.by_row = influence.groupby("row").sum()
        deviation = influence - influence.groupby("row").transform("mean")
        self.deviation = deviation.groupby([self.hits.index.get_level_values("repeat"), self.unit]).sum()

    def variance(self, weights: "pd.Series[float]", at_least: float = 0) -> float:
        """The test variance plus the training variance of a weighted sum of the models' scores."""
        test = max(((self.influence @ weights) ** 2).sum() * self.units / (self.units - 1), at_least)
        if self.repeats == 1:
            return float(test + test * (self.folds - 1) / self.folds)
        within = ((self.deviation @ weights) ** 2).sum() * self.repeats**2 / (self.repeats - 1)
        return float(test + max(0, min((self.folds - 1) * within, test - within / self.repeats)))

    def contrast(self, first: str, second: str, slope: float = 1) -> "pd.Series[float]":
        weights = pd.Series(0.0, self.hits.columns)
        weights[first] += 1
        weights[second] -= slope
        return weights

    def t(self, first: str, second: str, slope: float = 1) -> float:
        variance = self.variance(self.contrast(first, second, slope)) + 1 / self.trials**2
        return float((self.hits[first].mean() - self.hits[second].mean()) / np.sqrt(variance))

    def critical_value(self, errors: pd.DataFrame, contrasts: list["pd.Series[float]"]) -> float:
        """What the largest t of these contrasts exceeds by chance, carried from the normal scale to Student's."""
        simulated = [errors @ weights for weights in contrasts]
        standardised = [values / values.std() for values in simulated if values.std() > 1e-7]
        largest = np.quantile(np.max(standardised, axis=0), 1 - ALPHA) if standardised else 0
        return float(stats.t.isf(min(stats.norm.sf(largest), ALPHA), self.df))


def hits_by_model(predictions: pd.DataFrame) -> pd.DataFrame:
    hit = (predictions.truth.astype(str) == predictions.predicted.astype(str)).astype(float)
    return predictions.assign(hit=hit).pivot_table(index=["repeat", "row"], columns="model", values="hit")


def tied_models(study: Study, errors: pd.DataFrame) -> list[str]:
    models, two_sided = list(study.hits), stats.t.isf(ALPHA / 2, study.df)
    deficit = {model: max(study.t(other, model) for other in models) for model in models}
    equals = [model for model in models if deficit[model] < two_sided]

    def critical(model: str) -> float:
        return max(
            two_sided, study.critical_value(errors, [study.contrast(other, model) for other in equals])
        )

    has_signal = any(beats_baseline(study, errors, model) for model in models if model != BASELINE)
    caution = 1 if has_signal else CAUTION_WITHOUT_SIGNAL
    return [model for model in models if deficit[model] <= caution * critical(model)]


def beats_baseline(study: Study, errors: pd.DataFrame, best: str) -> bool:
    covariance = study.influence.T @ study.influence
    slope = covariance[BASELINE] / max(covariance[BASELINE][BASELINE], 1e-18)
    contrasts = [study.contrast(model, BASELINE, slope[model]) for model in study.hits]
    return study.t(best, BASELINE, slope[best]) > study.critical_value(errors, contrasts)


def size_gain(run: Path, study: Study, order: list[str], score: float, optimism: float) -> float:
    smaller = pd.read_parquet(run / "train/half-size/predictions").astype({"model": str})
    halves = hits_by_model(smaller[smaller.variant == "none"])
    model = next(model for model in order if model in halves)
    ratio = (1 - study.hits.loc[halves.index, model].mean() + optimism / 2) / (1 - halves[model].mean())
    further = (1 - np.sqrt(1 - 1 / study.folds)) / (np.sqrt(2) - 1)
    return float((1 - score) * (1 - min(ratio, 1) ** further))


def wilson(share: float, rows: float, z: float) -> tuple[float, float]:
    centre, half = share + z * z / rows / 2, z * np.sqrt(share * (1 - share) / rows + z * z / rows**2 / 4)
    return (centre - half) / (1 + z * z / rows), (centre + half) / (1 + z * z / rows)


def recompute(run: Path) -> Verdict:
    study = Study(run)
    scores = study.hits.mean()
    order = list(scores.sort_values(ascending=False).index)
    covariance = study.influence.T @ study.influence
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(len(scores)), covariance, DRAWS)
    errors = pd.DataFrame(draws, columns=scores.index)

    best, tied = order[0], tied_models(study, errors)
    chosen = (scores + errors)[tied].to_numpy().argmax(axis=1)
    optimism = max(0, scores[best] - (scores - errors)[tied].to_numpy()[np.arange(DRAWS), chosen].mean())
    gain = size_gain(run, study, order, scores[best] - optimism, optimism)
    estimate = scores[best] - optimism + gain

    own = study.variance(study.contrast(best, best, 0), at_least=(study.by_row[best] ** 2).sum())
    variance = own + (optimism / 2) ** 2 + (gain / 2) ** 2
    z = stats.t.isf(ALPHA / 2, study.df)
    low, high = wilson(estimate, min(study.rows, estimate * (1 - estimate) / variance), z)
    low = min(low, wilson(1, study.trials, z)[0])
    return Verdict(best, sorted(tied), beats_baseline(study, errors, best), estimate, low, high)


def stored(run: Path) -> Verdict:
    row: Any = pd.read_parquet(run / "evaluate/verdicts.parquet").iloc[0]
    return Verdict(row.best, sorted(row.tied), bool(row.beats_chance), row.estimate, row.low, row.high)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(pd.DataFrame({"bakeoff": vars(stored(folder)), "this script": vars(recompute(folder))}).to_string())
