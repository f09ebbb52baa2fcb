"""`agents.NAME.compact_at`: the edit that hands it to the agent, and what would undo its effect."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from shrink import modules, roster
from shrink.edits.base import Edit, Refusal, dig
from shrink.edits.setting import Setting
from shrink.engine.snapshot import Snapshot
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import PROJECT, USER, Place
from shrink.hostkit.survey import Survey
from shrink.setup.changes import read


class Compacting(Protocol):
    """An agent's `compaction` module has these names."""

    KEY: str
    SWITCH: str  # the key that turns compaction off when it is false, if there is one
    VARIABLES: tuple[str, ...]  # those that win over the key

    def file(self, place: Place) -> Path:
        """Where the key goes."""

    def files(self, survey: Survey) -> list[Path]:
        """All that the agent takes it from, weakest first."""


def _wanted(name: str, snapshot: Snapshot) -> int | None:
    able = roster.agent(name).compact_range and not snapshot.error
    return snapshot.agent_limits(name)["compact_at"] if able else None


def edits(name: str, place: Place, recorded: list[Edit]) -> list[Edit]:
    """A project's files are everyone's, so they never get one person's or one machine's value."""
    if place.scope == PROJECT or not roster.agent(name).compact_range:
        return []
    if not (tokens := _wanted(name, place.policy)):
        return []
    agent: Compacting = modules.load(f"agents.{name}.compaction")
    edit = Setting(agent.file(place), agent.KEY, tokens)
    with suppress(Refusal):  # whoever applies the edit reports the file
        text = read(edit.path) or ""
        ours = (each for each in reversed(recorded) if isinstance(each, Setting) and each.path == edit.path)
        spelled = edit.spelled(text)
        edit = replace(
            edit, earlier=next((each.earlier for each in ours if str(each.value) == spelled), spelled)
        )
    return [edit]


def is_the_users_own(name: str) -> bool:
    """Whether this user has a value that a machine-wide set-up, a project's or a plugin does not deliver."""
    if not roster.agent(name).compact_range or not (tokens := _wanted(name, Place.of(USER).policy)):
        return False
    agent: Compacting = modules.load(f"agents.{name}.compaction")
    survey = Survey(Place.of(PROJECT).root)
    return all(survey.table(path).get(agent.KEY) != tokens for path in agent.files(survey))


def problems(name: str, snapshot: Snapshot) -> Iterator[Finding]:
    """Why an agent that is set up would not compact where this caller's policy says."""
    if not (tokens := _wanted(name, snapshot)):
        return
    agent: Compacting = modules.load(f"agents.{name}.compaction")
    survey, key = Survey(Place.of(PROJECT).root), f"agents.{name}.compact_at"
    tables = {str(path): survey.table(path) for path in agent.files(survey)}
    setters = [file for file in tables if agent.KEY in tables[file]]
    if not setters:
        yield Finding(f"`{key}` is not in its settings", "run `shrink doctor --fix`", name)
    elif (value := tables[setters[-1]][agent.KEY]) != tokens:
        fix = "remove it, or run `shrink doctor --fix`; for a machine-wide file, ask an administrator"
        yield Finding(f"`{agent.KEY}` is {value} here, but `{key}` is {tokens}", fix, name, setters[-1])
    for file in list(tables)[list(tables).index(setters[-1]) :] if setters else []:
        for inner in _narrower(tables[file], agent.KEY):
            yield Finding(f"`{inner}` wins over `{key}`", "remove it", name, file)
    for file in [file for file in tables if agent.SWITCH in tables[file]][-1:]:
        if tables[file][agent.SWITCH] is False:
            yield Finding(f"`{agent.SWITCH}` is false, so `{key}` does nothing", "remove it", name, file)
    for file, variables in {
        **{file: dig(tables[file], "env") for file in tables},
        "": {**os.environ},
    }.items():
        for variable in agent.VARIABLES:
            if str(dig(variables, variable) or "0").lower() not in ("0", "false"):
                yield Finding(f"{variable} wins over `{key}`", "unset it", name, file)


def _narrower(value: Any, key: str, path: str = "") -> Iterator[str]:
    """The same setting for one model or one profile."""
    entries = (
        value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else [])
    )
    for name, inner in entries:
        if (path and name == key) or (name == f"{key}PerModel" and inner):
            yield f"{path}{name}"
        else:
            yield from _narrower(inner, key, f"{path}{name}.")
