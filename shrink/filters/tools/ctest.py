"""CTest: passing tests go. A test that started and has no result yet stays, since it may be what hangs."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.failures import without_blanks
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

_RESULT = r" *+\d++/\d++ Test ++#"
_PASSED = rf"{_RESULT}\d++: [^\n]+\.   Passed ++[\d.]++ sec"
SIGNATURE = rf"^(?:{_RESULT}\d+: |\d+% tests passed, \d+ tests failed out of \d+$)"

_NOISE = Noise(
    rf" ++Start ++(\d++): [^\n]++(?=\n{_RESULT}\1: )",
    _PASSED,
    r"Test project /[^ \n]*|Total Test time \(real\) = +[\d.]+ sec",
)


def reduce(text: str, job: Job) -> str:
    lines = without_blanks(split(_NOISE.drop(text)))
    if any(" Start " in line for line in lines):
        done = set(re.findall(r" Test ++#(\d+): ", text))
        lines = [line for line in lines if _started(line) not in done]
    return join([re.sub(r"\.{4,}", "...", line) if re.match(_RESULT, line) else line for line in lines])


def _started(line: str) -> str | None:
    start = re.match(r" +Start +(\d+): ", line)
    return start[1] if start else None
