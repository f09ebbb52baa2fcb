"""Output too large to hold. Each batch is filtered and fitted together with what was kept of those before.

Most of a flood repeats itself, so a batch with no new kind of line is only counted.
"""

from __future__ import annotations

import re

from shrink.filters import documents, errors, marks
from shrink.filters.blocks import Block, is_exact, lines_of
from shrink.filters.text import size, split, to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.stages import Stages
    from shrink.engine.stream import Stream
    from shrink.filters.room import Room

_PARAGRAPH = re.compile(rb"\n\n(?=\S)")
# Later batches are only searched for new errors, or the command would be slowed.
_MOST_FILTERED, _MOST_FILTERED_WITHOUT_ERRORS = 8, 2
_MOST_KINDS = 50_000
_LINE_START, _LINE_END = 300, 100  # bytes shown of a line that is longer than a batch
_UNFINISHED = "the start of a long line"


class Flood:
    def __init__(self, stages: Stages, stream: Stream, take: Callable[[Stream, int], bytes]) -> None:
        self._stages, self._stream, self._take = stages, stream, take
        self._module = self._stages.filter.module if self._stages.filter else None
        self.batch_bytes = self._stages.filter.batch_bytes if self._stages.filter else 2 << 20
        self._filtered = 0
        self._kinds: set[bytes] = set()
        self._error_kinds: set[bytes] = set()
        self._wordings: set[str] = set()
        self._start, self._clipped = "", 0  # of the latest long line

    def is_data(self, end: int) -> bool:
        """Whether the batch is binary or JSON, of which nothing may go."""
        stream = self._stream
        if stream.in_document or stream.held.find(b"\0", 0, end or self.batch_bytes) >= 0:
            return True
        takes_json = end and hasattr(self._module, "TAKES_JSON_LINES")
        return documents.starts_json(to_text(stream.held[:200])) and not takes_json

    def absorb(self, end: int, room: Room) -> bool:
        """Add a batch to what is kept, and say whether that can wait. Exact text cannot."""
        stream = self._stream
        blocks = self._blocks(self._take(stream, end), room) if end else self._long_line()
        stream.begun = True
        stream.earlier = self._joined(stream.earlier, blocks, room)
        return not is_exact(blocks)

    def batch_end(self) -> int:
        """Before a section if the filter knows any, or else a paragraph or a line. 0 for a longer line."""
        held, most = self._stream.held, self.batch_bytes
        for mark in getattr(self._module, "BREAKS", ()):
            if (place := held.rfind(b"\n" + mark, most * 3 // 4, most)) >= 0:
                return place + 1
        paragraph = _PARAGRAPH.search(held, most * 15 // 16, most)
        return paragraph.end() if paragraph else held.rfind(b"\n", 0, most) + 1

    def _blocks(self, batch: bytes, room: Room) -> list[Block]:
        lines = batch.translate(errors.SAME_DIGITS).split(b"\n")
        kinds = set(lines)
        fresh = kinds - self._kinds
        if len(self._kinds) < _MOST_KINDS:
            self._kinds |= fresh
        blocks = None
        if fresh:
            text, has_news = to_text(batch), self._has_new_errors(fresh)
            if self._filtered < (_MOST_FILTERED if has_news else _MOST_FILTERED_WITHOUT_ERRORS):
                self._filtered += 1
                blocks = self._stages.filtered(self._stream, text, None, True)
            elif has_news:
                blocks = [Block(split(text))]
            self._stream.in_document = documents.is_open_after(text, False)
            self._follow(text)
        if blocks is None:
            return [Block([marks.gap(len(lines) - 1, errors=not kinds.isdisjoint(self._error_kinds))])]
        return self._stages.fitted([blocks], room)[0]

    def _has_new_errors(self, kinds: set[bytes]) -> bool:
        if self._stages.filter and self._stages.filter.quotes_files:
            return False
        ordered = list(kinds)
        lines = list(map(to_text, ordered))
        known = len(self._wordings)
        for index, level in errors.severities(lines).items():
            if level == errors.ERROR and len(self._error_kinds) < _MOST_KINDS:
                self._error_kinds.add(ordered[index])
            if level >= errors.TROUBLE and len(self._wordings) < _MOST_KINDS:
                self._wordings.add(errors.wording(lines[index]))
        return len(self._wordings) > known

    def _follow(self, text: str) -> None:
        """Note which section is open at the batch's end."""
        reopen = getattr(self._module, "reopen", None)
        opener = reopen and self._stages.safely(len(text), lambda: reopen("\n" + text))
        self._stream.opener = self._stream.opener if opener is None else opener

    def _joined(self, earlier: list[Block], blocks: list[Block], room: Room) -> list[Block]:
        last = earlier[-1].lines if earlier and earlier[-1].is_plain else []
        both = last + lines_of(blocks)
        if len(last) == 1 and len(both) == 2 and all(map(marks.is_mark, both)):
            gap = marks.gap(marks.lines_behind(both), errors=any(map(marks.holds_errors, both)))
            return [*earlier[:-1], Block([gap])]
        # Twice the room is kept, so that the last fit still has a choice.
        return self._stages.fitted([earlier + blocks], room.share(2))[0]

    def _long_line(self) -> list[Block]:
        """The start of a line that is longer than a batch. Its end is left to come as a line of its own."""
        held = self._stream.held
        end = held.find(b"\n") if b"\n" in held else len(held)
        data = self._take(self._stream, end - _LINE_END)
        previous = self._stream.earlier[-1] if self._stream.earlier else None
        if previous and previous.gist == _UNFINISHED:
            self._clipped += len(data)
            previous.lines = [self._start + marks.clip(self._clipped)]
            return []
        self._start = data[:_LINE_START].decode(errors="ignore")
        self._clipped = len(data) - size(self._start)
        return [Block([self._start + marks.clip(self._clipped)], gist=_UNFINISHED)]
