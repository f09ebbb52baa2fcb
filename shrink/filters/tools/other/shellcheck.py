"""ShellCheck: each finding with its place, the line that it is about and the line as it should be."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, only_diagnostics, read
from shrink.filters.formats.excerpts import OWN_LINE, Excerpt
from shrink.filters.job import Job

SIGNATURE = r"^In [^\n]{1,500} line \d{1,9}:\n.*\n *\^[-^]+ SC\d{4}"
_HEAD = rf"{PATH}:{PLACE}: (?P<message>SC\d{{4}}.*)"
_BLOCK = (
    r"(?m)^In ([^\s:][^:\n]{0,500}) line (\d{1,9}):\n(.*)\n((?: *\^[-^]+ SC\d{4}.*\n)+)"
    r"(?:\nDid you mean: ?\n(.+)\n(?=\n))?"
)
_LINKS = r"(?m)^For more information:\n(?:  https://www\.shellcheck\.net/wiki/SC\d{4} -- .*\n)+"
_TAB_STOP = 8


def reduce(text: str, job: Job) -> Filtered:
    explained: set[str] = set()
    text = re.sub(_BLOCK, lambda block: _one_line_each(block, explained), re.sub(_LINKS, "", text))
    items = read(text, job, _HEAD)
    for each in only_diagnostics(items):
        if each.body and each.body[0].startswith(OWN_LINE):
            each.body[0] = Excerpt(each.body[0])
        each.movable = False  # findings on one line share its source and fix
    return write(items, job)


def _one_line_each(block: re.Match[str], explained: set[str]) -> str:
    path, line, source, findings, fixed = block.groups()
    lines = []
    for finding in findings[:-1].split("\n"):
        offset = finding.index("^")
        message = finding[offset:].partition(" ")[2]
        said = message[:6] + " as above" if message in explained else message
        explained.add(message)
        lines.append(f"{path}:{line}:{_column(source, offset)}: {said}\n")
    return "".join(lines) + f"{OWN_LINE}{source}\n" + (f"  Did you mean: {fixed}\n" if fixed else "")


def _column(source: str, offset: int) -> int:
    """The character that is drawn at `offset`, counting from one."""
    drawn = 0
    for column, character in enumerate(source[:offset], 1):
        if drawn >= offset:
            return column
        drawn += _TAB_STOP - drawn % _TAB_STOP if character == "\t" else 1
    return min(len(source), offset) + 1
