"""Droid: one JSON-lines file per session, and beside it a file with the session's token counts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shrink import roster
from shrink.hostkit.events import (
    Compaction,
    Event,
    Json,
    Request,
    Result,
    Shell,
    result,
    stamp,
    text_of,
    tokens,
)
from shrink.hostkit.source import MALFORMED, Source

_AGENT = roster.AGENTS["droid"]
_FRAME = re.compile(
    r"(?:Error: Command failed \(exit code: \d+\)\n)?(.*)\n\n\[Process exited with code (\d+)\]", re.DOTALL
)
_PARTIAL = re.compile(r"\nFull command output saved to: |\[\.\.\. \d+ lines skipped \.\.\.\]")
FILES = "**/*.jsonl"


def folder() -> Path:
    return Path(_AGENT.settings_folder()) / "sessions"


class _Session:
    def __init__(self) -> None:
        self.calls: dict[str, Json] = {}
        self.folder = ""

    def take(self, record: Json) -> list[Event] | None:
        self.folder = record.get("cwd", self.folder)
        if record["type"] != "message":
            return [Compaction()] if record["type"] == "compaction_state" else None
        content = record["message"]["content"]
        blocks = [] if isinstance(content, str) else content
        self.calls |= {block["id"]: block for block in blocks if block["type"] == "tool_use"}
        return [
            self._result(block, record.get("timestamp")) for block in blocks if block["type"] == "tool_result"
        ]

    def _result(self, block: Json, time: object) -> Result:
        call, text = self.calls.pop(block["tool_use_id"], {}), text_of(block.get("content"))
        kind, shell = _AGENT.kind_of(call.get("name", "")), None
        if kind == "shell":
            framed = _FRAME.fullmatch(text)
            output, status = (framed[1], int(framed[2])) if framed else (text, None)
            shell = Shell(call["input"]["command"], output, status, whole=not _PARTIAL.search(text))
        return result(kind, text, stamp(time, block["tool_use_id"]), call.get("input"), shell, self.folder)


def read(path: Path, source: Source) -> Iterator[Event]:
    yield from source.lines(path, _Session().take)
    with suppress(OSError, *MALFORMED):
        usage = json.loads(path.with_suffix(".settings.json").read_bytes())["tokenUsage"]
        fresh, when = tokens(usage, "inputTokens", "cacheCreationTokens"), path.stat().st_mtime * 1000
        yield Request(fresh, tokens(usage, "cacheReadTokens"), stamp(when, path.stem), summed=True)
