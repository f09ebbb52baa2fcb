"""The source that a diagnostic quotes: its text, labels and suggested changes stay, and the drawing goes."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

OWN_LINE = "  | "  # starts the source at the place just named, which needs no number
_ROW = r" {0,12}(?:(\d{1,9}|\+\+\+) {1,9}| )([|+~-])(?:$| |(?=\+))(.*)"
_REMARKS = ("= ", "--> ", "::: ", "help: ", "note: ", "info: ")


class Excerpt(str):
    """A line that only illustrates its diagnostic. It is cut where many diagnostics are alike."""

    __slots__ = ()


class Context(Excerpt):
    """A line of source that is merely near the place. It is cut."""

    __slots__ = ()


class _Row:
    __slots__ = ("is_annotation", "mark", "number", "text")

    def __init__(self, number: str | None, mark: str, text: str) -> None:
        self.number = number or ""
        self.mark = mark  # "|" before source or an annotation, "..." for a gap, or else a change
        self.text = text
        self.is_annotation = mark == "|" and not number


def tighten(body: list[str], line: str, padded: bool = False) -> list[str]:
    """Redraw the excerpts in the `body` of a diagnostic at `line`.

    `padded` is for a tool that surrounds every excerpt with context, and whose help line already states
    the fix that it goes on to show.
    """
    match_row = re.compile(_ROW).match
    tight: list[str] = []
    suggested = False
    parsed = ((text, _row(text, match_row(text))) for text in body)
    for is_frame, run in groupby(parsed, lambda pair: pair[1] is not None):
        if is_frame:
            tight += _frame([row for _, row in run if row], line, padded, suggested)
            continue
        for text, _ in run:
            remark = text.lstrip(" ")
            if remark.startswith(("--> ", "::: ")):
                line = remark[4:].partition(":")[2].partition(":")[0]
            elif remark.startswith(("help: ", "note: ")):
                suggested = remark[0] == "h"
            tight.append("  " + remark.removeprefix("= ") if remark.startswith(_REMARKS) else text)
    replaced = {OWN_LINE + text[2:] for text in map(str.lstrip, tight) if text.startswith("- ")}
    return [text for text in tight if not (isinstance(text, Excerpt) and text in replaced)]


def is_all_excerpt(body: list[str]) -> bool:
    """Whether a tightened body holds nothing but source and its annotations."""
    return all(line.lstrip(" 0123456789+").startswith("|") for line in body)


def _row(text: str, found: re.Match[str] | None) -> _Row | None:
    if found:
        return _Row(found[1], found[2], found[3])
    return _Row("", "...", "") if text.strip(" |") == "..." else None


def _frame(rows: list[_Row], line: str, padded: bool, suggested: bool) -> list[str]:
    rows = [row for row in rows if not row.is_annotation or row.text.strip(" |")]
    context = _context(rows) if padded else set()
    annotations = [row for row in rows if row.is_annotation]
    labelled = not all(_only_points(row.text) for row in annotations)
    changed = suggested or any(row.mark in "+-~" or row.number == "+++" for row in rows)
    if len(annotations) == 1 and not labelled and len(rows) > 1 and not changed:
        rows.remove(annotations[0])  # the place has the column
    numbers = {row.number for row in rows if row.number and row not in context}
    width = 0 if numbers <= {line} else max(map(len, numbers))
    kind = str if labelled or not numbers | context or (changed and not padded) else Excerpt
    return [Context(_draw(row, 1)) if row in context else kind(_draw(row, width)) for row in rows]


def _context(rows: list[_Row]) -> set[_Row]:
    annotated = {row for row, following in pairwise(rows) if following.is_annotation}
    numbered = {row for row in rows if row.number and row.mark == "|"}
    return {row for row in numbered - annotated if not row.text.startswith(("/", "|"))}


def _only_points(annotation: str) -> bool:
    return "^" in annotation and not annotation.strip(" ^~|_")


def _draw(row: _Row, width: int) -> str:
    if row.number == "+++":
        return f"  +++ |{row.text}"
    gutter = f"  {row.number:>{width}} {row.mark}" if width else f"  {row.mark}"
    return f"{gutter} {row.text}" if row.text else gutter
