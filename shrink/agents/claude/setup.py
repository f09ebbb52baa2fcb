"""Claude Code: a SessionStart hook loads the functions, and other hooks serve its searches and memory."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from shrink.edits.base import Edit, dig
from shrink.edits.json_hook import JsonHook, marked
from shrink.hostkit import memory, places, startup
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import PROJECT, SYSTEM, USER, Place, agent_folder
from shrink.hostkit.survey import Sighting, Survey, strings
from shrink.hostkit.trial import Trial

NAME = "claude"
SCOPES: tuple[str, ...] = (USER, PROJECT, SYSTEM)
_EVENTS = ("PreToolUse", "PostToolUse")
_MEMORY_EVENTS = ("PostToolBatch", "PreCompact", "PostCompact")
_CONTEXT_HINTS = (
    "tengu_hazel_osprey"  # the feature flag that lets the server ask for old results to be cleared
)
_TOOLS = ("Bash",)
_PREFIX = "CLAUDE_CODE_SHELL_PREFIX"


def _managed_folder() -> Path:
    return places.managed("claude-code", "ClaudeCode")


def _file(place: Place) -> Path:
    if place.scope == SYSTEM:
        return _managed_folder() / "managed-settings.d/shrink.json"
    return (agent_folder(NAME) if place.scope == USER else place.root / ".claude") / "settings.json"


def edits(place: Place) -> list[Edit]:
    start: object = {"hooks": [{"type": "command", "command": _session_command(place), "timeout": 30}]}
    hooks = [{"type": "command", "command": marked(place.hook_command(NAME)), "timeout": 5}]
    kinds = memory.wanted(place, NAME)
    tools = "Bash|" * bool(kinds) + "Read|" * ("files" in kinds) + "Grep|Glob"
    groups = {"SessionStart": start, "PostToolUse": {"matcher": tools, "hooks": hooks}}
    if kinds:
        groups["PostToolUseFailure"] = {"matcher": "Bash", "hooks": hooks}
        groups |= {event: {"hooks": hooks} for event in _MEMORY_EVENTS}
    return [JsonHook(_file(place), event, json.dumps(group)) for event, group in groups.items()]


def _session_command(place: Place) -> str:
    """Other agents run Claude Code's hooks too, but give them no file to write to."""
    loader = place.word("claude.sh")
    line = shlex.quote(f"if [ -r {loader} ]; then . {loader}; fi")
    # Someone who has just cloned the project has shrink, perhaps, but has never run `install`.
    prepare = (
        f"[ -r {loader} ] || shrink install --support-files >/dev/null 2>&1; "
        if place.scope == PROJECT
        else ""
    )
    return marked(
        f"""[ -n "$CLAUDE_ENV_FILE" ] && {{ {prepare}printf '\\n%s\\n' {line} >>"$CLAUDE_ENV_FILE"; }}"""
    )


def caveat(place: Place) -> str:
    if place.scope != SYSTEM:
        return ""
    hooks = {edit.event: [json.loads(edit.item)] for edit in edits(place) if isinstance(edit, JsonHook)}
    return (
        "Claude Code ignores managed files if your organisation has server-managed or MDM settings, unless "
        '`managedSourcesBehavior` is "merge". In that case add this to those settings: '
        + json.dumps({"hooks": hooks})
    )


def _managed_files(survey: Survey) -> list[Path]:
    folder = _managed_folder()
    return [folder / "managed-settings.json", *survey.files(folder / "managed-settings.d", ".json")]


def _project_files(survey: Survey) -> list[Path]:
    return [survey.root / ".claude/settings.json", survey.root / ".claude/settings.local.json"]


def _own_files(survey: Survey) -> list[Path]:
    """Weakest first."""
    return [agent_folder(NAME) / "settings.json", *_project_files(survey)]


def variable_files(survey: Survey) -> list[tuple[Path, tuple[str, ...]]]:
    return [(path, ("env",)) for path in (*_own_files(survey), *_managed_files(survey))]


def _switched_on(survey: Survey, files: list[Path], key: str) -> Path | None:
    """The strongest file that sets a key, if it sets it to true."""
    setters = [path for path in files if key in survey.table(path)]
    return setters[-1] if setters and survey.table(setters[-1])[key] is True else None


