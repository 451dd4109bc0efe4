"""A task of a run: its classes in the caller's own type, its audited predictors, and its splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bakeoff._session import read


@dataclass(frozen=True)
class Split:
    """The training and test rows of one repeat and fold."""

    address: dict[str, Any]
    """Its scheme, repeat and fold."""
    train: NDArray[np.intp]
    test: NDArray[np.intp]


@dataclass(frozen=True)
class Task:
    """One labelled table. Its files are named from the run's folder."""

    folder: Path
    name: str
    target: str
    classes: list[str]
    rows: int
    """The labelled rows. Those of an external test table follow them in the features file."""
    predictors: list[str]
    features_file: str
    model_file: str
    table_files: list[str]
    """The copy of a table in memory, if there is one, and the table as it was imported."""

    def labels(self) -> NDArray[Any]:
        """The classes, as numbers or Booleans if the target held those."""
        paths = (self.folder / name for name in self.table_files if name.endswith(".parquet"))
        schemas = (pq.read_schema(path) for path in paths if path.is_file())
        kind = next(
            (schema.field(self.target).type for schema in schemas if self.target in schema.names), None
        )
        if kind is not None and pa.types.is_dictionary(kind):
            kind = kind.value_type
        if kind is None or not (
            pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()
        ):
            return np.array(self.classes, dtype=object)
        return np.asarray(pa.array(self.classes).cast(kind))

    def features(self) -> tuple[pd.DataFrame, NDArray[np.intp]]:
        """The predictors, as floats and categories, and the index of each row's class."""
        table = pd.read_parquet(self.folder / self.features_file, columns=[self.target, *self.predictors])
        codes = pd.Index(self.classes).get_indexer(pd.Index(table.pop(self.target)))
        is_number = pd.api.types.is_numeric_dtype
        return table.astype({name: float if is_number(table[name]) else "category" for name in table}), codes

    def splits(self, rows: int) -> Iterator[Split]:
        """Every split of the features' `rows`. The rows that a split does not list train."""
        listed = pd.read_parquet(
            self.folder / "featurize/splits.parquet", filters=[("task", "==", self.name)]
        )
        keys = ["scheme", "repeat", "fold"]
        for address, split in listed.groupby(keys, sort=False):
            trains = np.ones(rows, dtype=bool)
            trains[split["row"]] = False
            test = split["row"][split["part"] == "test"].to_numpy(dtype=np.intp)
            yield Split(dict(zip(keys, address, strict=True)), np.flatnonzero(trains), test)


def tasks_of(folder: Path) -> dict[str, Task]:
    return {fields["name"]: Task(folder, **fields) for fields in read(folder, "tasks")}
