"""Everything that shrink keeps on disk: what the audit lists, and what `purge` deletes."""

import math
import os
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from shrink import changelog
from shrink.memory import store as memory
from shrink.reports import telemetry
from shrink.store import folders, history, saved, totals

if TYPE_CHECKING:
    from shrink.engine.settings import Settings


@dataclass(frozen=True)
class Store:
    name: str
    kind: str  # which of shrink's folders
    patterns: tuple[str, ...]
    fields: tuple[str, ...]
    retention: str  # may name policy keys in braces
    purged: bool = False


_DAY = "history/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].jsonl*"
GRACE = 25 * 3600  # from one daily purge to the next, on the day that the clocks go back
_EXPORTED = ("what `shrink telemetry show` prints",)
STORES = (
    Store(
        "history",
        "STATE",
        (_DAY,),
        (*history.FIELDS, *history.OPTIONAL_FIELDS),
        "{history[days]} days (history.days)",
        purged=True,
    ),
    Store(
        "totals",
        "STATE",
        (f"history/{totals.NAME}*",),
        ("rule", "counts", "byte sums"),
        "until purged",
        purged=True,
    ),
    Store(
        "saved output",
        "STATE",
        ("saved/" + "[0-9a-f]" * saved.ID_LENGTH,),
        ("rule", "working directory", "output"),
        "{recall[days]} days (recall.days), within {recall[max_mb]} MB (recall.max_mb)",
        purged=True,
    ),
    Store(
        "saved output's tally",
        "STATE",
        ("saved/.tally*", "saved/.swept*", "saved/.uncut-*"),
        ("space used", "time of last sweep", "when a search or diff last needed no saving"),
        "until purged",
        purged=True,
    ),
    Store(
        "memory",
        "STATE",
        ("memory/*",),
        ("keyed hashes of the lines and command words of a context's last 20 calls", "their times"),
        "30 minutes after the last call; then until another context starts, or a purge",
        purged=True,
    ),
    Store(
        "telemetry export",
        "STATE",
        (f"{telemetry.FILE_NAME}*",),
        _EXPORTED,
        "until the next export, or purged",
        purged=True,
    ),
    Store(
        "change log",
        "STATE",
        (changelog.NAME, changelog.OLDER_NAME),
        ("time", "event", "the files, hosts and policy keys concerned"),
        f"the last two files of {changelog.MOST_BYTES // 10**6} MB",
    ),
    Store("trusted projects", "STATE", ("trusted.json*",), ("path", "sha256"), "until untrusted"),
    Store(
        "cache",
        "CACHE",
        ("*.snapshot*", "names"),
        ("resolved policy", "policy and project paths", "rivals found"),
        "until replaced; safe to delete",
    ),
    Store("handled results", "CACHE", ("handled-*",), ("checksums of hook calls",), "the last 128 or so"),
    Store(
        "backups of .env files",
        "DATA",
        ("backups/*.env",),
        ("a .env file before shrink added its line",),
        "until uninstalled, or purged",
        purged=True,
    ),
    Store(
        "settings backups",
        "DATA",
        ("backups/*",),
        ("a host's file before shrink edited it",),
        "until uninstalled",
    ),
    Store(
        "installed files",
        "DATA",
        ("*",),
        ("shell functions", "hooks", "the record of installs"),
        "until uninstalled",
    ),
)
EXPORT_ELSEWHERE = Store("telemetry export at telemetry.path", "", (), _EXPORTED, "until the next export")
UNRECOGNISED = Store("unrecognised", "", (), ("not written by this version of shrink",), "never deleted")


@dataclass(frozen=True)
class File:
    store: Store
    path: str
    size: int
    mode: str
    time: float


def files() -> list[File]:
    data = folders.home_folder("DATA")
    tops = [(kind, top) for kind in ("STATE", "CACHE") for top in folders.everywhere(kind) if _is_ours(top)]
    tops += [("DATA", data)] if data else []
    kinds: dict[str, list[str]] = {}  # two XDG variables can name the same folder
    for kind, top in tops:
        kinds.setdefault(top, []).append(kind)
    return [file for top in kinds for file in _files_in(top, kinds[top])]


def expired(found: list[File], settings: "Settings", grace: float = 0) -> list[File]:
    """The files that are still on disk `grace` seconds after the policy's time for them."""
    seconds = {
        "history": (settings["history"]["days"] + 1) * 86400,  # a file holds a whole day
        "saved output": settings["recall"]["days"] * 86400,
        "memory": memory.MOST_SECONDS,
    }
    return [
        file for file in found if time.time() - file.time - grace > seconds.get(file.store.name, math.inf)
    ]


def _is_ours(folder: str) -> bool:
    """Unlike `folders.is_private`, this accepts a loosened mode: what lies there must still be found."""
    try:
        return os.lstat(folder).st_uid == os.stat(folder).st_uid == os.geteuid()
    except OSError:
        return False


def _files_in(top: str, kinds: list[str]) -> Iterator[File]:
    stores = [store for store in STORES if store.kind in kinds]
    linked = [path for name in ("history", "saved") if os.path.islink(path := os.path.join(top, name))]
    walked = (
        os.path.join(folder, name)
        for root in (top, *linked)
        for folder, _, names in os.walk(root)
        for name in names
    )
    for path in sorted(walked):
        name = os.path.relpath(path, top)
        store = next(
            (each for each in stores if any(fnmatchcase(name, p) for p in each.patterns)), UNRECOGNISED
        )
        if file := describe(store, path):
            yield file


def describe(store: Store, path: str) -> File | None:
    try:
        found = os.lstat(path)
    except OSError:
        return None  # a run has just expired it
    return File(store, path, found.st_size, f"{stat.S_IMODE(found.st_mode):04o}", found.st_mtime)


def delete(doomed: list[File]) -> list[OSError]:
    """Delete as many as possible, and return what went wrong with the others."""
    failures = []
    for file in doomed:
        try:
            os.unlink(file.path)
        except FileNotFoundError:
            continue
        except OSError as error:
            failures.append(error)
    return failures
