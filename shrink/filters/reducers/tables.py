"""Tables whose columns are aligned with spaces: the same cells, without the alignment."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.reducers.text import join, split

_UPPER_CASE_HEADER = r"[A-Z][A-Z0-9 ()%/:._-]*"


def squeeze(text: str, header: str = _UPPER_CASE_HEADER) -> str:
    """Tighten each table that starts at a line which `header` matches whole, or at one underlined by dashes.

    A line that does not sit in the header's columns is no row, and stays as it is.
    """
    squeezed: list[str] = []
    for filled, run in groupby(split(text), bool):
        lines = list(run)
        starts = [i for i in range(len(lines) - 1) if filled and _columns(lines[i], lines[i + 1], header)]
        squeezed += lines[: starts[0]] if starts else lines
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            squeezed += _table(lines[start:end], header)
    return join(squeezed)


def _is_underline(line: str) -> bool:
    return line.startswith("--") and not line.strip("- ")


def _columns(line: str, following: str, header: str) -> list[int]:
    """Where each column starts, if `line` is a header."""
    if _is_underline(following):
        starts = [match.start() for match in re.finditer("-+", following)]
    elif "  " in line and re.fullmatch(header, line):
        starts = [match.start() for match in re.finditer(r"(?:^|(?<=  ))\S", line)]
    else:
        return []
    return starts if len(starts) > 1 and _cells(line, starts) else []


def _cells(line: str, starts: list[int]) -> list[str]:
    """The cells of a row, or none if any would begin off its column."""
    if "\t" in line or len(line) <= starts[1] or len(starts) > 64:
        return []
    if any(line[start - 1 : start].strip() for start in starts[1:]):
        return []
    cells = [line[start:end].rstrip(" ") for start, end in zip(starts, [*starts[1:], None], strict=True)]
    if any(cell.startswith(" ") for cell in cells):
        return []
    while not cells[-1] and len(cells) > 1:
        cells.pop()
    return cells


def _table(lines: list[str], header: str) -> list[str]:
    if len(lines) < 2:
        return lines
    starts = _columns(lines[0], lines[1], header)
    lines = [lines[0], *lines[2 if _is_underline(lines[1]) else 1 :]]
    rows = [_cells(line, starts) for line in lines]
    if not all(rows):
        # Realigning some rows would leave the others under the wrong headings.
        return lines
    # Tabs keep an empty cell, or one with a space in it, under its heading.
    separator = " " if all(cell and " " not in cell for row in rows for cell in row) else "\t"
    return [separator.join(row) for row in rows]


def unpad(text: str) -> str:
    """Shorten the padding after `Label:` to one space, keeping indentation."""
    return re.sub(r"(?m)^( {0,40}[A-Za-z][\w ./()-]{0,60}:) {2,}(?=\S)", r"\1 ", text)
