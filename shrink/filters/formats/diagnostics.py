"""Reading what compilers and linters print into diagnostics, with every other line left between them."""

from __future__ import annotations

import re

from shrink.filters.job import Job

# A path ends in neither a digit nor a space, so that a time of day is not read as a place.
PATH = r"(?P<path>[^\s:][^:\n]{0,500}(?<![\d ]))"
PLACE = r"(?P<place>\d{1,9}(?::\d{1,9}){0,3})"
MESSAGE = r"(?P<message>.+)"

_GUTTER = r"\d{1,9} {1,9}[|+~-]|\.\.\.[ |]*(?!.)"
_UNDER_ARROW = rf" |{_GUTTER}|help: |note: |info: |-{{20,200}}(?!.)"


class Diagnostic:
    """`place` is "line" or "line:column", and `body` the lines that belong to the message.

    Only a `movable` diagnostic may be merged with an earlier one. It is not movable when the line after it
    is unknown, since that line may continue it.
    """

    __slots__ = ("body", "message", "movable", "path", "place", "size")

    def __init__(self, path: str, place: str, message: str, body: list[str], movable: bool = True) -> None:
        self.path = path
        self.place = place
        self.message = message
        self.body = body
        self.movable = movable
        self.size = 1 + len(body)  # in lines, as its tool wrote it

    @property
    def line(self) -> str:
        return self.place.partition(":")[0]

    @property
    def head(self) -> str:
        return f"{self.path}:{self.place}: {self.message}"

    def lines(self) -> list[str]:
        return [self.head, *self.body]


Item = Diagnostic | str


def only_diagnostics(items: list[Item]) -> list[Diagnostic]:
    return [item for item in items if isinstance(item, Diagnostic)]


def read(text: str, job: Job, head: str, endings: tuple[str, ...] = (), indent: str = r"[ \t]") -> list[Item]:
    """Read diagnostics that start with a line matching `head` and go on while lines match `indent`.

    `head` has the groups of PATH, PLACE and MESSAGE. `endings` start the tool's summary lines.
    """
    return _read(text, job, head, f"{indent}|{_GUTTER}", endings)


def read_arrows(text: str, job: Job, start: str) -> list[Item]:
    """Read rustc's form: a line that begins with `start`, then ` --> place`, then excerpts and notes."""
    head = rf"(?P<message>{start}.*)\n {{0,12}}--> {PATH}:{PLACE}(?!.)"
    return _read(text, job, head, _UNDER_ARROW, ())


def _read(text: str, job: Job, head: str, continuation: str, endings: tuple[str, ...]) -> list[Item]:
    if not text:
        return []
    # One split of the whole batch is several times faster than a match for each line.
    pattern = re.compile(rf"\n{head}(?P<body>(?:\n(?:{continuation}).*)*)")
    parts = pattern.split("\n" + text.removesuffix("\n"))
    step = pattern.groups + 1
    columns = [parts[pattern.groupindex[name] :: step] for name in ("path", "place", "message", "body")]
    items: list[Item] = [*parts[0].split("\n")[1:]]
    for path, place, message, body, after in zip(*columns, parts[step::step], strict=True):
        while items and items[-1] in ("", path):
            items.pop()
        diagnostic = Diagnostic(path, place.replace(",", ":"), message, body[1:].split("\n") if body else [])
        items.append(diagnostic)
        if others := after.lstrip("\n"):
            diagnostic.movable = after.startswith("\n\n") or others.startswith(endings)
            items += others.split("\n")
    if job.status is None and len(parts) > 1 and not parts[-1]:
        diagnostic.movable = False
    return items
