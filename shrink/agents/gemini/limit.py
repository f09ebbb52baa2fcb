"""How much of a command's output Gemini CLI passes on, under its present settings."""

from __future__ import annotations

import os

from shrink import roster
from shrink.hostkit import own_settings

_AGENT = roster.agent("gemini")
_MOST = 65_000  # it cuts any result at 64 KiB, its own framing included


def limit(status: int | None, folder: str) -> roster.Limit | None:
    system = own_settings.managed("gemini-cli", "GeminiCli")
    files = [
        f"{system}/system-defaults.json",
        f"{_AGENT.settings_folder()}/settings.json",
        *own_settings.project_files(folder, ".gemini/settings.json"),
        os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{system}/settings.json",
    ]
    chosen = own_settings.number(files, "tools", "truncateToolOutputThreshold")
    return None if chosen is None else _AGENT.limit.resized(chosen if 0 < chosen < _MOST else _MOST)
