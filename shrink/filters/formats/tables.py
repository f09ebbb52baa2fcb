"""Aligned and boxed tables: the same cells under the same headings, without the padding."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.text import join, split

_HEADER = r"[A-Z][A-Z0-9 ()%/:._-]*|Package  [A-Za-z ]*"
_MOST_COLUMNS = 64


def squeeze(text: str) -> str:
    """Tighten each table that begins with upper-case or underlined headings, or is drawn in a box."""
    squeezed: list[str] = []
    for filled, run in groupby(split(text), bool):
        lines = list(run)
        starts = [i for i in range(len(lines) - 1) if filled and _is_start(lines[i], lines[i + 1])]
        squeezed += lines[: starts[0]] if starts else lines
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            squeezed += _table(lines[start:end])
    return join(squeezed)


def unpad_labels(text: str) -> str:
    """Shorten the padding after `Label:` to one space, keeping indentation."""
    return re.sub(r"(?m)^( {0,40}[A-Z][\w ./()-]{0,60}:) {2,}(?=\S)", r"\1 ", text)


def _is_start(line: str, following: str) -> bool:
    if _is_underline(following) or line.startswith("┌─"):
        return True
    return ("  " in line or "\t" in line) and re.fullmatch(_HEADER, line.replace("\t", "  ")) is not None


def _is_underline(line: str) -> bool:
    return line.startswith("--") and not line.strip("- ")


def _table(lines: list[str]) -> list[str]:
    if lines[0].startswith("┌─"):
        lines = [line for line in lines if line.strip("┌┬┐├┼┤└┴┘─")]
        boxed = all(line.startswith("│") and line.endswith("│") for line in lines)
        return _written([line[1:-1].split("│") for line in lines]) if boxed else lines
    if "\t" in lines[0]:
        return [
            "\t".join(cell.rstrip(" ") for cell in line.split("\t")) if "\t" in line else line
            for line in lines
        ]
    underlined = len(lines) > 1 and _is_underline(lines[1])
    headings = re.finditer("-+", lines[1]) if underlined else re.finditer(r"(?:^|(?<=  ))\S", lines[0])
    starts = [heading.start() for heading in headings]
    if not 1 < len(starts) <= _MOST_COLUMNS:
        return lines
    content = [lines[0], *lines[1 + underlined :]]
    rows = [_cells(line, starts) for line in content]
    # All rows or none: tightening only some would leave the others under the wrong headings.
    return _written(rows) if all(rows) else lines


def _cells(line: str, starts: list[int]) -> list[str]:
    """The cells of a row; none if the line does not fit the columns."""
    if "\t" in line or len(line) <= starts[1] or line.partition(" ")[0].endswith(":"):
        return []
    cells = [line[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    parted = not any(line[start - 1 : start].strip() for start in starts[1:])
    if parted and not any(cell.startswith(" ") and cell.strip() for cell in cells):
        return cells
    cells = re.split(" {2,}", line.rstrip(" "))  # some columns are aligned to the right
    return cells if len(cells) == len(starts) else []


def _written(rows: list[list[str]]) -> list[str]:
    """Tabs part the cells where a space could not: an empty cell, or a value with a space in it."""
    lines = ["\t".join(cell.strip(" ") for cell in row).rstrip("\t") for row in rows]
    if any(" " in line or "\t\t" in line or line.startswith("\t") for line in lines):
        return lines
    return [line.replace("\t", " ") for line in lines]
