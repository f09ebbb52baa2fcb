"""Reading what compilers and linters print into diagnostics, with every other line left between them."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.text import split

# A path ends in neither a digit nor a space, so that a time of day is not read as a place.
PATH = r"(?P<path>[^\s:][^:\n]{0,500}(?<![\d ]))"
PLACE = r"(?P<place>\d{1,9}(?::\d{1,9}){0,3})"
MESSAGE = r"(?P<message>.+)"
USUAL_HEAD = rf"{PATH}:{PLACE}: {MESSAGE}"

_ARROW = r" {0,12}--> " + rf"{PATH}:{PLACE}$"
_GUTTER = r"\d{1,9} {1,9}[|+~-]|\.\.\.[ |]*$"


class Diagnostic:
    """`place` is "line" or "line:column", and `body` the lines that belong to the message.

    Only a `movable` diagnostic may be merged with an earlier one. It is not movable when the line after it
    is unknown, since that line may continue it.
    """

    __slots__ = ("body", "message", "movable", "path", "place")

    def __init__(self, path: str, place: str, message: str, body: list[str], movable: bool = True) -> None:
        self.path = path
        self.place = place
        self.message = message
        self.body = body
        self.movable = movable

    @property
    def line(self) -> str:
        return self.place.partition(":")[0]

    def lines(self) -> list[str]:
        return [f"{self.path}:{self.place}: {self.message}", *self.body]


Item = Diagnostic | str


def only_diagnostics(items: list[Item]) -> list[Diagnostic]:
    return [item for item in items if isinstance(item, Diagnostic)]


def read(text: str, job: Job, head: str = USUAL_HEAD, endings: tuple[str, ...] = ()) -> list[Item]:
    """Read diagnostics that start with a line matching `head` and go on while lines are indented.

    `head` has the groups of PATH, PLACE and MESSAGE. `endings` start the tool's summary lines.
    """
    match_head = re.compile(head).match
    reader = _Reader(endings)
    for line in split(text):
        if found := match_head(line):
            reader.start(Diagnostic(found["path"], found["place"].replace(",", ":"), found["message"], []))
        else:
            reader.add(line, line.startswith((" ", "\t")))
    return reader.finish(job)


def read_arrows(text: str, job: Job, head: str) -> list[Item]:
    """Read rustc's form: a line matching `head`, then ` --> place`, then excerpts and notes."""
    match_head, match_arrow = re.compile(head).match, re.compile(_ARROW).match
    reader = _Reader(())
    for line in split(text):
        previous = reader.items[-1] if reader.items else None
        if isinstance(previous, str) and (found := match_arrow(line)) and match_head(previous):
            reader.items.pop()
            reader.start(Diagnostic(found["path"], found["place"], previous, []))
        else:
            reader.add(line, line.startswith((" ", "help: ", "note: ", "info: ")))
    return reader.finish(job)


class _Reader:
    def __init__(self, endings: tuple[str, ...]) -> None:
        self.items: list[Item] = []
        self._endings = endings
        self._open: Diagnostic | None = None

    def start(self, diagnostic: Diagnostic) -> None:
        while self.items and self.items[-1] in ("", diagnostic.path):
            self.items.pop()
        self.items.append(diagnostic)
        self._open = diagnostic

    def add(self, line: str, continues: bool) -> None:
        if self._open is None:
            if line or not self.items or isinstance(self.items[-1], str):
                self.items.append(line)
        elif not line:
            self._open = None
        elif continues or re.match(_GUTTER, line):
            self._open.body.append(line)
        else:
            self._open.movable = line.startswith(self._endings)
            self._open = None
            self.items.append(line)

    def finish(self, job: Job) -> list[Item]:
        if self._open and job.status is None:
            self._open.movable = False
        return self.items
