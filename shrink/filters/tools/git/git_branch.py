"""`git branch`: neighbouring names on one line. A name cannot contain a space."""

from __future__ import annotations

from itertools import groupby

from shrink.filters.formats.paths import by_folder
from shrink.filters.job import Job
from shrink.filters.text import join, split


def reduce(text: str, job: Job) -> str:
    shown: list[str] = []
    for are_names, run in groupby(split(text), _is_name):
        lines = list(run)
        shown += _rows([line[2:] for line in lines]) if are_names else lines
    return join(shown)


def _is_name(line: str) -> bool:
    return line.startswith("  ") and line.split() == [line[2:]]


def _rows(names: list[str]) -> list[str]:
    # Remote branches come by the hundred under one prefix; a local one is wanted whole, to switch to it.
    rows: list[str] = []
    for remote, run in groupby(names, lambda name: name.startswith("remotes/")):
        group = list(run)
        rows += by_folder(group) if remote else [" ".join(group)]
    return [f"  {row}" for row in rows]
