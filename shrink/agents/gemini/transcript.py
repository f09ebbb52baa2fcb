"""Gemini CLI: one JSON-lines file per session, in which a message is written again each time it changes.

Earlier versions wrote one JSON document, with the same messages.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from shrink import roster
from shrink.hostkit.events import Event, Json, Result, Shell, request_including_cache, result, stamp
from shrink.hostkit.source import Source

_AGENT = roster.AGENTS["gemini"]
_FRAME = re.compile(
    r"(?:<untrusted_context>\n)?Output: (.*?)(?:\nExit Code: (\d+))?(?:\nSignal: \w+)?"
    r"(?:\nBackground PIDs: [\d, ]+)?\nProcess Group PGID: \d+",
    re.DOTALL,
)
_PARTIAL = "Output too large. Showing "
FILES = "*/chats/**/*.json*"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "tmp"


class _Session:
    def __init__(self) -> None:
        self.counted: set[tuple[str, ...]] = set()

    def take(self, record: Json) -> list[Event] | None:
        if record.get("type") != "gemini":
            return [] if record.get("type") == "user" else None
        events: list[Event] = []
        if (usage := record.get("tokens")) and self._is_new(record["id"]):
            when = stamp(record.get("timestamp"), record["id"])
            events.append(request_including_cache(usage, "input", "cached", when, "output", "thoughts"))
        for call in record.get("toolCalls") or []:
            if call.get("result") and self._is_new(record["id"], call["id"]):
                events.append(_result(call))
        return events

    def _is_new(self, *key: str) -> bool:
        new = key not in self.counted
        self.counted.add(key)
        return new


def _result(call: Json) -> Result:
    responses = [
        part["functionResponse"]["response"] for part in call["result"] if "functionResponse" in part
    ]
    text = "".join(response.get("output") or response.get("error") or "" for response in responses)
    kind = _AGENT.kind_of(call["name"])
    shell = _shell(call["args"]["command"], text) if kind == "shell" else None
    return result(kind, text, stamp(call.get("timestamp"), call["id"]), call.get("args"), shell)


def _shell(line: str, text: str) -> Shell:
    whole = _PARTIAL not in text
    framed = _FRAME.match(text)
    return (
        Shell(line, framed[1], int(framed[2] or 0), whole=whole)
        if framed
        else Shell(line, text, None, whole=whole)
    )


def read(path: Path, source: Source) -> Iterator[Event]:
    if path.suffix == ".jsonl":
        yield from source.lines(path, _Session().take)
    elif path.suffix == ".json" and not path.with_suffix(".jsonl").exists():  # resuming copies it there
        yield from source.document(path, "messages", _Session().take)
