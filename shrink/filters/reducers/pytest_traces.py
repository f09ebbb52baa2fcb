"""The report of one pytest failure, in the `long` and `short` traceback styles."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.failures import DETAIL, OWN, TRACE, Failure
from shrink.filters.reducers.stacks import counted, is_idle_pointer, is_python_library

_PLACE = re.compile(r"([^ :>][^:]{0,400}:\d+):(?: (in [\w<>. ]+|[\w.]+)?)?")
_ARGUMENTS = re.compile(r"\w+ = ")
_NOISE = re.compile(
    r"\[gw\d+\] \w+ -- Python [\d.]+\w{0,4} \S+|Traceback:"
    r"|Hint: make sure your test modules/packages have valid Python names\."
    r"|E +(?:Use -v to get more diff|Omitting \d+ identical items, use -vv to show)"
    r"|(?:(?:, )?\w+ = <[\w.]+ (?:object at 0x[0-9a-f]+|testMethod=\w+)>){1,9}"
)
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
_SOURCE_KEPT = 6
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
    end = next((i for i, line in enumerate(body) if line.startswith("-") and " Captured " in line), len(body))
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
    failure.add(OWN, [_short_rule(line) for line in body[end:]])
    return failure


def _short_rule(line: str) -> str:
    return f"-- {line.strip('- ')} --" if line.startswith("---") and " Captured " in line else line


def _without_noise(lines: list[str]) -> list[str]:
    kept = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        spacer = line.rstrip() == "E" and following[1:].lstrip().startswith(_EXPLANATIONS)
        if line.strip("_ ") and not (spacer or is_idle_pointer(line, following) or _NOISE.fullmatch(line)):
            kept.append(line)
        elif line.startswith("_ _ "):
            kept.append("")  # ends a frame
    return kept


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
    arguments = [line for line in entry.arguments if not _is_repeated(line, entry.after)]
    source = _excerpt(entry.source, failure.title[0], library, job)
    if library and sum(map(len, arguments)) > _SHORT_ARGUMENTS:
        arguments = job.cut(arguments, counted(len(arguments), "argument line"))
    if not (outermost or entry.after):
        failure.add(DETAIL, arguments)
        failure.add(TRACE, [*entry.heading, *source, *entry.footing])
        return
    place_kind = OWN if outermost else TRACE
    failure.add(place_kind, entry.heading)
    # Parameters that the test's name does not spell out are all that tells its failures apart.
    telling = outermost and "[" in failure.title[0] and not _in_name(arguments, failure.title[0])
    failure.add(OWN if telling else DETAIL, arguments)
    failure.add(TRACE, source)
    failure.add(OWN, entry.after)
    failure.add(place_kind, entry.footing)


def _is_repeated(argument: str, message: list[str]) -> bool:
    """Whether a long value is shown again by the assertion's own explanation."""
    value = argument.partition(" = ")[2]
    return 60 < len(value) < 1000 and any(value in line for line in message[:10])


def _in_name(arguments: list[str], title: str) -> bool:
    values = re.split(r"(?:^|, )\w{1,80} = ", ", ".join(arguments)[:1000])
    return all(value.strip("'") in title for value in values)


def _excerpt(source: list[str], title: str, library: bool, job: Job) -> list[str]:
    """The failing statement, and the few lines that lead up to it."""
    failing = next((i for i, line in enumerate(source) if line.startswith(">")), 0)
    lead, statement = source[:failing], source[failing:]
    name = title.partition("[")[0].replace("::", ".").rpartition(".")[2].strip("_ ").rpartition(" ")[2]
    if lead and lead[0].removeprefix("    ").removeprefix("async ").startswith(f"def {name}("):
        lead = lead[1:] if lead[0].endswith(":") else lead
    keep = 0 if library or job.aggressive else _SOURCE_KEPT
    surplus = len(lead) - keep
    if surplus > (2 if keep else 0):
        lead = job.cut(lead[:surplus], counted(surplus, "source line")) + lead[surplus:]
    return lead + statement
