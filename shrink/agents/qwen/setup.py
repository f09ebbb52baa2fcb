"""Qwen Code takes BASH_ENV from no settings file, so a shell function that starts it passes that on."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from shrink.edits.base import Edit
from shrink.hostkit import bash_env, host, places, startup
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import SYSTEM, USER, Place, agent_folder
from shrink.hostkit.survey import Sighting, Survey
from shrink.hostkit.trial import Trial
from shrink.shells import SHELLS

NAME = "qwen"
SCOPES: tuple[str, ...] = (USER, SYSTEM)
obstacles = host.no_obstacles


def edits(place: Place) -> list[Edit]:
    existing = bash_env.inherited() if place.scope == USER else ""
    return [bash_env.chained(place, NAME, existing)] if existing else startup.editor_lines(place, NAME)


def caveat(place: Place) -> str:
    return (
        f"start it from a new terminal; anywhere else, such as in CI, export BASH_ENV={bash_env.value(place)}"
    )


def variable_files(survey: Survey) -> list[tuple[Path, tuple[str, ...]]]:
    folder = agent_folder(NAME)
    return [(folder / "settings.json", ("env",)), (places.home() / ".env", ()), (folder / ".env", ())]


def others(survey: Survey) -> Iterator[Sighting]:
    for folder in (places.managed("qwen-code", "QwenCode"), agent_folder(NAME), survey.root / ".qwen"):
        yield from survey.hooks(
            folder / "settings.json", ("PreToolUse", "PostToolUse"), ("run_shell_command", "Bash")
        )


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    stand_in = trial.folder / NAME
    stand_in.write_text('#!/bin/sh\nQWEN_CODE=1 bash -c "$1"\nexit\n')
    stand_in.chmod(0o700)
    for shell in startup.editor_shells(place):
        line = (
            f"{SHELLS[shell].first_on_path(str(trial.folder))}; {NAME} {SHELLS[shell].quote(trial.command)}"
        )
        yield from trial.judge(trial.run([shell, "-i", "-c", line]), f"`{NAME}` in an interactive {shell}")
