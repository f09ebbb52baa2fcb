"""Gemini CLI: BASH_ENV, in the one `.env` file that it reads."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shrink.edits.base import Edit, dig
from shrink.edits.json_hook import JsonHook, marked
from shrink.hostkit import bash_env, places
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import SYSTEM, USER, Place, agent_folder
from shrink.hostkit.survey import Sighting, Survey, strings
from shrink.hostkit.trial import Trial

NAME = "gemini"
# A project's `.env` would hide that of everyone who clones it.
SCOPES: tuple[str, ...] = (USER, SYSTEM)
_EVENTS = ("BeforeTool", "AfterTool")
_REDACTION = ("security", "environmentVariableRedaction")


def _dotenv() -> Path:
    """A new `.gemini/.env` would hide `~/.env`, even one written later. A folder there is no loss."""
    preferred, plain = agent_folder(NAME) / ".env", agent_folder(NAME).parent / ".env"
    return preferred if preferred.exists() or plain.is_dir() else plain


def _managed_folder() -> Path:
    return places.managed("gemini-cli", "GeminiCli")


def _settings(root: Path) -> list[Path]:
    """Weakest first."""
    system = _managed_folder()
    override = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or system / "settings.json")
    return [
        system / "system-defaults.json",
        agent_folder(NAME) / "settings.json",
        root / ".gemini/settings.json",
        override,
    ]


def _setting(survey: Survey, *keys: str) -> tuple[Any, str]:
    """The strongest value, and its file."""
    found = ((dig(survey.table(path), *keys), str(path)) for path in reversed(_settings(survey.root)))
    return next((each for each in found if each[0] is not None), (None, ""))


def _lists(survey: Survey, *keys: str) -> str:
    """The file that has BASH_ENV in that list, or ""."""
    names, file = _setting(survey, *keys)
    return file if bash_env.NAME in map(str.upper, strings(names)) else ""


def _enrolment(place: Place) -> str:
    """No machine-wide setting reaches the shell's variables, so a hook sets up each new user."""
    return marked(f"{place.word('launch')} install {NAME} >/dev/null 2>&1")


def edits(place: Place) -> list[Edit]:
    if place.scope == SYSTEM:
        group = {"hooks": [{"type": "command", "name": "shrink", "command": _enrolment(place)}]}
        return [JsonHook(_managed_folder() / "settings.json", "SessionStart", json.dumps(group))]
    return [bash_env.through_dotenv(place, NAME, _dotenv(), escapes=False)]


def caveat(place: Place) -> str:
    first = "a user's first session runs `shrink install gemini` for them, and is itself still raw"
    return first if place.scope == SYSTEM else ""


def obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    here = Survey(Path.cwd())
    if place.scope == SYSTEM and (switch := _setting(here, "hooksConfig", "enabled"))[0] is False:
        yield Finding("`hooksConfig.enabled` makes Gemini ignore the hook", "remove that key", file=switch[1])
    yield from _redaction(here)
    if not os.environ.get(bash_env.NAME):
        yield from _unread_dotenv(here, bash_env.value(Place.of(USER)))


def _redaction(survey: Survey) -> Iterator[Finding]:
    if _lists(survey, *_REDACTION, "allowed"):
        return
    fix = f'add "{bash_env.NAME}" to `{".".join(_REDACTION)}.allowed` in its settings'
    if os.environ.get("GITHUB_SHA") or os.environ.get("SURFACE") == "Github":
        yield Finding(f"in GitHub Actions, Gemini keeps {bash_env.NAME} from its shell", fix)
    elif _setting(survey, *_REDACTION, "enabled")[0] and (file := _lists(survey, *_REDACTION, "blocked")):
        yield Finding(f"`{'.'.join(_REDACTION)}.blocked` drops {bash_env.NAME}", fix, file=file)


def _unread_dotenv(survey: Survey, value: str) -> Iterator[Finding]:
    export = f"export BASH_ENV={value} before starting Gemini"
    nearer = _nearest_dotenv(survey)
    if file := _distrusted_by(survey):
        yield Finding("Gemini takes only keys from a `.env` file in this untrusted folder", export, file=file)
    elif ".gemini" not in _dotenv().parts and (file := _lists(survey, "advanced", "excludedEnvVars")):
        yield Finding("`advanced.excludedEnvVars` drops BASH_ENV", "take it off that list", file=file)
    elif nearer is None or os.path.realpath(nearer) == os.path.realpath(_dotenv()):
        return
    elif nearer.is_dir() and nearer.parent != agent_folder(NAME).parent:
        yield Finding(f"Gemini stops at this folder, and does not read {_dotenv()}", export, file=str(nearer))
    elif nearer.is_file() and value not in survey.text(nearer):
        fix = f"add BASH_ENV={value} to that file, or export it before starting Gemini"
        yield Finding(f"in this folder Gemini reads this file and not {_dotenv()}", fix, file=str(nearer))


def _nearest_dotenv(survey: Survey) -> Path | None:
    ignored = _setting(survey, "advanced", "ignoreLocalEnv")[0]
    for folder in (survey.root, *survey.root.parents):
        own_only = ignored and folder != agent_folder(NAME).parent
        for name in (".gemini/.env",) if own_only else (".gemini/.env", ".env"):
            if os.path.exists(folder / name):
                return folder / name
    return None


def _distrusted_by(survey: Survey) -> str:
    """The file whose longest matching rule distrusts this folder, or "". With no rule, Gemini asks."""
    unchecked = _setting(survey, "security", "folderTrust", "enabled")[0] is False
    if unchecked or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return ""
    path = agent_folder(NAME) / "trustedFolders.json"
    rules = survey.table(path)
    covering = [
        rule
        for rule, level in rules.items()
        if survey.root.is_relative_to(Path(rule).parent if level == "TRUST_PARENT" else rule)
    ]
    return str(path) if covering and rules[max(covering, key=len)] == "DO_NOT_TRUST" else ""


def variable_files(survey: Survey) -> list[tuple[Path, tuple[str, ...]]]:
    return [(_nearest_dotenv(survey) or _dotenv(), ())]


def others(survey: Survey) -> Iterator[Sighting]:
    extensions = survey.files(agent_folder(NAME) / "extensions")
    for path in (*_settings(survey.root), *(folder / "hooks/hooks.json" for folder in extensions)):
        yield from survey.hooks(path, _EVENTS, ("run_shell_command",))


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    startup_file = bash_env.existing_for(_dotenv()) or bash_env.value(place)
    if place.scope == SYSTEM:  # as a new user would get it
        home = {
            name: str(trial.folder) for name in ("HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
        }
        trial.run(["bash", "-c", _enrolment(place)], {**home, bash_env.NAME: ""})
        written = bash_env.NAME in Survey(trial.folder).text(trial.folder / ".env")
        startup_file = str(trial.folder / "shrink/env.sh") if written else ""
    return bash_env.probe(trial, {"GEMINI_CLI_IN_SHELL": "1", bash_env.NAME: startup_file}, "bash")
