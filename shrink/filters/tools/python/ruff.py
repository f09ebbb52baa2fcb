"""ruff check and format: each finding with its place, its help line and the line that it is about."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, Diagnostic, only_diagnostics, read, read_arrows
from shrink.filters.formats.excerpts import Context, Excerpt, tighten
from shrink.filters.job import Job
from shrink.filters.noise import gather
from shrink.filters.text import split

SIGNATURE = (
    r"^ {0,12}--> [^:\n]{1,500}\.(?:pyi?|ipynb):"
    r"|^[^\s:]{1,500}\.pyi?:\d{1,9}:\d{1,9}: [A-Z]{1,5}\d{3,4} (?:\[\*\] |.*\n {1,9}\|$)"
    r"|^Would reformat: "
)
_RULE = r"(?:[A-Z]{1,5}\d{1,4}:?|[a-z][a-z0-9-]{2,60}:|SyntaxError:) "
_ONE_LINE_HEAD = rf"{PATH}:{PLACE}: (?P<message>{_RULE}.*)"
_GROUP = rf"(?m)^([^\s:][^:\n]{{0,500}}\.pyi?):\n((?: {{2,9}}\d{{1,9}}:\d{{1,9}} {{1,9}}{_RULE}.*\n)+)(?=\n)"
_UNSAFE = "  note: This is an unsafe fix and may change runtime behavior"
_LONGEST_FORMAT_PREVIEW = 40
COMMAND = "ruff check"


def reduce(text: str, job: Job) -> Filtered:
    if "Would reformat: " in text:
        text = gather(text, r"(Would reformat: )(\S+)")
    if "--> " in text:
        items = read_arrows(text, job, _RULE)
    elif ":" in text:  # the concise and grouped formats, and the full one before ruff 0.12
        text = re.sub(_GROUP, _one_line_each, text) if ":\n  " in text else text
        items = read(text, job, _ONE_LINE_HEAD, endings=("Found ",))
    else:
        return text
    for each in only_diagnostics(items):
        if each.body:
            each.body = _tightened(each)
    blocks = write(items, job)
    for block in [block for block in blocks if _UNSAFE in block.lines][1:]:
        block.lines = ["  note: unsafe fix" if line == _UNSAFE else line for line in block.lines]
    return blocks


def _one_line_each(group: re.Match[str]) -> str:
    rows = (row.split(maxsplit=1) for row in split(group[2]))
    return "".join(f"{group[1]}:{place}: {message}\n" for place, message in rows)


def _tightened(diagnostic: Diagnostic) -> list[str]:
    label = "^ " + diagnostic.message.partition(" ")[0]
    body = [line[: 1 - len(label)] if line.endswith(label) else line for line in diagnostic.body]
    body = tighten(body, diagnostic.line, padded=True)
    # --check asks which files need formatting. Nobody applies a long preview of that by hand.
    if diagnostic.message.startswith("unformatted: ") and len(body) > _LONGEST_FORMAT_PREVIEW:
        return [Context(line) if isinstance(line, Excerpt) else line for line in body]
    return body
