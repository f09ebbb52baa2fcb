"""Lines, and the presentation that `light` removes. Plain text gets through without importing `re`."""

from __future__ import annotations

from itertools import groupby, islice
from operator import eq

_COLOUR_OR_LINK = r"\x1b(?:\[[0-9;:?]{0,64}[A-Za-z]|\(B|\]8;[^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))"
_COMPARISON_MARKS = ("+", "-", "<", ">", "E ")


def split(text: str) -> list[str]:
    """The lines of a batch. Unlike `str.splitlines`, only a newline ends one."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def join(lines: list[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def strip_colour(text: str) -> str:
    if "\x1b" not in text:
        return text
    import re

    return re.sub(_COLOUR_OR_LINK, "", text)


def settle_redraws(text: str) -> str:
    """Keep the last frame of each line that a carriage return redraws."""
    if "\r" not in text:
        return text
    return join([_last_frames(line) if "\r" in line else line for line in split(text)])


def _last_frames(line: str) -> str:
    # A frame goes only when it is a counter that moved on, since a message can be overdrawn too.
    frames = [frame.rstrip(" ") for frame in line.split("\r") if frame.strip()]
    shapes = [_wording(frame) for frame in frames]
    last = len(frames) - 1
    return "\n".join(
        frame for i, frame in enumerate(frames) if i == last or not shapes[i + 1].startswith(shapes[i])
    )


def _wording(frame: str) -> str:
    return "".join(filter(str.isalpha, frame[:200]))


def strip_padding(text: str) -> str:
    """Remove trailing runs of spaces, except in comparisons, where they can be the difference."""
    if "   \n" not in text:
        return text
    return join(
        [
            line.rstrip(" ")
            if line.endswith("   ") and not line.lstrip().startswith(_COMPARISON_MARKS)
            else line
            for line in split(text)
        ]
    )


def fold_repeats(text: str) -> str:
    """Write adjacent identical lines once, with their count."""
    lines = split(text)
    if not any(map(eq, lines, islice(lines, 1, None))):
        return text
    folded: list[str] = []
    for line, run in groupby(lines):
        count = len(list(run))
        if count == 1 or not line:
            folded.append(line)
            continue
        note = f"[line above: {count} times]"
        folded += [line, note] if (count - 1) * (len(line) + 1) > 2 * len(note) else [line] * count
    return join(folded)
