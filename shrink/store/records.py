"""Reading history back, and summing it."""

from __future__ import annotations

import json
import os

from shrink.roster import LARGEST_LIMIT, received

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Record = dict[str, Any]
    Sums = dict[str, int]

COUNTERS = ("runs", "unchanged", "cuts", "baseline_bytes", "shown_bytes", "recalls", "recalled_bytes")
_LONGEST_LINE = 65536
_LAST_SECOND = 253_402_214_400  # of the year 9999, less a day for time zones


def lines(path: str) -> Iterator[bytes]:
    """A file's lines, in bounded pieces. One that has just expired has none."""
    if not os.path.isfile(path):
        return
    try:
        with open(path, "rb") as file:
            while line := file.readline(_LONGEST_LINE):
                yield line
    except FileNotFoundError:
        return


def parse(line: bytes) -> Record | None:
    """None for a record that is torn, or from a later version."""
    try:
        record: Record = json.loads(line.decode())
        sound = (
            record["v"] == 1
            and record["kind"] in ("run", "recall")
            and 0 <= record["t"] < _LAST_SECOND
            and type(record["rule"]) is type(record["host"]) is type(record["level"]) is str
            and type(record["raw"]) is type(record["shown"]) is int
            and min(record["raw"], record["shown"]) >= 0
            and (record["status"] is None or type(record["status"]) is int)
            and "cut" in record
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return record if sound else None


def sizes(record: Record) -> tuple[int, int]:
    """The bytes that the agent would have received without shrink, and those that it did."""
    host, status = record["host"], record["status"]
    match record.get("limit"):
        case [int(size), int(kept)] if size >= kept >= 0:  # the limit that the agent had at the time
            raw, shown = (each if each <= size else kept for each in (record["raw"], record["shown"]))
            return raw if record["kind"] == "run" else 0, shown
    if record["kind"] == "recall":  # where it is not known who read it, assume the worst
        return 0, received(host, record["shown"], 0) if host else min(record["shown"], LARGEST_LIMIT)
    return received(host, record["raw"], status), received(host, record["shown"], status)


def no_sums() -> Sums:
    return dict.fromkeys(COUNTERS, 0)


def add(sums: Sums, record: Record, baseline: int, shown: int) -> None:
    if record["kind"] == "recall":
        sums["recalls"] += 1
        sums["recalled_bytes"] += shown
    else:
        sums["runs"] += 1
        sums["unchanged"] += record["raw"] == record["shown"]
        sums["cuts"] += bool(record["cut"])
        sums["baseline_bytes"] += baseline
        sums["shown_bytes"] += shown
