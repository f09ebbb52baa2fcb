"""bun test: failures, what the tests print, and the counts."""

from __future__ import annotations

from shrink.filters.formats import passes
from shrink.filters.job import Job

SIGNATURE = r"^(?:bun test v\d|\((?:pass|fail)\) \S|Ran \d+ tests? across \d+ files?\.)"
_PASS = r"(?:\(pass\)|✓) [^\n]*\n"
# A file's heading goes only if nothing but passes stands under it.
_BLOCK = rf"(?:::group::)?\S+:\n(?:{_PASS})++\n(?:::endgroup::\n\n)?|{_PASS}"
RUNS_TESTS = True


def reduce(text: str, job: Job) -> str:
    if passes.is_verbose(text, job, "--verbose") and passes.are_few(text.count("(pass) "), job):
        return text
    return passes.cut(text, _BLOCK, "^" + _PASS, job)
