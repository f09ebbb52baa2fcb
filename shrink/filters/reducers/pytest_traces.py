"""The report of one pytest failure, in the `long` and `short` traceback styles."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers import pytest_source
from shrink.filters.reducers.failures import DETAIL, OWN, TRACE, Failure
from shrink.filters.reducers.stacks import counted, is_idle_pointer, is_python_library
from shrink.filters.reducers.text import join, split

_PLACE = re.compile(r"([^ :>][^:]{0,400}:\d+):(?: (in [\w<>. ]+|[\w.]+)?)?")
_ARGUMENTS = re.compile(r"\w+ = ")
_NOISE = re.compile(
    r"\[gw\d+\] \w+ -- Python [\d.]+\w{0,4} \S+|Traceback:"
    r"|Hint: make sure your test modules/packages have valid Python names\."
    r"|E +(?:Use -v to get more diff|Omitting \d+ identical items, use -vv to show)"
    # Steps of an explanation that only say that a name means what it says.
    r"|E ++\+ ++(?:where|and) ++(?:(?:\w{1,80}\.)?(\w++\(.{0,200}\)) = \1"
    r"|<(?:function |class ')(?:[\w.<>]{1,200}\.)?(\w++)(?:'| at 0x\w++)> = (?:[\w.]{1,200}\.)?\2)"
)
_FUNCTION = r"(?<== )<function ([\w.<>]{1,200}) at 0x[0-9a-f]+>(?=\()"
_EXPLANATIONS = (
    "At index",
    "Full diff",
    "Omitting",
    "Differing",
    "Common",
    "Left con",
    "Right con",
    "...Full",
)
_LONG_CAPTURE = 20
_SHORT_ARGUMENTS = 200


class _Entry:
    """One frame: `before` and `after` are the lines around its source that are not source."""

    def __init__(self, place: str = "") -> None:
        self.heading = [place] if place else []  # the short style names the place first, the long one last
        self.arguments: list[str] = []
        self.source: list[str] = []
        self.after: list[str] = []
        self.footing: list[str] = []

    @property
    def place(self) -> str:
        return "".join(self.heading or self.footing)

    def lines(self) -> list[str]:
        return [*self.heading, *self.arguments, *self.source, *self.after, *self.footing]


def parse(title: str, body: list[str], job: Job) -> Failure:
    end = next((i for i, line in enumerate(body) if _is_capture_rule(line)), len(body))
    entries = _entries(_without_noise(body[:end]))
    placed = [entry for entry in entries if entry.place]
    failure = Failure([title], placed[-1].place.partition(": ")[0].rstrip(":") if placed else "")
    hidden: list[_Entry] = []
    for entry in entries:
        if is_python_library(entry.place) and not entry.after and entry is not placed[-1]:
            hidden.append(entry)
            continue
        _add_library(failure, hidden, job)
        _add(failure, entry, bool(placed) and entry is placed[0], job)
        hidden = []
    _add_library(failure, hidden, job)
    failure.add(OWN, captured(body[end:], job))
    return failure


def captured(lines: list[str], job: Job) -> list[str]:
    """What a test printed and logged, under shorter rules. A long log is folded like any other."""
    shown: list[str] = []
    is_log = False
    for is_rule, run in groupby(lines, _is_capture_rule):
        group = list(run)
        if is_rule:
            is_log = " Captured log " in group[-1]
            group = [f"-- {line.strip('- ')} --" for line in group]
        elif len(group) > _LONG_CAPTURE:
            from shrink.filters.reducers import logs

            group = split(logs.fold(join(group), job, surely_a_log=is_log))
        shown += group
    return shown


def _is_capture_rule(line: str) -> bool:
    return line.startswith("-") and " Captured " in line


def _without_noise(lines: list[str]) -> list[str]:
    kept: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        spacer = line.rstrip() == "E" and following[1:].lstrip().startswith(_EXPLANATIONS)
        if line.startswith("E ") and "...Full output truncated" in line and _is_empty_diff(kept[-2:]):
            del kept[-2:]
        elif line.strip("_ ") and not (spacer or is_idle_pointer(line, following) or _NOISE.fullmatch(line)):
            kept.append(re.sub(_FUNCTION, r"\1", line) if line[0] == "E" and "= <function" in line else line)
        elif line.startswith("_ _ "):
            kept.append("")  # ends a frame
    return kept


def _is_empty_diff(lines: list[str]) -> bool:
    """Whether pytest truncated its "Full diff" after the opening bracket."""
    return len(lines) == 2 and "  Full diff:" in lines[0] and lines[1][1:].strip() in ("{...", "[...", "(...")


def _entries(lines: list[str]) -> list[_Entry]:
    entries = [_Entry()]
    for line in lines:
        entry = entries[-1]
        place = None if line.startswith(("E ", " ")) else _PLACE.fullmatch(line)
        if not line:
            entries.append(_Entry())
        elif place and (entry.heading or (place[2] or "").startswith("in ")):
            entries.append(_Entry(line))
        elif place:
            entry.footing.append(line.rstrip())
            entries.append(_Entry())
        elif line.startswith(("    ", ">   ")) and not entry.after:
            entry.source.append(line)
        elif entry.source or entry.heading or line.startswith("E "):
            entry.after.append(line)
            if line.endswith(("the following exception:", "another exception occurred:")):
                entries.append(_Entry())
        elif _ARGUMENTS.match(line) and not entry.after:
            entry.arguments.append(line)
        else:
            entry.after.append(line)
            entries.append(_Entry())
    return [entry for entry in entries if entry.lines()]


def _add_library(failure: Failure, entries: list[_Entry], job: Job) -> None:
    if entries:
        lines = [line for entry in entries for line in entry.lines()]
        failure.add(TRACE, job.cut(lines, counted(len(entries), "library frame")))


def _add(failure: Failure, entry: _Entry, outermost: bool, job: Job) -> None:
    library = is_python_library(entry.place)
    arguments = pytest_source.telling_arguments(entry.arguments, entry.after)
    source = pytest_source.excerpt(entry.source, failure.title[0], library, job)
    if library and sum(map(len, arguments)) > _SHORT_ARGUMENTS:
        arguments = job.cut(arguments, counted(len(arguments), "argument line"))
    if not (outermost or entry.after):
        failure.add(DETAIL, arguments)
        failure.add(TRACE, [*entry.heading, *source, *entry.footing])
        return
    place_kind = OWN if outermost else TRACE
    failure.add(place_kind, entry.heading)
    # Parameters that the test's name does not spell out are all that tells its failures apart.
    telling = (
        outermost and "[" in failure.title[0] and not pytest_source.are_in_name(arguments, failure.title[0])
    )
    failure.add(OWN if telling else DETAIL, arguments)
    failure.add(TRACE, source)
    failure.add(OWN, entry.after)
    failure.add(place_kind, entry.footing)
