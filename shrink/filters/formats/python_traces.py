"""Python's own tracebacks, in exception groups and crash dumps too. Other lines are never touched."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.formats.failures import OWN, TRACE, Failure
from shrink.filters.formats.stacks import Frame, fold_libraries, is_idle_pointer, is_python_library
from shrink.filters.job import Job
from shrink.filters.marks import counted

_PLACE = re.compile(r'( *+(?:\| ++)?)File "([^"]+)", line (\d+)(,?) in [\w<>. ]+')


def tighten(lines: list[str], job: Job, quoted: bool = False) -> list[str]:
    """A `quoted` traceback is part of what a test printed, so it only has its library frames cut."""
    return [line for _, part in _parts(lines, job, quoted) for line in part]


def parse(title: list[str], body: list[str], job: Job) -> Failure:
    """A report that holds tracebacks, each followed by its message."""
    parts = _parts(body, job, quoted=False)
    frames = [lines for is_frame, lines in parts if is_frame]
    place = _PLACE.fullmatch(frames[-1][0]) if frames else None
    failure = Failure(title, f"{place[2]}:{place[3]}" if place else "")
    for is_frame, run in groupby(parts, lambda part: part[0]):
        pieces = [lines for _, lines in run]
        if is_frame:
            for lines in pieces:
                failure.add(OWN if lines is frames[0] else TRACE, lines)
        else:
            failure.message = ""  # the last exception is the one that ended the test
            failure.add_message([line for lines in pieces for line in lines])
    return failure


def _parts(lines: list[str], job: Job, quoted: bool) -> list[tuple[bool, list[str]]]:
    """The text in pieces: (True, a frame or a folded run of them) or (False, any other line)."""
    found: list[tuple[bool, list[str]]] = []
    i = 0
    while i < len(lines):
        frames, end = _stack(lines, i, job, quoted) if 'File "' in lines[i] else ([], i)
        found += [(True, part) for part in fold_libraries(frames, job)] if end > i else [(False, [lines[i]])]
        i = max(end, i + 1)
    return found


def _stack(lines: list[str], i: int, job: Job, quoted: bool) -> tuple[list[Frame], int]:
    frames: list[Frame] = []
    innermost = -1
    while i < len(lines) and (place := _PLACE.fullmatch(lines[i])) and place[1]:
        margin, path, _, comma = place.groups()
        end = i + 1
        while comma and end < len(lines) and lines[end].startswith(margin + "  "):
            end += 1
        is_last = not _PLACE.fullmatch(lines[end] if end < len(lines) else "")
        source = [
            lines[n]
            for n in range(i + 1, end)
            if quoted or not is_idle_pointer(lines[n], lines[n - 1], is_last)
        ]
        if job.aggressive and source:
            source = job.cut(source, counted(len(source), "source line"))
        frames.append(
            Frame([lines[i] if quoted else job.relative(lines[i]), *source], is_python_library(path, job))
        )
        innermost = -1 if comma else 0  # a crash dump lists the innermost call first
        i = end
    if frames:
        frames[innermost].library = False
    return frames, i
