"""Notes and a progress bar: drawn in a notebook, and on standard error anywhere else."""

import html
import importlib
import re
import shutil
import sys
import time
from typing import Any

SECONDS_BETWEEN_DRAWS = 0.1
BAR_WIDTH = 30
# These lines tell a shell's user about stages and files, which a call hides.
ROUTINE = re.compile(r"\w+: (done in|up to date)|predicted \d+ rows? with ")


class Progress:
    """Shows nothing. Its subclasses draw."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.last_drawn = time.monotonic()

    def note(self, text: str) -> None:
        """Shows a line for the user."""
        if not ROUTINE.match(text):
            self.notes.append(text)
            self.draw_note(text)

    def progress(self, stage: str, done: float, activity: str) -> None:
        """Shows that a share of a stage's work is done."""
        if time.monotonic() - self.last_drawn >= SECONDS_BETWEEN_DRAWS:
            self.last_drawn = time.monotonic()
            self.draw_bar(done, f"{done:.0%} {stage}: {activity}")

    def draw_note(self, text: str) -> None:
        pass

    def draw_bar(self, done: float, label: str) -> None:
        pass

    def close(self) -> None:
        """Takes the bar away. The notes stay."""


class TerminalProgress(Progress):
    has_bar = False

    def draw_note(self, text: str) -> None:
        self.close()
        print(text, file=sys.stderr)

    def draw_bar(self, done: float, label: str) -> None:
        if sys.stderr.isatty():
            line = f"[{'=' * int(done * BAR_WIDTH):{BAR_WIDTH}}] {label}"
            print(
                f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K",
                end="",
                file=sys.stderr,
                flush=True,
            )
            self.has_bar = True

    def close(self) -> None:
        if self.has_bar:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self.has_bar = False


class NotebookProgress(Progress):
    """One output that is redrawn in place. It needs no widgets."""

    output: Any = None

    def draw_note(self, text: str) -> None:
        self.draw("")

    def draw_bar(self, done: float, label: str) -> None:
        self.draw(f'<progress value="{done:.3f}"></progress> {html.escape(label)}')

    def close(self) -> None:
        if self.output:
            self.draw("")

    def draw(self, bar: str) -> None:
        notes = "\n".join(self.notes)
        markup = f'<pre style="white-space: pre-wrap">{html.escape(notes)}</pre>{bar}'
        bundle = {"text/html": markup, "text/plain": notes}
        if self.output:
            self.output.update(bundle, raw=True)
        else:
            self.output = importlib.import_module("IPython.display").display(
                bundle, raw=True, display_id=True
            )


def start_progress(*, quiet: bool) -> Progress:
    if quiet or sys.stderr is None:
        return Progress()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return NotebookProgress() if hasattr(shell, "kernel") else TerminalProgress()
