"""Keywords as the command line's flags, and its messages in terms of keywords.

The flags come from the command line's own parser, so a new flag is a keyword at once.
"""

import difflib
import json
import os
import re
import shlex
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from bakeoff import _native

# A word after a flag in a message is the flag's value, unless it is one of these.
PROSE = frozenset(
    [
        "and",
        "or",
        "if",
        "is",
        "to",
        "for",
        "in",
        "on",
        "of",
        "as",
        "with",
        "would",
        "then",
        "they",
        "names",
        "says",
        "chooses",
        "changes",
        "sets",
        "takes",
        "needs",
        "gives",
        "reads",
        "leaves",
        "keeps",
        "makes",
        "adds",
        "lists",
        "has",
        "was",
        "can",
        "cannot",
        "must",
    ]
)
FLAG_IN_TEXT = re.compile(
    r"""(?<![\w-]) --(?P<name> [a-z][a-z-]*[a-z] )
        (?: \ \[?<[^>]*>\]?(?:\.\.\.)?  # the parser's placeholder, as in --folds <N>
          | [ =](?P<value> (?: '[^']*' | [^\s`'(),;.:] | [,.:](?=[^\s)]) )+ )
        )?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Flag:
    """One flag of a command."""

    name: str
    value_name: str | None
    """What the help calls its value, such as COL, COLS or FILE. A switch has none."""
    is_value_optional: bool
    help: str

    @property
    def takes_list(self) -> bool:
        """Whether one use of it takes several items, with commas between them."""
        return bool(re.search(r"LIST|S$|,", self.value_name or ""))

    def is_whole_use(self, item: object) -> bool:
        """Whether an item of a list is one use of the flag by itself: a list, or a `NAME=…` as the flag takes it."""
        return is_list(item) or ("=" in (self.value_name or "") and "=" in spelled(item))

    def arguments(self, value: Any) -> list[str]:
        """Spells a keyword's value as the uses of this flag."""
        if self.value_name is None:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{keyword_of(self.name)} is True or False, not {value!r}")
            return [f"--{self.name}"] if value else []
        if self.is_value_optional and isinstance(value, bool):
            return [f"--{self.name}"] if value else []
        if isinstance(value, Mapping):
            uses = [f"{quoted(key)}={joined(item)}" for key, item in value.items()]
        elif not is_list(value):
            uses = [spelled(value)]
        elif self.takes_list and len(value) > 0 and not any(map(self.is_whole_use, value)):
            uses = [joined(value)]
        else:
            uses = [joined(item) if is_list(item) else spelled(item) for item in value]
        return [f"--{self.name}={use}" for use in uses]


def keyword_of(flag: str) -> str:
    return flag.replace("-", "_")


FLAGS = {
    command: {keyword_of(flag["name"]): Flag(**flag) for flag in flags if flag["name"] != "json"}
    for command, flags in json.loads(_native.flags()).items()
}
ANY_FLAG = {flag.name: flag for flags in FLAGS.values() for flag in flags.values()}


def find_flag(command: str, keyword: str) -> Flag:
    """Returns a keyword's flag, or refuses the keyword as Python would."""
    flags = FLAGS[command]
    if keyword not in flags:
        alike = difflib.get_close_matches(keyword, flags, n=1)
        hint = f"did you mean {alike[0]!r}?" if alike else f"the keywords are {', '.join(flags)}"
        raise TypeError(f"{command}() got an unexpected keyword argument {keyword!r}; {hint}")
    return flags[keyword]


def to_arguments(command: str, keywords: Mapping[str, Any]) -> list[str]:
    """Spells keywords as a command's flags. `None` leaves a flag out, and `header=False` is `--no-header`."""
    arguments = []
    for keyword, value in keywords.items():
        flag = find_flag(command, keyword)
        if value is False and f"no_{keyword}" in FLAGS[command]:
            arguments.append(f"--no-{flag.name}")
        elif value is not None:
            arguments += flag.arguments(value)
    return arguments


def is_list(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes)


def spelled(value: object) -> str:
    """One value, as a user would type it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms"
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def quoted(item: object) -> str:
    """One item of a list, in double quotes if it would otherwise be split."""
    text = spelled(item)
    return '"' + text.replace('"', '""') + '"' if re.search('[,="]', text) else text


def joined(items: Any) -> str:
    if isinstance(items, set | frozenset):
        items = sorted(items, key=str)
    return ",".join(map(quoted, items)) if is_list(items) else spelled(items)


def with_keywords(message: str) -> str:
    """Rewrites the flags in a message: `--group none` becomes `group="none"`, and `--force` `force=True`."""

    def rewrite(match: re.Match[str]) -> str:
        flag, value = ANY_FLAG.get(match["name"]), match["value"]
        if flag is None:
            return match[0]
        keyword, following = keyword_of(flag.name), f" {value}" if value else ""
        if flag.value_name is None:
            return f"{keyword}=True{following}"
        if value is None or value in PROSE:
            is_in_quotes = message[: match.start()].endswith(("`", "'"))
            return (keyword if is_in_quotes else f"`{keyword}`") + following
        text = (
            "".join(shlex.split(value.replace("\\", "\\\\").replace('"', '\\"'))) if "'" in value else value
        )
        is_bare = re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text) or text == flag.value_name
        return f"{keyword}={text if is_bare else json.dumps(text, ensure_ascii=False)}"

    return FLAG_IN_TEXT.sub(rewrite, message)


def described(command: str, leave_out: Collection[str] = ()) -> str:
    """The part of a docstring that lists a command's keywords."""
    lines = ["", "Other Parameters", "----------------"]
    for keyword, flag in FLAGS[command].items():
        if keyword not in leave_out:
            lines.append(f"{keyword} : {flag.value_name or 'bool'}")
            lines += textwrap.wrap(
                with_keywords(flag.help), 96, initial_indent="    ", subsequent_indent="    "
            )
    return "\n".join(lines)
