"""Qwen Code: one JSON-lines file per session."""

import re
from pathlib import Path

from shrink import roster
from shrink.hostkit.events import (
    Compaction,
    Event,
    Json,
    Result,
    Shell,
    request_including_cache,
    result,
    stamp,
)
from shrink.hostkit.source import by_lines

_AGENT = roster.AGENTS["qwen"]
_FRAME = re.compile(r"\nDirectory: [^\n]*\nOutput: (.*)\nError: .*?\nExit Code: (\d+)\nSignal: ", re.DOTALL)
_PARTIAL = "Tool output was too large"
FILES = "*/chats/*.jsonl"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "projects"


class _Session:
    def __init__(self) -> None:
        self.arguments: dict[str, Json] = {}

    def take(self, record: Json) -> list[Event] | None:
        if record.get("subtype") == "chat_compression":
            return [Compaction()]
        if record.get("type") not in ("assistant", "tool_result"):
            return None
        events: list[Event] = []
        if usage := record.get("usageMetadata"):
            when = stamp(record.get("timestamp"), record.get("uuid"))
            counts = ("promptTokenCount", "cachedContentTokenCount")
            events.append(request_including_cache(usage, *counts, when, "candidatesTokenCount"))
        for part in record["message"]["parts"]:
            if call := part.get("functionCall"):
                self.arguments[call["id"]] = call["args"]
            elif response := part.get("functionResponse"):
                events.append(self._result(response, record))
        return events

    def _result(self, response: Json, record: Json) -> Result:
        given, kind = self.arguments.pop(response["id"], {}), _AGENT.kind_of(response["name"])
        text = response["response"].get("output") or response["response"].get("error") or ""
        shell = None
        if kind == "shell":
            framed = _FRAME.search(text)
            output, status = (framed[1] + "\n", int(framed[2])) if framed else (text, None)
            shell = Shell(given["command"], output, status, whole=not text.startswith(_PARTIAL))
        return result(
            kind, text, stamp(record.get("timestamp"), response["id"]), given, shell, record.get("cwd")
        )


read = by_lines(lambda: _Session().take)
