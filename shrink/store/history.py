"""What was filtered, as numbers: one append-only file of JSON lines for each UTC day."""

from __future__ import annotations

import os
import time

from shrink.store import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.roster import Limit

FORMAT = 1
FIELDS = ("v", "t", "kind", "rule", "level", "host", "raw", "shown", "status", "cut")
OPTIONAL_FIELDS = ("floor", "limit")


def append(
    kind: str,
    rule: str,
    *,
    days: int,
    raw: int = 0,
    shown: int = 0,
    level: str = "",
    host: str = "",
    status: int | None = None,
    cut: bool = False,
    floor: bool = False,
    limit: Limit | None = None,
) -> None:
    """Record a "run" or a "recall". Sizes are bytes. A failure to write is not the command's problem.

    `floor` says that the output was too short to be worth changing. `limit` is the one that the agent had.
    """
    folder = folders.writable("STATE", "history")
    if folder is None:
        return
    now = int(time.time())
    values = (FORMAT, now, kind, rule, level, host, raw, shown, status, cut)
    pairs = [f'"{key}":{_json(value)}' for key, value in zip(FIELDS, values, strict=True)]
    pairs += ['"floor":true'] if floor else []
    pairs += [f'"limit":[{limit.size},{limit.kept}]'] if limit else []
    line = "{" + ",".join(pairs) + "}\n"
    try:
        _append_line(os.path.join(folder, f"{_day(now)}.jsonl"), line.encode())
        expire(folder, days)
    except OSError:
        pass


def _append_line(path: str, line: bytes) -> None:
    """Add a line in one write, which concurrent runs cannot interleave."""
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
    try:
        size = os.fstat(descriptor).st_size
        torn = size > 0 and os.pread(descriptor, 1, size - 1) != b"\n"  # a full disk cut a write short
        os.write(descriptor, b"\n" + line if torn else line)
    finally:
        os.close(descriptor)


def expire(folder: str, days: int, hurried: bool = True) -> None:
    """Replace each day whose records are all older than `days` with its totals."""
    oldest = _day(time.time() - days * 86400)
    expired = [name for name in os.listdir(folder) if name[:10] < oldest and name[0].isdigit()]
    if expired:
        from shrink.store import totals

        totals.fold(folder, expired, hurried)


def _day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def _json(value: object) -> str:
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    if value.isascii() and value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'
    import json

    return json.dumps(value)
