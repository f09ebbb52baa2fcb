"""The report of one pytest failure, in the `long` and `short` traceback styles."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.formats import python_traces
from shrink.filters.formats.failures import DETAIL, OWN, TRACE, Failure, trimmed
from shrink.filters.formats.stacks import is_idle_pointer, is_python_library
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.tools.python._pytest_sections import is_capture_rule

_PLACE = re.compile(r"([^ :>][^:]{0,400}:\d+):(?: (in [\w<>. ]+|[\w.]+)?)?")
_ARGUMENTS = re.compile(r"\w+ = ")
_HEADER = re.compile(
    r"\[gw\d+\] \w+ -- Python [\d.]+\w{0,4} \S+|Traceback:"
    r"|Hint: make sure your test modules/packages have valid Python names\."
)
_ASSERTION = re.compile(r"E +(?:AssertionError: )?assert ")
_EXPLANATION_NOISE = re.compile(
    r"E +(?:Use -v to get more diff|Omitting \d+ identical items, use -vv to show)"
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


_SOURCE_KEPT = 5
_SHORT_VALUE = 60
# An address says nothing about an argument, and the type is what the name already suggests.
_OPAQUE = r"<[\w.]{1,200} (?:object at 0x[0-9a-f]+|testMethod=\w+|(?:name='\w+' )?id='\d+')>"
_OPAQUE_ARGUMENTS = re.compile(rf"^(?:\w+ = {_OPAQUE}(?:, |$))+|, \w+ = {_OPAQUE}(?=, \w+ = |$)")
_MARKS = ("    @pytest.mark.", "    @pytest.fixture", "    @pytest_asyncio.fixture")
_DEFINITIONS = ("    def ", "    async def ")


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
    end = next((i for i, line in enumerate(body) if is_capture_rule(line)), len(body))
    report = body[1:end] if end and body[0].startswith("[gw") and _HEADER.fullmatch(body[0]) else body[:end]
    if any(line.startswith("E  ") for line in report):
        failure = _from_entries(title, _entries(_without_noise(report)), job)
    else:  # a bare message, a doctest or --tb=native
        failure = python_traces.parse([title], trimmed(report), job)
    failure.add(OWN, captured(body[end:], job))
    return failure


def _from_entries(title: str, entries: list[_Entry], job: Job) -> Failure:
    placed = [entry for entry in entries if entry.place]
    failure = Failure([title], placed[-1].place.partition(": ")[0].rstrip(":") if placed else "")
    hidden: list[_Entry] = []
    for entry in entries:
        if is_python_library(entry.place, job) and not entry.after and entry is not placed[-1]:
            hidden.append(entry)
            continue
        _add_library(failure, hidden, job)
        _add(failure, entry, bool(placed) and entry is placed[0], job)
        hidden = []
        said = [line[1:].strip() for line in entry.after if line.startswith("E ")]
        failure.message = "\n".join(said) or failure.message
    _add_library(failure, hidden, job)
    return failure


def captured(lines: list[str], job: Job) -> list[str]:
    """What a test printed and logged, under shorter rules. A long log is folded like any other."""
    shown: list[str] = []
    is_log = False
    for is_rule, run in groupby(lines, is_capture_rule):
        group = list(run)
        if is_rule:
            is_log = " Captured log " in group[-1]
            shown += [f"-- {line.strip('- ')} --" for line in group]
            continue
        group = python_traces.tighten(group, job, quoted=True)
        if len(group) > _LONG_CAPTURE:
            from shrink.filters.formats import logs

            group = logs.fold(group, job, surely_a_log=is_log)
        shown += group
    return shown


def _without_noise(lines: list[str]) -> list[str]:
    """Without pytest's spacing, carets and idle remarks. An empty line is left where a frame ends."""
    kept: list[str] = []
    explains = False  # whether these `E` lines are pytest's account of an assertion, rather than a message
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if not line.startswith("E ") and line != "E":
            explains = False
            if line.startswith("_ _ ") and not line.strip("_ "):
                kept.append("")
            elif (
                line
                and not is_idle_pointer(line, previous, following.startswith("E "))
                and not _HEADER.fullmatch(line)
            ):
                kept.append(line)
            continue
        explains = explains or _ASSERTION.match(line) is not None
        spacer = line.rstrip() == "E" and following[1:].lstrip().startswith(_EXPLANATIONS)
        if not explains:
            kept.append(line)
        elif "...Full output truncated" in line and _is_empty_diff(kept[-2:]):
            del kept[-2:]
        elif not spacer and not _EXPLANATION_NOISE.fullmatch(line):
            kept.append(re.sub(_FUNCTION, r"\1", line) if "= <function" in line else line)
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
    library = is_python_library(entry.place, job)
    title = failure.title[0]
    arguments = telling_arguments(entry.arguments, entry.after)
    lead, statement = excerpt(entry.source, title, library, job)
    if library and sum(map(len, arguments)) > _SHORT_ARGUMENTS:
        arguments = job.cut(arguments, counted(len(arguments), "argument line"))
    heading, footing = ([job.relative(line) for line in lines] for lines in (entry.heading, entry.footing))
    if not (outermost or entry.after):
        failure.add(DETAIL, arguments)
        failure.add(TRACE, [*heading, *lead, *statement, *footing])
        return
    place_kind = OWN if outermost else TRACE
    failure.add(place_kind, heading)
    # Parameters that the test's name does not spell out are all that tells its failures apart.
    telling = outermost and "[" in title and not are_in_name(arguments, title)
    failure.add(OWN if telling else DETAIL, arguments)
    failure.add(DETAIL, lead)
    failure.add(TRACE, statement)
    failure.add(OWN, entry.after)
    failure.add(place_kind, footing)


