"""Reading transcripts a line at a time, and counting what cannot be used."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from shrink.hostkit.events import Event, Json

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A reader's step: the events in one record, or None for a kind of record that it does not know.
Take = Callable[[Json], list[Event] | None]

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
LONGEST_LINE = 32_000_000
LARGEST_DOCUMENT = 256_000_000


@contextmanager
def _decompressed(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with zstd.open(path) as file:
            yield file
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(f"{path} is damaged") from error


@dataclass
class Source:
    advance: Callable[[int], None] = lambda size: None
    torn: int = 0
    unknown: int = 0

    def lines(self, path: Path, take: Take) -> Iterator[Event]:
        """The events of a JSON-lines file."""
        with _decompressed(path) if path.suffix == ".zst" else path.open("rb") as file:
            while line := file.readline(LONGEST_LINE):
                self.advance(len(line))
                if len(line) == LONGEST_LINE:
                    self.torn += 1
                    while line and not line.endswith(b"\n"):
                        line = file.readline(LONGEST_LINE)
                elif line.strip():
                    yield from self.record(line, take)

    def document(self, path: Path, key: str, take: Take) -> Iterator[Event]:
        """The events of a JSON file that lists its records under `key`."""
        if path.stat().st_size > LARGEST_DOCUMENT:
            raise OSError(f"{path} is too large to read at once")
        try:
            records = list(json.loads(path.read_bytes())[key])
        except MALFORMED as error:
            raise OSError(f"{path} is not a transcript") from error
        for record in records:
            yield from self.record(record, take)

    def record(self, record: Any, take: Take) -> list[Event]:
        """The events of one record, given as JSON or already parsed."""
        try:
            events = take(json.loads(record) if isinstance(record, bytes | str) else record)
        except MALFORMED:
            self.torn += 1
            return []
        self.unknown += events is None
        return events or []


def by_lines(new_session: Callable[[], Take]) -> Callable[[Path, Source], Iterator[Event]]:
    """The `read` of an agent that keeps each session in a JSON-lines file."""
    return lambda path, source: source.lines(path, new_session())
