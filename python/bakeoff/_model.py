"""Predicting new rows with a saved model, or with the caller's estimator in its place."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from numpy.typing import NDArray

from bakeoff._session import session
from bakeoff._tables import Table

if TYPE_CHECKING:
    from bakeoff._estimators import Fitted


@dataclass(frozen=True)
class Model:
    """All that a prediction needs."""

    source: Path | bytes
    """A run folder, or the contents of a model file."""
    classes: list[str]
    labels: NDArray[Any]
    """The classes, in the type of the training table's target."""
    outside: "Fitted | None"
    """The estimator that answers, once the saved model has read and transformed the rows."""

    def predict(self, table: Table, **keywords: Any) -> pd.DataFrame:
        with session(quiet=bool(keywords.get("quiet"))) as work:
            source, out = self.source, work.folder / "predictions" / "rows.parquet"
            if isinstance(contents := source, bytes):
                source = work.folder / "model"
                source.write_bytes(contents)
            flags = work.arguments("predict", {**keywords, "out": str(out), "force": True})
            operands = [str(source), work.path_of(table, "table")]
            work.call("predict", flags, operands)
            result = pd.read_parquet(out)
            codes = pd.Index(self.classes).get_indexer(pd.Index(result["predicted"]))
            if self.outside:
                work.call("predict", flags, operands, prepares_only=True)
                answers = self.outside.answer(pd.read_parquet(out))
                codes, probabilities = answers.predicted, [f"p_{name}" for name in self.classes]
                if answers.are_probabilities:
                    result[probabilities] = answers.scores
                else:
                    result = result.drop(columns=probabilities)
        result["predicted"] = self.labels[codes]
        # A long table of sequences has fewer answers than rows, so those keep their identifiers.
        if isinstance(table, pd.DataFrame) and len(table) == len(result):
            return result.iloc[:, list(result.columns).index("predicted") :].set_axis(table.index)
        return result
