"""What is wrong with a policy, where, and how to put it right."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

Location = tuple[str | int, ...]

# Invisible, yet part of how some scripts, joined emoji and regional flags are written.
JOINERS = re.compile(
    "(?<=[^\0-\x7f])[\u200c\u200d](?=[^\0-\x7f])|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{5}\U000e007f"
)
_LONGEST_MESSAGE = 400
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\n]*|[\[\]{}=,\n]''', re.DOTALL
)


@dataclass(frozen=True)
class Problem:
    source: str  # a file, or a variable
    message: str  # the cause, then the fix
    key: str = ""
    line: int | None = None

    def __str__(self) -> str:
        detail = f"{self.key}: {self.message}" if self.key else self.message
        if len(detail) > _LONGEST_MESSAGE:
            detail = f"{detail[: _LONGEST_MESSAGE // 2]}...{detail[-_LONGEST_MESSAGE // 2 :]}"
        return printable(
            f"{self.source}: line {self.line}: {detail}" if self.line else f"{self.source}: {detail}"
        )


class PolicyError(Exception):
    """A policy cannot be read or changed."""

    def __init__(self, source: str, message: str, key: str = "", line: int | None = None) -> None:
        self.problem = Problem(source, message, key, line)
        super().__init__(str(self.problem))


def printable(text: str) -> str:
    """Text from a stranger's file, made safe to show on one line."""
    joining = {position for found in JOINERS.finditer(text) for position in range(*found.span())}
    return "".join(
        each if each.isprintable() or position in joining else ascii(each)[1:-1]
        for position, each in enumerate(text)
    )


def suggestion(word: str, choices: Iterable[str], otherwise: str) -> str:
    from difflib import get_close_matches  # a sound policy never needs it

    close = get_close_matches(word.strip().lower()[:80], list(choices), n=1, cutoff=0.7)
    return f"did you mean `{close[0]}`?" if close else otherwise


def line_of(text: str, location: Location) -> int | None:
    """The line of valid TOML that sets `location`, or else the nearest table around it."""
    lines = _lines(text)
    return next(
        (lines[location[:size]] for size in range(len(location), 0, -1) if location[:size] in lines), None
    )


@lru_cache(maxsize=8)
def _lines(text: str) -> dict[Location, int]:
    """tomllib keeps no positions, so walk the statements, minding only strings, comments and brackets."""
    found: dict[Location, int] = {}
    arrays: dict[Location, int] = {}
    table: Location = ()
    key: Location = ()
    line, start, depth, item = 1, 0, 0, 0
    for token in _TOKEN.finditer(text):
        mark, location = token[0], None
        depth += (mark in ("[", "{")) - (mark in ("]", "}"))
        if mark == "\n" and not depth:
            start, key, item = token.end(), (), 0
        elif mark == "=" and not key:
            location = key = table + _parts(text[start : token.start()])
        elif mark == "]" and not depth and not key:
            location = table = _header(text[start : token.end()].strip(), arrays)
        elif key and depth == 1 and mark == ",":
            item += 1
        elif key and depth and mark[0] in "\"'{":
            location = (*key, item)
        for size in range(len(location or ())):
            found.setdefault((location or ())[: size + 1], line)
        line += mark.count("\n")
    return found


def _header(header: str, arrays: dict[Location, int]) -> Location:
    table = _parts(header.strip("[]"))
    if header.startswith("[["):
        arrays[table] = arrays.get(table, -1) + 1
        return (*table, arrays[table])
    return table


def _parts(key: str) -> Location:
    parts: list[str] = []
    value = tomllib.loads(f"{key} = 0")
    while isinstance(value, dict):
        ((name, value),) = value.items()
        parts.append(name)
    return tuple(parts)
