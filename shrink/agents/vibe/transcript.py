"""Mistral Vibe: one folder per session, whose current generation lists the chunks of its context."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shrink import roster
from shrink.hostkit.events import (
    Event,
    Json,
    Request,
    Shell,
    Stamp,
    request_including_cache,
    result,
    stamp,
    text_of,
)
from shrink.hostkit.source import MALFORMED, Source

_AGENT = roster.AGENTS["vibe"]
FILES = "*/CURRENT"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "logs/session/unified"


def read(path: Path, source: Source) -> Iterator[Event]:
    try:
        generation = path.parent / "generations" / Path(_load(path)["generation"]).name
        manifest = _load(generation / "manifest.json")
        chunks = [
            path.parent / "chunks" / Path(f"{name}.json").name for name in manifest["checkpoint"]["chunks"]
        ]
        usage = _load(generation / "projection-state.json")["snapshot"]["session"].get("tokenUsage") or {}
        total = request_including_cache(
            usage, "inputTokens", "cachedInputTokens", stamp(manifest["created_at"])
        )
    except MALFORMED as error:
        raise OSError("not a session that shrink can read") from error
    # The chunks are one context window, so they fit in memory.
    take = _Session(Stamp(total.stamp.time)).take
    events = [
        event for chunk in chunks for entry in _entries(chunk, source) for event in source.record(entry, take)
    ]
    return _with_usage_shared(events, total)


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _entries(chunk: Path, source: Source) -> list[Any]:
    try:
        return list(_load(chunk))
    except (OSError, *MALFORMED):
        source.torn += 1
        return []


def _with_usage_shared(events: list[Event], total: Request) -> Iterator[Event]:
    """Only the session's totals are stored, so each reply gets an equal part of them."""
    replies = sum(isinstance(event, Request) for event in events)
    fresh, cached = total.fresh, total.cached
    for event in events:
        if isinstance(event, Request):
            event = Request(fresh // replies, cached // replies, event.stamp, summed=True)
            fresh, cached, replies = fresh - event.fresh, cached - event.cached, replies - 1
        yield event


class _Session:
    def __init__(self, when: Stamp) -> None:
        self.when = when
        self.calls: dict[str, Json] = {}

    def take(self, entry: Json) -> list[Event] | None:
        if "message" not in entry:
            return None
        message = entry["message"]
        if message["role"] == "assistant":
            self.calls.update(
                {each["id"]: each for each in message["content"] if each["type"] == "tool_call"}
            )
            return [Request(0, 0, self.when)]
        if message["role"] != "tool":
            return []
        call = self.calls.pop(message["tool_call_id"], {})
        kind, text = _AGENT.kind_of(call.get("name", "")), text_of(message["content"])
        shell = _shell(call["arguments"]["value"]["command"], text) if kind == "shell" else None
        return [result(kind, text, self.when, call.get("arguments", {}).get("value"), shell)]


def _shell(line: str, text: str) -> Shell:
    try:
        ran = json.loads(text)
        return Shell(
            line, ran["stdout"], ran["returncode"], ran["stderr"], whole=not ran.get("was_truncated")
        )
    except MALFORMED:
        return Shell(line, text, None, whole=False)  # an excerpt, a refusal, or a hook's replacement
