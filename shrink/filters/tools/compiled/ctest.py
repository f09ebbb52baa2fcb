"""CTest: passing tests go. A test that started and has no result yet stays, since it may be what hangs."""

from __future__ import annotations

import re

from shrink.filters.formats import passes
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split
from shrink.filters.tools.compiled import sanitizer

_RESULT = r" *+\d++/\d++ Test ++#"
_PASSED = rf"{_RESULT}\d++: [^\n]+\.   Passed ++[\d.]++ sec"
SIGNATURE = rf"^(?:{_RESULT}\d+: |\d+% tests passed, \d+ tests failed out of \d+$)"

_NOISE = Noise(_PASSED, r"Test project /[^ \n]*|Total Test time \(real\) = +[\d.]+ sec")
_START = r" +Start +(\d+): "
_TOTALS = r"\d+% tests passed, "
_OWN_LINE = rf"{_RESULT}|{_START}|{_TOTALS}|The following tests |Label Time Summary:"
RUNS_TESTS = True


def reduce(text: str, job: Job) -> str:
    text = sanitizer.reduce(text, job)
    done = set(re.findall(r" Test ++#(\d+): ", text))
    keeps_names = passes.is_verbose(text, job, "-V", "-VV", "--verbose") and passes.are_few(len(done), job)
    lines: list[str] = []
    is_printed = False  # --output-on-failure puts a test's output under its result
    if not (keeps_names or passes.are_counted_later(job)):
        text = passes.drop(text, Noise(rf"(?:{_START}[^\n]*\n)?{_PASSED}"), job)
    for line in split(text):
        result, start = re.match(_RESULT, line), re.match(_START, line)
        if result or start or re.match(_TOTALS, line):
            if is_printed and lines[-1:] == [""]:
                lines.pop()
            is_printed = bool(result) and "***" in line
        if result and (keeps_names or not _NOISE.matches(line)):
            lines.append(re.sub(r"\.{4,}", "...", line))
        elif is_printed or not (
            _NOISE.matches(line) or (start and start[1] in done) or (not line and _is_own(lines))
        ):
            lines.append(line)
    return join(lines)


def _is_own(lines: list[str]) -> bool:
    """Whether the last of the lines is CTest's, which makes an empty line after it CTest's too."""
    return not lines or lines[-1].startswith("\t") or re.match(_OWN_LINE, lines[-1]) is not None
