"""Tools that narrate their work a line per step: installers, downloaders and build drivers."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.stacks import counted
from shrink.filters.reducers.text import join, split


def is_whole(job: Job) -> bool:
    """Whether the batch is everything that its stream printed."""
    return job.first and job.status is not None


def drop_steps(text: str, steps: Noise, job: Job) -> str:
    """Drop the lines that only say what is being done.

    Until the command has succeeded the last of each run stays: it shows how far the work got, and an
    error often names its subject only there.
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


def cut_runs(text: str, bulk: Noise, noun: str, job: Job) -> str:
    """Cut each run of `bulk` lines, leaving how many of `noun` there were."""
    kept: list[str] = []
    for is_bulk, run in groupby(split(text), bulk.matches):
        lines = list(run)
        kept += job.cut(lines, counted(len(lines), noun)) if is_bulk else lines
    return join(kept)


def cut_restated(text: str, message: str, job: Job, decoration: str = "") -> str:
    """Cut the messages that a tool prints again, usually in its closing summary.

    `message` matches one from the start of its first line to the end of its last. Copies may differ in
    indentation and in what `decoration` matches.
    """
    seen: set[str] = set()
    kept: list[str] = []
    copies: list[str] = []
    for i, part in enumerate([*re.split(f"(?m)^({message})\n", text), None]):
        if part is not None and i % 2:
            bare = re.sub(decoration, "", part) if decoration else part
            indent = bare[: len(bare) - len(bare.lstrip(" "))]
            key = join([line.removeprefix(indent) for line in split(bare)])
            if key in seen:
                copies.append(part)
                continue
            seen.add(key)
            part += "\n"
        if copies and part != "":
            kept += job.cut(split(join(copies)), counted(len(copies), "repeated message"))
            copies = []
        kept += split(part or "")
    return join(kept)
