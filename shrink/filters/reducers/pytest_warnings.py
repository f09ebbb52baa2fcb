"""pytest's summary of warnings. Each warning stays; the list of tests that met it is shortened."""

from __future__ import annotations

import re
from collections import Counter

from shrink.filters.job import Job

_MOST_TESTS = 3
_TEST = re.compile(r"[^ :]++(?:::[^ \[]++(?:\[.*\])?|:\d++|: \d++ warnings?)")
_MARK_ADVICE = (
    "  You can register custom marks to avoid this warning - for details, see https://docs.pytest.org/"
)
# Where the quoted source is the call that warns, it only says the message again.
_WARNING_CALLS = ("    warnings.warn(", "    warn(")


def shorten(body: list[str], job: Job) -> list[str]:
    lines: list[str] = []
    tests: list[str] = []
    for line in [*body, ""]:
        if _TEST.fullmatch(line):
            tests.append(line)
            continue
        tests = _by_function([test for test in tests if f"{test.lstrip('./')}: " not in line[:500]])
        surplus = tests[_MOST_TESTS:]
        lines += tests[:_MOST_TESTS]
        lines += job.cut(surplus, f"{len(surplus)} more tests") if len(surplus) > 2 else surplus
        if not line.startswith(_WARNING_CALLS):
            lines.append(line.partition(_MARK_ADVICE)[0])
        tests = []
    return lines[:-1]


def _by_function(tests: list[str]) -> list[str]:
    """The cases of one test are counted, as pytest itself counts those of a file."""
    counts = Counter(test.partition("[")[0] for test in tests if "::" in test)
    names = ((test, test.partition("[")[0]) for test in tests)
    return list(
        dict.fromkeys(
            f"{name}: {counts[name]} warnings" if counts[name] > 1 else test for test, name in names
        )
    )
