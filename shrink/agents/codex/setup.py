"""Codex: two variables in its shell environment, and a line in the files that its shells read instead."""

from __future__ import annotations

import json
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from shrink.edits.base import Edit, dig
from shrink.edits.toml_values import TomlValues
from shrink.hostkit import bash_env, places, startup
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import SYSTEM, USER, Place
from shrink.hostkit.survey import Sighting, Survey, strings
from shrink.hostkit.trial import Trial

NAME = "codex"
# A project's BASH_ENV would replace that of everyone who clones it.
SCOPES: tuple[str, ...] = (USER, SYSTEM)
CONDITION = (
    "In code mode, which most of Codex's models use, output is reduced only while the running script does "
    "nothing but print it. It is raw if the script computes on it, and in a session that has no rollout file "
    "(`--ephemeral`)."
)
_POLICY = "shell_environment_policy"
_EVENTS = ("PreToolUse", "PostToolUse")


def _folder(scope: str) -> Path:
    return places.SYSTEM_ROOT / "etc/codex" if scope == SYSTEM else places.agent_folder(NAME)


def _existing(place: Place) -> str:
    """Somebody else's BASH_ENV. Codex's settings override the environment."""
    files = [_folder(scope) / "config.toml" for scope in (place.scope, SYSTEM)]
    configured = [dig(Survey(place.root).table(path), _POLICY, "set", bash_env.NAME) for path in files]
    return bash_env.foreign(*configured) or bash_env.inherited()


def edits(place: Place) -> list[Edit]:
    existing = _existing(place)
    values = {"SHRINK_AGENT": NAME} | ({} if existing else {bash_env.NAME: bash_env.value(place)})
    return [
        *startup.bashrc_lines(place, NAME),  # in the sandbox, bash reads this and not BASH_ENV
        *startup.zshenv_lines(place, NAME),
        *([bash_env.chained(place, NAME, existing)] if existing else []),
        TomlValues(_folder(place.scope) / "config.toml", f"{_POLICY}.set", json.dumps(values)),
    ]


def _let_through(survey: Survey, files: list[Path]) -> tuple[list[str], str, Path]:
    """The patterns of the only variables that commands get, with the key and the file that last added any."""
    filters: dict[str, object] = {}
    key, origin = "", files[0]
    for path in files:
        policy = dig(survey.table(path), _POLICY)
        if isinstance(older := dig(policy, "include_only"), list):
            filters, key, origin = dict.fromkeys(strings(older), "include"), "include_only", path
        if isinstance(newer := dig(policy, "filters"), dict):
            filters = {**(filters if key == "filters" else {}), **newer}
            key, origin = "filters", path if "include" in newer.values() else origin
    return [pattern.upper() for pattern in filters if filters[pattern] == "include"], key, origin


def obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    project = survey.root / ".codex/config.toml"
    files = [_folder(SYSTEM) / "config.toml", _folder(USER) / "config.toml", project]
    allowed, key, path = _let_through(survey, files)
    for name in (bash_env.NAME, "SHRINK_AGENT") if allowed else ():
        if not any(fnmatch(name, pattern) for pattern in allowed):
            entry = f'{name} = "include"' if key == "filters" else name
            yield Finding(f"`{_POLICY}.{key}` drops {name}", f"add {entry} to it", file=str(path))
    own = bash_env.foreign(dig(survey.table(project), _POLICY, "set", bash_env.NAME))
    if own and own != _existing(place):
        line = bash_env.chained(place, NAME, own).snippet
        yield Finding("this project sets its own BASH_ENV", f"start {own} with: {line}", file=str(project))


def variable_files(survey: Survey) -> list[tuple[Path, tuple[str, ...]]]:
    files = [folder / "config.toml" for folder in (_folder(SYSTEM), _folder(USER), survey.root / ".codex")]
    return [(path, (_POLICY, "set")) for path in (*files, _folder(SYSTEM) / "managed_config.toml")]


def others(survey: Survey) -> Iterator[Sighting]:
    folders = (_folder(SYSTEM), _folder(USER), survey.root / ".codex")
    files = [folder / name for folder in folders for name in ("hooks.json", "config.toml")]
    files += [_folder(SYSTEM) / name for name in ("requirements.toml", "managed_config.toml")]
    settings = survey.table(_folder(USER) / "config.toml")
    for plugin in survey.below(_folder(USER) / "plugins/cache", 3):
        if (
            dig(settings, "plugins", f"{plugin.parent.name}@{plugin.parent.parent.name}", "enabled")
            is not False
        ):
            files.append(plugin / "hooks/hooks.json")
    for path in files:
        yield from survey.hooks(path, _EVENTS, ("Bash",))


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    variables = {"SHRINK_AGENT": NAME, bash_env.NAME: _existing(place) or bash_env.value(place)}
    return bash_env.probe(trial, variables, "bash", "zsh")
