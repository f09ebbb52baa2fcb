"""Telling a test runner's own lines from its reports of failures, whose text is never treated as noise."""

from __future__ import annotations

from itertools import groupby

from shrink.filters import marks
from shrink.filters.blocks import EXAMPLE, NAME, Block
from shrink.filters.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


_RUN_KEPT = 10
_LONGEST_HEADLINE = 200


Part = tuple[str, tuple[str, ...]]

OWN = "own"  # what sets a failure apart: the message, the test's own place, and whatever was not recognised
TRACE = "trace"  # shown once for each cause: frames and the statements that failed
DETAIL = "detail"  # shown for the first failure of each cause only


def unspaced(lines: list[str], is_runners: Callable[[str], object]) -> list[str]:
    """Without the empty lines at either end and next to a runner's line. A test printed the others."""
    if "" not in lines:
        return lines
    kept: list[str] = []
    waiting = 0
    for line in lines:
        if not line:
            waiting += 1
            continue
        if waiting and kept and not is_runners(kept[-1]) and not is_runners(line):
            kept += [""] * waiting
        kept.append(line)
        waiting = 0
    return kept


def trimmed(lines: list[str], spacing: int = 1) -> list[str]:
    """Without the runner's `spacing` empty lines at either end. Any more belong to the message."""
    if not any(lines):
        return []
    start, end = 0, len(lines)
    while start < spacing and not lines[start]:
        start += 1
    while len(lines) - end < spacing and not lines[end - 1]:
        end -= 1
    return lines[start:end]


def shorten_runs(lines: list[str], belongs: Callable[[str], object], what: str, job: Job) -> list[str]:
    """Cut the end of each long run of lines of one kind, such as skipped tests."""
    shortened: list[str] = []
    for inside, group in groupby(lines, lambda line: bool(belongs(line))):
        run = list(group)
        if inside and len(run) > 2 * _RUN_KEPT:
            run[_RUN_KEPT:] = job.cut(run[_RUN_KEPT:], f"{len(run) - _RUN_KEPT} more {what}")
        shortened += run
    return shortened


class Failure:
    """One failing test. `place` is where it broke and `message` what it said; either may be unknown."""

    __slots__ = ("message", "parts", "place", "title")

    def __init__(self, title: list[str], place: str = "") -> None:
        self.title = title
        self.place = place
        self.message = ""
        self.parts: list[Part] = []

    def add(self, kind: str, lines: list[str]) -> None:
        if lines:
            self.parts.append((kind, tuple(lines)))

    def add_message(self, lines: list[str]) -> None:
        """Add text of the failure's own. The first such text is its message."""
        self.message = self.message or "\n".join(lines).strip()
        self.add(OWN, lines)

    def lines(self) -> list[str]:
        return [*self.title, *(line for _, lines in self.parts for line in lines)]

    def blocks(self) -> list[Block]:
        return report(self.title, self.lines()[len(self.title) :], EXAMPLE, self.headline)

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0][:_LONGEST_HEADLINE].rstrip()

    def essence(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part[0] != DETAIL)


def names(lines: list[str]) -> list[Block]:
    return [Block([line], worth=NAME) for line in lines]


def report(title: list[str], body: list[str], worth: str, headline: str = "") -> list[Block]:
    """A test's names, and its report under them. Where that does not fit, its message stands in."""
    named = names(title)
    said = next((line for line in body if headline and headline in line), "")
    said = said if len(said) <= 2 * _LONGEST_HEADLINE else ""
    short = [said, marks.gap(marks.lines_behind(body) - 1)] if said and len(body) > 2 else None
    return [*named, Block(body, named[-1] if named else None, worth, short=short)]
