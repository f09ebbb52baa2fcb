"""Any Python program: only its tracebacks and unittest reports change."""

from __future__ import annotations

from shrink.filters.blocks import Filtered
from shrink.filters.job import Job
from shrink.filters.text import join, split

EXACT = True
SIGNATURE = r'^[ |]++File "[^"\n]+", line \d+,? in '
_UNITTEST_CLUES = ("-" * 70 + "\n", ") ... ok\n", " test(s).\n", " test database for alias ")
FOLLOWS = True
COMMAND = ""


def reduce(text: str, job: Job) -> Filtered:
    if not job.standard:
        return text
    if any(clue in text for clue in _UNITTEST_CLUES):
        import re

        from shrink.filters.tools.python import unittest

        if re.search(unittest.SIGNATURE, text, re.MULTILINE):
            return unittest.reduce(text, job)
    if '  File "' not in text:
        return text
    from shrink.filters.formats import python_traces

    return join(python_traces.tighten(split(text), job))
