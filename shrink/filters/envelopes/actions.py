"""GitHub Actions and Azure Pipelines: a time on each line, after the job and step if `gh` printed it."""

from __future__ import annotations

import re

from shrink.filters.envelopes.part import FAILED, PASSED, ROUTINE, UNKNOWN, Part, Step
from shrink.filters.job import Job

_TIME = r"\ufeff?\d{4}-\d\d-\d\dT(\d\d:\d\d:\d\d)\.\d{7}Z(?: |$)"
_PREFIX = re.compile(rf"(?:([^\t\n]{{1,300}})\t([^\t\n]{{1,300}})\t)?{_TIME}", re.MULTILINE)
_ESCAPE_AS_TEXT = re.compile(r"\^\[\[[0-9;]*[mK]")  # `gh` spells out control characters
_UNNAMED = ("UNKNOWN STEP", "UNKNOWN")
_RUN, _AZURE_STEP = "##[group]Run ", "##[section]Starting: "
_SETTINGS = re.compile(r"shell: \S.*|with:|env:")
# A problem matcher puts these before the lines that it takes for findings.
_MATCHED = re.compile(
    r"##\[(?:error|warning|notice)\](?= +\d+:\d+ +(?:error|warning) |\S+\.\w+[:(]\d+\S* (?:- )?(?:error"
    r"|warning)\b)"
)
_CLEAN_UP = ("Post job cleanup.", "Cleaning up orphan processes")
_ACTION = re.compile(r"Run [\w./-]+@[\w./-]+$")
_SAMPLE = 20_000
_LONGEST_HEADER = 500  # lines
_NOTABLE_SECONDS = 60
_DAY = 24 * 3600


def recognises(text: str, job: Job) -> bool:
    lines = text[:_SAMPLE].split("\n")
    return sum(1 for line in lines if _PREFIX.match(line)) * 2 >= len(lines)


def read(lines: list[str], job: Job) -> list[Part]:
    jobs: dict[str, _Steps] = {}
    owner, step, time, columns = "", "", "", "\n"
    for number, line in enumerate(lines):
        lines[number] = ""  # a log is held once, not twice
        if prefix := _PREFIX.match(line):
            owner, step, time = prefix.groups("")
            line, columns = line[prefix.end() :], f"{owner}\t{step}\t"
        else:  # a message of several lines has a time on its first only
            line = line.removeprefix(columns)
        if "^[" in line:
            line = _ESCAPE_AS_TEXT.sub("", line)
        if owner not in jobs:
            jobs[owner] = _Steps(owner)
        jobs[owner].add(step, time, line.removesuffix("\r"))
    return [part for steps in jobs.values() for part in steps.finished()]


class _Steps:
    """One job's lines, divided at a change of the step's column and at the runner's own headings."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._parts: list[Part] = []
        self._column: str | None = None
        self._start = self._time = ""

    def add(self, column: str, time: str, line: str) -> None:
        self._time = time
        is_named = bool(column) and column not in _UNNAMED
        if column != self._column:
            self._column = column
            is_set_up = line.startswith("Current runner version") or column == "Set up job"
            self._begin(column if is_named else "Set up job" if is_set_up else "", is_set_up)
        elif line in _CLEAN_UP and not is_named and self._parts[-1].name != "Clean up":
            self._begin("Clean up", is_routine=True)
        if not line.startswith("##["):
            self._parts[-1].lines.append(line)
        elif line.startswith(_AZURE_STEP):
            self._begin(line.removeprefix(_AZURE_STEP))
        elif line.startswith("##[endgroup]"):
            self._end_group()
        elif not line.startswith(("##[section]Finishing", "##[start-action", "##[end-action")):
            self._parts[-1].lines.append(_MATCHED.sub("", line, 1))
            if line.startswith("##[error]"):
                self._parts[-1].state = FAILED

    def finished(self) -> list[Part]:
        self._note_duration()
        return [part for part in self._parts if part.name or part.lines]

    def _begin(self, name: str, is_routine: bool = False) -> None:
        if self._parts:
            self._note_duration()
            if self._parts[-1].state == UNKNOWN:
                self._parts[-1].state = PASSED
        self._parts.append(Step(name, ROUTINE if is_routine else UNKNOWN, self._owner))
        self._start = self._time

    def _end_group(self) -> None:
        """A step begins with a group that holds its script and settings. A script can open groups too."""
        part = self._parts[-1]
        recent = range(len(part.lines) - 1, max(len(part.lines) - _LONGEST_HEADER, 0) - 1, -1)
        start = next((i for i in recent if part.lines[i].startswith("##[group]")), None)
        if start is None:
            return
        title, *header = part.lines[start:]
        settings = next((i for i, line in enumerate(header) if _SETTINGS.fullmatch(line)), None)
        if not title.startswith(_RUN) or (
            header and (settings is None or not _is_header(title, header, settings))
        ):
            title = title.removeprefix("##[group]")
            part.lines[start] = title if "> " in title[:4] else "> " + title
            return
        del part.lines[start:]
        name = title.removeprefix("##[group]")
        if part.lines or part.script or not part.name:
            self._begin(name)
        step, script = self._parts[-1], header[:settings]
        step.script = [] if step.name == name and len(script) == 1 else [f"$ {line}" for line in script]
        if _ACTION.match(name):
            step.state = ROUTINE
            step.script = header[: header.index("env:")] if "env:" in header else header

    def _note_duration(self) -> None:
        if self._start and self._time:
            seconds = (_seconds(self._time) - _seconds(self._start)) % _DAY
            if _NOTABLE_SECONDS <= seconds < _DAY - _NOTABLE_SECONDS:
                self._parts[-1].note = f"{seconds // 60}m{seconds % 60:02}s"


def _seconds(time: str) -> int:
    return int(time[:2]) * 3600 + int(time[3:5]) * 60 + int(time[6:])


def _is_header(title: str, header: list[str], settings: int) -> bool:
    """The runner's title is the script's first line or an action's name. Its settings follow."""
    named = title.removeprefix(_RUN).strip()
    if settings:
        return header[0].strip() == named and any(line.startswith("shell: ") for line in header)
    is_action = "/" in named and " " not in named
    return is_action or all(_SETTINGS.fullmatch(line) or line.startswith("  ") for line in header)
