"""ESLint's default format: no column padding, and a message once with all its places."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import Diagnostic, Item
from shrink.filters.job import Job
from shrink.filters.text import split

SIGNATURE = r"^/[^\n]{1,500}\n {2,9}\d{1,9}:\d{1,9} {2,9}(?:error|warning)  "
_ROW = r" {2,9}(\d{1,9}:\d{1,9}) {2,9}(error|warning) {2,4}(\S.*)"
_SUMMARY = r"\n?(\n✖ \d+ problems? .*\n(?:  \d+ errors? and .*\n)?)\n?"


def reduce(text: str, job: Job) -> Filtered:
    match_row = re.compile(_ROW).match
    items: list[Item] = []
    for line in split(re.sub(_SUMMARY, r"\1", text)):
        previous = items[-1] if items else ""
        row = match_row(line)
        if row and isinstance(previous, Diagnostic):
            items.append(Diagnostic(previous.path, row[1], _message(row), []))
        elif row and isinstance(previous, str) and previous.startswith("/"):
            items.pop()
            while items and items[-1] == "":
                items.pop()
            items.append(Diagnostic(previous, row[1], _message(row), []))
        else:
            if line and line[0] != "✖" and isinstance(previous, Diagnostic):
                previous.movable = False  # its message goes on
            items.append(f" {row[1]} {_message(row)}" if row else line)
    if job.status is None and items and isinstance(items[-1], Diagnostic):
        items[-1].movable = False
    return write(items, job)


def _message(row: re.Match[str]) -> str:
    message, gap, rule = row[3].rstrip().rpartition("  ")
    return f"{row[2]} {message.rstrip()}{gap}{rule}"
