"""The caller's tables as Arrow, which keeps their columns' types on the way through a Parquet file."""

import os
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray


class ArrowStream(Protocol):
    """A table that speaks Arrow, as those of polars, pyarrow and DuckDB do."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame | NDArray[Any] | ArrowStream


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_in_memory(value: object) -> bool:
    return isinstance(value, np.ndarray) or hasattr(value, "__arrow_c_stream__")


def to_arrow(table: object) -> pa.Table:
    """Converts a table in memory. The columns of a plain array are named 0, 1, …, as pandas names them."""
    if isinstance(table, np.ndarray):
        table = pd.DataFrame(table).infer_objects()
    if isinstance(table, pd.DataFrame):
        return from_pandas(table)
    if hasattr(table, "__arrow_c_stream__"):
        return without_views_in_dictionaries(pa.table(table))
    raise TypeError(
        f"a table is a path, a NumPy array, or a pandas, polars or Arrow table, not {type(table).__name__}"
    )


def without_views_in_dictionaries(table: pa.Table) -> pa.Table:
    """polars keeps a category's levels as string views, which pyarrow cannot write to Parquet."""
    for index, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type) and pa.types.is_string_view(field.type.value_type):
            plain = pa.dictionary(pa.int32(), pa.large_string())
            table = table.set_column(index, field.name, table.column(index).cast(plain))
    return table


def from_pandas(frame: pd.DataFrame) -> pa.Table:
    """An index goes along only if it has a name, by which a keyword can refer to it. It is no predictor."""
    frame = frame.set_axis([str(name) for name in frame.columns], axis="columns")
    has_named_index = any(name is not None and name not in frame.columns for name in frame.index.names)
    try:
        return pa.Table.from_pandas(frame, preserve_index=has_named_index)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        # A column that mixes numbers and words has no Arrow type. As text it is read as in a CSV file.
        mixed = {name: "string" for name, dtype in frame.dtypes.items() if dtype == np.dtype(object)}
        return pa.Table.from_pandas(frame.astype(mixed), preserve_index=has_named_index)


def with_column(table: pa.Table, name: str, values: Any) -> tuple[pa.Table, str]:
    """Adds values as a column, by position, and returns the table with the name that they got."""
    if len(values) != table.num_rows:
        raise ValueError(f"{name} has {len(values)} values, but the table has {table.num_rows} rows")
    column = from_pandas(pd.DataFrame({name: pd.Series(values).array}))[name]
    own_name = getattr(values, "name", None)
    # A number names the table's own column only if the values agree: an array's columns have numbers too.
    if str(own_name) in table.column_names and table[str(own_name)].equals(column):
        own_name = str(own_name)
    if isinstance(own_name, str) and own_name:
        # `target=frame["y"]` must not leave a copy of the labels among the predictors.
        if own_name in table.column_names:
            return table.set_column(table.column_names.index(own_name), own_name, column), own_name
        name = own_name
    while name in table.column_names:
        name += "_"
    return table.append_column(name, column), name
