"""A finished run: its verdict, its tables, and its winner."""

import html
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd

from bakeoff._errors import InputError
from bakeoff._keywords import with_keywords
from bakeoff._model import Model
from bakeoff._session import read
from bakeoff._tables import Table
from bakeoff._task import Task, tasks_of

if TYPE_CHECKING:
    from os import PathLike

    from bakeoff._estimators import Entrant, Fitted


class Verdict(SimpleNamespace):
    """The answer for one task. It has an attribute for every column of `evaluate/verdicts`.

    Attributes
    ----------
    best
        The winner.
    metric, estimate, low, high
        The winner's expected score on new rows, corrected for its having been picked, and the interval.
    beats_chance, chance
        Whether the winner is reliably better than guessing, and what guessing scores.
    tied
        The models that could be the best, the winner first.
    saved, saved_estimate
        Set where an outside model won: the best of bakeoff's own, which the run folder holds, and its score.
    text
        All of this in sentences.
    """

    task: str
    best: str
    metric: str
    estimate: float | None
    low: float | None
    high: float | None
    beats_chance: bool
    chance: float | None
    tied: list[str]
    simplest: str
    saved: str | None
    saved_estimate: float | None
    text: str

    def __str__(self) -> str:
        return with_keywords(self.text)

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(str(self))}</p>"


