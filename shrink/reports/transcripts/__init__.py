"""One reader per agent. Each finds that agent's transcripts and turns them into the same events."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from shrink.reports.transcripts import claude, codex, copilot, gemini, opencode, pi, vibe
from shrink.reports.transcripts.events import Event
from shrink.reports.transcripts.source import Source


class Reader(Protocol):
    def folder(self) -> Path:
        """Where the agent keeps its transcripts."""

    def find(self) -> list[Path]: ...

    def read(self, path: Path, source: Source) -> Iterator[Event]: ...


READERS: dict[str, Reader] = {
    "claude": claude,
    "codex": codex,
    "pi": pi,
    "gemini": gemini,
    "opencode": opencode,
    "copilot": copilot,
    "vibe": vibe,
}
