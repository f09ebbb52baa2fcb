"""VS Code's agent, through the start-up files of the terminal that it opens with COPILOT_AGENT set."""

from __future__ import annotations

from collections.abc import Iterator

from shrink.hosts import base, claude, copilot, startup
from shrink.hosts.base import SYSTEM, USER, Finding, Place
from shrink.hosts.edits import Edit
from shrink.hosts.survey import Entry, Survey
from shrink.hosts.trial import Trial

NAME = "vscode"
SCOPES: tuple[str, ...] = (USER, SYSTEM)
obstacles = base.no_obstacles


def detected() -> bool:
    return base.present("code", base.home() / ".vscode")


def edits(place: Place) -> list[Edit]:
    return [
        edit for shell in startup.editor_shells(place) for edit in startup.marker_lines(shell, place, NAME)
    ]


def others(survey: Survey) -> Iterator[Entry]:
    for path in copilot.hook_files(survey):
        yield from survey.hooks(path, copilot.EVENTS, ("Bash", "run_in_terminal"))
    yield from claude.borrowed_hooks(survey, user=True)


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    for shell in startup.editor_shells(place):
        yield from startup.probe(shell, trial, {"COPILOT_AGENT": "1"})
