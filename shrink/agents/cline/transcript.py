"""Cline: one JSON document per session. It keeps results whole, and cuts them when it sends them."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from shrink import roster
from shrink.agents.cline import frame
from shrink.hostkit.events import Event, Json, Result, Shell, request_including_cache, result, size_of, stamp
from shrink.hostkit.source import Source

_AGENT = roster.AGENTS["cline"]
FILES = "*/*.messages.json"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "data/sessions"


class _Session:
    def __init__(self) -> None:
        self.arguments: dict[str, Json] = {}

    def take(self, message: Json) -> list[Event]:
        events: list[Event] = []
        if usage := message.get("metrics"):
            when = stamp(message.get("ts"), message["id"])
            events.append(
                request_including_cache(usage, "inputTokens", "cacheReadTokens", when, "outputTokens")
            )
        for block in [] if isinstance(message["content"], str) else message["content"]:
            if block["type"] == "tool_use":
                self.arguments[block["id"]] = block["input"]
            elif block["type"] == "tool_result" and block.get("name") != "submit_and_exit":
                events += self._results(block, message.get("ts"))
        return events

    def _results(self, block: Json, time: object) -> Iterator[Result]:
        """One call runs several commands, or reads several files."""
        given, kind = self.arguments.pop(block["tool_use_id"], {}), _AGENT.kind_of(block.get("name", ""))
        content = block["content"] if isinstance(block["content"], list) else [{"result": block["content"]}]
        for place, each in enumerate(content):
            text, shell = str(each.get("result", "")), None
            cut = text[: _AGENT.limit.size]
            if kind == "shell" and "commands" in given:
                _, stdout, stderr, status = frame.parts(text, each["success"])
                shell = Shell(str(given["commands"][place]), stdout, status, stderr, whole=cut == text)
            found = result(kind, text, stamp(time, f"{block['tool_use_id']}/{place}"), given, shell)
            sent = json.dumps([{**each, "result": cut}], ensure_ascii=False, separators=(",", ":"))
            yield replace(found, size=size_of(sent))


def read(path: Path, source: Source) -> Iterator[Event]:
    return source.document(path, "messages", _Session().take)
