"""The source that a diagnostic quotes: its text, labels and suggested changes stay, and the drawing goes."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

OWN_LINE = "  | "  # starts the source at the place just named, which needs no number
_ROW = r" {0,12}(?:(\d{1,9}|\+\+\+) {1,9}| )([|+~-])(?:$| |(?=\+))(.*)"
_SPAN_END = r"\|_+\^+"
_LONGEST_SPAN = 4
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
    rows: list[_Row] = []
    suggested = False
    for text in (*body, ""):
        if found := match_row(text):
            if found[1] or found[2] != "|" or found[3].strip(" |"):
                rows.append(_Row(*found.groups()))
            continue
        if text.strip(" |") == "..." or (padded and text.startswith("--") and not text.strip("-")):
            rows.append(_Row("", "...", ""))
            continue
        if rows:
            tight += _frame(rows, line, padded, suggested)
            rows = []
        remark = text.lstrip(" ")
        if remark.startswith(("--> ", "::: ")):
            line = remark[4:].partition(":")[2].partition(":")[0]
        elif remark.startswith(("help: ", "note: ")):
            suggested = remark[0] == "h"
        tight.append("  " + remark.removeprefix("= ") if remark.startswith(_REMARKS) else text)
    return _without_restated(tight[:-1], padded) if suggested or padded else tight[:-1]


def is_all_excerpt(body: list[str]) -> bool:
    """Whether a tightened body holds nothing but source and its annotations."""
    return all(line.lstrip(" 0123456789+").startswith("|") for line in body)


def _without_restated(tight: list[str], padded: bool) -> list[str]:
    """A fix shows the source that it changes, so the excerpt above it need not."""
    bare = [text.lstrip(" 0123456789") for text in tight]
    replaced = {OWN_LINE + text[2:] for text in bare if text.startswith("- ")}
    if padded and any(text.startswith(("+", "-")) for text in bare):
        end = next((i for i, text in enumerate(tight) if text.startswith("  help: ")), 0)
        if sum(type(text) is Excerpt for text in tight[:end]) > 1:
            tight[:end] = [Context(text) if isinstance(text, Excerpt) else text for text in tight[:end]]
    return [text for text in tight if not (isinstance(text, Excerpt) and text in replaced)]


def _frame(rows: list[_Row], line: str, padded: bool, suggested: bool) -> list[str]:
    annotations = [row for row in rows if row.is_annotation]
    labelled = not all(_only_points(row.text) for row in annotations)
    changed = suggested or any(row.mark in "+-~" or row.number == "+++" for row in rows)
    context = (_around_changes(rows) if changed else _around_marks(rows)) if padded else set()
    if annotations and not labelled and not changed and len(rows) > len(annotations):
        if len(annotations) <= 2 and re.fullmatch(_SPAN_END, annotations[-1].text):
            rows = [row for row in rows if not row.is_annotation]
            context |= _undraw_span([row for row in rows if row not in context], rows)
        elif len(annotations) == 1:
            rows.remove(annotations[0])  # the place has the column
    shown = [row for row in rows if row not in context]
    numbers = [row.number for row in shown if row.number]
    in_place = numbers[:1] == [line] and all(row.mark in "+-" for row in shown)
    width = 0 if in_place or set(numbers) <= {line} else max(map(len, numbers))
    kind = str if labelled or not (numbers or context) or (changed and not padded) else Excerpt
    return [Context(_draw(row, 1)) if row in context else kind(_draw(row, width)) for row in rows]


def _around_marks(rows: list[_Row]) -> set[_Row]:
    annotated = {row for row, following in pairwise(rows) if following.is_annotation}
    numbered = {row for row in rows if row.number and row.mark == "|"}
    if any(row.is_annotation and row.text.startswith("|") for row in rows):  # a span of several lines
        numbered = {row for row in numbered if not row.text.startswith(("/", "|"))}
    return numbered - annotated


def _around_changes(rows: list[_Row]) -> set[_Row]:
    """The lines before and after each hunk. Those between its changes stay, or it would read as another."""
    context: set[_Row] = set()
    for _, run in groupby(rows, lambda row: row.mark == "..."):
        hunk = list(run)
        changes = [i for i, row in enumerate(hunk) if row.mark in "+-"]
        if changes:
            start, end = changes[0], changes[-1] + 1
            if all(hunk[i].mark == "+" for i in changes):  # a neighbour shows where the new lines go
                start, end = (start - 1, end) if start else (start, end + 1)
            context.update(hunk[:start], hunk[end:])
    return context


def _undraw_span(span: list[_Row], rows: list[_Row]) -> set[_Row]:
    """Remove the bracket drawn beside a span of lines, and return the middle of a long one."""
    for row in rows:
        row.text = row.text[2:]
    return set(span[2:-1]) if len(span) > _LONGEST_SPAN else set()


def _only_points(annotation: str) -> bool:
    return "^" in annotation and not annotation.strip(" ^~|_")


def _draw(row: _Row, width: int) -> str:
    if row.number == "+++":
        return f"  +++ |{row.text}"
    gutter = f"  {row.number:>{width}} {row.mark}" if width else f"  {row.mark}"
    return f"{gutter} {row.text}" if row.text else gutter
