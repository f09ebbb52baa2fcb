"""OpenCode: one SQLite database. It also holds credentials, so only the tables of messages are read."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from shrink import roster
from shrink.hostkit.events import (
    Compaction,
    Event,
    Json,
    NewSession,
    Request,
    Result,
    Search,
    Shell,
    Stamp,
    result,
    stamp,
    text_of,
    tokens,
)
from shrink.hostkit.source import Source

_AGENT = roster.AGENTS["opencode"]
# Only the keys are sorted, so that the parts themselves are read one at a time.
_PARTS = (
    "SELECT rowid, session_id, message_id, id, time_created FROM part ORDER BY session_id, message_id, id"
)
_MESSAGES = "SELECT rowid, session_id, id, type, time_created FROM session_message ORDER BY session_id, seq"
_UNFINISHED = (
    "SELECT CAST(data AS BLOB) FROM session_part WHERE message_id = CAST(? AS TEXT) ORDER BY ordinal"
)
FILES = "opencode*.db"


def folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "opencode"


def read(path: Path, source: Source) -> Iterator[Event]:
    # Even a read-only connection creates a write-ahead log, unless the file is declared immutable.
    access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{access}", uri=True)) as database:
            database.text_factory = bytes
            yield from _events(database, source)
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _events(database: sqlite3.Connection, source: Source) -> Iterator[Event]:
    """Version 2 copies version 1's sessions into tables of its own, and leaves the old ones in place."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if b"session_v2" not in tables:
        yield from _version_1(database, source, set())
        return
    if b"part" in tables:
        copied = {name for (name,) in database.execute("SELECT DISTINCT session_id FROM session_message")}
        yield from _version_1(database, source, copied)
        yield NewSession()
    yield from _version_2(database, source, b"session_part" in tables)


def _data(database: sqlite3.Connection, table: str, row: int, source: Source) -> bytes:
    (data,) = database.execute(f"SELECT CAST(data AS BLOB) FROM {table} WHERE rowid = ?", (row,)).fetchone()
    source.advance(len(data or b""))
    return data or b""


def _version_2(database: sqlite3.Connection, source: Source, has_parts: bool) -> Iterator[Event]:
    session = None
    for row, session_id, message_id, kind, created in database.execute(_MESSAGES):
        if session not in (None, session_id):
            yield NewSession()
        session = session_id
        if kind == b"compaction":
            yield Compaction()
        elif kind == b"assistant":
            apart = [part for (part,) in database.execute(_UNFINISHED, (message_id,))] if has_parts else []
            when = stamp(created if isinstance(created, int) else None, message_id)
            data = _data(database, "session_message", row, source)
            yield from source.record(data, partial(_take_message, when, apart))


def _take_message(when: Stamp, apart: list[bytes], message: Json) -> list[Event]:
    """A reply's parts are kept `apart` until it has ended."""
    events: list[Event] = [_request(message["tokens"], when)] if message.get("tokens") else []
    for part in map(json.loads, apart) if apart else message["content"]:
        if part["type"] == "tool" and part["state"]["status"] in ("completed", "error"):
            state = part["state"]
            texts = [text_of([block]) for block in state.get("content") or []]
            texts = texts or [state.get("error", {}).get("message", "")]
            own = Stamp(when.time, f"{when.id} {part['id']}")
            events.append(_result(part["name"], state, texts[0], "\n".join(texts), own))
    return events


def _version_1(database: sqlite3.Connection, source: Source, copied: set[bytes]) -> Iterator[Event]:
    session, message = None, None
    results: list[Event] = []  # a step's usage is stored after its results, but was spent before them
    for row, session_id, message_id, part_id, created in database.execute(_PARTS):
        if session_id in copied:
            continue
        if message_id != message:
            yield from results
            results, message = [], message_id
        if session not in (None, session_id):
            yield NewSession()
        session = session_id
        when = stamp(created if isinstance(created, int) else None, part_id)
        for event in source.record(_data(database, "part", row, source), partial(_take_part, when)):
            if isinstance(event, Result):
                results.append(event)
            else:
                yield event
    yield from results


def _take_part(when: Stamp, part: Json) -> list[Event] | None:
    if part.get("type") == "step-finish":
        return [_request(part["tokens"], when)]
    if part.get("type") == "compaction":
        return [Compaction()]
    if part.get("type") != "tool":
        return None
    state = part["state"]
    if state["status"] not in ("completed", "error"):
        return []
    text = state.get("output") or state.get("error") or ""
    return [_result(part["tool"], state, text, text, when)]


def _request(usage: Json, when: Stamp) -> Request:
    cache = usage.get("cache") or {}
    written, output = tokens(cache, "write"), tokens(usage, "output", "reasoning")
    return Request(tokens(usage, "input") + written, tokens(cache, "read"), when, written, output)


def _result(tool: str, state: Json, output: str, received: str, when: Stamp) -> Result:
    """`output` is the tool's own part of what the model `received`."""
    kind, about = _AGENT.kind_of(tool), state.get("metadata") or {}
    detail: Shell | Search | None = None
    if kind == "shell":
        detail = Shell(state["input"]["command"], output, about.get("exit"), whole=not about.get("truncated"))
    elif kind == "search" and not about.get("outputPath"):
        detail = Search(tool, output)
    return result(kind, received, when, state.get("input"), detail)
