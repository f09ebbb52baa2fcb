"""Cursor, through the start-up files of the shell that it runs with CURSOR_AGENT set."""

from __future__ import annotations

from collections.abc import Iterator

from shrink.hosts import base, claude, startup
from shrink.hosts.base import SYSTEM, USER, Finding, Place
from shrink.hosts.edits import Edit
from shrink.hosts.survey import Entry, Survey
from shrink.hosts.trial import Trial

NAME = "cursor"
SCOPES: tuple[str, ...] = (USER, SYSTEM)
_EVENTS = ("preToolUse", "postToolUse", "beforeShellExecution")
obstacles = base.no_obstacles


def detected() -> bool:
    return base.present("cursor", base.home() / ".cursor")


def edits(place: Place) -> list[Edit]:
    return [
        edit for shell in startup.editor_shells(place) for edit in startup.marker_lines(shell, place, NAME)
    ]


def others(survey: Survey) -> Iterator[Entry]:
    for folder in (base.managed("cursor", "Cursor"), base.home() / ".cursor", survey.root / ".cursor"):
        yield from survey.hooks(folder / "hooks.json", _EVENTS, ("Shell",))
    yield from claude.borrowed_hooks(survey, user=True)


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    for shell in startup.editor_shells(place):
        yield from startup.probe(shell, trial, {"CURSOR_AGENT": "1"})
