"""An agent's built-in search: ripgrep's own lines, or OpenCode's `  Line 3: text` under each path."""

from __future__ import annotations

from shrink.filters.blocks import Filtered
from shrink.filters.formats.search_command import SearchCommand
from shrink.filters.job import Job
from shrink.filters.text import split
from shrink.filters.tools.files import search

EXACT = True
QUOTES_FILES = True
KEEPS_SELECTIONS = True
LOSSLESS = True

_HIT = "  Line "


def reduce(text: str, job: Job) -> Filtered:
    if f":\n{_HIT}" not in text or not job.standard:
        return search.reduce(text, job)
    lines = [line for line in split(text) if line]  # a file's own empty line is behind its number
    rows: list[tuple[str, str]] = []
    path = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if path and _is_hit(line):
            number, _, quoted = line[len(_HIT) :].partition(":")
            rows.append((path, f":{number}:{quoted.removeprefix(' ')}"))
        elif line.endswith(":") and not _is_hit(line) and _is_hit(following):
            path = line[:-1]
        else:
            rows.append(("", line))
    if not path:
        return search.reduce(text, job)
    return search.regroup(split(text), rows, SearchCommand(job.argv), job)


def _is_hit(line: str) -> bool:
    number, colon, _ = line[len(_HIT) : len(_HIT) + 12].partition(":")
    return line.startswith(_HIT) and bool(colon) and number.isdecimal()
