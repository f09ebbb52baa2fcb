"""Standing aside where another output filter is active."""

from __future__ import annotations

import os

from shrink.engine import cache
from shrink.engine.decide import Decision, is_set
from shrink.engine.snapshot import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.snapshot import Snapshot

    Rival = tuple[str, str, str, str]  # name, file, entry, and the one program it affects or ""
    Find = Callable[[Snapshot, str, str, cache.Watch], list[Rival]]

# These move the hosts' settings.
_VARIABLES = (
    "HOME",
    "XDG_CONFIG_HOME",
    "ZDOTDIR",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_DIR",
    "PI_CODING_AGENT_DIR",
    "VIBE_HOME",
)
# An agent may be started below the top of a repository, and then reads settings from there.
_PROJECT_SIGNS = (".git", ".claude", ".codex", ".cursor", ".gemini", ".opencode", ".pi", ".vibe")


def consider(
    snapshot: Snapshot, decision: Decision, host: str, find: Find, folder: str | None = None
) -> Decision:
    """The decision for a wrapped command, once `[conflicts]` has had its say."""
    action = snapshot.settings["conflicts"]["action"]
    if action == "ignore":
        return decision
    rivals = in_environment(snapshot) or _in_settings(snapshot, host, find, folder or working_folder())
    for name, file, entry, program in rivals:
        if program and [program] != decision.argv[:1]:
            continue
        if action == "defer":
            aside = Decision("conflict", f"{name} is active: {entry}", file)
            aside.argv, aside.rule, aside.notes = decision.argv, decision.rule, decision.notes
            return aside
        decision.rival = name
        decision.notes.append(f"{name} is also active ({file}); see `shrink doctor`")
        break
    return decision


def in_environment(snapshot: Snapshot) -> list[Rival]:
    """Rivals that have set their variable, or put a folder of shims on the PATH."""
    found: list[Rival] = []
    allowed = snapshot.settings["conflicts"]["allow"]
    for name, signature in snapshot.settings.get("rivals", {}).items():
        if name in allowed:
            continue
        for variable in signature["variables"]:
            if is_set(os.environ.get(variable, "")):
                found.append((name, "the environment", variable, ""))
        for ending in signature["shim_folders"]:
            for folder in os.environ.get("PATH", "").split(os.pathsep):
                if folder.rstrip("/").endswith(f"/{ending}"):
                    found.append((name, "PATH", folder, ""))
    return found


def _in_settings(snapshot: Snapshot, host: str, find: Find, folder: str) -> list[Rival]:
    if not host:
        return []  # asked for by name, and not on behalf of any agent
    root = project_folder(folder)
    key = ("rivals", host, root, snapshot.digest, [os.environ.get(name) for name in _VARIABLES])
    rivals: list[Rival] = cache.load(key, lambda watch: find(snapshot, host, root, watch))
    return rivals


def project_folder(folder: str) -> str:
    """The nearest folder upwards with a repository or an agent's settings; "" outside any project."""
    home = os.environ.get("HOME", "").rstrip("/")
    while folder not in ("", "/", home):
        if any(os.access(f"{folder}/{sign}", os.F_OK) for sign in _PROJECT_SIGNS):
            return folder
        folder = os.path.dirname(folder)
    return ""
