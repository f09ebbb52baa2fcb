"""Lines that a tool is known to print and a reader seldom needs: dropping, gathering and counting them."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.text import join, split


class Noise:
    """Patterns that each describe a whole line, so a line with anything unexpected in it stays.

    A pattern must not match a newline: write ` +` or `[^ \\n]+` rather than `\\s+` or `[^ ]+`.
    """

    def __init__(self, *patterns: str) -> None:
        # Starting at a literal newline lets the engine skip between lines, and one pass over the
        # whole batch is several times faster than a loop over its lines.
        self._source = "\n(?:" + "|".join(patterns) + ")\r?(?=\n)"
        self._pattern: re.Pattern[str] | None = None

    def drop(self, text: str) -> str:
        return self.pattern.sub("", "\n" + text)[1:]

    def matches(self, line: str) -> bool:
        return self.pattern.match(f"\n{line}\n") is not None

    @property
    def pattern(self) -> re.Pattern[str]:
        if self._pattern is None:
            self._pattern = re.compile(self._source)
        return self._pattern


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
    one = bulk.pattern

    def marked(run: re.Match[str]) -> str:
        count = one.subn("", run[0] + "\n")[1]
        return "\n" + "\n".join(job.cut(run[0][1:].split("\n"), counted(count, noun)))

    return re.sub(f"(?:{one.pattern})++", marked, "\n" + text)[1:]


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
