"""An uncaught error in a JavaScript program: the frames of the runtime and of libraries are folded."""

from __future__ import annotations

import re

from shrink.filters.formats import js_traces
from shrink.filters.job import Job
from shrink.filters.text import join, split

SIGNATURE = r"^    at [^\n]{0,200}(?:node:|node_modules/)"
FOLLOWS = True
COMMAND = ""


def reduce(text: str, job: Job) -> str:
    def tighten(stack: re.Match[str]) -> str:
        return join(js_traces.parse([], split(stack[0]), job).lines())

    return re.sub(r"(?m)(?:^    at [^\n]*\n)+", tighten, text)
