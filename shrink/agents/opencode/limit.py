"""How much of a command's output OpenCode passes on, under its present settings."""

from __future__ import annotations

import os

from shrink import roster
from shrink.hostkit import own_settings

_AGENT = roster.agent("opencode")
_NAMES = ("opencode.json", "opencode.jsonc")


def limit(status: int | None, folder: str) -> roster.Limit | None:
    last = [os.environ.get("OPENCODE_CONFIG_DIR"), own_settings.managed("opencode", "opencode")]
    files = [
        *(f"{_AGENT.settings_folder()}/{name}" for name in _NAMES),
        os.environ.get("OPENCODE_CONFIG", ""),
        *own_settings.project_files(folder, *_NAMES, *(f".opencode/{name}" for name in _NAMES)),
        *(f"{each}/{name}" for each in last if each for name in _NAMES),
    ]
    size, lines = (
        max(own_settings.number(files, "tool_output", key) or 0, 0) for key in ("max_bytes", "max_lines")
    )
    return roster.Limit(size or _AGENT.limit.size, lines=lines or _AGENT.limit.lines)
