"""The latest calls of the Codex thread that this process serves, from the end of the thread's rollout file.

A call is written there before it runs. The commands that a script starts are not, so they know only which
scripts are running. This is on the hot path, so a record is parsed only when it is needed.
"""

from __future__ import annotations

import os
import time

from shrink import roster
from shrink.engine.fast_imports import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shrink.agents.codex.script import Script

RUN, POLL, SCRIPT, WAIT = "exec_command", "write_stdin", "exec", "wait"  # Codex's tools
FAULTS = (OSError, ValueError, LookupError, TypeError)  # of a file that is absent, or not understood
_MOST_BYTES = 1 << 20
ALLOWANCE = 1.2  # an answer may be this many times the limit before the history cuts it
DEFAULT_TOKENS = 10_000
TOKEN_BYTES = 4
_HEAD = 500  # bytes of a record that hold its kind
_CALLS = ("function_call", "custom_tool_call")
_FORGETS = ("compacted", "thread_rolled_back", "context_compacted")
_UNREADABLE_SCRIPT = b'{"payload": {"name": "exec", "input": "?"}}'  # for one whose source is too far back
_STILL_RUNNING = "Script running with cell ID "


class Call:
    def __init__(self, record: bytes) -> None:
        self.id, self.name = _string(record, b"call_id"), _string(record, b"name")
        self.record, self.answer = record, b""
        self.is_running = True  # a script can outlive its answer
        self.wait: Call | None = None  # the latest call that waited for such a script
        self.is_forgotten = False  # by a compaction or a rewind
        self.unread: list[Call] = []  # the calls that had no answer yet when this one was made

    def arguments(self) -> dict[str, Any]:
        return dict(parse_json(parse_json(self.record.decode())["payload"]["arguments"]))

    def script(self) -> Script:
        from shrink.agents.codex.script import Script

        return Script(parse_json(self.record.decode())["payload"]["input"])


class Rollout:
    """`direct` is this process's own call, unless a script made it. `scripts` are those that are running."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self._open: dict[str, Call] = {}
        self._cells: dict[str, Call] = {}
        with open(_path(os.environ["CODEX_THREAD_ID"]), "rb") as file:
            start = file.seek(max(0, os.fstat(file.fileno()).st_size - _MOST_BYTES))
            records = file.read().split(b"\n")[start > 0 : -1]  # the last may still be being written
        for record in records:
            self._take(record)
        own = os.environ.get("CODEX_TOOL_CALL_ID")
        self.direct = next(
            (call for call in reversed(self.calls) if call.id == own and call.name != SCRIPT), None
        )
        self.scripts = [call for call in self.calls if call.name == SCRIPT and call.is_running]

    def token_limit(self) -> int | None:
        """`tool_output_token_limit` as it really was for the latest answer, whatever had set it."""
        answer = next((call.answer for call in reversed(self.calls) if call.answer), b"")
        digits = answer.partition(b'"fallback_token_limit_override":')[2].partition(b"}")[0].split(b",")[0]
        return round(int(digits) / ALLOWANCE) if digits.strip().isdigit() else None

    def _take(self, record: bytes) -> None:
        outer = _string(record[:_HEAD], b"type")
        kind = _string(record[:_HEAD].partition(b'"payload"')[2], b"type")
        if outer in _FORGETS or kind in _FORGETS:
            for call in self.calls:
                call.is_forgotten = True
        elif kind in _CALLS:
            call = Call(record)
            call.unread = [*self._open.values()]
            self.calls.append(call)
            self._open[call.id] = call
            if call.name == WAIT and (script := self._cells.get(str(call.arguments().get("cell_id")))):
                script.wait = call
        elif kind.removesuffix("_output") in _CALLS:
            self._answer(self._open.pop(_string(record, b"call_id"), None), record)

    def _answer(self, call: Call | None, record: bytes) -> None:
        start = record.find(b'"Script ', 0, 2 * _HEAD) + 1
        status = record[start : start + 80].partition(b"\\")[0].decode(errors="replace") if start else ""
        if call:
            call.answer, call.is_running = record, False
        if status.startswith(_STILL_RUNNING):
            cell = status.removeprefix(_STILL_RUNNING)
            if call and call.name == SCRIPT:
                self._cells[cell] = call
            elif cell not in self._cells:
                self._cells[cell] = Call(_UNREADABLE_SCRIPT)
                self.calls.insert(0, self._cells[cell])
            self._cells[cell].is_running = True
        elif call and call.name == WAIT and status:
            for script in self._cells.values():
                script.is_running &= script.wait is not call


def _path(thread: str) -> str:
    """The file is under the local date of the thread's start, which a version 7 UUID begins with."""
    started = int(thread.replace("-", "")[:12], 16) / 1000
    for days in (0, -1, 1):
        day = time.strftime("%Y/%m/%d", time.gmtime(started + days * 86400))
        folder = f"{roster.AGENTS['codex'].settings_folder()}/sessions/{day}"
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            if name.endswith(f"-{thread}.jsonl") and os.path.isfile(f"{folder}/{name}"):
                return f"{folder}/{name}"
    raise FileNotFoundError(thread)


def _string(record: bytes, key: bytes) -> str:
    """The first value under a key. Inside a JSON string a quote is escaped, so no text is taken for one."""
    at = record.find(b'"%s":' % key)
    start = record.find(b'"', at + len(key) + 3) + 1
    return record[start : record.find(b'"', start)].decode(errors="replace") if at >= 0 else ""
