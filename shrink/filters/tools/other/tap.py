"""The Test Anything Protocol, as tape, `prove -v` and bats print it: passing checks are counted."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.formats import js_traces, passes
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.text import join, split

SIGNATURE = r"^(?:TAP version \d+$|1\.\.\d+\n(?:not )?ok 1\b|(?:not )?ok \d+\b[^\n]*\n1\.\.\d+$)"
RUNS_TESTS = True
COMMAND = "prove"

_PASSED = re.compile(r" *ok \d+(?: [^#]*)?")  # a # starts a directive, such as SKIP


def reduce(text: str, job: Job) -> str:
    lines = split(text)
    passed = {i for i, line in enumerate(lines) if _PASSED.fullmatch(line)}
    if passes.is_verbose(text, job, "-v", "--verbose") and passes.are_few(len(passed), job):
        return text
    settled = passed | _settled_titles(lines, passed) if "TAP version " in text else passed
    shown: list[str] = []
    for is_settled, group in groupby(range(len(lines)), settled.__contains__):
        places = list(group)
        run = lines[places[0] : places[-1] + 1]
        what = counted(len(passed.intersection(places)), "passing test")
        shown += job.cut(run, what) if is_settled else js_traces.tighten(run, job)
    return join(shown)


def _settled_titles(lines: list[str], passed: set[int]) -> set[int]:
    """tape's `# name` lines with only passes under them. After a failure, such a line may explain it."""
    titles = set()
    for i, line in enumerate(lines):
        if line.startswith("# ") and (i - 1 in passed or lines[i - 1].startswith("TAP version ")):
            end = i + 1
            while end in passed:
                end += 1
            if i + 1 < end < len(lines) and (not lines[end] or lines[end].startswith("# ")):
                titles.add(i)
    return titles
