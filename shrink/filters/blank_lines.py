"""What a script prints around the tools that it runs keeps its blank lines, whatever their filters drop."""

from __future__ import annotations

import re

from shrink.filters.blocks import Block
from shrink.filters.text import split

_LONGEST = 200_000  # characters


def restore(given: str, blocks: list[Block], signatures: list[str]) -> None:
    """Put back those between two lines that are still neighbours, outside each tool's own stretch."""
    gaps = _gaps(_outside(given, signatures)) if len(given) <= _LONGEST else {}
    for block in (block for block in blocks if gaps and block.is_plain):
        lines: list[str] = []
        previous, end = "", 0
        for line in block.lines:
            if line.strip():
                if (previous, line) in gaps:
                    lines[end:] = gaps[previous, line]
                previous, end = line, len(lines) + 1
            lines.append(line)
        block.lines = lines


def _outside(text: str, signatures: list[str]) -> list[str]:
    """The pieces of the text that lie between no tool's first and last sign."""
    stretches = []
    for signature in signatures:
        if signs := [sign.span() for sign in re.finditer(signature, text, re.MULTILINE)]:
            stretches.append((signs[0][0], text.find("\n", signs[-1][1]) + 1 or len(text)))
    pieces, position = [], 0
    for start, end in sorted(stretches):
        pieces.append(text[position:start])
        position = max(position, end)
    return [*pieces, text[position:]]


def _gaps(pieces: list[str]) -> dict[tuple[str, str], list[str]]:
    """The blank lines between each pair of lines. A pair that recurs with other gaps is left out."""
    gaps: dict[tuple[str, str], list[str]] = {}
    unsure = set()
    for piece in pieces:
        previous, blanks = "", []
        for line in split(piece):
            if not line.strip():
                blanks.append(line)
                continue
            if previous and gaps.setdefault((previous, line), blanks) != blanks:
                unsure.add((previous, line))
            previous, blanks = line, []
    return {pair: blanks for pair, blanks in gaps.items() if blanks and pair not in unsure}