def telling_arguments(arguments: list[str], message: list[str]) -> list[str]:
    """Without bare objects, and long values that the assertion's own explanation shows again."""
    lines = (_OPAQUE_ARGUMENTS.sub("", line) if " = <" in line else line for line in arguments)
    return [line for line in lines if line and not _is_repeated(line, message)]


def _is_repeated(argument: str, message: list[str]) -> bool:
    value = argument.partition(" = ")[2]
    return _SHORT_VALUE < len(value) < 1000 and any(value in line for line in message[:10])


def are_in_name(arguments: list[str], title: str) -> bool:
    """Whether the test's id spells out each of these parameters."""
    values = re.split(r"(?:^|, )\w{1,80} = ", ", ".join(arguments)[:1000])
    return all(value.strip("'") in title for value in values)


def excerpt(source: list[str], title: str, library: bool, job: Job) -> tuple[list[str], list[str]]:
    """The few lines that lead up to the failing statement, and that statement."""
    failing = next((i for i, line in enumerate(source) if line.startswith(">")), 0)
    lead = source[_preamble(source[:failing], title) : failing]
    keep = 0 if library or job.aggressive else _SOURCE_KEPT
    surplus = len(lead) - keep
    if surplus > (2 if keep else 0):
        lead = job.cut(lead[:surplus], counted(surplus, "source line")) + lead[surplus:]
    return lead, source[failing:]


def _preamble(lead: list[str], title: str) -> int:
    """How many lines at the start say only which test and case this is, as the title and arguments do."""
    body = next((i for i, line in enumerate(lead) if line.startswith(_DEFINITIONS)), 0)
    other = [
        i for i, line in enumerate(lead[:body]) if line.startswith("    @") and not line.startswith(_MARKS)
    ]
    if other or not lead:
        return min(other, default=0)
    name = title.partition("[")[0].replace("::", ".").rpartition(".")[2].strip("_ ").rpartition(" ")[2]
    definition = lead[body].removeprefix("    ").removeprefix("async ")
    return body + 1 if definition.startswith(f"def {name}(") and definition.endswith(":") else body
