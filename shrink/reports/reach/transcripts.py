"""Finding every agent's transcripts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from shrink import modules, roster
from shrink.hostkit.events import Event
from shrink.hostkit.source import Source


class Reader(Protocol):
    """An agent's `transcript` module has these names, and perhaps `COMPACTS_EARLY_BY`."""

    FILES: str  # a glob, within the folder

    def folder(self) -> Path:
        """Where the agent keeps its transcripts."""

    def read(self, path: Path, source: Source) -> Iterator[Event]: ...


READERS: dict[str, Reader] = {
    name: modules.load(f"agents.{name}.transcript") for name, agent in roster.AGENTS.items() if agent.tools
}


@dataclass(frozen=True)
class Transcript:
    agent: str
    path: Path
    size: int


def files(agent: str) -> list[Path]:
    reader = READERS[agent]
    return sorted(filter(os.path.isfile, reader.folder().glob(reader.FILES)))


def find(agents: Iterable[str], since: float) -> list[Transcript]:
    """Oldest first, so that what a forked session repeats is put down to its parent."""
    found = []
    for agent in agents:
        for path in files(agent):
            try:
                about = path.stat()
            except OSError:
                continue
            # A database's newest changes may be in its write-ahead log, so its own date says little.
            if about.st_mtime >= since or path.suffix == ".db":
                found.append((about.st_mtime, Transcript(agent, path, about.st_size)))
    return [transcript for _, transcript in sorted(found, key=lambda pair: pair[0])]
