"""Biome's default report: each finding with its place, the source that it marks, its advice and its fix."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, Diagnostic, Item
from shrink.filters.formats.excerpts import OWN_LINE, Context, Excerpt
from shrink.filters.job import Job
from shrink.filters.text import split

SIGNATURE = r"^\S[^\n]{0,600} ━{10,200}\n\n  [×✖!⚠iℹ] "
_FINDING = r"(?m)^(\S[^\n]{0,600}) ━{10,200}\n\n  ([×✖!⚠iℹ]) ([^\n]*)\n((?:  [^\n]*\n)*+)\n?"
_TITLE = rf"{PATH}(?::{PLACE})? (?P<category>[a-z][\w/]*)(?P<fixable>  FIXABLE )?"
_SEVERITIES = {"×": "error", "✖": "error", "!": "warning", "⚠": "warning", "i": "info", "ℹ": "info"}
# Source has one number, after `>` if the finding marks it. A diff has the old number, the new, or both.
_ROW = r" {2,20}+(?P<marked>> ++)?(?P<number>\d*+)(?: ++(?P<new>\d++))? *+│ ?(?P<text>.*)"
_GAP = r" +(?:\.\.\.|·+ │ ?)"
_LONGEST_SPAN = 4
COMMAND = "biome check"


def reduce(text: str, job: Job) -> Filtered:
    items: list[Item] = []
    end = 0
    for found in re.finditer(_FINDING, text):
        items += [*split(text[end : found.start()]), *_finding(found)]
        end = found.end()
    return write([*items, *split(text[end:])], job) if end else text


def _finding(found: re.Match[str]) -> list[Item]:
    """One without a line, such as the closing verdict, stays in its place."""
    severity, message, lines = _SEVERITIES[found[2]], found[3], split(found[4])
    title = re.fullmatch(_TITLE, found[1])
    place = title and (title["place"] or _first_change(lines))
    if not title or not place:
        return [f"{found[1]}: {severity}: {message}", *(line for line in lines if line.strip())]
    body = _body(lines, place.partition(":")[0])
    if not title["place"]:  # the formatter's diff is the whole finding, and agents apply it by hand
        body = [line if isinstance(line, Context) else str(line) for line in body]
    category = title["category"] + (" (fixable)" if title["fixable"] else "")
    return [Diagnostic(title["path"], place, f"{severity}: {category}: {message}", body)]


def _first_change(lines: list[str]) -> str:
    rows = (re.match(_ROW, line) for line in lines)
    return next((row["number"] for row in rows if row and row["number"] and not row["new"]), "")


def _body(lines: list[str], own: str) -> list[str]:
    match_row = re.compile(_ROW).match
    body: list[str] = []
    earlier: list[str] = []
    parts = [line for line in lines if not re.fullmatch(_GAP, line)]  # the numbers show a gap
    for is_frame, run in groupby(parts, lambda line: bool(match_row(line))):
        if is_frame:
            frame = _frame([row for row in map(match_row, run) if row], own)
            body += map(Context, frame) if frame == earlier else frame  # advice often quotes the source again
            earlier = frame
        else:
            body += [re.sub("^  [iℹ] ", "  help: ", line) for line in run if line.strip()]
    return body


def _frame(rows: list[re.Match[str]], own: str) -> list[str]:
    marked = [row for row in rows if row["marked"]]
    if len(marked) == 1 and marked[0]["number"] == own:
        shown = {marked[0]: OWN_LINE + marked[0]["text"]}
    elif marked:
        ends = marked if len(marked) <= _LONGEST_SPAN else [*marked[:2], marked[-1]]
        shown = {row: _numbered(row) for row in ends}
    elif all(row["number"] for row in rows):
        shown = {row: f"  {row['number']} {row['text']}" for row in rows if not row["new"]}
    else:
        return [Excerpt(row[0]) for row in rows]  # a change within one line is drawn under it
    return [Excerpt(shown[row]) if row in shown else Context(_numbered(row)) for row in rows if row["number"]]


def _numbered(row: re.Match[str]) -> str:
    return f"  {row['number']} | {row['text']}"
