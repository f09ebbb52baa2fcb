"""Tools that narrate their work a line per step: installers, downloaders and build drivers."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split


def drop_blank_lines(text: str) -> str:
    return join([line for line in split(text) if line.strip()])


def drop_steps(text: str, steps: Noise, job: Job) -> str:
    """Drop the lines that only say what is being done, except the last where it shows how far the work got.

    That is when the command failed or is still running. A step followed by an unknown line then stays too,
    since an error often names its subject only there.
    """
    if job.status == 0:
        return steps.drop(text)
    kept: list[str] = []
    for is_step, run in groupby(split(text), steps.matches):
        lines = list(run)
        kept += lines[-1:] if is_step else lines
    return join(kept)


def gather(text: str, item: str, separator: str = ", ") -> str:
    """Write adjacent lines that share a lead on one line, with the lead once.

    `item` matches a whole line. Its first group is the lead and its second the part that differs.
    """
    pattern = re.compile(item)
    gathered: list[str] = []
    matches = ((line, pattern.fullmatch(line)) for line in split(text))
    for lead, run in groupby(matches, lambda pair: pair[1][1] if pair[1] else None):
        parts = [match[2] if match else line for line, match in run]
        gathered += parts if lead is None else [lead + separator.join(parts)]
    return join(gathered)


def cut_runs(text: str, bulk: Noise, what: str, job: Job) -> str:
    """Cut each run of `bulk` lines, leaving its count and `what` they were."""
    kept: list[str] = []
    for is_bulk, run in groupby(split(text), bulk.matches):
        lines = list(run)
        kept += job.cut(lines, f"{len(lines)} {what}") if is_bulk and len(lines) > 1 else lines
    return join(kept)
