"""`go test`: passing tests go. A package's `ok` line is the only verdict, so it stays unless one failed."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import failures
from shrink.filters.reducers.failures import OWN, Failure
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

SIGNATURE = r"^(?:=== RUN   \w| *+--- (?:PASS|FAIL): [^ \n]+ \([\d.]+s\)$|(?:ok  |FAIL|\?   )\t[^ \n])"

_NOISE = Noise(
    # Where output follows, or nothing does, these lines say whose it is or what hangs.
    r"=== (?:RUN|CONT|NAME) ++[^ \n]*+(?=\n(?:=== | *+--- (?:PASS|FAIL|SKIP)))|=== PAUSE [^ \n]++",
    r" *+--- PASS: [^ \n]++ \([\d.]++s\)(?!\n ++[^- ])",
    r"PASS(?=\n(?:ok  \t|coverage: ))",
)
_UNTESTED = r"\?   \t[^ \t\n]+\t\[no test files\]"
_AFTER_A_PASS = Noise(_UNTESTED, r"ok  \t[^ \t\n]+\t(?:[\d.]+s|\(cached\)) \[no tests to run\]")
_AFTER_A_FAILURE = Noise(_UNTESTED, r"ok  \t[^ \t\n]+\t(?:[\d.]+s|\(cached\))", "FAIL")
_BRIEF_TIME = (
    r"(?m)^( *+--- (?:FAIL|SKIP): [^ \n]+|(?:ok  |FAIL)\t[^\t\n]+)(?: \(0\.\d+s\)|\t0\.\d+s)(?=\t|$)"
)


def reduce(text: str, job: Job) -> str:
    text = _NOISE.drop(text)
    if "\nFAIL\t" in "\n" + text:
        text = _AFTER_A_FAILURE.drop(text)
    elif re.search(r"(?m)^ok  \t[^\n\[]+$", text):
        text = _AFTER_A_PASS.drop(text)
    if "go: downloading " in text or "\n# " in "\n" + text:
        from shrink.filters.tools import go

        text = go.reduce(text, job)
    lines = split(re.sub(_BRIEF_TIME, r"\1", text))
    if "oroutine " in text:
        from shrink.filters.reducers import go_traces

        lines = go_traces.tighten(lines, job)
    lines = failures.fold_reports(lines, job, _title_size, _ends, _parse)
    return join(failures.shorten_runs(lines, _is_plain_pass, "ok packages", job))


def _title_size(lines: list[str], i: int) -> int:
    return int(lines[i].lstrip().startswith("--- FAIL: "))


def _ends(line: str) -> bool:
    return not line.startswith("    ") or line.lstrip().startswith("--- SKIP: ")


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    failure = Failure(title)
    failure.add(OWN, body)
    return failure


def _is_plain_pass(line: str) -> bool:
    return line.startswith("ok  \t") and "coverage" not in line
