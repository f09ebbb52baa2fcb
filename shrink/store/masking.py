"""Masking secrets and the patterns of `recall.redact` in a stream, however it is split into batches."""

from __future__ import annotations

import codecs

from shrink.store.secrets import MASK, SAME_DIGITS, spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from shrink.engine.settings import Recall
    from shrink.store.secrets import Span

WINDOW = 65536  # characters held back, so that a match up to this long is always seen whole
_CONTEXT = 1024  # characters kept behind, for `^`, `\b` and look-behind
_LONGEST_HELD = 1 << 20  # of one line
_BEHIND = 8192  # bytes searched again with the next batch, since a line can make the ones below it secret
_STRETCH = 1 << 14


def masked(text: str, recall: Recall | None = None) -> str:
    """The text as it would be saved under a policy's `recall` settings, or else under the defaults."""
    data = text.encode(errors="surrogateescape")
    for mask in masks(recall) if recall else [Masker()]:
        data = mask.feed(data) + mask.finish()
    return data.decode(errors="surrogateescape")


def masks(recall: Recall) -> list[Masker | Redactor]:
    """What one stream goes through. The policy's patterns come first: they are for the text as it was."""
    own = [Redactor(recall["redact"])] if recall["redact"] else []
    return [*own, Masker(recall["allow"])] if recall["mask_secrets"] else [*own]


class Masker:
    """The built-in forms, for one stream. It holds back an unfinished line, where a secret may be split."""

    def __init__(self, allow: Iterable[str] = ()) -> None:
        self._allow = list(allow)
        self._held = self._behind = self._clean = b""
        self._clean_lines: set[bytes] = set()

    def feed(self, data: bytes) -> bytes:
        self._held += data
        end = self._held.rfind(b"\n") + 1
        if not end and len(self._held) > _LONGEST_HELD:
            end = self._held.rfind(b",", 0, -_BEHIND) + 1 or len(self._held) - _BEHIND
        return self._release(end)

    def finish(self) -> bytes:
        return self._release(len(self._held))

    def _release(self, end: int) -> bytes:
        data, self._held = self._held[:end], self._held[end:]
        if not data:
            return data
        behind, self._behind = self._behind, (self._behind + data[-_BEHIND:])[-_BEHIND:]
        if len(data) > 2 * _STRETCH and self._is_plainly_clean(data, behind):
            return data
        plain = _uncoloured(data)
        safe = self._replaced(_uncoloured(behind), plain)
        if safe == plain or plain == data:
            return data if safe == plain else safe
        # Only a line that has a secret loses its colour.
        versions = zip(*(each.split(b"\n") for each in (data, plain, safe)), strict=True)
        return b"\n".join(given if before == after else after for given, before, after in versions)

    def _is_plainly_clean(self, data: bytes, behind: bytes) -> bool:
        """Long output mostly repeats a few lines with other numbers, and each need be searched only once."""
        shape = data.translate(SAME_DIGITS)
        first = shape.find(b"\n") + 1
        rest = shape[self._end_of_repeat(shape, first) :]
        lines = set((behind.translate(SAME_DIGITS) + shape[:first] + rest).split(b"\n"))
        if new := b"\n".join(lines - self._clean_lines):
            if len(new) > len(shape) * 0.7 or any(spans(_uncoloured(new))):
                return False
            is_full = sum(map(len, self._clean_lines)) > 4 * _STRETCH
            self._clean_lines = lines if is_full else lines | self._clean_lines
        if rest:
            self._clean = shape
        return True

    def _end_of_repeat(self, shape: bytes, start: int) -> int:
        """How far the lines from `start` only repeat stretches of the last clean batch, as a loop's do."""
        place = 0
        while start and (end := shape.rfind(b"\n", start, start + _STRETCH) + 1):
            stretch = shape[start - 1 : end]
            if not self._clean.startswith(stretch, place) and (place := self._clean.find(stretch)) < 0:
                break
            start, place = end, place + end - start
        return start

    def _replaced(self, behind: bytes, data: bytes) -> bytes:
        text, position, parts = behind + data, len(behind), []
        for start, end in _joined(spans(text.translate(SAME_DIGITS))):
            if end > position and not (self._allow and self._is_allowed(text, start, end)):
                parts += [text[position:start], MASK.encode()]
                position = end
        return b"".join([*parts, text[position:]])

    def _is_allowed(self, text: bytes, start: int, end: int) -> bool:
        """Whether a pattern is found in the value, or matches a part of its line that covers the value."""
        import re

        near = (text[max(0, start - _CONTEXT) : start], text[start:end], text[end : end + _CONTEXT])
        before, value, after = (part.decode(errors="replace") for part in near)
        before = before.rpartition("\n")[2]
        line = before + value + after.partition("\n")[0].rstrip("\r")
        return any(re.search(pattern, value) for pattern in self._allow) or any(
            match.start() <= len(before) and match.end() >= len(before + value)
            for pattern in self._allow
            for match in re.finditer(pattern, line)
        )


class Redactor:
    """One per stream. What `feed` and `finish` return, joined, is the stream with every match masked.

    `^` and `$` match at each line, and a pattern may span lines.
    """

    def __init__(self, patterns: list[str]) -> None:
        import re

        # Compiled one by one, since flags and group numbers do not survive being joined with `|`.
        self._patterns = [re.compile(pattern, re.MULTILINE) for pattern in patterns]
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._text = ""
        self._start = 0  # what lies before this has been returned already

    def feed(self, data: bytes) -> bytes:
        self._text += self._decoder.decode(data)
        # Waiting for a full window of new text keeps small batches from being searched over and over.
        if len(self._text) - self._start < 3 * WINDOW:
            return b""
        return self._release(len(self._text) - WINDOW)

    def finish(self) -> bytes:
        self._text += self._decoder.decode(b"", final=True)
        return self._release(len(self._text))

    def _release(self, limit: int) -> bytes:
        """Return the text before `limit`, or before a match that crosses it and so may yet grow."""
        text, position, parts = self._text, self._start, []
        found = (match.span() for each in self._patterns for match in each.finditer(text, self._start))
        for start, end in _joined(found):
            if start >= limit:
                break
            if end > limit:
                # The middle of a very long match would be masked anyway; dropping it bounds memory.
                text, limit = text[: min(start + WINDOW, limit)] + text[limit:], start
                break
            parts += [text[position:start], MASK]
            position = end
        parts.append(text[position:limit])
        self._start = min(limit, _CONTEXT)
        self._text = text[limit - self._start :]
        return "".join(parts).encode(errors="surrogateescape")


def _joined(found: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined and the empty ones left out."""
    joined: list[Span] = []
    for start, end in sorted(found):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif end > start:
            joined.append((start, end))
    return joined


def _uncoloured(data: bytes) -> bytes:
    if b"\x1b" not in data:
        return data
    import re

    return re.sub(rb"\x1b\[[0-9;]*[A-Za-z]", b"", data)
