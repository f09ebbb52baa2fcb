"""deno test: failures, what the tests print, and the counts."""

from __future__ import annotations

from shrink.filters.formats import passes
from shrink.filters.job import Job

SIGNATURE = r"^running \d+ tests? from \S"
_PASS = r"[^\n]+ \.\.\. ok \([\d.]+(?:µs|ms|s|m\d+s)\)\n"
RUNS_TESTS = True


def reduce(text: str, job: Job) -> str:
    return passes.cut(text, _PASS, "^" + _PASS, job)
