"""javac: errors by file. The caret under each line of source becomes a column in the place."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import MESSAGE, PATH, PLACE, only_diagnostics, read
from shrink.filters.formats.excerpts import OWN_LINE, Excerpt
from shrink.filters.job import Job

SIGNATURE = r"^[^\s:]{1,500}\.java:\d{1,9}: (?:error|warning): "
_HEAD = rf"{PATH}(?<=\.java):{PLACE}: {MESSAGE}"
_POINTED_AT = r"(?m)^([^\s:][^:\n]{0,500}\.java:\d{1,9})(: .*)\n(.*)\n([ \t]*)\^$"


def reduce(text: str, job: Job) -> Filtered:
    text = re.sub(_POINTED_AT, lambda at: f"{at[1]}:{len(at[4]) + 1}{at[2]}\n{OWN_LINE}{at[3]}", text)
    items = read(text, job, _HEAD, endings=("Note: ", *"123456789"))
    for each in only_diagnostics(items):
        if each.body and each.body[0].startswith(OWN_LINE):
            each.body[0] = Excerpt(each.body[0])
    return write(items, job)
