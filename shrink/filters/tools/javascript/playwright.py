"""Playwright Test, with its list, line or dot reporter: each failure once, and the counts."""

from __future__ import annotations

import re

from shrink.filters.formats import passes
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

SIGNATURE = r"^Running \d+ tests? using \d+ workers?"
_PASS = r"  (?:✓|ok) +\d+ [^\n]+\n"
_STARTED = r"(?:\x1b\[1A\x1b\[2K)?\[\d+/\d+\] [^\n]+\n"
_ADVICE = Noise(
    r"    (?:Usage:\n\n)?        npx playwright show-trace \S+\n|To open last HTML report run:",
    r"    ─{20,}",
)
_RETRY = re.compile(
    r"^    Retry #\d+ ─+\n\n((?:(?:    [^\n]*)?\n)+?)(?=    attachment |    Error Context: )", re.M
)
RUNS_TESTS = True
COMMAND = "playwright test"


def reduce(text: str, job: Job) -> str:
    text = passes.cut(text, _PASS, _PASS, job)
    text = passes.cut(text, _STARTED, _STARTED, job, "started test")

    def once(retry: re.Match[str]) -> str:
        is_same = retry[1] in text[max(0, retry.start() - 20_000) : retry.start()]
        lines = split(retry[1])
        note = f"{counted(len(lines), 'line')}, as in the first try"
        return retry[0].replace(retry[1], join(job.cut(lines, note))) if is_same else retry[0]

    return re.sub(r"(?<= )─{8,}(?=\n)", "─", _ADVICE.drop(_RETRY.sub(once, text)))
