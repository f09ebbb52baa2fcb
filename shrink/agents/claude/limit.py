"""How much of a command's output Claude Code passes on, under its present settings."""

from __future__ import annotations

import os

from shrink import roster
from shrink.hostkit import own_settings

_AGENT = roster.agent("claude")
_LEAST, _MOST = 4_000, 128_000  # it holds the setting within these


def limit(status: int | None, folder: str) -> roster.Limit | None:
    default = roster.limit("claude", status)
    chosen = own_settings.number(_files(folder), "bashOutputMaxChars")
    if chosen and chosen > 0:
        size = min(max(chosen, _LEAST), _MOST)
        return default.resized(min(size, default.size) if status else size)
    # The variable can only lower the limit.
    return default.resized(min(own_settings.variable("BASH_MAX_OUTPUT_LENGTH") or default.size, default.size))


def _files(folder: str) -> list[str]:
    """Weakest first."""
    managed = own_settings.managed("claude-code", "ClaudeCode")
    drop_ins = f"{managed}/managed-settings.d"
    names = sorted(os.listdir(drop_ins)) if os.access(drop_ins, os.R_OK) else []
    project = os.environ.get("CLAUDE_PROJECT_DIR") or folder
    return [
        f"{_AGENT.settings_folder()}/settings.json",
        *own_settings.project_files(project, ".claude/settings.json", ".claude/settings.local.json"),
        f"{managed}/managed-settings.json",
        *(f"{drop_ins}/{name}" for name in names if name.endswith(".json")),
    ]
