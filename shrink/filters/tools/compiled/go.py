"""go build, go vet and golangci-lint: errors by file."""

from __future__ import annotations

import os
import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import MESSAGE, PATH, PLACE, Diagnostic, Item, read
from shrink.filters.job import Job
from shrink.filters.noise import Noise

SIGNATURE = r"^[^\s:]{1,500}\.go:\d{1,9}:\d{1,9}: |^go: downloading \S+ v\d"
_NOISE = Noise(r"go: downloading \S+ v\d\S*")
# golangci-lint quotes the line, and points at the column that it has already given.
_POINTED_AT = r"(?m)^(\S+\.go:\d+:\d+: .* \([\w-]+\)\n.*\n)[ \t]*\^\n"
_HEAD = rf"{PATH}(?<=\.go):{PLACE}: {MESSAGE}"
COMMAND = "go build"


def reduce(text: str, job: Job) -> Filtered:
    if "go: downloading " in text:
        text = _NOISE.drop(text)
    if "^\n" in text:
        text = re.sub(_POINTED_AT, r"\1", text)
    if ".go:" not in text:
        return text
    items: list[Item] = []
    for item in read(text, job, _HEAD, endings=("# ",)):
        while items and isinstance(item, Diagnostic) and _names_folder(items[-1], item.path):
            items.pop()
        items.append(item)
    return write(items, job)


def _names_folder(heading: Item, path: str) -> bool:
    """Whether this is a `# package` line that says no more than the path under it."""
    if not isinstance(heading, str) or not heading.startswith("# ") or heading.count(" ") > 1:
        return False
    return heading.rstrip("]").endswith("/" + os.path.dirname(path).removeprefix("./"))
