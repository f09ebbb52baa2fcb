"""pylint: messages by file or by message, without the banner for each module."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, read
from shrink.filters.job import Job

SIGNATURE = r"^\*{13} Module \S"
_HEAD = rf"{PATH}:{PLACE}: (?P<message>[CRWEFI]\d{{4}}: .*)"
# A banner stays where a message template leaves the path out.
_BANNER = r"^\*{13} Module \S+\n(?=[^\s:][^:\n]{0,500}:\d{1,9}:\d{1,9}: [CRWEFI]\d{4}: )"
_RULE = r"^-{20,200}\n(?=Your code has been rated)"


def reduce(text: str, job: Job) -> Filtered:
    text = re.sub(f"(?m){_BANNER}|{_RULE}", "", text)
    return write(read(text, job, _HEAD), job)
