"""mypy: errors by file, each with its notes."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers.diagnostic_layout import write
from shrink.filters.reducers.diagnostics import PATH, PLACE, Diagnostic, Item, read

SIGNATURE = r"^[^\s:]{1,500}\.pyi?(?::\d{1,9}){1,4}: (?:error|note): "
_HEAD = rf"{PATH}(?:(?<=\.py)|(?<=\.pyi)):{PLACE}: (?P<message>(?:error|warning|note): .*)"


def reduce(text: str, job: Job) -> str:
    items: list[Item] = []
    for item in read(text, job, _HEAD, endings=("Found ",)):
        previous = items[-1] if items else ""
        if isinstance(item, Diagnostic) and item.message.endswith("]"):
            item.message = " [".join(item.message.rsplit("  [", 1))
        if isinstance(item, Diagnostic) and isinstance(previous, Diagnostic) and item.message[0] == "n":
            if (item.path, item.place) == (previous.path, previous.place):
                previous.body += ["  " + item.message, *item.body]
                previous.movable &= item.movable
                continue
            previous.movable = item.movable = False  # a note elsewhere may explain the error before it
        items.append(item)
    return write(items, job)
