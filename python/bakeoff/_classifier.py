"""bakeoff as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from bakeoff._commands import compare
from bakeoff._keywords import FLAGS
from bakeoff._tables import to_arrow


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose `fit` runs the comparison, and which predicts with the winner.

    It takes data frames with categories, dates and missing values, and can be pickled.

    Parameters
    ----------
    models, metric, seed, estimators, quiet, **keywords
        As for `bakeoff.compare`, but it is quiet by default. `out=` keeps the run folder and its report.

    Attributes
    ----------
    verdict_ : Verdict
    leaderboard_ : pandas.DataFrame
    classes_ : numpy.ndarray
    """

    def __init__(
        self,
        models: Any = None,
        *,
        metric: str | None = None,
        seed: int | None = None,
        estimators: Any = None,
        quiet: bool = True,
        **keywords: Any,
    ) -> None:
        self.models = models
        self.metric = metric
        self.seed = seed
        self.estimators = estimators
        self.quiet = quiet
        self._keywords = keywords

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with any further keywords that were given."""
        return {**super().get_params(deep), **self._keywords}

    def set_params(self, **params: Any) -> Self:
        """Sets parameters. Any keyword of `bakeoff.compare` is one."""
        named = super().get_params(deep=False)
        further = {
            key: value for key, value in params.items() if key in FLAGS["compare"] and key not in named
        }
        self._keywords = {**self._keywords, **further}
        super().set_params(**{key: value for key, value in params.items() if key not in further})
        return self

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Compares the models, and fits the winner on all rows. `groups` names each row's subject."""
        if y is None:
            raise ValueError("Classifier requires y to be passed, but the target y is None")
        table, labels = self._table(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(table, labels)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        keywords = self.get_params(deep=False)
        if groups is not None:
            keywords["group"] = groups
        # As a category, the target keeps these names whatever the labels' type.
        run = compare(table, pd.Categorical.from_codes(codes, self._class_names()), **keywords)
        self.verdict_, self.leaderboard_, self._model = run.verdict, run.leaderboard, run._portable_model()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The winner's predicted classes."""
        predicted = pd.Index(self._answers(X)["predicted"])
        return np.asarray(self.classes_[self._class_names().get_indexer(predicted)])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The winner's probabilities, with a column for each of `classes_`."""
        answers, columns = self._answers(X), [f"p_{name}" for name in self._class_names()]
        if not answers.columns.isin(columns).any():
            raise AttributeError(f"the winner, {self.verdict_.best}, gives no probabilities")
        return np.asarray(answers.reindex(columns=columns, fill_value=0.0), dtype=np.float64)

    def _class_names(self) -> "pd.Index[str]":
        return pd.Index([str(label).strip() for label in self.classes_])

    def _answers(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._model.predict(self._table(X, reset=False), quiet=self.quiet)

    def _table(self, X: Any, *, reset: bool) -> Any:
        """A data frame keeps its columns' types, and anything else is read as numbers."""
        is_frame = hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns")
        checked = validate_data(
            self,
            X,
            reset=reset,
            skip_check_array=is_frame,
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )
        table = to_arrow(checked)
        if reset:
            self._columns = table.column_names
        elif table.column_names != self._columns and not (is_frame and hasattr(self, "feature_names_in_")):
            # Without names on both sides, scikit-learn matches columns by position.
            count = self.n_features_in_
            table = table.select(range(count)).rename_columns(self._columns[:count])
        return table

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
