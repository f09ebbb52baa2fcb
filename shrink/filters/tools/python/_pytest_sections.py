"""pytest's output by its `=== name ===` banners, and its warnings. A test may print banners of its own."""

from __future__ import annotations

import re
from collections import Counter

from shrink.filters.blocks import Block, under
from shrink.filters.job import Job

Section = tuple[str, list[str]]

_OUTCOME = "(?:passed|failed|errors?|skipped|deselected|x(?:failed|passed)|warnings?|tests? collected)"
_COUNTS = rf"\d+ {_OUTCOME}(?:, \d+ [a-z ]{{4,24}}){{0,9}}"
TOTALS = rf"(?:=+ )?(?:{_COUNTS}|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?"
UNOPENED = "reports without a banner"
REPORTS = (UNOPENED, "ERRORS", "FAILURES", "XFAILURES", "PASSES", "XPASSES")
_AFTER_REPORTS = ("warnings summary", "short test summary", "slowest", "tests coverage", "coverage")
_START = "test session starts"
_TOTALS_NAME = "totals"
_NARROWEST = 40  # pytest pads a rule to the terminal's width, which is never less


_MOST_TESTS = 3
_TEST = re.compile(r"[^ :]++(?:::[^ \[]++(?:\[.*\])?|:\d++|: \d++ warnings?)")
_HEAD = re.compile(r"  ([^\n]{1,500}?:\d+): (\w+: .*)")
_MARK_ADVICE = (
    "  You can register custom marks to avoid this warning - for details, see https://docs.pytest.org/"
)
# Where the quoted source is the call that warns, it only says the message again.
_WARNING_CALLS = ("    warnings.warn(", "    warn(")


def read(lines: list[str]) -> list[Section]:
    """The sections. The start has no name, and nor has what begins with the totals or an interruption."""
    names = {i: name for i, line in enumerate(lines) if line[:1] in "=-n0123456789" and (name := _name(line))}
    final = _final_banners(names)
    last_inner_totals = ([-1, -1] + [i for i, name in names.items() if name == _TOTALS_NAME])[-2]
    sections: list[Section] = [(_unopened(lines, names), [])]
    is_printed = is_nested = False
    for i, line in enumerate(lines):
        current, body = sections[-1]
        name = names.get(i, "")
        if is_nested or (is_printed and name == _START):  # a test that runs pytest
            is_nested = name != _TOTALS_NAME and i < last_inner_totals
            body.append(line)
        elif name and (not is_printed or (i in final and _may_follow(name, current))):
            is_printed = False
            sections.append(("", [line.strip("= ")]) if name == _TOTALS_NAME else (name, []))
        elif not is_printed and line.startswith("!!!") and line.endswith("!!!") and line.strip("! "):
            sections.append(("", [f"! {line.strip('! ')} !"]))
        else:
            is_printed = current in REPORTS and (is_capture_rule(line) or (is_printed and not is_title(line)))
            body.append(line)
    return sections


def is_capture_rule(line: str) -> bool:
    return line.startswith("---") and line.endswith("---") and " Captured " in line


def is_title(line: str) -> bool:
    if len(line) < _NARROWEST or line[0] != "_" or line[-1] != "_":
        return False
    title = line.strip("_")
    return title[:1] == title[-1:] == " " and bool(title.strip("_ "))


def _name(line: str) -> str:
    if line.startswith("---"):
        return "coverage" if " coverage: platform " in line else ""
    if " in " in line and re.fullmatch(TOTALS, line):
        return _TOTALS_NAME
    return line.strip("= ") if len(line) >= _NARROWEST and line[:3] == line[-3:] == "===" else ""


def _final_banners(names: dict[int, str]) -> set[int]:
    """Where each banner stands for the last time in its session."""
    final: set[int] = set()
    later: set[str] = set()
    for i, name in reversed(names.items()):
        if name not in later:
            final.add(i)
        later.add(name)
        if name == _START:
            later.clear()
    return final


def _may_follow(name: str, current: str) -> bool:
    return name in (_TOTALS_NAME, *REPORTS[REPORTS.index(current) + 1 :]) or name.startswith(_AFTER_REPORTS)


def _unopened(lines: list[str], names: dict[int, str]) -> str:
    """The name of the section in which the text begins: a tail may begin among the reports."""
    start = lines[: next(iter(names), len(lines))]
    is_report = any(line.startswith("E   ") or is_capture_rule(line) for line in start)
    return UNOPENED if is_report else ""


def shorten_warnings(body: list[str], job: Job) -> list[str]:
    lines: list[str] = []
    first: dict[tuple[str, ...], int] = {}  # where each warning that names no tests stands in `lines`
    for tests, warning in _entries(body):
        head = _HEAD.fullmatch(warning[0]) if warning else None
        tests = _by_function([test for test in tests if not head or not head[1].endswith(test.lstrip("./"))])
        rest = [line for line in warning[1:] if not line.startswith(_WARNING_CALLS)]
        surplus = tests[_MOST_TESTS:]
        lines += tests[:_MOST_TESTS]
        lines += job.cut(surplus, f"{len(surplus)} more tests") if len(surplus) > 2 else surplus
        if not head:
            lines += warning
            continue
        place, message = job.relative(head[1]), head[2].partition(_MARK_ADVICE)[0]
        key = (message, *rest)
        if key in first and not tests:
            lines[first[key]] += f"\n  and at {place}"
            continue
        lines += [f"  {place}: {message}", *rest]
        first[key] = len(lines) - 1
    return lines


def _entries(body: list[str]) -> list[tuple[list[str], list[str]]]:
    """Each warning's lines, with the tests that met it. An empty line ends one."""
    entries: list[tuple[list[str], list[str]]] = [([], [])]
    for line in body:
        tests, warning = entries[-1]
        if not line or line.startswith("-- Docs: https://docs.pytest.org/"):
            entries.append(([], []))
        elif not warning and _TEST.fullmatch(line):
            tests.append(line)
        else:
            warning.append(line)
    return entries


def _by_function(tests: list[str]) -> list[str]:
    """The cases of one test are counted, as pytest itself counts those of a file."""
    counts = Counter(test.partition("[")[0] for test in tests if "::" in test)
    names = ((test, test.partition("[")[0]) for test in tests)
    return list(
        dict.fromkeys(
            f"{name}: {counts[name]} warnings" if counts[name] > 1 else test for test, name in names
        )
    )


def blocks(name: str, body: list[Block]) -> list[Block]:
    """A section as it is shown."""
    for block in body if name == "PASSES" else ():
        block.lines = list(map(_short_rule, block.lines))
    return body if name in ("", UNOPENED) else under(Block([f"= {name} ="]), body)


def _short_rule(line: str) -> str:
    return (
        line[0] * 2 + line.strip(line[0]) + line[0] * 2 if is_title(line) or is_capture_rule(line) else line
    )
