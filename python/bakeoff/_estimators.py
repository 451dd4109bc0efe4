"""The caller's own estimators: fitted on a run's folds, and entered as a table of predictions."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from bakeoff._task import Split, Task

# A category's rarer levels share one column beyond this many.
MAX_LEVELS = 100
MAX_MESSAGE_LENGTH = 300


@dataclass(frozen=True)
class Form:
    """How the data are given to an estimator."""

    encodes: bool
    """Whether categories are one-hot coded and missing numbers imputed, from the training rows."""
    numbers_classes: bool
    """Whether the labels are 0, 1, …, as XGBoost needs them, and not the table's own."""


# An estimator gets the first of these that it takes, so LightGBM keeps its categories and missing values.
FORMS = [Form(encodes, numbers) for numbers, encodes in itertools.product([False, True], repeat=2)]


@dataclass(frozen=True)
class Answers:
    """What an estimator says of some rows."""

    predicted: NDArray[np.intp]
    scores: NDArray[np.float64] | None
    """A column for each class of the task."""
    are_probabilities: bool


class Fitted:
    """A copy of an estimator, fitted on some rows."""

    def __init__(
        self, estimator: Any, form: Form, x: pd.DataFrame, codes: NDArray[np.intp], labels: NDArray[Any]
    ):
        self.dtypes = x.dtypes.to_dict()
        self.encoder = encoder().fit(x) if form.encodes else None
        labels = np.arange(len(labels)) if form.numbers_classes else labels
        self.code_of = {str(label): code for code, label in enumerate(labels)}
        self.estimator = clone(estimator, safe=False)
        self.estimator.fit(self.encoded(x), labels[codes])
        self.columns = self.codes(getattr(self.estimator, "classes_", np.unique(labels[codes])))

    def answer(self, x: pd.DataFrame) -> Answers:
        inputs = self.encoded(x.astype(self.dtypes))
        predicted = self.codes(self.estimator.predict(inputs))
        if hasattr(self.estimator, "predict_proba"):
            return Answers(predicted, self.by_class(self.estimator.predict_proba(inputs), absent=0.0), True)
        if hasattr(self.estimator, "decision_function"):
            margins = np.asarray(self.estimator.decision_function(inputs))
            margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
            return Answers(predicted, self.by_class(margins, absent=margins.min() - 1), False)
        return Answers(predicted, None, False)

    def encoded(self, x: pd.DataFrame) -> Any:
        return x if self.encoder is None else self.encoder.transform(x)

    def codes(self, labels: Any) -> NDArray[np.intp]:
        distinct, places = np.unique(np.ravel(labels), return_inverse=True)
        return np.array([self.code_of[str(label)] for label in distinct], dtype=np.intp)[places]

    def by_class(self, scores: Any, absent: float) -> NDArray[np.float64]:
        """Orders the scores as the task's classes. A class that the training rows lack scores `absent`."""
        ordered = np.full((len(scores), len(self.code_of)), absent, dtype=np.float64)
        ordered[:, self.columns] = scores
        if not np.isfinite(ordered).all():
            raise ValueError("some of its scores are not finite")
        return ordered


def encoder() -> Any:
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=MAX_LEVELS, sparse_output=False)
    return make_column_transformer(
        (one_hot, make_column_selector(dtype_include="category")),
        remainder=SimpleImputer(strategy="median", keep_empty_features=True),
    )


class Entrant:
    """One estimator on one task."""

    def __init__(self, name: str, estimator: Any, task: Task, seed: int) -> None:
        self.name, self.task, self.estimator = name, task, seeded(estimator, seed)
        self.form: Form | None = None

    def cross_validate(self, on_progress: Callable[[float], None]) -> pd.DataFrame:
        """Its predictions on every split, or one row that says why it failed."""
        (x, codes), labels = self.task.features(), self.task.labels()
        splits, blocks = list(self.task.splits(len(x))), []
        try:
            for index, split in enumerate(splits):
                on_progress(index / len(splits))
                blocks.append(self.on_split(split, x, codes, labels))
        except Exception as error:  # noqa: BLE001 - whatever it raises, the other models keep their results
            self.form = None
            blocks = [pd.DataFrame({"reason": [one_line(f"{type(error).__name__}: {error}")]})]
        coded = ", after one-hot coding and median imputation" if self.form and self.form.encodes else ""
        constants = {
            "task": self.task.name,
            "model": self.name,
            "description": one_line(repr(self.estimator)) + coded,
        }
        # As categories, texts stay as they are, and take no room.
        return (
            pd.concat(blocks, ignore_index=True)
            .assign(**constants)
            .astype(dict.fromkeys(constants, "category"))
        )

    def on_split(
        self, split: Split, x: pd.DataFrame, codes: NDArray[np.intp], labels: NDArray[Any]
    ) -> pd.DataFrame:
        """The first split settles the form. If the estimator takes none, its last complaint is raised."""
        forms = [self.form] if self.form else FORMS
        for form in forms:
            start = time.perf_counter()
            try:
                fitted = Fitted(self.estimator, form, x.iloc[split.train], codes[split.train], labels)
                answers = fitted.answer(x.iloc[split.test])
                break
            except Exception:
                if form is forms[-1]:
                    raise
        self.form, classes = form, self.task.classes
        columns = {
            "row": split.test,
            "predicted": pd.Categorical.from_codes(answers.predicted, pd.Index(classes)),
            "seconds": time.perf_counter() - start,
        }
        if answers.scores is not None:
            columns |= {
                f"score_{name}": scores for name, scores in zip(classes, answers.scores.T, strict=True)
            }
        return pd.DataFrame(split.address | columns)

    def refit(self) -> Fitted:
        """Fits it on all labelled rows."""
        if self.form is None:
            raise ValueError(f"{self.name} failed on {self.task.name}; the leaderboard says why")
        (x, codes), rows = self.task.features(), self.task.rows
        return Fitted(self.estimator, self.form, x.iloc[:rows], codes[:rows], self.task.labels())


def seeded(estimator: Any, seed: int) -> Any:
    """A copy in which each `random_state` that was left unset is the run's seed, so that results repeat."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "get_params"):
        unset = [
            key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None
        ]
        if unset:
            copy.set_params(**dict.fromkeys(unset, seed % 2**31))
    return copy


def one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_MESSAGE_LENGTH else text[: MAX_MESSAGE_LENGTH - 1] + "…"
