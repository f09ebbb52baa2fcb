"""Pi: one JSON-lines file per session."""

import re
from pathlib import Path

from shrink import roster
from shrink.hostkit.events import (
    Compaction,
    Event,
    Json,
    Request,
    Search,
    Shell,
    result,
    stamp,
    text_of,
    tokens,
)
from shrink.hostkit.source import by_lines

_AGENT = roster.AGENTS["pi"]
_FAILED = re.compile(r"(?:\n\n|\A)Command exited with code (\d+)\Z")
_PARTIAL = re.compile(r"^\[Showing (?:lines|last) .* Full output: ", re.MULTILINE)
FILES = "**/*.jsonl"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "sessions"


class _Session:
    def __init__(self) -> None:
        self.calls: dict[str, Json] = {}
        self.folder = ""

    def take(self, record: Json) -> list[Event] | None:
        if record.get("type") == "session":
            self.folder = record.get("cwd", "")
            return []
        if record.get("type") in ("compaction", "branch_summary"):
            return [Compaction()]
        if record.get("type") != "message":
            return None
        message, when = record["message"], stamp(record.get("timestamp"), record.get("id"))
        if message["role"] == "assistant":
            self.calls.update({each["id"]: each for each in message["content"] if each["type"] == "toolCall"})
            usage = message.get("usage") or {}
            written, output = tokens(usage, "cacheWrite"), tokens(usage, "output")
            return [
                Request(tokens(usage, "input") + written, tokens(usage, "cacheRead"), when, written, output)
            ]
        if message["role"] != "toolResult":
            return []
        call = self.calls.pop(message["toolCallId"], {})
        kind, text = _AGENT.kind_of(call.get("name", "")), text_of(message["content"])
        detail: Shell | Search | None = None
        if kind == "shell":
            detail = _shell(call["arguments"]["command"], text, message.get("isError"))
        elif kind == "search":
            detail = Search(call["name"], text)
        return [result(kind, text, when, call.get("arguments"), detail, self.folder)]


def _shell(line: str, text: str, is_error: object) -> Shell:
    whole = not _PARTIAL.search(text)
    if is_error and (failed := _FAILED.search(text)):
        return Shell(line, text[: failed.start()], int(failed[1]), whole=whole)
    return Shell(line, text, None if is_error else 0, whole=whole)


read = by_lines(lambda: _Session().take)
