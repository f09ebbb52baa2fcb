"""The local log of changes made through shrink: policy edits, trust, installs, exports and purges."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

from shrink.store import folders

NAME = "changes.jsonl"
OLDER_NAME = "changes.1.jsonl"
MOST_BYTES = 5_000_000


def record(event: str, /, **fields: object) -> None:
    """Append one event. A change that has been made must not fail for want of a log, so this never raises."""
    try:
        folder = folders.writable("STATE")
        if folder:
            _append(folder, _render(event, fields))
    except Exception:
        pass


def _render(event: str, fields: dict[str, object]) -> str:
    import structlog  # slow to import, and most commands change nothing

    logger = structlog.wrap_logger(
        structlog.ReturnLogger(),
        processors=[
            structlog.processors.TimeStamper(fmt="iso", utc=True, key="time"),
            structlog.processors.JSONRenderer(default=str),
        ],
        wrapper_class=structlog.BoundLogger,
    )
    line: str = logger.bind(**{**fields, "version": 1}).msg(event)
    return line


def _append(folder: str, line: str) -> None:
    path = os.path.join(folder, NAME)
    if os.path.isfile(path) and os.path.getsize(path) > MOST_BYTES:
        os.replace(path, os.path.join(folder, OLDER_NAME))
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
    with open(os.open(path, flags, 0o600), "wb", buffering=0) as file:
        file.write(line.encode() + b"\n")


def read() -> list[dict[str, Any]]:
    """Every readable event, oldest first."""
    paths = [os.path.join(top, name) for top in folders.existing("STATE") for name in (OLDER_NAME, NAME)]
    return sorted((entry for path in paths for entry in _entries(path)), key=lambda entry: entry["time"])


def _entries(path: str) -> Iterator[dict[str, Any]]:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return
    with open(path, "rb") as file:
        for line in file:
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            if isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("time", "event")):
                yield entry
