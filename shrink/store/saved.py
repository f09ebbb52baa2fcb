"""Originals, kept owner-only so that `shrink recall` can give them back without a rerun.

A file is named by its id. It holds four NUL-terminated fields (a signature, the format version, the rule
and the working directory), then the output. Its modification time is when it was saved.
"""

from __future__ import annotations

import os
import time
from binascii import crc32

from shrink.store import folders

FORMAT = 1
ID_LENGTH = 6
_SIGNATURE = b"shrink-saved"
_MOST_HELD = 1 << 20
_BLOCK = 4096
_TALLY, _SWEPT, _UNCUT = ".tally", ".swept", ".uncut-"
_SWEEP_SECONDS = 600
_STOPPED = b"\n[shrink: the rest was not saved, so none of it was cut; see recall.max_mb]\n"


class Original:
    """One command's output. It stays in memory until `keep`, since unchanged output needs no copy."""

    def __init__(self, rule: str, folder: str, days: float, max_mb: float) -> None:
        self.id = ""
        self._days, self._limit = days, int(max_mb * (1 << 20))
        fields = (_SIGNATURE, str(FORMAT).encode(), os.fsencode(rule), os.fsencode(folder))
        self._held = [b"\0".join(fields) + b"\0"]
        self._size = len(self._held[0])
        self._path = ""
        self._descriptor: int | None = None
        self.is_kept = False
        self.is_whole = True

    def add(self, data: bytes) -> None:
        if not self.is_whole:
            return
        if self._size + len(data) > self._limit:
            self.stop()
            return
        self._size += len(data)
        self._held.append(data)
        if self._path or self._size > _MOST_HELD:
            self._flush(complete=False)

    def keep(self, complete: bool) -> bool:
        """Save what has come so far, and say whether all of it is on disk. `complete`: no more will come."""
        self._flush(complete)
        self.is_kept |= self.is_whole
        return self.is_whole

    def stop(self) -> None:
        """Save no more, and say so at the end of what is there."""
        if self.is_whole and self._path:
            self._held = [_STOPPED]
            self._flush(complete=False)
        self._held, self.is_whole = [], False

    def close(self) -> None:
        if self._descriptor is None:
            return
        os.close(self._descriptor)
        if not self.is_kept:
            folders.remove(self._path)
            return
        try:
            _account(self._path, self._size, self._days, self._limit)
        except OSError:
            pass

    def _flush(self, complete: bool) -> None:
        if not self.is_whole or not self._held:
            return
        content, self._held = b"".join(self._held), []
        try:
            if not self._path:
                self._create(content, complete)
            if self._descriptor is not None and os.write(self._descriptor, content) < len(content):
                self.is_whole = False
        except OSError:
            self.is_whole = False

    def _create(self, content: bytes, complete: bool) -> None:
        folder = folders.writable("STATE", "saved")
        if folder is None:
            raise PermissionError
        # The id comes from the content, so that the same output is always shrunk to the same text.
        number = crc32(content)
        for attempt in range(32):
            self.id = f"{number % 16**ID_LENGTH:0{ID_LENGTH}x}"
            self._path = os.path.join(folder, self.id)
            try:
                self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            except FileExistsError:
                if complete and _holds(self._path, content):
                    os.utime(self._path)
                    return
                number = number + 1 if attempt < 2 else int.from_bytes(os.urandom(4))
            else:
                return
        raise FileExistsError


def note_uncut(working: str) -> None:
    """Record when a working directory last had output that needed no saving. The file is empty."""
    if folder := folders.writable("STATE", "saved"):
        try:
            with open(_uncut_path(folder, working), "wb", opener=folders.without_waiting) as file:
                os.utime(file.fileno())
        except OSError:
            pass


def last_uncut(working: str) -> float:
    """When `note_uncut` was last called for it, or 0."""
    paths = (_uncut_path(folder, working) for folder in saved_folders())
    return max((os.stat(path).st_mtime for path in paths if os.path.exists(path)), default=0)


def _uncut_path(folder: str, working: str) -> str:
    return f"{folder}/{_UNCUT}{crc32(os.fsencode(working)):08x}"


def _holds(path: str, content: bytes) -> bool:
    if os.stat(path).st_size != len(content):
        return False
    with open(path, "rb") as file:
        return file.read() == content


def _account(path: str, size: int, days: float, limit: int) -> None:
    """Sweep only now and then. The tally has one byte for each saved block, so its size is the total."""
    folder = os.path.dirname(path)
    with open(f"{folder}/{_TALLY}", "ab", 0, opener=folders.without_waiting) as tally:
        tally.write(bytes(_blocks(size)))
        total = tally.tell() * _BLOCK
    swept = f"{folder}/{_SWEPT}"
    if total > limit or not os.path.exists(swept) or time.time() - os.stat(swept).st_mtime > _SWEEP_SECONDS:
        sweep(folder, days, limit, spare=path)


def sweep(folder: str, days: float, limit: int, spare: str = "") -> None:
    """Delete originals that are too old, and the oldest of the rest when they pass `limit` bytes."""
    files = sorted(_files(folder), key=lambda file: (file[0] == spare, file[1].st_mtime), reverse=True)
    over = sum(_blocks(found.st_size) for _, found in files) * _BLOCK > limit
    room = limit * 0.8 if over else limit  # leave space, or every later run would sweep again
    blocks = kept = 0
    for path, found in files:
        blocks += _blocks(found.st_size)
        if path != spare and (blocks * _BLOCK > room or time.time() - found.st_mtime > days * 86400):
            folders.remove(path)
        else:
            kept += _blocks(found.st_size)
    for path, found in _files(folder, _UNCUT):
        if time.time() - found.st_mtime > days * 86400:
            folders.remove(path)
    folders.replace_file(f"{folder}/{_TALLY}", bytes(kept))
    folders.replace_file(f"{folder}/{_SWEPT}", b"")


def _blocks(size: int) -> int:
    return -(-size // _BLOCK)


def _files(folder: str, prefix: str = "") -> list[tuple[str, os.stat_result]]:
    """The originals, or else the files whose names begin with `prefix`."""
    found = []
    for entry in os.scandir(folder):
        try:
            is_original = len(entry.name) == ID_LENGTH and entry.name[0] != "."
            if (entry.name.startswith(prefix) if prefix else is_original) and entry.is_file():
                found.append((entry.path, entry.stat()))
        except OSError:
            continue  # another run's sweep got there first
    return found


class Saved:
    """An original on disk. `offset` is where its output starts."""

    def __init__(self, path: str, found: os.stat_result, head: bytes) -> None:
        fields = head.split(b"\0", 4)[:4]
        self.path, self.id, self.time = path, os.path.basename(path), found.st_mtime
        self.rule, self.folder = os.fsdecode(fields[2]), os.fsdecode(fields[3])
        self.offset = sum(map(len, fields)) + len(fields)
        self.size = found.st_size - self.offset


def saved_folders() -> list[str]:
    return [folder for state in folders.existing("STATE") if os.path.isdir(folder := f"{state}/saved")]


def listing() -> list[Saved]:
    """Every readable original, newest first."""
    originals = []
    for path, found in (file for folder in saved_folders() for file in _files(folder)):
        try:
            with open(path, "rb") as file:
                head = file.read(8192)
        except OSError:
            continue
        if head.startswith(b"%s\0%d\0" % (_SIGNATURE, FORMAT)) and head.count(b"\0") >= 4:
            originals.append(Saved(path, found, head))
    return sorted(originals, key=lambda original: original.time, reverse=True)
