"""Fitting output into `limits.budget_bytes` at the `aggressive` level, errors first."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.text import join, split

_ERROR = re.compile(r"err|fail|fatal|panic|exception|conflict|denied|abort|assert|traceback|^e  |[✕✖✗●]")
_MARKER_SIZE = 24


def reports_error(line: str) -> bool:
    return _ERROR.search(line.lower()) is not None


def fit(text: str, job: Job) -> str:
    """Keep every error line, even past the budget; then warnings, then the end and the start."""
    if len(text.encode(errors="surrogateescape")) <= job.budget or not job.may_cut:
        return text
    lines = split(text)
    lowered = split(text.lower())
    kept = {i for i, line in enumerate(lowered) if _ERROR.search(line)} | {len(lines) - 1}
    kept |= _headings(lines, kept)
    room = job.budget - sum(_cost(lines[i]) + _MARKER_SIZE for i in kept)
    after_errors = [i + 1 for i in sorted(kept) if i + 1 < len(lines)]
    warnings = [i for i, line in enumerate(lowered) if "warn" in line]
    ends = [i for step in range(len(lines) // 2 + 1) for i in (len(lines) - 1 - step, step) if i >= 0]
    for i in (*after_errors, *warnings, *ends):
        if i in kept:
            continue
        room -= _cost(lines[i]) + (0 if i - 1 in kept or i + 1 in kept else _MARKER_SIZE)
        if room < 0:
            break
        kept.add(i)
    fitted: list[str] = []
    for keep, numbers in groupby(range(len(lines)), kept.__contains__):
        run = [lines[i] for i in numbers]
        fitted += run if keep else job.cut(run, f"{len(run)} lines")
    return join(fitted)


def _headings(lines: list[str], kept: set[int]) -> set[int]:
    """The less indented lines above each kept one, which say what file or test it belongs to."""
    found: set[int] = set()
    above: list[tuple[int, int]] = []
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        depth = len(line) - len(line.lstrip())
        while above and above[-1][0] >= depth:
            above.pop()
        if number in kept:
            found.update(heading for _, heading in above[-4:])
        above.append((depth, number))
    return found


def _cost(line: str) -> int:
    return len(line.encode(errors="surrogateescape")) + 1
