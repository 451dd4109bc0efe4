"""One use of the compiled module: tables go in as files, keywords as flags, and results come back as JSON."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import pyarrow.parquet as pq

from bakeoff import _native
from bakeoff._errors import Error, InputError
from bakeoff._keywords import find_flag, is_list, to_arguments, with_keywords
from bakeoff._progress import Progress, start_progress
from bakeoff._tables import is_in_memory, is_path, to_arrow


class Session:
    """A temporary folder for the caller's tables, and the progress of the calls that read them."""

    def __init__(self, folder: Path, display: Progress) -> None:
        self.folder, self.display = folder, display
        self.staged: list[str] = []
        self.earlier_notes: set[str] = set()

    def path_of(self, table: Any, name: str) -> str:
        """Returns a file's own path, or writes a table in memory to a file that is named for it."""
        if is_path(table):
            return os.fsdecode(table)
        if not name or re.search(r"[/\\\0]", name):
            raise InputError(f"{name!r} cannot name a table; use no slashes")
        while name in self.staged:
            name += "_"
        self.staged.append(name)
        path = self.folder / f"{name}.parquet"
        # The file is read once, so compressing it would only cost time.
        pq.write_table(
            to_arrow(table), path, compression="none", use_dictionary=False, write_statistics=False
        )
        return str(path)

    def arguments(self, command: str, keywords: Mapping[str, Any]) -> list[str]:
        """Spells keywords as flags. A keyword that takes a file takes a table in memory too."""

        def staged(keyword: str, value: Any) -> Any:
            if find_flag(command, keyword).value_name != "FILE":
                return value
            if is_in_memory(value):
                return self.path_of(value, keyword)
            return [staged(keyword, item) for item in value] if is_list(value) else value

        return to_arguments(command, {keyword: staged(keyword, value) for keyword, value in keywords.items()})

    def call(
        self, command: str, flags: list[str], operands: list[str], *, prepares_only: bool = False
    ) -> Any:
        """Runs a command. It does not repeat what an earlier call of the session has noted."""
        self.earlier_notes = set(self.display.notes)
        arguments = [command, *flags, "--", *operands]
        return answer_of(lambda: _native.call(arguments, self.folder, prepares_only, self), self.reworded)

    def note(self, text: str) -> None:
        if (text := self.reworded(text)) not in self.earlier_notes:
            self.display.note(text)

    def progress(self, stage: str, done: float, activity: str) -> None:
        self.display.progress(stage, done, activity)

    def reworded(self, message: str) -> str:
        """Names keywords in place of flags, and tables in place of the files that stand for them."""
        for name in self.staged:
            message = message.replace(str(self.folder / f"{name}.parquet"), name)
            copy = rf"(?<!\S)\S*[/\\]input[/\\]({re.escape(name)})\.parquet"
            message = re.sub(copy, r"\1", message)
        return with_keywords(message)


@contextmanager
def session(*, quiet: bool) -> Iterator[Session]:
    display = start_progress(quiet=quiet)
    with tempfile.TemporaryDirectory(prefix="bakeoff-", ignore_cleanup_errors=True) as folder:
        try:
            yield Session(Path(folder), display)
        finally:
            display.close()


def read(folder: Path, topic: Literal["results", "digest", "tasks"]) -> Any:
    """Reads one topic of a run folder."""
    return answer_of(lambda: _native.read(folder, topic), with_keywords)


def answer_of(native_call: Callable[[], str], reworded: Callable[[str], str]) -> Any:
    """Parses the compiled module's answer, or raises its complaint as one of the package's exceptions."""
    try:
        answer = native_call()
    except ValueError as error:
        raise InputError(reworded(str(error))) from None
    except RuntimeError as error:
        raise Error(reworded(str(error))) from None
    return json.loads(answer)
