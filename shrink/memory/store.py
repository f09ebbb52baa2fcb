"""What each context was recently shown, as fingerprints: one owner-only file for each, never any text.

A file is named by hashes of its session and its context. It holds a marshalled version and list of records.
Version 1 had fingerprints of single lines, which say nothing of whole units, so it opens as an empty context.
"""

from __future__ import annotations

import fcntl
import marshal
import os
import time

from shrink.memory.units import Showing
from shrink.store import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # Its number among the context's calls, its id, when it ended, and the arguments of its `Showing`.
    Record = tuple[int, bytes, float, Any]

FORMAT = 2
MOST_CALLS = 20
MOST_SECONDS = 30 * 60
_PRINT_BYTES = 8


def _digest(text: str, key: bytes = b"") -> bytes:
    from _blake2 import blake2b  # hashlib's own, which would load OpenSSL first

    return blake2b(text.encode(errors="surrogatepass"), digest_size=_PRINT_BYTES, key=key).digest()


class Context:
    """One conversation of a session: the main one, a subagent's, or what follows a prompt.

    `reply` is the number of this reply's first call, where the agent counts them.
    """

    def __init__(self, session: str, name: str, reply: int | None = None) -> None:
        # The key is not stored, so the file alone cannot confirm a guess at a text.
        self._key = _digest(f"{session}\0{name}", b"key")
        self._name = f"{_digest(session).hex()}-{_digest(name, self._key).hex()}"
        self._reply, self._started = reply, time.time()

    def fingerprint(self, text: str) -> bytes:
        return _digest(text, self._key)

    def earlier(self, call: str = "") -> list[Showing]:
        """The recent results of other calls, newest first."""
        records = self._records()
        reply = _next_number(records) if self._reply is None else self._reply
        return [
            Showing(*shown) if number < reply and ended <= self._started else Showing(*shown).unread()
            for number, identity, ended, shown in reversed(records)
            if reply - number <= MOST_CALLS
            and time.time() - ended <= MOST_SECONDS
            and not (call and identity == self.fingerprint(call))
        ]

    def note(self, command: str, text: str | None, call: str = "", number: int | None = None) -> None:
        """The model received this. It takes the place of what was noted for the same `call` id."""
        folder = folders.writable("STATE", "memory")
        if folder is None:
            return
        shown, identity = Showing.of(command, text, self.fingerprint), self.fingerprint(call)
        flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
        try:
            with open(folders.without_waiting(f"{folder}/{self._name}", flags), "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                records = [each for each in _parsed(file.read()) if not call or each[1] != identity]
                number = _next_number(records) if number is None else number
                records.append((number, identity, time.time(), (shown.command, shown.words, shown.units)))
                file.seek(0)
                file.write(marshal.dumps((FORMAT, records[-MOST_CALLS:])))
                file.truncate()
            if len(records) == 1:
                expire(folder)
        except OSError:
            pass

    def _records(self) -> list[Record]:
        folder = folders.writable("STATE", "memory")
        try:
            with open(f"{folder}/{self._name}", "rb", opener=folders.without_waiting) as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                return _parsed(file.read()) if folder else []
        except OSError:
            return []


def _next_number(records: list[Record]) -> int:
    return max((record[0] + 1 for record in records), default=0)


def _parsed(content: bytes) -> list[Record]:
    try:
        version, records = marshal.loads(content)
    except (EOFError, ValueError, TypeError):
        return []
    if version == 1:  # its hashes are of single lines, so they vouch for no unit
        return [(number, call, ended, (b"", set(words), {})) for number, call, ended, words, *_ in records]
    return list(records) if version == FORMAT else []


def forget(session: str) -> None:
    """Every context of a session, since an agent may not say which one it compacted."""
    prefix = _digest(session).hex()
    for folder in memory_folders():
        for name in os.listdir(folder):
            if name.startswith(prefix):
                folders.remove(f"{folder}/{name}")


def memory_folders() -> list[str]:
    return [folder for state in folders.existing("STATE") if os.path.isdir(folder := f"{state}/memory")]


def expire(folder: str) -> None:
    for entry in os.scandir(folder):
        if time.time() - entry.stat().st_mtime > MOST_SECONDS:
            folders.remove(entry.path)
