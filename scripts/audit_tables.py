"""Seeded synthetic tables for audit_rates.py: each kind of leak, and innocent tables that look like it.

A simulator draws its size, its columns' names and scales, its rounding and its row order at random, and says what the
audit should do. The target is always `y`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from numpy.typing import NDArray

Rng = np.random.Generator
Array = NDArray[Any]


@dataclass
class Case:
    table: pd.DataFrame
    # The actions that are right for it, as `audit_rates.actions` names them. The first is required.
    actions: Sequence[str] = ()
    # Each row's true unit, which no split may divide.
    units: Array | None = field(default=None, repr=False)


Simulator = Callable[[Rng], Case]
LEAKS: dict[str, Simulator] = {}
# Leaks at the edge of what the detectors can see, which show where they fail.
FAINT_LEAKS: dict[str, Simulator] = {}
INNOCENT: dict[str, Simulator] = {}


def simulator(registry: dict[str, Simulator], title: str) -> Callable[[Simulator], Simulator]:
    def register(function: Simulator) -> Simulator:
        registry[title] = function
        return function

    return register


def pick(rng: Rng, *choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def size(rng: Rng, least: int, most: int) -> int:
    """A whole number that is uniform on the log scale."""
    return int(np.exp(rng.uniform(np.log(least), np.log(most + 1))))


def noise(rng: Rng, rows: int, columns: int | None = None) -> Array:
    return rng.normal(size=(rows, columns or size(rng, 5, 30)))


def labels(rng: Rng, x: Array, strength: float | None = None) -> Array:
    """Labels that depend on the first two columns: not at all, or so that about 70% can be predicted."""
    strength = pick(rng, 0.0, 0.9) if strength is None else strength
    return np.asarray(strength * (x[:, 0] + x[:, 1]) + rng.logistic(size=len(x)) > 0)


def table(rng: Rng, x: Array, y: Array, **others: Any) -> pd.DataFrame:
    scales = np.exp(rng.uniform(0, 4, x.shape[1])) if rng.random() < 0.5 else 1.0
    prefix = pick(rng, "x", "f", "feature_", "V")
    frame = pd.DataFrame((x * scales).round(pick(rng, 2, 3, 6))).add_prefix(prefix)
    for name, values in others.items():
        frame.insert(pick(rng, 0, frame.shape[1]), name, values)
    no, yes = pick(rng, ("no", "yes"), (0, 1), ("control", "case"))
    return frame.assign(y=np.where(y, yes, no) if y.dtype == bool else y)


def maybe_shuffled(rng: Rng, case: Case) -> Case:
    order = rng.permutation(len(case.table)) if rng.random() < 0.5 else np.arange(len(case.table))
    return Case(case.table.iloc[order], case.actions, None if case.units is None else case.units[order])


def spelt(rng: Rng, units: Array, *styles: str) -> Array:
    """The units as words, serial codes, hashes, small numbers or long numbers."""
    count = units.max() + 1
    style = pick(rng, *(styles or ("words", "serial", "hashes", "small", "long")))
    alphabet = list("abcdefghijklmnopqrstuvwxyz" if style == "words" else "0123456789abcdef")
    names = {
        "serial": np.array([f"K-{unit:03}" for unit in range(count)]),
        "small": np.arange(count) + 1,
        "long": rng.choice(900_000, count, replace=False) + 100_000,
    }.get(style, np.array(["".join(rng.choice(alphabet, 8)) for _ in range(count)]))
    return np.asarray(names[units])


def around(rng: Rng, centres: Array, units: Array, correlation: float) -> Array:
    """Rows whose values correlate within each unit."""
    own = noise(rng, len(units), centres.shape[1])
    return np.asarray(np.sqrt(correlation) * centres[units] + np.sqrt(1 - correlation) * own)


def visits(rng: Rng, subjects: int, least: int = 2, most: int = 8) -> Array:
    return np.repeat(np.arange(subjects), rng.integers(least, most + 1, subjects))


def dates(rows: int, each_day: int = 1) -> Array:
    return np.asarray(np.datetime64("2016-03-01") + np.arange(rows) // each_day)


def autoregressive(rng: Rng, rows: int, columns: int, persistence: float) -> Array:
    x = noise(rng, rows, columns)
    for row in range(1, rows):
        x[row] = persistence * x[row - 1] + np.sqrt(1 - persistence**2) * x[row]
    return x


@simulator(LEAKS, "A subject by name, with any values")
def named_subject(rng: Rng) -> Case:
    units = visits(rng, size(rng, 6, 60), 5, 30)
    x = around(rng, noise(rng, units.max() + 1), units, rng.uniform(0, 0.6))
    name = pick(rng, "participant", "Subject", "patient", "speaker", "user", "Volunteer No", "animal_id")
    return maybe_shuffled(
        rng, Case(table(rng, x, labels(rng, x), **{name: spelt(rng, units)}), ["group"], units)
    )


@simulator(LEAKS, "A subject under any name, 20 or more")
def unnamed_subject(rng: Rng) -> Case:
    centres = noise(rng, size(rng, 20, 200))
    units = visits(rng, len(centres))
    x = around(rng, centres, units, rng.uniform(0.5, 0.9))
    column = {pick(rng, "who", "b", "source", "tag"): spelt(rng, units)}
    return maybe_shuffled(rng, Case(table(rng, x, labels(rng, centres)[units], **column), ["group"], units))


@simulator(LEAKS, "A subject under any name, 8 to 14")
def few_unnamed_subjects(rng: Rng) -> Case:
    centres = noise(rng, size(rng, 8, 14))
    units = visits(rng, len(centres), 25, 45)
    x = around(rng, centres, units, rng.uniform(0.5, 0.9))
    column = {pick(rng, "who", "b", "source", "tag"): spelt(rng, units)}
    y = rng.permutation(len(centres))[units] % 2 == 0
    return maybe_shuffled(rng, Case(table(rng, x, y, **column), ["group"], units))


@simulator(LEAKS, "A wider unit above the subject")
def families(rng: Rng) -> Case:
    centres = noise(rng, size(rng, 25, 150))
    family_of = visits(rng, len(centres), 2, 4)
    subjects = visits(rng, len(family_of), 1, 4)
    x = around(rng, around(rng, centres, family_of, rng.uniform(0.5, 0.9)), subjects, 0.9)
    units = family_of[subjects]
    wider = pick(rng, "family", "household", "litter", "clinic", "kin", "cluster", "g")
    columns = {"subject_id": rng.permutation(len(family_of))[subjects] + 1000, wider: spelt(rng, units)}
    return maybe_shuffled(rng, Case(table(rng, x, labels(rng, centres)[units], **columns), ["group"], units))


@simulator(LEAKS, "Exact copies, with or without a subject")
def copies(rng: Rng) -> Case:
    originals = noise(rng, size(rng, 60, 600))
    units = visits(rng, len(originals), 1, pick(rng, 2, 4))
    patients = np.arange(len(units)) % (len(units) - 10)
    column = pick(rng, {}, {"patient_id": patients})
    frame = table(rng, originals[units], labels(rng, originals)[units], **column)
    return maybe_shuffled(rng, Case(frame, ["group"], units))


def near_copies(rng: Rng, spread: float, columns: int | None = None) -> Case:
    originals = noise(rng, size(rng, 60, 800), columns)
    units = visits(rng, len(originals), 2, pick(rng, 2, 5))
    x = originals[units] + spread * noise(rng, len(units), originals.shape[1])
    frame = table(rng, x, labels(rng, originals)[units])
    return maybe_shuffled(rng, Case(frame, ["group", "blocks"], units))


@simulator(LEAKS, "Near copies, with noise of 0.01 to 0.2 SD")
def jitter(rng: Rng) -> Case:
    return near_copies(rng, rng.uniform(0.01, 0.2))


@simulator(FAINT_LEAKS, "Near copies, with noise of 0.3 to 0.5 SD")
def loose_jitter(rng: Rng) -> Case:
    return near_copies(rng, rng.uniform(0.3, 0.5))


@simulator(FAINT_LEAKS, "Near copies in 2 to 4 columns, with noise of 0.01 to 0.2 SD")
def narrow_jitter(rng: Rng) -> Case:
    return near_copies(rng, rng.uniform(0.01, 0.2), size(rng, 2, 4))


@simulator(LEAKS, "Samples from a few places")
def places(rng: Rng) -> Case:
    centres = noise(rng, size(rng, 30, 100))
    units = visits(rng, len(centres), 6, 16)
    x = around(rng, centres, units, pick(rng, 0.0, 0.8, 0.9))
    lon, lat = (rng.random((len(centres), 2))[units] + 0.001 * noise(rng, len(units), 2)).round(5).T
    frame = table(rng, x, labels(rng, centres, 0)[units], lon=lon + 8, lat=lat + 50)
    return maybe_shuffled(rng, Case(frame, ["group", "blocks"], units))


@simulator(LEAKS, "SMOTE")
def smote(rng: Rng) -> Case:
    x = noise(rng, size(rng, 150, 2000)) * pick(rng, 1, 10)
    x *= np.exp(rng.uniform(0, pick(rng, 0, 4), x.shape[1]))
    rare = rng.permutation(len(x)) < rng.uniform(0.08, 0.35) * len(x)
    x, y = SMOTE(random_state=int(rng.integers(1000))).fit_resample(x, rare)
    return maybe_shuffled(rng, Case(table(rng, x, y), ["interpolated"]))


@simulator(LEAKS, "Cells filled from the label")
def filled(rng: Rng) -> Case:
    x = noise(rng, size(rng, 200, 3000))
    y = labels(rng, x)
    marker = pd.Series((100 * np.exp(0.4 * rng.normal(size=len(x)) + 0.25 * y)).round(pick(rng, 0, 1, 2)))
    marker = marker.mask(rng.random(len(x)) < rng.uniform(0.15, 0.6))
    marker = marker.fillna(marker.groupby(y).transform(pick(rng, "median", "mean")).round(2))
    return Case(table(rng, x, y, marker=marker), ["filled"])


@simulator(LEAKS, "Overlapping windows")
def windows(rng: Rng) -> Case:
    recordings, length, steps = size(rng, 6, 40), size(rng, 25, 120), pick(rng, 4, 5, 10)
    channels, offset = size(rng, 2, 5), pick(rng, 0.0, 0.1)
    parts = []
    for _ in range(recordings):
        signal = noise(rng, 10 * (length + steps), channels) + offset * noise(rng, 1, channels)
        cut = np.lib.stride_tricks.sliding_window_view(signal, 10 * steps, axis=0)[::10][:length]
        parts.append(np.hstack([cut.mean(axis=2), cut.std(axis=2), cut.max(axis=2)]))
    order = pick(rng, np.arange, rng.permutation)(recordings)
    frame = table(rng, 10 * np.vstack(parts), np.repeat(order % 2 == 0, length))
    if rng.random() < 0.3:
        frame = frame.assign(window=np.arange(len(frame))).iloc[rng.permutation(len(frame))]
    return Case(frame, ["blocks", "group"])


@simulator(LEAKS, "A drifting series")
def drifting(rng: Rng) -> Case:
    rows = size(rng, 400, 4000)
    x = noise(rng, rows, size(rng, 3, 10)).cumsum(axis=0)
    y = autoregressive(rng, rows, 1, rng.uniform(0.9, 0.98))[:, 0] > 0
    if rng.random() < 0.3:
        return Case(table(rng, x, y), ["blocks"])
    clock = pick(
        rng, {"date": dates(rows)}, {"seen": dates(rows)}, {"timestamp": 1.6e9 + 60 * np.arange(rows)}
    )
    return maybe_shuffled(rng, Case(table(rng, x, y, **clock), ["time"]))


@simulator(LEAKS, "A follow-up time")
def follow_up(rng: Rng) -> Case:
    x = noise(rng, size(rng, 150, 3000))
    event, end = rng.exponential(3000 * np.exp(0.5 * x[:, 0])), rng.uniform(1000, 2500, len(x))
    name = pick(rng, "futime", "time", "followup_days", "OS.months", "survival_time", "days", "days_observed")
    return Case(table(rng, x, event < end, **{name: np.minimum(event, end).round()}), ["follow-up"])


@simulator(LEAKS, "Batches")
def batches(rng: Rng) -> Case:
    centres = noise(rng, size(rng, 3, 12), size(rng, 10, 300))
    units = visits(rng, len(centres), 10, 40)
    y = rng.random(len(units)) < np.linspace(0.15, 0.85, len(centres))[units]
    column = {
        pick(rng, "batch", "Batch_ID", "plate", "run", "scan_batch"): spelt(rng, units, "small", "serial")
    }
    frame = table(rng, around(rng, centres, units, 0.3), y, **column)
    return maybe_shuffled(rng, Case(frame, ["batch", "second score", "group"]))


@simulator(LEAKS, "Codes that are a category")
def codes(rng: Rng) -> Case:
    levels = size(rng, 15, 60)
    units = rng.integers(levels, size=levels * size(rng, 12, 60))
    y = rng.random(len(units)) < pick(rng, rng.beta(0.6, 0.6, levels), rng.permutation(levels) % 2)[units]
    column = {
        pick(rng, "zip", "postcode", "drg", "dx_code", "plan", "c7"): spelt(rng, units, "small", "long")
    }
    return Case(table(rng, noise(rng, len(units)), y, **column), ["codes", "gives label", "second score"])


@simulator(LEAKS, "A label computed from two or three columns")
def derived(rng: Rng) -> Case:
    rows = size(rng, 300, 3000)
    a, b, c = rng.integers(0, pick(rng, 7, 30), (3, rows))
    weight, height = rng.normal(80, 15, rows).round(1), rng.normal(1.7, 0.1, rows).round(2)
    y, columns = pick(
        rng,
        (a > b, {"real": a, "planned": b}),
        (a + b + c > np.median(a + b + c), {"q1": a, "q2": b, "q3": c}),
        ((a > np.median(a)) | (weight > 95), {"pain": a, "weight": weight}),
        (weight / height**2 > 28, {"weight": weight, "height": height}),
        (a % 2 * 4 + b % 2 * 2 + c % 2, {"strain": a % 2, "drug": b % 2, "diet": c % 2}),
    )
    return Case(table(rng, noise(rng, rows), y, **columns), ["defines label", "gives label", "second score"])


def mixed(rng: Rng) -> pd.DataFrame:
    """Correlated measurements, counts, ratings and categories that all follow a few hidden traits."""
    rows = size(rng, 100, 5000)
    traits = noise(rng, rows, 3)
    x = traits @ rng.normal(size=(3, 12)) + noise(rng, rows, 12)
    words = np.array(["".join(rng.choice(list("abcdefgh"), 5)) for _ in range(40)])
    return table(
        rng,
        x[:, : size(rng, 2, 6)],
        labels(rng, traits, 1.5),
        age=(50 + 6 * x[:, 6]).round(),
        n_events=rng.poisson(np.exp(0.4 * x[:, 7])),
        rating=np.clip(3 + x[:, 8], 1, 5).round(),
        sbp=(130 + 10 * x[:, 9]).round(-1),
        spend=(np.maximum(x[:, 10], 0) * 100).round(),
        kind=words[np.minimum(rng.zipf(1.5, rows), 39)],
        grade=words[np.clip(4 + x[:, 11], 0, 8).astype(int)],
    )


@simulator(INNOCENT, "Mixed columns")
def ordinary(rng: Rng) -> Case:
    return Case(mixed(rng))


@simulator(INNOCENT, "Sorted by the label or by columns")
def merely_sorted(rng: Rng) -> Case:
    frame = mixed(rng)
    first = frame.columns[frame.columns.str.endswith("0")][0]
    return Case(frame.sort_values(pick(rng, ["y"], [first], ["y", first], ["age"], ["grade", "age"])))


@simulator(INNOCENT, "Sorted by one of many close correlates")
def sorted_correlates(rng: Rng) -> Case:
    trait = np.sort(rng.normal(size=size(rng, 200, 3000)))[:, None]
    x = np.hstack([trait, trait + rng.uniform(0.05, 0.5) * noise(rng, len(trait))])
    return Case(table(rng, x, labels(rng, x, 2)))


@simulator(INNOCENT, "Independent rows with dates")
def dated(rng: Rng) -> Case:
    frame = mixed(rng)
    days = dates(len(frame), pick(rng, 1, 3))
    return maybe_shuffled(rng, Case(frame.assign(**{pick(rng, "date", "admitted"): days})))


@simulator(INNOCENT, "A label that follows the weekday or the season")
def seasonal(rng: Rng) -> Case:
    days = pd.DatetimeIndex(rng.choice(dates(1500), size(rng, 300, 3000)))
    y = pick(rng, days.day_of_week >= 5, days.month.isin([5, 6, 7, 8])) ^ (rng.random(len(days)) < 0.1)
    frame = table(rng, noise(rng, len(days)), y, date=days)
    return Case(pick(rng, frame, frame.sort_values("date")))


@simulator(INNOCENT, "A series whose label follows its predictors")
def stable_series(rng: Rng) -> Case:
    x = autoregressive(rng, size(rng, 400, 3000), size(rng, 3, 10), rng.uniform(0.5, 0.9))
    return Case(table(rng, x, labels(rng, x, 2)))


@simulator(INNOCENT, "A few short scales, so that rows repeat")
def survey(rng: Rng) -> Case:
    rows, items = size(rng, 200, 4000), size(rng, 3, 10)
    x = np.clip(noise(rng, rows, 1) + noise(rng, rows, items), 0, pick(rng, 1, 2, 4)).round()
    return Case(pd.DataFrame(x).add_prefix("q").assign(y=labels(rng, x - x.mean(), 1.5)))


@simulator(INNOCENT, "A grid of settings, in order")
def grid(rng: Rng) -> Case:
    axes = [np.linspace(0, 1, size(rng, 5, 25)) for _ in range(3)]
    x = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
    return Case(table(rng, x, labels(rng, np.sin(6 * x), 3)))


@simulator(INNOCENT, "Classes made of a few clusters")
def clusters(rng: Rng) -> Case:
    classes = size(rng, 2, 8)
    centres = noise(rng, classes * pick(rng, 1, 2, 3))
    units = rng.integers(len(centres), size=size(rng, 200, 3000))
    frame = table(rng, around(rng, centres, units, rng.uniform(0.3, 0.9)), units % classes)
    return Case(frame, ["", "gives label", "defines label", "second score"])


@simulator(INNOCENT, "A winding boundary in two or three columns")
def winding(rng: Rng) -> Case:
    x = rng.uniform(-2, 2, (size(rng, 200, 3000), pick(rng, 2, 3)))
    return Case(table(rng, x, np.sin(3 * x[:, 0]) * np.sin(3 * x[:, 1]) > 0))


@simulator(INNOCENT, "Cells filled with the whole column's median")
def filled_fairly(rng: Rng) -> Case:
    x = noise(rng, size(rng, 200, 3000))
    y = labels(rng, x)
    marker = pd.Series((100 + 20 * rng.normal(size=len(x)) + 8 * y).round(pick(rng, 0, 1)))
    marker = marker.mask(rng.random(len(x)) < 0.2 + 0.1 * y)
    return Case(table(rng, x, y, marker=marker.fillna(marker.median())))


@simulator(INNOCENT, "Times that are known at the start")
def baseline_times(rng: Rng) -> Case:
    x = noise(rng, size(rng, 200, 3000))
    name = pick(
        rng, "months_since_surgery", "reaction_time", "years_smoking", "tenure", "days_ill", "duration"
    )
    y = labels(rng, x, 1.0)
    return Case(table(rng, x[:, 1:], y, **{name: (30 * np.exp(pick(rng, -0.7, 0.7) * x[:, 0])).round()}))


@simulator(INNOCENT, "Evenly spread whole numbers with a smooth effect")
def smooth_numbers(rng: Rng) -> Case:
    rows, levels = size(rng, 200, 5000), size(rng, 10, 100)
    number = rng.integers(levels, size=rows)
    effect = pick(rng, number / levels - 0.5, np.cos(6 * number / levels), np.sign(number - levels / 2) / 2)
    return Case(table(rng, noise(rng, rows), 3 * effect + rng.logistic(size=rows) > 0, c7=number))


@simulator(INNOCENT, "A category of many levels beside a few numbers")
def fine_category(rng: Rng) -> Case:
    levels = size(rng, 6, 80)
    units = rng.integers(levels, size=levels * size(rng, 12, 60))
    y = rng.random(len(units)) < rng.beta(0.3, 0.6, levels)[units]
    frame = table(rng, noise(rng, len(units), size(rng, 1, 4)), y, diagnosis=spelt(rng, units, "words"))
    return Case(frame, ["", "gives label", "second score"])


@simulator(INNOCENT, "Wide noise")
def wide(rng: Rng) -> Case:
    x = noise(rng, size(rng, 20, 120), size(rng, 300, 2000))
    return Case(table(rng, pick(rng, x, np.exp(x + 2).round()), rng.permutation(len(x)) % 2 == 0))
