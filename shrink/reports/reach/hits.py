"""Places in files: those that a result names, that a call reads, and that a reduced text keeps."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from shrink.engine.scanner import scan
from shrink.hostkit.events import Result, Shell

_ROUTE = r"\[{1,2}[\w.-]++\]{1,2}|\([\w.-]++\)(?=[/\\])"  # web frameworks name folders [id] and (group)
_PATH = rf"(?<![\w./\\@+$-])(?:(?:[\w.@+$-]++|{_ROUTE})*+[/\\])*+(?:[\w@+$-]++|{_ROUTE})*+\.[\w.+-]++"
_PLACE = re.compile(rf"({_PATH})[:(](\d{{1,7}})\b")
_HEADING = re.compile(rf"(?:[A-Z]:|[\w./\\ -]* (?=\S*[/\\]))?({_PATH}):?")  # after a drive, or a space in it
_MAY_BE_PLACE = re.compile(r"[:(]\d")
_UNDER_HEADING = re.compile(r"\s*(?:Line )?(\d{1,7}):")
_PLACES_UNDER_HEADING = re.compile(r"\s*((?:\d{1,7}(?::\d+)?,)+\d{1,7})[: ]")  # 12:5,40:9 and one message
_NUMBERS = re.compile(r"\b(\d{1,7})(?:-(\d{1,7}))?\b")
_RANGE = re.compile(r"(\d{1,7}),(\d{1,7})p")
_PATH_KEYS = ("file_path", "filePath", "path")
_WIDEST = 500  # lines; a longer read follows no hit in particular


class Hit(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Window(NamedTuple):
    path: str
    first: int
    last: int


def places(text: str) -> dict[str, set[int]]:
    """The line numbers by path, from `path:12` and from `12:` under a path."""
    found = defaultdict(set)
    heading = ""
    for row in text.split("\n"):
        if heading and (under := _UNDER_HEADING.match(row)):
            found[heading].add(int(under[1]))
        elif above := _HEADING.fullmatch(row[:1000]):
            heading = above[1]
        elif place := _place(row):
            found[place[1]].add(int(place[2]))
    return found


def _place(row: str) -> re.Match[str] | None:
    return _PLACE.search(row, 0, 1000) if _MAY_BE_PLACE.search(row, 0, 1000) else None


def windows(call: Result) -> list[Window]:
    found = _shell_windows(call.detail.line) if isinstance(call.detail, Shell) else _read_windows(call)
    return [window for window in found if window.last - window.first < _WIDEST]


def _shell_windows(line: str) -> Iterator[Window]:
    """Those of `sed -n 5,90p FILE` and `nl FILE | sed -n 5,90p`."""
    for command in (scan(line) if _RANGE.search(line) else None) or []:
        if command.program == "sed":
            for first, last in _RANGE.findall(" ".join(command.argv)):
                yield Window(command.pipeline[0].argv[-1], int(first), int(last))


def _read_windows(call: Result) -> Iterator[Window]:
    given = call.arguments
    if call.kind != "read" or not isinstance(given, dict):
        return
    path = next((given[key] for key in _PATH_KEYS if key in given), None)
    match path, given.get("offset", 1), given.get("limit"), given.get("view_range"):
        case str(name), _, _, [int(first), int(last)]:
            yield Window(name, first, last)
        case str(name), int(first), int(count), _:
            yield Window(name, first, first + count - 1)


def inside(named: dict[str, set[int]], read: list[Window]) -> Iterator[Hit]:
    for window in read:
        for path in named:
            if _same_file(path, window.path):
                yield from (Hit(path, line) for line in named[path] if window.first <= line <= window.last)


def _same_file(one: str, other: str) -> bool:
    short, long = sorted(("/" + path.replace("\\", "/").lstrip("./") for path in (one, other)), key=len)
    return long.endswith((short, " " + short[1:]))  # a path is read only from its last space


def lost(hits: set[Hit], text: str) -> set[Hit]:
    """Those whose number is neither beside their path in `text`, nor in the rows under it."""
    paths, left = {hit.path for hit in hits}, set(hits)
    current: list[str] = []
    for row in text.split("\n"):
        numbers = row
        if several := _PLACES_UNDER_HEADING.match(row):
            numbers = " ".join(place.partition(":")[0] for place in several[1].split(","))
        elif under := _UNDER_HEADING.match(row):
            numbers = under[1]
        elif named := _place(row) or _HEADING.match(row.strip()[:1000]):
            current = [path for path in paths if _same_file(path, named[1])]
        for first, last in _NUMBERS.findall(numbers) if current else ():
            left -= {
                hit for hit in left if hit.path in current and int(first) <= hit.line <= int(last or first)
            }
    return left
