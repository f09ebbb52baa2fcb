"""Copilot CLI: one JSON-lines file of events per session."""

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
    request_including_cache,
    result,
    stamp,
)
from shrink.hostkit.source import by_lines

_AGENT = roster.AGENTS["copilot"]
_LAST_LINE = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code \d+>\Z")
_PARTIAL = "Output too large to read at once"
_COMPACTED = "Shell output was automatically compacted"
_SEARCH_DIGEST = "[grep "
FILES = "*/events.jsonl"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "session-state"


class _Session:
    def __init__(self) -> None:
        self.calls: dict[str, Json] = {}
        self.folder = ""
        self.turn: object = None

    def take(self, record: Json) -> list[Event] | None:
        event, when = record.get("type"), stamp(record.get("timestamp"), record.get("id"))
        data = record.get("data", {})
        if event == "session.usage_record":
            return [
                request_including_cache(data["usage"], "inputTokens", "cacheReadTokens", when, "outputTokens")
            ]
        if event == "session.start":
            self.folder = data.get("context", {}).get("cwd", "")
            return []
        if event == "session.compaction_complete":
            return [Compaction()]
        if event == "tool.execution_start":
            self.calls[data["toolCallId"]] = data
            earlier, self.turn = self.turn, data.get("turnId")
            return [] if earlier in (None, self.turn) else [Request(0, 0, when)]  # usage may be unrecorded
        if event != "tool.execution_complete":
            return None
        call = self.calls.pop(data["toolCallId"], {})
        kind = _AGENT.kind_of(call.get("toolName", ""))
        text = (
            data["result"]["content"] if data.get("result") else (data.get("error") or {}).get("message", "")
        )
        detail: Shell | Search | None = None
        if kind == "shell":
            detail = _shell(call["arguments"]["command"], text, data)
        elif kind == "search" and not text.startswith((_PARTIAL, _SEARCH_DIGEST)):
            detail = Search(
                call["toolName"].replace("rg", "grep"),
                text,
                call["arguments"].get("output_mode", "files_with_matches"),
            )
        return [result(kind, text, when, call.get("arguments"), detail, self.folder)]


def _shell(line: str, text: str, data: Json) -> Shell:
    status = (data.get("shellExecution") or {}).get("exitCode")
    whole = _PARTIAL not in text[:200] and _COMPACTED not in text
    return Shell(line, _LAST_LINE.sub("", text), status, whole=whole)


read = by_lines(lambda: _Session().take)
