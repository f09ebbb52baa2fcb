"""The steps of a filter that a policy defines as data."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters import errors, marks
from shrink.filters.blocks import Block, Summary, lines_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shrink.filters.job import Job


class Steps:
    def __init__(self, spec: dict[str, Any]) -> None:
        self._drop, self._keep, self._fold = (
            [re.compile(pattern) for pattern in spec[step]] for step in ("drop", "keep", "fold")
        )
        self._replace = [(re.compile(each["pattern"]), each["to"]) for each in spec["replace"]]
        self._head, self._tail = spec["head"], spec["tail"]

    def apply(self, blocks: list[Block], job: Job) -> list[Block]:
        given = lines_of(blocks)
        for block in blocks:
            block.lines = self._folded(self._edited(block.lines, job), job)
            block.short = block.short and self._edited(block.short, job)
            block.summary = block.summary and self._after(block.summary, job)
        lines = lines_of(blocks)
        if not any(map(str.strip, lines)) and any(map(str.strip, given)):
            return [Block(job.cut(given))]  # silence would read as a command that printed nothing
        if 0 < self._head + self._tail < len(lines):
            return [Block(self._ends(lines, job), is_title=blocks[0].is_title)]
        return blocks

    def _after(self, summary: Summary, job: Job) -> Summary:
        return Summary(lambda space: self.apply(summary.write(space), job), summary.readable)

    def _is_kept(self, line: str) -> bool:
        # An earlier mark must stay, or its cut would be silent.
        return "\0" in line or any(pattern.search(line) for pattern in self._keep)

    def _is_noise(self, line: str) -> bool:
        return not self._is_kept(line) and any(pattern.search(line) for pattern in self._drop)

    def _edited(self, lines: list[str], job: Job) -> list[str]:
        edited: list[str] = []
        for is_noise, run in groupby(lines, self._is_noise):
            if not is_noise:
                edited += map(self._replaced, run)
            elif job.guess:
                lines = list(run)
                edited += [marks.gap(len(lines))] if job.may_cut else lines
        return edited

    def _replaced(self, line: str) -> str:
        for pattern, replacement in () if self._is_kept(line) else self._replace:
            line = pattern.sub(replacement, line)
        return line

    def _folded(self, lines: list[str], job: Job) -> list[str]:
        result: list[str] = []
        for pattern, run in groupby(lines, self._folding_pattern):
            first, *rest = run
            what = marks.counted(len(rest), "similar line")
            result += [first, *(job.cut(rest, what) if pattern and rest else rest)]
        return result

    def _folding_pattern(self, line: str) -> re.Pattern[str] | None:
        found = next((pattern for pattern in self._fold if pattern.search(line)), None)
        return None if found and self._is_kept(line) else found

    def _ends(self, lines: list[str], job: Job) -> list[str]:
        """Nobody chose the lines in the middle, so an error among them stays."""
        end = len(lines) - self._tail
        grave = {index for index, level in errors.severities(lines).items() if level >= errors.TROUBLE}
        result = lines[: self._head]
        for kept, group in groupby(range(self._head, end), lambda i: i in grave or self._is_kept(lines[i])):
            run = [lines[index] for index in group]
            result += run if kept else job.cut(run)
        return result + lines[end:]
