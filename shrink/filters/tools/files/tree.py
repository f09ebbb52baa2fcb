"""`tree`: indentation in place of the drawing, and neighbouring files on one line."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats import listings
from shrink.filters.formats.paths import quoted
from shrink.filters.job import TAIL, Job
from shrink.filters.text import join, split, strip_colour

EXACT = True
QUOTES_FILES = True

_BRANCH = re.compile(r"((?:[│| ][ \xa0]{2} )*+)(?:[├└]──|[|`]--) (.{1,4400})")


def reduce(text: str, job: Job) -> Filtered:
    text = strip_colour(text)
    if not job.standard:
        return text
    rows = [_row(line) for line in split(text)]
    if not any(depth for depth, _name in rows):
        return text
    shown = listings.if_worthwhile(_indented(rows), split(text))
    if not (job.first and job.view != TAIL and _names_are_words(rows)):
        return join(shown)
    return [listings.offered(shown, lambda space: listings.summarised(*_paths(rows), space), job)]


def _row(line: str) -> tuple[int, str]:
    """The depth and the name; depth 0 is the root, the totals, or a line that is not part of the drawing."""
    branch = _BRANCH.fullmatch(line)
    return (len(branch[1]) // 4 + 1, branch[2]) if branch else (0, line)


def _names_are_words(rows: list[tuple[int, str]]) -> bool:
    """False when an option such as `-h` puts details before each name."""
    return not any(depth and name.startswith("[") and "]  " in name for depth, name in rows)


def _indented(rows: list[tuple[int, str]]) -> list[str]:
    joinable = _names_are_words(rows)
    lines: list[list[str]] = []
    open_at = -1  # the depth of the names that the last line may still take
    for (depth, name), (next_depth, _) in zip(rows, [*rows[1:], (0, "")], strict=True):
        is_folder = 0 < depth < next_depth
        is_word = joinable and depth > 0 and " -> " not in name and "  [" not in name
        if is_word:
            name = quoted(name.removesuffix("/") + "/" if is_folder else name)
        if is_word and not is_folder and depth == open_at:
            lines[-1].append(name)
        elif name:
            lines.append(["  " * depth + name])
            open_at = depth if is_word and not is_folder else -1
    return [" ".join(line) for line in lines]


def _paths(rows: list[tuple[int, str]]) -> tuple[list[str], list[str]]:
    paths: list[str] = []
    others: list[str] = []
    trail: list[str] = []
    for (depth, name), (next_depth, _) in zip(rows, [*rows[1:], (0, "")], strict=True):
        if depth:
            trail[depth:] = [name.partition(" -> ")[0].rstrip("/")]
            paths.append("/".join(trail))
            if "  [" in name:  # such as "[error opening dir]"
                others.append(paths[-1])
        elif next_depth == 1 and listings.is_path(name):
            trail = [name.rstrip("/")]
        elif name:
            others.append(name)
    return paths, others
