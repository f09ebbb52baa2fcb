"""ruff check and format: each finding with its place, its help line and the line that it is about."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers.diagnostic_layout import write
from shrink.filters.reducers.diagnostics import PATH, PLACE, only_diagnostics, read, read_arrows
from shrink.filters.reducers.excerpts import tighten
from shrink.filters.reducers.progress import gather

SIGNATURE = (
    r"^ {0,12}--> [^:\n]{1,500}\.(?:pyi?|ipynb):"
    r"|^[^\s:]{1,500}\.pyi?:\d{1,9}:\d{1,9}: [A-Z]{1,5}\d{3,4} (?:\[\*\] |.*\n {1,9}\|$)"
    r"|^Would reformat: "
)
_RULE = r"(?:[A-Z]{1,5}\d{1,4}:?|[a-z][a-z0-9-]{2,60}:|SyntaxError:) "
_ONE_LINE_HEAD = rf"{PATH}:{PLACE}: (?P<message>{_RULE}.*)"


def reduce(text: str, job: Job) -> str:
    if "Would reformat: " in text:
        text = gather(text, r"(Would reformat: )(\S+)")
    if "--> " in text:
        items = read_arrows(text, job, _RULE)
    elif ": " in text:  # the concise format, and the full one before ruff 0.12
        items = read(text, job, _ONE_LINE_HEAD, endings=("Found ",))
    else:
        return text
    for each in only_diagnostics(items):
        label = "^ " + each.message.partition(" ")[0]
        body = [line[: 1 - len(label)] if line.endswith(label) else line for line in each.body]
        each.body = tighten(body, each.line, padded=True) if body else body
    return write(items, job)
