"""Test reports: failures with one cause are folded, and every name and distinct message stays."""

from __future__ import annotations

from itertools import groupby

from shrink.filters.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

Part = tuple[str, tuple[str, ...]]

OWN = "own"  # always shown: the message, the test's own place, and whatever was not recognised
TRACE = "trace"  # shown once for each cause: frames and source excerpts
DETAIL = "detail"  # shown for the first failure of each cause only
_RUN_KEPT = 10


class Failure:
    """One failing test. `cause` is where it broke; without one, only identical reports are folded."""

    __slots__ = ("cause", "parts", "title")

    def __init__(self, title: list[str], cause: str = "") -> None:
        self.title = title
        self.cause = cause
        self.parts: list[Part] = []

    def add(self, kind: str, lines: list[str]) -> None:
        if lines:
            self.parts.append((kind, tuple(lines)))

    def lines(self) -> list[str]:
        return [*self.title, *(line for _, lines in self.parts for line in lines)]

    def essence(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part[0] != DETAIL)


def fold(failures: list[Failure], job: Job) -> list[str]:
    """Show the first failure of each cause whole, then what is new about each of the others."""
    groups: dict[object, list[Failure]] = {}
    for number, failure in enumerate(failures):
        # Within a running command the last report may be incomplete, so it cannot be called the same.
        unsure = job.status is None and number == len(failures) - 1
        groups.setdefault(number if unsure else failure.cause or failure.essence() or number, []).append(
            failure
        )
    folded: list[str] = []
    for first, *others in groups.values():
        whole = [line for failure in (first, *others) for line in failure.lines()]
        folded += job.cut(whole, _note(first, len(others)), _differences(first, others)) if others else whole
    return folded


def _note(first: Failure, count: int) -> str:
    return f"repeats in {count + 1} failures" + (f" at {first.cause}" if first.cause else "")


def _differences(first: Failure, others: list[Failure]) -> list[str]:
    """Tests with the same report are named together above one copy of it."""
    alike = {tuple(first.parts): list(first.title)}
    for other in others:
        alike.setdefault(other.essence(), []).extend(other.title)
    shown: set[Part] = set()
    lines: list[str] = []
    for parts, titles in alike.items():
        lines += titles
        for part in parts:
            if part[0] == OWN or part not in shown:
                lines += part[1]
        shown.update(parts)
    return lines


def fold_reports(
    lines: list[str],
    job: Job,
    title_size: Callable[[list[str], int], int],
    ends: Callable[[str], object],
    parse: Callable[[list[str], list[str], Job], Failure],
    between: Callable[[list[str], Job], list[str]] = lambda lines, _: without_blanks(lines),
) -> list[str]:
    """Fold each run of reports. A report runs from its title to the next title, or to a line that `ends` it.

    `title_size` gives the number of title lines at a position, 0 for none. Other text goes through `between`.
    """
    folded: list[str] = []
    run: list[Failure] = []
    title: list[str] = []
    start = i = 0
    while i <= len(lines):
        size = title_size(lines, i) if i < len(lines) else 0
        if size or i == len(lines) or (title and ends(lines[i])):
            if title:
                run.append(parse(title, lines[start:i], job))
            else:
                folded += between(lines[start:i], job)
            if not size:
                folded += fold(run, job)
                run = []
            title, start = lines[i : i + size], i + size
        i += size or 1
    return folded


def without_blanks(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip()]


def trimmed(lines: list[str]) -> list[str]:
    """Without blank lines at either end. Those inside a message may be part of a compared value."""
    filled = [i for i, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def shorten_runs(lines: list[str], belongs: Callable[[str], object], what: str, job: Job) -> list[str]:
    """Cut the end of each long run of lines of one kind, such as skipped tests."""
    shortened: list[str] = []
    for inside, group in groupby(lines, lambda line: bool(belongs(line))):
        run = list(group)
        if inside and len(run) > 2 * _RUN_KEPT:
            run[_RUN_KEPT:] = job.cut(run[_RUN_KEPT:], f"{len(run) - _RUN_KEPT} more {what}")
        shortened += run
    return shortened
