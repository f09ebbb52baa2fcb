"""A sanitizer's report, without its map of shadow memory and the legend. Its first line names the fault."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.text import join, split

SIGNATURE = r"^Shadow bytes around the buggy address:$"
FOLLOWS = True
COMMAND = ""

_MAP = (
    r"(?m)^Shadow bytes around the buggy address:\n(?:(?:  |=>)0x[\da-f]+:[][\da-f ]+\n)+"
    r"Shadow byte legend .*\n(?:  [A-Z][A-Za-z ]+: +[\da-f]{2}[\da-f ]*\n)+"
)


def reduce(text: str, job: Job) -> str:
    return re.sub(_MAP, lambda found: join(job.cut(split(found[0]), "the shadow map and its legend")), text)
