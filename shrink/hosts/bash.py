"""Bash: one line at the end of `.bashrc`."""

from __future__ import annotations

from collections.abc import Iterator

from shrink.hosts import base, startup
from shrink.hosts.base import SYSTEM, USER, Finding, Place
from shrink.hosts.edits import Edit
from shrink.hosts.survey import Entry, Survey
from shrink.hosts.trial import Trial

NAME = "bash"
SCOPES: tuple[str, ...] = (USER, SYSTEM)
obstacles = base.no_obstacles


def detected() -> bool:
    return startup.own_shell() == NAME


def edits(place: Place) -> list[Edit]:
    return startup.marker_lines(NAME, place, NAME)


def others(survey: Survey) -> Iterator[Entry]:
    return startup.definitions(NAME, survey)


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    return startup.probe(NAME, trial, {"SHRINK_AGENT": "doctor"})
