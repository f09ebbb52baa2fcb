"""PHPUnit and ParaTest: everything but the rows of dots in which every test passed."""

from __future__ import annotations

from shrink.filters.formats import passes
from shrink.filters.job import Job

SIGNATURE = r"^(?:PHPUnit \d[\w.-]{1,40} by |ParaTest v\d)"
_PASSED_ROW = r"\.{1,200} +\d+ / \d+ \( *\d+%\)\n"
RUNS_TESTS = True


def reduce(text: str, job: Job) -> str:
    return passes.cut(text, _PASSED_ROW, r"\.", job)
