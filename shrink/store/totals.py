"""Per-rule totals that outlive history, so that exported counters never fall.

An expired day is renamed to a name that is never used again, added to the totals together with that name,
and only then deleted. Wherever a crash falls, each record is counted exactly once.
"""

from __future__ import annotations

import fcntl
import json
import os

from shrink.store import folders, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.store.records import Sums

NAME = "totals.json"
_EXPIRING = ".expiring"
_BYTES_PER_RUN = 500_000  # a command waits for this, so a long backlog is spread over several


def fold(folder: str, expired: list[str], hurried: bool = True) -> None:
    """Replace the named days with their totals. A `hurried` caller never waits, and may leave some."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | (fcntl.LOCK_NB if hurried else 0))
        _claim(folder, expired, _BYTES_PER_RUN if hurried else float("inf"))
        rules, counted = _stored(folder)
        claimed = [name for name in os.listdir(folder) if name.endswith(_EXPIRING)]
        _add_files(rules, folder, [name for name in claimed if name not in counted])
        content = json.dumps({"version": 1, "counted": claimed, "rules": rules}, sort_keys=True)
        folders.replace_file(os.path.join(folder, NAME), content.encode())
        for name in claimed:
            folders.remove(os.path.join(folder, name))
    except BlockingIOError:
        pass
    finally:
        os.close(lock)


def _claim(folder: str, expired: list[str], budget: float) -> None:
    for name in sorted(expired):
        path = os.path.join(folder, name)
        if budget > 0 and name.endswith(".jsonl") and os.path.isfile(path):
            budget -= os.path.getsize(path)
            os.rename(path, f"{path}.{os.urandom(4).hex()}{_EXPIRING}")


def current(folder: str) -> dict[str, Sums]:
    """Each rule's sums over all that was ever recorded in a history folder."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_SH)
        rules, counted = _stored(folder)
        names = [name for name in os.listdir(folder) if name.endswith((".jsonl", _EXPIRING))]
        _add_files(rules, folder, [name for name in names if name not in counted])
        return rules
    finally:
        os.close(lock)


def _stored(folder: str) -> tuple[dict[str, Sums], list[str]]:
    """Damaged totals start again from nothing, as they do after a purge."""
    try:
        with open(os.path.join(folder, NAME), "rb", opener=folders.without_waiting) as file:
            stored = json.load(file)
        rules = {
            rule: {key: int(sums[key]) for key in records.COUNTERS} for rule, sums in stored["rules"].items()
        }
        return rules, list(stored["counted"])
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return {}, []


def _add_files(rules: dict[str, Sums], folder: str, names: list[str]) -> None:
    for name in names:
        for record in filter(None, map(records.parse, records.lines(os.path.join(folder, name)))):
            if record["rule"] not in rules:
                rules[record["rule"]] = records.no_sums()
            records.add(rules[record["rule"]], record, *records.sizes(record))
