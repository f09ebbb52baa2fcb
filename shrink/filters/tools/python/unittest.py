"""unittest, and the runners built on it such as Django's. What the tests print stays exact."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats import causes, failures, passes, python_traces
from shrink.filters.formats.failures import Failure
from shrink.filters.job import Job
from shrink.filters.noise import Noise, cut_runs
from shrink.filters.text import join, split

_TEST = r"\w++ \([\w.]++\)"
_DATABASE = r"(?:Creating|Cloning|Destroying|Using existing|Preserving) test database for alias '\w+'"
_FOUND = r"Found [1-9]\d* test\(s\)\."
SIGNATURE = (
    rf"^(?:Ran \d+ tests? in [\d.]+s$|{_TEST} \.\.\. ok$|={{70}}\n(?:FAIL|ERROR): |{_DATABASE}|{_FOUND}$)"
)

_HEAVY_RULE, _RULE = "=" * 70, "-" * 70
_TITLES = ("FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: ")
_VERDICTS = ("OK", "FAILED (", "NO TESTS RAN")
# A test with a docstring takes two lines.
_PASSED = Noise(rf"{_TEST}(?: \.\.\. ok|\n[^\n]+ \.\.\. ok)")
_DJANGO = Noise(
    _FOUND,
    r"System check identified no issues \(\d+ silenced\)\.|Importing application [\w.]+",
    r"Synchronizing apps without migrations:|  Creating tables\.\.\.|    Running deferred SQL\.\.\.",
    r"Operations to perform:|  (?:Synchronize unmigrated apps|Apply all migrations): [\w, ]+",
)
# Until the run is over, these show what it is waiting for.
_DATABASES = Noise(rf"{_DATABASE}(?: \('[^'\n]*'\))?\.\.\.")
_MIGRATIONS = Noise(r"  Applying [\w.]+\.\.\. OK(?: \([\d.]+s\))?|    Creating table \w+")
RUNS_TESTS = True
COMMAND = "python -m unittest"
RESTATED = r"(?:FAIL|ERROR): |.* \.\.\. (?:FAIL|ERROR)$"


def reduce(text: str, job: Job) -> Filtered:
    ran = re.findall(r"\nRan (\d{1,9}) tests? in ", text)
    keeps_names = passes.are_few(int(ran[-1]) if ran else text.count(" ... ok\n"), job)
    reported = re.findall(rf"\n={{70}}\n(FAIL|ERROR): ({_TEST}[^\n]*)", text)
    repeats = {f"{indent}{test} ... {outcome}" for outcome, test in reported for indent in ("", "  ")}

    def between(lines: list[str], job: Job) -> list[str]:
        own = join([line for line in lines if line not in repeats])
        own = own if keeps_names else passes.drop(own, _PASSED, job)
        own = _DATABASES.drop(own) if ran else own
        if "test(s)." in text:
            own = cut_runs(_DJANGO.drop(own), _MIGRATIONS, "database step", job)
        return python_traces.tighten(_without_drawing(split(own), bool(ran)), job)

    return causes.fold_reports(split(text), job, _title_size, _ends, _parse, between)


def _without_drawing(lines: list[str], is_over: bool) -> list[str]:
    """Drop the rule and the empty lines around the total, and the row of dots once the run is over."""
    kept: list[str] = []
    for i, line in enumerate(lines):
        if _ends(lines, i):
            _drop_progress(kept)
        elif line or not (i > 1 and _ends(lines, i - 2)):
            kept.append(line)
    if is_over and not any(line.startswith(_VERDICTS) for line in kept):
        _drop_progress(kept)
    return kept


def _drop_progress(lines: list[str]) -> None:
    if lines and not lines[-1].strip(".sxuEF"):
        lines.pop()


def _title_size(lines: list[str], i: int) -> int:
    return 2 if lines[i] == _HEAVY_RULE and "".join(lines[i + 1 : i + 2]).startswith(_TITLES) else 0


def _ends(lines: list[str], i: int) -> bool:
    """Whether this is the rule above the total."""
    return lines[i] == _RULE and bool(
        re.fullmatch(r"Ran \d+ tests? in [\d.]+s", "".join(lines[i + 1 : i + 2]))
    )


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    start = body.index(_RULE) if _RULE in body[:2] else -1  # a docstring's first line stands above the rule
    report = failures.trimmed(body[start + 1 :])
    if report[:1] == ["Traceback (most recent call last):"]:
        del report[0]
    # Since 3.11 the title gives the method's name twice.
    name = re.sub(r"^([A-Z]+: )(\w+) \(([\w.]+\.\2)\)", r"\1\3", title[1])
    return python_traces.parse([name, *body[: max(start, 0)]], report, job)
