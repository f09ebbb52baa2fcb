"""Removing the colour that a tool puts around its own words, and no escape that may be payload."""

from __future__ import annotations

import re

from shrink.filters.text import join, split, strip_colour

_COLOURED_OWN_WORD = re.compile(
    r"\x1b\[[0-9;]*[mK][ \[]*(?:(?i:error|warn(?:ing)?|note|info|debug|pass(?:ed)?|fail(?:ed)?|ok|success)\b"
    r"|\d+ (?:passed|failed|passing|failing)|[A-Z][a-z]+(?:ing|ed)\b|[✓✔✕✖✗×❯]|={5}|(?:modified|new file): )"
)
_COLOURED_LEGEND = re.compile(r"\x1b\[[0-9;]*m[-+~](?: (?i:expected|received|actual)\b|\x1b\[0m)")
_LABEL = r"\b(?i:got|want(?:ed)?|expected|actual|received|left|right|but was)\b:?"
_COMPARISON = re.compile(rf"{_LABEL}|[=!]=(?<!===)(?!=)|^(?:E +)?\s*[-+<>](?![-+>])")
_NEAR = 4  # lines between the two sides of a comparison
_SAMPLE = 2000  # lines


def strip_own(text: str) -> str:
    lines, plain = split(text), split(strip_colour(text))
    if len(lines) != len(plain) or not _tool_colours(lines[:_SAMPLE] + lines[-_SAMPLE:]):
        return text
    recent: dict[str, tuple[int, str]] = {}  # for each value: where it last stood, and after which label
    for number, line in enumerate(plain):
        for label, value in _sides(line):
            earlier, earlier_label = recent.get(value, (-_NEAR - 1, ""))
            if (
                number - earlier <= _NEAR and label != earlier_label
            ):  # without escapes the sides read the same
                plain[earlier], plain[number] = lines[earlier], lines[number]
            recent[value] = (number, label)
    return join(plain)


def _tool_colours(lines: list[str]) -> bool:
    """A tool whose own words are plain has colour off, so any escape came from what it ran or read."""
    if any(map(_COLOURED_LEGEND.search, lines)):
        return True
    own = [line for line in lines if line.strip() and not _COMPARISON.search(strip_colour(line[:500]))]
    coloured = [line for line in own if "\x1b" in line]
    return len(coloured) * 2 > len(own) or any(map(_COLOURED_OWN_WORD.search, coloured))


def _sides(line: str) -> list[tuple[str, str]]:
    """Each label of a comparison in the line, with the value after it."""
    marks = list(_COMPARISON.finditer(line[:500]))
    if not marks:
        return []
    ends = [mark.start() for mark in marks[1:]] + [len(line)]
    sides = [
        (mark[0].strip(), line[mark.end() : end].strip(" ,;")) for mark, end in zip(marks, ends, strict=True)
    ]
    return [side for side in sides if side[1]]
