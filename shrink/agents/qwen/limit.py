"""How much of a command's output Qwen Code passes on, under its present settings."""

from __future__ import annotations

import os

from shrink import roster
from shrink.hostkit import own_settings

_AGENT = roster.agent("qwen")


def limit(status: int | None, folder: str) -> roster.Limit | None:
    system = own_settings.managed("qwen-code", "QwenCode")
    files = [
        f"{system}/system-defaults.json",
        f"{_AGENT.settings_folder()}/settings.json",
        *own_settings.project_files(folder, ".qwen/settings.json"),
        os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or f"{system}/settings.json",
    ]
    chosen = own_settings.number(files, "tools", "truncateToolOutputThreshold")
    return None if chosen is None else _AGENT.limit.resized(chosen if chosen > 0 else roster.UNLIMITED)
