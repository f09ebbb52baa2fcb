"""Python's own tracebacks, in exception groups and crash dumps too. Other lines are never touched."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.stacks import Frame, fold_libraries, is_idle_pointer, is_python_library

_PLACE = re.compile(r'( *+(?:\| ++)?)File "([^"]+)", line (\d+)(,?) in [\w<>. ]+')


def tighten(lines: list[str], job: Job) -> list[str]:
    return [line for _, part in parts(lines, job) for line in part]


def parts(lines: list[str], job: Job) -> list[tuple[bool, list[str]]]:
    """The text in pieces: (True, a frame or a folded run of them) or (False, any other line)."""
    found: list[tuple[bool, list[str]]] = []
    i = 0
    while i < len(lines):
        frames, end = _stack(lines, i, job) if 'File "' in lines[i] else ([], i)
        found += [(True, part) for part in fold_libraries(frames, job)] if end > i else [(False, [lines[i]])]
        i = max(end, i + 1)
    return found


def _stack(lines: list[str], i: int, job: Job) -> tuple[list[Frame], int]:
    frames: list[Frame] = []
    innermost = -1
    previous = ("", "")
    while i < len(lines) and (place := _PLACE.fullmatch(lines[i])) and place[1]:
        margin, path, number, comma = place.groups()
        end = i + 1
        while comma and end < len(lines) and lines[end].startswith(margin + "  "):
            end += 1
        source = [lines[n] for n in range(i + 1, end) if not is_idle_pointer(lines[n], _after(lines, n))]
        if (path, number) == previous and len(source) == 1:  # a comprehension, or recursion
            source = []
        if job.aggressive and source:
            source = job.cut(source, "source")
        if path != "<frozen runpy>":
            frames.append(Frame([lines[i], *source], is_python_library(path)))
            previous = (path, number)
        innermost = -1 if comma else 0  # a crash dump lists the innermost call first
        i = end
    if frames:
        frames[innermost].library = False
    return frames, i


def _after(lines: list[str], i: int) -> str:
    return lines[i + 1] if i + 1 < len(lines) else ""
