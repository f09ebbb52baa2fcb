"""Lines, and the presentation that `light` removes. Plain text gets through without importing `re`.

Whatever may be payload stays: blank lines, trailing spaces, and an escape or a CR that may be a difference.
"""

from __future__ import annotations

from itertools import groupby, islice

from shrink.filters import marks

_COMPARISON_MARKS = ("+", "-", "<", ">", "E ")
_FEWEST_FRAMES = 3
_FEWEST_REPEATS, _FEWEST_REPEATS_IN_A_MESSAGE = 8, 50
_WORTH_FOLDING = 150  # characters


_COLOUR_OR_LINK = r"\x1b(?:\[[0-9;:?]{0,64}[A-Za-z]|\(B|\]8;[^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))"


def split(text: str) -> list[str]:
    """The lines of a batch. Unlike `str.splitlines`, only a newline ends one."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def join(lines: list[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def to_text(data: bytes | bytearray) -> str:
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def size(text: str) -> int:
    """In bytes."""
    return len(text) if text.isascii() else len(text.encode(errors="surrogateescape"))


def size_of(lines: list[str]) -> int:
    """The bytes that the reader gets for these lines."""
    return size(marks.render("\n".join(lines))) + 1 if lines else 0


def settle_redraws(text: str) -> str:
    """Keep the last frame of each counter that a carriage return redraws. Any other CR stays."""
    if "\r" not in text:
        return text
    return join([_last_frames(line) if "\r" in line[:-1] else line for line in split(text)])


def _last_frames(line: str) -> str:
    # A frame goes only when it is a counter that moved on, since a message can be overdrawn too.
    frames = [frame.rstrip(" ") for frame in line.split("\r") if frame.strip()]
    is_redrawn = "%" in line or "  \r" in line  # the spaces wipe the frame before
    if len(frames) < _FEWEST_FRAMES and not is_redrawn:
        return line
    shapes = [_wording(frame) for frame in frames]
    last = len(frames) - 1
    kept = [frame for i, frame in enumerate(frames) if i == last or not shapes[i + 1].startswith(shapes[i])]
    is_progress = is_redrawn or (len(kept) < len(frames) and not line.lstrip().startswith(_COMPARISON_MARKS))
    return "\n".join(kept) if is_progress else line


def _wording(frame: str) -> str:
    return "".join(filter(str.isalpha, frame[:200]))


def fold_repeats(lines: list[str]) -> list[str]:
    """Write a long run of identical lines once, with its count."""
    if not any(map(str.__eq__, lines, islice(lines, _FEWEST_REPEATS - 1, None))):
        return lines
    folded: list[str] = []
    for line, run in groupby(lines):
        count = len(list(run))
        if count >= _FEWEST_REPEATS and _may_fold(line, count):
            folded += [line, marks.repeats(count)]
        else:
            folded += [line] * count
    return folded


def _may_fold(line: str, count: int) -> bool:
    content = line.strip()
    if not content or (count - 1) * len(line) < _WORTH_FOLDING:
        return False
    if content.endswith(",") or content.startswith(('{"', '"', "\0")):  # a count would make JSON invalid
        return False
    in_a_message = line[0] in " \t" or line.startswith(_COMPARISON_MARKS)
    return count >= _FEWEST_REPEATS_IN_A_MESSAGE or not in_a_message


def strip_colour(text: str) -> str:
    """Remove every escape. `colour.strip_own` is for text that may hold payload."""
    if "\x1b" not in text:
        return text
    import re

    return re.sub(_COLOUR_OR_LINK, "", text)