class Run:
    """The results of `bakeoff.compare`. A notebook draws it, and `print` gives what the command prints.

    Attributes
    ----------
    folder
        The run folder. Without `out=` it is temporary, and goes with this object unless `save` is called.
    verdicts
        Each task's verdict, by the task's name.
    """

    def __init__(
        self,
        results: Mapping[str, Any],
        temporary: "tempfile.TemporaryDirectory[str] | None" = None,
        entrants: "Iterable[Entrant]" = (),
    ) -> None:
        self.folder = Path(results["run"]).resolve()
        self.verdicts = {verdict["task"]: Verdict(**verdict) for verdict in results["verdicts"]}
        self._temporary = temporary
        self._entrants = {(entrant.task.name, entrant.name): entrant for entrant in entrants}
        self._refitted: dict[Entrant, Fitted] = {}

    @property
    def verdict(self) -> Verdict:
        """The verdict of a run on one table."""
        if len(self.verdicts) != 1:
            raise InputError(f"the run has the tasks {', '.join(self.verdicts)}; use run.verdicts[task]")
        return next(iter(self.verdicts.values()))

    @property
    def report(self) -> Path:
        """The HTML report: one file, with every table and figure."""
        return self.folder / "report" / "index.html"

    @property
    def leaderboard(self) -> pd.DataFrame:
        """Each model's rank, score and gap to the winner, or the reason that it has none."""
        return self.table("evaluate/leaderboard")

    @property
    def scores(self) -> pd.DataFrame:
        """Every metric of every model, with its interval."""
        return self.table("evaluate/scores")

    @property
    def comparisons(self) -> pd.DataFrame:
        """The statistical tests of the models."""
        return self.table("evaluate/comparisons")

    @property
    def findings(self) -> pd.DataFrame:
        """What the audit noticed in the table, and what the scores show."""
        found = pd.concat(
            [self.table("featurize/findings"), self.table("evaluate/findings")], ignore_index=True
        )
        return found.assign(message=found["message"].map(with_keywords))

    @property
    def predictions(self) -> pd.DataFrame:
        """Every model's out-of-fold predictions. `row` is that of `table("featurize/features")`."""
        return self.table("train/predictions")

    @property
    def importance(self) -> pd.DataFrame:
        """How much the saved model's held-out score falls when each column is shuffled."""
        return self.table("refit/importance")

    def table(self, name: str) -> pd.DataFrame:
        """Reads any table of the run folder, such as `"evaluate/curves"` or `"featurize/splits"`."""
        path = self.folder / name.removesuffix(".parquet")
        files = [*path.parent.glob(f"{path.name}.parquet"), *sorted(path.rglob("*.parquet"))]
        if not files:
            names = sorted(f"{file.parent.name}/{file.stem}" for file in self.folder.glob("*/*.parquet"))
            raise InputError(f"the run has no table {name!r}; it has {', '.join(names)}")
        return pd.concat(map(pd.read_parquet, files), ignore_index=True)

    def predict(
        self, table: Table, *, model: str | None = None, task: str | None = None, **keywords: Any
    ) -> pd.DataFrame:
        """Predicts new rows with the winner, fitted on all rows.

        Parameters
        ----------
        table
            The new rows. Their columns are matched by name.
        model
            Another of the run's models, or one of its `estimators`, to fit and use in place of the winner.
        task
            The task, where the run has several.
        **keywords
            The flags of `bakeoff predict`, such as `quiet=True`.

        Returns
        -------
        A row for each new row: `predicted`, `p_<class>` for each class, and `flags`, which says how the row is
        unlike the training rows. A pandas data frame keeps its index, and any other table its identifiers.
        """
        if "out" in keywords:
            raise TypeError("predict() returns a data frame, and takes no `out`; call to_csv on the result")
        chosen = self._task(task)
        outside = self._outside(chosen, model)
        fitted = Model(self.folder, chosen.classes, chosen.labels(), outside)
        return fitted.predict(table, task=chosen.name, model=None if outside else model, **keywords)

    def save(self, folder: "str | PathLike[str]") -> Path:
        """Copies the run to a new folder, which `bakeoff.open` and the command can use."""
        copy = Path(shutil.copytree(self.folder, folder)).resolve()
        # The pipeline names the run's copies of the tables in memory by their full paths.
        old, new = str(self.folder / "input"), str(copy / "input")
        for pipeline in filter(Path.is_file, [copy / "pipeline.toml", copy / "provenance" / "pipeline.toml"]):
            pipeline.write_text(pipeline.read_text("utf-8").replace(old, new), "utf-8")
        return copy

    def _portable_model(self) -> Model:
        """The winner, in a form that outlives the folder."""
        task = self._task(None)
        contents = (self.folder / task.model_file).read_bytes()
        return Model(contents, task.classes, task.labels(), self._outside(task, None))

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        return tasks_of(self.folder)

    def _task(self, name: str | None) -> Task:
        if name is None and len(self._tasks) == 1:
            return next(iter(self._tasks.values()))
        if name not in self._tasks:
            raise InputError(f"`task` must be one of {', '.join(self._tasks)}")
        return self._tasks[name]

    def _outside(self, task: Task, model: str | None) -> "Fitted | None":
        """The caller's estimator, fitted on all rows, if it is the model that was named or else the winner."""
        verdict = self.verdicts[task.name]
        entrant = self._entrants.get((task.name, model or verdict.best))
        if entrant is None:
            if model is None and verdict.saved:
                message = f"{verdict.best} won, but was trained elsewhere; predicting with {verdict.saved}"
                warnings.warn(message, stacklevel=3)
            return None
        if entrant not in self._refitted:
            self._refitted[entrant] = entrant.refit()
        return self._refitted[entrant]

    @cached_property
    def _digest(self) -> Any:
        digest = read(self.folder, "digest")
        return digest | {"paragraphs": [with_keywords(paragraph) for paragraph in digest["paragraphs"]]}

    def __repr__(self) -> str:
        return "\n\n".join([self._digest["text"].rstrip(), *self._digest["paragraphs"]])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            sides = ("right" if index in self._digest["numeric"] else "left" for index in range(len(cells)))
            marked = (
                f'<{tag} style="text-align: {side}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
            return f"<tr>{''.join(marked)}</tr>"

        head = row("th", self._digest["headings"])
        body = "".join(row("td", cells) for cells in self._digest["rows"])
        paragraphs = "".join(f"<p>{html.escape(text)}</p>" for text in self._digest["paragraphs"])
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{paragraphs}"
