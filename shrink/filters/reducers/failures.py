"""Test reports: failures with one cause are folded, and every name and distinct message stays."""

from __future__ import annotations

from shrink.filters.job import Job

OWN = "own"  # always shown: the message, the test's own place, and whatever was not recognised
TRACE = "trace"  # shown once for each cause: frames and source excerpts
DETAIL = "detail"  # shown for the first failure of each cause only


class Failure:
    """One failing test. `cause` is where it broke; without one, only identical reports are folded."""

    __slots__ = ("cause", "parts", "title")

    def __init__(self, title: list[str], cause: str = "") -> None:
        self.title = title
        self.cause = cause
        self.parts: list[tuple[str, tuple[str, ...]]] = []

    def add(self, kind: str, lines: list[str]) -> None:
        if lines:
            self.parts.append((kind, tuple(lines)))

    def lines(self) -> list[str]:
        return [*self.title, *(line for _, lines in self.parts for line in lines)]

    def essence(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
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
        folded += first.lines()
        if others:
            whole = [line for other in others for line in other.lines()]
            folded += job.cut(whole, _note(first, len(others)), _differences(first, others))
    return folded


def _note(first: Failure, count: int) -> str:
    where = f"at {first.cause}" if first.cause else "alike"
    return f"repeated parts of {count} more {'failure' if count == 1 else 'failures'} {where}"


def _differences(first: Failure, others: list[Failure]) -> list[str]:
    """Tests with the same report are named together above one copy of it."""
    alike: dict[tuple[tuple[str, tuple[str, ...]], ...], list[str]] = {}
    for other in others:
        alike.setdefault(other.essence(), []).extend(other.title)
    shown = set(first.parts)
    lines: list[str] = []
    for parts, titles in alike.items():
        lines += titles
        for part in parts:
            if part[0] == OWN or part not in shown:
                lines += part[1]
        shown.update(parts)
    return lines
