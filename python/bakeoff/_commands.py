"""The functions of the package. Each is the command of the same name, with its flags as keywords."""

import inspect
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
from numpy.typing import ArrayLike

from bakeoff._errors import InputError
from bakeoff._keywords import described, is_list, with_keywords
from bakeoff._run import Run
from bakeoff._session import Session, read, session
from bakeoff._tables import Table, is_path, to_arrow, with_column
from bakeoff._task import tasks_of

if TYPE_CHECKING:
    from bakeoff._estimators import Entrant

Function = TypeVar("Function", bound=Callable[..., Any])
# These take the values of a column as well as its name.
COLUMN_KEYWORDS = ("target", "group", "time", "fold")


def listing_keywords(function: Function) -> Function:
    """Adds the help of its command's flags to a function's docstring."""
    own = inspect.signature(function).parameters
    function.__doc__ = f"{inspect.getdoc(function)}\n{described(function.__name__, leave_out=own)}"
    return function


@listing_keywords
def compare(
    data: Table | Sequence[Table] | Mapping[str, Table],
    target: str | int | ArrayLike | None = None,
    *,
    estimators: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    **keywords: Any,
) -> Run:
    """Compares classifiers on a table: which is best, is the difference real, and how well will it do?

    Parameters
    ----------
    data
        A pandas, polars or Arrow table, a NumPy array, or a path. Several tables come in a list, or in a
        dictionary by name.
    target
        The column of labels, or the labels themselves. `group`, `time` and `fold` take values too.
    estimators
        Your own scikit-learn-style classifiers, by name. Each is fitted on the audited predictors and the same
        folds, and ranked with the rest. One that fails becomes a row of the leaderboard, with its reason.
    out
        The run folder. A run that was interrupted resumes there. The default is a temporary one.
    """
    tables, keywords = with_given_columns(named_tables(data), {"target": target, **keywords})
    check_estimators(estimators)
    with run_folder(out) as (folder, temporary), session(quiet=bool(keywords.get("quiet"))) as work:
        paths = [work.path_of(table, name) for name, table in tables.items()]
        flags = work.arguments("compare", {**keywords, "out": folder})
        entrants = []
        if estimators:
            entrants = enter(estimators, folder, work.call("compare", flags, paths, prepares_only=True))
            flags += work.arguments("compare", {"predictions": cross_validate(entrants, work)})
        return Run(work.call("compare", flags, paths), temporary, entrants)


def open(folder: str | PathLike[str]) -> Run:
    """Opens the folder of a finished run, whether Python or the command made it."""
    return Run(read(Path(folder), "results"))


@listing_keywords
def test(name: str, table: Table, *, quiet: bool = False, **keywords: Any) -> pd.DataFrame:
    """Runs a statistical test on your own predictions, scores or measurements, and returns a row for each result.

    Parameters
    ----------
    name
        The test, such as "mcnemar", "delong" or "friedman". `bakeoff test --help` lists them.
    table
        The columns to test.
    quiet
        Show no notes.
    """
    with session(quiet=quiet) as work:
        return pd.DataFrame(
            work.call("test", work.arguments("test", keywords), [name, work.path_of(table, "table")])
        )


@dataclass(frozen=True, repr=False)
class Difference:
    """What `bakeoff.differ` found."""

    answer: str
    """The answer in plain sentences."""
    p: float | None
    """The p-value of any difference at all."""
    tests: pd.DataFrame
    """The test of each classifier, then of each column, the clearest first."""
    run: Run

    def __repr__(self) -> str:
        return self.answer


@listing_keywords
def differ(a: Table, b: Table, *, out: str | PathLike[str] | None = None, **keywords: Any) -> Difference:
    """Asks whether two tables come from one population, and which columns differ.

    Parameters
    ----------
    a, b
        Two tables with the same columns.
    out
        The run folder. The default is a temporary one.
    """
    with run_folder(out) as (folder, temporary), session(quiet=bool(keywords.get("quiet"))) as work:
        paths = [work.path_of(a, "a"), work.path_of(b, "b")]
        found = work.call("differ", work.arguments("differ", {**keywords, "out": folder}), paths)
    run = Run(found["results"], temporary)
    return Difference(
        with_keywords(found["answer"]), found["overall"]["p"], pd.DataFrame(found["tests"]), run
    )


@contextmanager
def run_folder(
    out: str | PathLike[str] | None,
) -> "Iterator[tuple[Path, tempfile.TemporaryDirectory[str] | None]]":
    """The folder that was asked for, or a temporary one with its owner, which a failure removes."""
    if out is not None:
        yield Path(out).resolve(), None
        return
    temporary = tempfile.TemporaryDirectory(prefix="bakeoff-", ignore_cleanup_errors=True)
    try:
        yield Path(temporary.name) / "run", temporary
    except BaseException:
        temporary.cleanup()
        raise


def named_tables(data: Any) -> dict[str, Any]:
    """A table in memory takes its task's name from here. A file keeps its own."""
    if isinstance(data, Mapping):
        return {str(name): table for name, table in data.items()}
    if isinstance(data, list | tuple):
        return {f"table-{number}": table for number, table in enumerate(data, start=1)}
    return {"table": data}


def with_given_columns(
    tables: dict[str, Any], keywords: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Where a keyword has a column's values in place of its name, adds them to the table, and names them."""
    for keyword in filter(lambda keyword: is_list(keywords.get(keyword)), COLUMN_KEYWORDS):
        if len(tables) != 1 or any(map(is_path, tables.values())):
            raise TypeError(f"`{keyword}` takes values only for one table in memory; give a column's name")
        ((name, table),) = tables.items()
        extended, column = with_column(to_arrow(table), keyword, keywords[keyword])
        tables, keywords = {name: extended}, {**keywords, keyword: column}
    return tables, keywords


def check_estimators(estimators: object) -> None:
    if estimators is not None and not isinstance(estimators, Mapping):
        raise TypeError('`estimators` is a dictionary by name, such as {"mine": MyClassifier()}')
    for name, estimator in (estimators or {}).items():
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"the keys of `estimators` are names, and {name!r} is none")
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise TypeError(f"estimators[{name!r}] must be an object with `fit` and `predict`")


def enter(estimators: Mapping[str, Any], folder: Path, prepared: Mapping[str, Any]) -> "list[Entrant]":
    """Pairs each estimator with each task of a run whose splits are ready."""
    from bakeoff._estimators import Entrant

    if taken := [name for name in estimators if name in prepared["models"]]:
        raise InputError(f"the run has a model `{taken[0]}`; give yours another name in `estimators`")
    tasks = tasks_of(folder).values()
    return [
        Entrant(name, estimator, task, prepared["seed"])
        for task in tasks
        for name, estimator in estimators.items()
    ]


def cross_validate(entrants: "list[Entrant]", work: Session) -> list[str]:
    """Writes a file of each entrant's predictions."""

    def show(index: int, done: float) -> None:
        work.progress("estimators", (index + done) / len(entrants), entrants[index].name)

    return [
        work.path_of(entrant.cross_validate(partial(show, index)), f"predictions-{index + 1}")
        for index, entrant in enumerate(entrants)
    ]
