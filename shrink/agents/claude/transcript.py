"""Claude Code: one JSON-lines file per session and per subagent."""

import re
from pathlib import Path

from shrink import roster
from shrink.hostkit.events import (
    Compaction,
    Context,
    Event,
    Json,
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
from shrink.hostkit.source import by_lines

_AGENT = roster.AGENTS["claude"]
_FAILED = re.compile(r"Exit code (\d+)\n?")
_PARTIAL = re.compile(r"\A<persisted-output>|\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.")
FILES = "*/**/*.jsonl"
COMPACTS_EARLY_BY = 33_000  # tokens before `compact_at`, which it takes for the size of its window


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "projects"


class _Session:
    def __init__(self) -> None:
        self.calls: dict[str, Json] = {}
        self.requests: dict[str, Request] = {}
        self.context = ""

    def take(self, record: Json) -> list[Event] | None:
        if record.get("subtype") in ("compact_boundary", "microcompact_boundary"):
            return [*self._switch(record), Compaction()]
        if record.get("type") not in ("assistant", "user"):
            return None
        message, time = record["message"], record.get("timestamp")
        blocks = [] if isinstance(message["content"], str) else message["content"]
        for block in blocks:
            if block["type"] == "tool_use":
                self.calls[block["id"]] = {**block, "cwd": record.get("cwd")}
        events: list[Event] = [
            self._result(block, time) for block in blocks if block["type"] == "tool_result"
        ]
        # Each block of a reply is a line of its own. Each repeats the usage, with the output so far.
        if usage := message.get("usage"):
            if message["id"] not in self.requests:
                self.requests[message["id"]] = _request(usage, stamp(time, message["id"]))
                events.append(self.requests[message["id"]])
            request = self.requests[message["id"]]
            request.output = max(request.output, tokens(usage, "output_tokens"))
        return [*self._switch(record), *events]

    def _switch(self, record: Json) -> list[Event]:
        """Older versions wrote a subagent's messages into its parent's file."""
        before = self.context
        self.context = str(record.get("agentId", "subagent")) if record.get("isSidechain") else ""
        return [] if self.context == before else [Context(self.context)]

    def _result(self, block: Json, time: object) -> Result:
        call = self.calls.pop(block["tool_use_id"], {})
        kind, text = _AGENT.kind_of(call.get("name", "")), text_of(block.get("content"))
        detail: Shell | Search | None = None
        if kind == "shell":
            detail = _shell(call["input"], text, bool(block.get("is_error")))
        elif kind == "search" and not _PARTIAL.search(text):
            detail = Search(
                call["name"].lower(), text, call["input"].get("output_mode", "files_with_matches")
            )
        return result(
            kind, text, stamp(time, block["tool_use_id"]), call.get("input"), detail, call.get("cwd")
        )


def _request(usage: Json, when: Stamp) -> Request:
    written = tokens(usage, "cache_creation_input_tokens")
    return Request(
        tokens(usage, "input_tokens") + written, tokens(usage, "cache_read_input_tokens"), when, written
    )


def _shell(arguments: Json, text: str, is_error: bool) -> Shell:
    whole = not _PARTIAL.search(text) and not arguments.get("run_in_background")
    if is_error and (failed := _FAILED.match(text)):
        return Shell(arguments["command"], text[failed.end() :], int(failed[1]), whole=whole)
    return Shell(arguments["command"], text, None if is_error else 0, whole=whole)


read = by_lines(lambda: _Session().take)
