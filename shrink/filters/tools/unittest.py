"""unittest, and the runners built on it such as Django's. What the tests print stays exact."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import failures, python_traces
from shrink.filters.reducers.failures import OWN, TRACE, Failure
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

_TEST = r"\w++ \([\w.]++\)"
SIGNATURE = rf"^(?:Ran \d+ tests? in [\d.]+s$|{_TEST} \.\.\. ok$|={{70}}\n(?:FAIL|ERROR): )"

_HEAVY_RULE, _RULE = "=" * 70, "-" * 70
_TITLES = ("FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: ")
_PASSED = Noise(rf"{_TEST} \.\.\. ok")


def reduce(text: str, job: Job) -> str:
    text = _PASSED.drop(text)
    reported = set(re.findall(rf"\n={{70}}\n(FAIL|ERROR): ({_TEST})", text))
    repeats = {f"{test} ... {outcome}" for outcome, test in reported}
    lines = _without_rules([line for line in split(text) if line not in repeats])
    folded = failures.fold_reports(lines, job, _title_size, _is_total, _parse, python_traces.tighten)
    return join(folded)


def _is_total(line: str) -> bool:
    return line.startswith("Ran ") and re.fullmatch(r"Ran \d+ tests? in [\d.]+s", line) is not None


def _without_rules(lines: list[str]) -> list[str]:
    """Drop the rule above the total with the dots and blank lines around it. Titles keep theirs for now."""
    kept: list[str] = []
    for line in lines:
        titled = line.startswith(_TITLES) and kept[-1:] == [_HEAVY_RULE]
        if titled or (_is_total(line) and kept[-1:] == [_RULE]):
            kept.pop()
            if kept and not kept[-1].strip(".sxuEF"):
                kept.pop()
            kept += [_HEAVY_RULE] if titled else []
        if line or not (kept and _is_total(kept[-1])):
            kept.append(line)
    return kept


def _title_size(lines: list[str], i: int) -> int:
    return 2 if lines[i] == _HEAVY_RULE and "".join(lines[i + 1 : i + 2]).startswith(_TITLES) else 0


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    body = [line for i, line in enumerate(body) if i > 1 or line != _RULE]
    if body[:1] == ["Traceback (most recent call last):"]:
        del body[0]
    parts = python_traces.parts(failures.trimmed(body), job)
    frames = [lines for is_frame, lines in parts if is_frame]
    place = re.match(r' +File "([^"]+)", line (\d+)', frames[-1][0]) if frames else None
    # Since 3.11 the title gives the method's name twice.
    name = re.sub(r"^([A-Z]+: )(\w+) \(([\w.]+\.\2)\)", r"\1\3", title[1])
    failure = Failure([name], f"{place[1].rpartition('/')[2]}:{place[2]}" if place else "")
    for is_frame, lines in parts:
        failure.add(TRACE if is_frame and lines is not frames[0] else OWN, lines)
    return failure
