"""One number from an agent's own settings, cheaply enough to be read while a command runs."""

from __future__ import annotations

import os
import sys

from shrink import log
from shrink.engine import cache
from shrink.store import folders

_MOST_BYTES = 1 << 20


def number(files: list[str], *keys: str) -> int | None:
    """The value in the last of the files that sets it. Only a file that mentions the key is parsed."""
    files = [path for path in files if _mentions(path, keys[-1])]
    if not files:
        return None
    found: int | None = cache.load(("setting", files, keys), lambda watch: _parsed(files, keys, watch))
    return found


def variable(name: str) -> int | None:
    """The positive number that a variable holds."""
    value = os.environ.get(name, "").strip()
    return (int(value) or None) if value.isdecimal() else None


def project_files(folder: str, *names: str) -> list[str]:
    """Those files in the nearest folder upwards that has any. The agent may have moved below its project."""
    home = os.environ.get("HOME", "").rstrip("/")
    while folder not in ("", "/", home):
        if found := [path for name in names if os.path.isfile(path := f"{folder}/{name}")]:
            return found
        folder = "" if os.path.exists(f"{folder}/.git/HEAD") else os.path.dirname(folder)
    return []


def managed(linux: str, macos: str) -> str:
    """An agent's machine-wide folder."""
    return f"/Library/Application Support/{macos}" if sys.platform == "darwin" else f"/etc/{linux}"


def _mentions(path: str, key: str) -> bool:
    try:
        with open(path, "rb", opener=folders.without_waiting) as file:
            return key.encode() in (file.read(_MOST_BYTES) or b"")
    except OSError:
        return False


def _parsed(files: list[str], keys: tuple[str, ...], watch: cache.Watch) -> int | None:
    log.enable_dependencies()
    from pathlib import Path

    from shrink.edits.base import dig
    from shrink.hostkit.survey import Survey

    survey = Survey(Path("/"), watch)
    values = [dig(survey.table(Path(path)), *keys) for path in reversed(files)]
    return next((int(value) for value in values if type(value) in (int, float)), None)
