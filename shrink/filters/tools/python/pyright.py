"""pyright and basedpyright: the path once for each file."""

from __future__ import annotations

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, only_diagnostics, read
from shrink.filters.job import Job

SIGNATURE = r"^  /[^:\n]{1,500}:\d{1,9}:\d{1,9} - (?:error|warning|information): "
_HEAD = rf"  {PATH}:{PLACE} - (?P<message>(?:error|warning|information|note): .*)"


def reduce(text: str, job: Job) -> Filtered:
    items = read(text, job, _HEAD, endings=("/", *"0123456789"), indent=r"(?!  \S)[ \t]")
    for each in only_diagnostics(items):
        each.body = [_with_plain_indent(line) for line in each.body]
    return write(items, job)


def _with_plain_indent(line: str) -> str:
    # pyright indents with no-break spaces, which cost a token or two each.
    words = line.lstrip(" \xa0")
    return " " * max(len(line) - len(words) - 2, 2) + words
