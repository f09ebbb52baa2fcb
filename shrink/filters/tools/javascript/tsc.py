"""tsc: errors by file, in the plain format or the pretty one."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, only_diagnostics, read
from shrink.filters.formats.excerpts import tighten
from shrink.filters.job import Job

SIGNATURE = r"^[^\s:][^:\n]{0,500}(?:\(\d{1,9},\d{1,9}\):|:\d{1,9}:\d{1,9} -) error TS\d+: "
_HEAD = PATH + r"[(:](?P<place>\d{1,9}[,:]\d{1,9})(?:\):| -) (?P<message>(?:error|warning) TS\d+: .*)"
_UNDERLINED = r"\n{1,2}( {0,12}\d{1,9}) (.*)\n +~+(?=\n)"
_BEFORE_RELATED = r"\n\n(?=  [^\s:]{1,500}:\d{1,9}:\d{1,9}\n)"
WATCHES = "-w"


def reduce(text: str, job: Job) -> Filtered:
    pretty = " - error TS" in text
    if pretty:
        text = re.sub(_BEFORE_RELATED, "\n", re.sub(_UNDERLINED, r"\n  \1 | \2", text))
    items = read(text, job, _HEAD)
    for each in only_diagnostics(items) if pretty else ():
        each.body = tighten(each.body, each.line)
    return write(items, job)