def _blocker(survey: Survey, scope: str) -> tuple[Path, str] | None:
    """The file and key that turn off a scope's hooks."""
    managed = _managed_files(survey)
    if scope != SYSTEM and (path := _switched_on(survey, managed, "allowManagedHooksOnly")):
        return path, "allowManagedHooksOnly"
    files = managed if scope == SYSTEM else [*_own_files(survey), *managed]
    path = _switched_on(survey, files, "disableAllHooks")
    return (path, "disableAllHooks") if path else None


def obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    if blocker := _blocker(survey, place.scope):
        path, key = blocker
        fix = (
            "remove that key"
            if key == "disableAllHooks"
            else "have an administrator run `shrink install --system`"
        )
        yield Finding(f"`{key}` makes Claude Code ignore the hook", fix, file=str(path))
    try:
        json.loads(survey.text(_file(place)) or "{}")
    except (ValueError, RecursionError):
        problem = "Claude Code loads no hooks from a file that is not strict JSON"
        yield Finding(problem, "remove its comments and trailing commas", file=str(_file(place)))


def others(survey: Survey) -> Iterator[Sighting]:
    managed, own = _managed_files(survey), _own_files(survey)
    loaded = managed if _blocker(survey, USER) else [*managed, *own, *_plugin_files(survey, [*own, *managed])]
    for path in loaded:
        yield from survey.hooks(path, _EVENTS, _TOOLS)
    for path in (*managed, *own):
        for prefix in strings([dig(survey.table(path), "env", _PREFIX)]):
            yield Sighting(path, prefix, "command prefix")


def borrowed_hooks(survey: Survey, user: bool) -> Iterator[Sighting]:
    """Those that other agents load from Claude Code's settings."""
    for path in _own_files(survey) if user else _project_files(survey):
        yield from survey.hooks(path, _EVENTS, _TOOLS)


def _plugin_files(survey: Survey, settings: list[Path]) -> Iterator[Path]:
    enabled: dict[str, Any] = {}
    for path in settings:
        if isinstance(found := survey.table(path).get("enabledPlugins"), dict):
            enabled.update(found)
    installed = survey.table(agent_folder(NAME) / "plugins/installed_plugins.json")
    for name in filter(enabled.get, enabled):
        copies = dig(installed, "plugins", name)
        copies = copies if isinstance(copies, list) else [copies]
        for folder in map(Path, strings([dig(copy, "installPath") for copy in copies])):
            manifest = folder / ".claude-plugin/plugin.json"
            named = survey.table(manifest).get("hooks")
            yield from (folder / "hooks/hooks.json", manifest)
            yield from (folder / path for path in strings(named if isinstance(named, list) else [named]))


def plugin(survey: Survey) -> Path | None:
    files = _plugin_files(survey, [*_own_files(survey), *_managed_files(survey)])
    return next((path for path in files if "shrink hook claude" in survey.text(path)), None)


def plugin_lacks(survey: Survey) -> str:
    """What only `shrink install` can give. A plugin's hooks are fixed, and would run with memory off too."""
    return "memory's hooks" if memory.wanted(Place.of(USER), NAME) else ""


def memory_obstacle(survey: Survey, loaded: Iterable[str]) -> str:
    """No hook fires when Claude Code clears results on a hint, but it keeps its feature flags on disk."""
    folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or places.home())
    try:
        flags = dig(json.loads((folder / ".claude.json").read_bytes()), "cachedGrowthBookFeatures")
    except (OSError, ValueError):
        return ""
    return (
        "Claude Code may clear old results when its server asks it to" if dig(flags, _CONTEXT_HINTS) else ""
    )


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    prelude = trial.folder / "claude-env.sh"
    prelude.write_text("")
    trial.run(["/bin/sh", "-c", _session_command(place)], {"CLAUDE_ENV_FILE": str(prelude)})
    shell = "zsh" if startup.own_shell() == "zsh" else "bash"
    yield from trial.shell([shell, "-c"], {"CLAUDECODE": "1"}, os.fsdecode(prelude.read_bytes()))
