"""pytest: the header and passing tests go, and each failure is shown once, under its full test id."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

_PERCENT = r" *+\[ *+\d++(?:%|/\d++)\]"
_TEST_ID = r"[^ \n:]++::[^ \n\[]++(?:\[[^\n]*\])?"
_TOTALS = (
    r"(?:=+ )?(?:\d+ [a-z ]{4,24}(?:, \d+ [a-z ]{4,24}){0,9}|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?"
)
SIGNATURE = (
    rf"^(?:=+ (?:test session starts|short test summary info|FAILURES|ERRORS) =+|{_TOTALS}"
    rf"|(?:[^ \n]++ )?[.sxXFE]++{_PERCENT}|{_TEST_ID} (?:PASSED|FAILED){_PERCENT}|\[gw\d+\] \[ *\d+%\] .*)$"
)

_NOISE = Noise(
    rf"{_TEST_ID}(?: <- [^ \n]++)? PASSED(?:{_PERCENT})?",
    rf"\[gw\d++\]{_PERCENT} PASSED {_TEST_ID} ?",
    rf"(?:[^ \n]++ )?[.sx]++{_PERCENT}",
    r"=+ test session starts =+|platform \w+ -- Python [^ \n]+ pytest-[^ \n]+ pluggy-[^ \n]+(?: -- [^ \n]+)?",
    r"(?:rootdir|configfile|cachedir): [^ \n]+|(?:testpaths|plugins): [^ \n,]++(?:, [^ \n,]++)*",
    r"asyncio: mode=[\w.=, ]+|created: \d+/\d+ workers?|scheduling tests via \w+|bringing up nodes\.\.\.",
    r"hypothesis profile 'default'(?: -> database=[^ \n]+)?|benchmark: [\d.]+ \(defaults: [^\n]+\)",
    r"-- Docs: https://docs\.pytest\.org/[^ \n]+",
)
# Until the totals have come, these lines are the only sign of what failed and how far the run got.
_SUPERSEDED = Noise(
    rf"(?:[^ \n]++ )?[.sxXFER]++{_PERCENT}",
    r"(?:collecting \.\.\. )?collected [1-9]\d* items?(?: / \d+ (?:deselected|selected|errors?))*",
    r"\d+ workers? \[\d+ items?\]",
)
# `[^ ]` is ten times as fast as `[^ \n]`, which matters in a batch that is all passing tests.
_PASSING_RUN = r"(?:\n[^ ]{1,300}+ PASSED ++\[[ 1][ \d]\d%\](?=\n))++"
_BULK = 100_000
_REPORTS = ("FAILURES", "ERRORS", "PASSES", "XFAILURES")
_AFTER_REPORTS = ("XPASSES", "warnings summary", "short test summary", "slowest", "tests coverage")
_MANY_LINES = 20
_NARROWEST = 40  # the least width that pytest pads a banner to


def reduce(text: str, job: Job) -> str:
    if len(text) > _BULK and text.endswith("%]\n"):
        text = re.sub(_PASSING_RUN, _unless_mixed, "\n" + text)[1:]
    if "[gw" in text:
        text = _without_finished_starts(text)
    text = _NOISE.drop(text)
    finished = re.search(rf"\n{_TOTALS}\n", "\n" + text) is not None
    if finished and ("= short test summary" in text or not re.search(r"\d (?:failed|error)", text)):
        text = _SUPERSEDED.drop(text)
    if 'File "' in text:  # a crash, an internal error or --tb=native
        from shrink.filters.reducers import python_traces

        text = join(python_traces.tighten(split(text), job))
    sections = _sections(split(text))
    if any(name in ("FAILURES", "ERRORS") for name, _ in sections):
        from shrink.filters.reducers.pytest_report import reduce_failures

        sections = reduce_failures(sections, finished, job)
    lines: list[str] = []
    for name, body in sections:
        if name.startswith("warnings summary"):
            from shrink.filters.reducers import pytest_warnings

            body = pytest_warnings.shorten(body, job)
        elif name == "PASSES":
            body = [_short_rule(line) for line in body]
        elif not name and len(body) > _MANY_LINES:
            from shrink.filters.reducers.failures import shorten_runs

            body = shorten_runs(body, _is_skip, "skipped tests", job)
        lines += [f"= {name} ="] if name else []
        lines += body
    return join(lines)


def _unless_mixed(run: re.Match[str]) -> str:
    """A run with more lines than results has taken in a line of something else."""
    text = run[0]
    return "" if text.count("\n") == text.count(" PASSED") else text


def _without_finished_starts(text: str) -> str:
    """xdist names a test as it starts. Where no result follows, that name shows what hangs."""
    done = set(re.findall(r"%\] [A-Z]+ ([^\n]+)", text))
    return join([line for line in split(text) if line not in done])


def _sections(lines: list[str]) -> list[tuple[str, list[str]]]:
    """The report by its `=== name ===` banners. The totals, like the start, have no name."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    captured = False
    for line in lines:
        name, body = sections[-1]
        if line[:1] in "=0123456789" and re.fullmatch(_TOTALS, line):
            sections.append(("", [line.strip("= ")]))
        elif line[:1] in "=-" and (banner := _banner(line, captured and name in _REPORTS)):
            sections.append((banner, []))
        elif line.startswith("!!!") and line.endswith("!!!") and line.strip("! "):
            sections.append(("", [f"! {line.strip('! ')} !"]))
        elif name in _REPORTS:
            captured = " Captured " in line or (captured and not line.startswith("_" * 8))
            body.append(line)
        elif line.endswith("%]") and "::" in line and line[-6:-5] == "[":
            body.append(line[:-6].rstrip())
        elif line and not ("coverage" in name and _is_coverage_frame(line)):
            body.append(line)
    return sections


def _banner(line: str, captured: bool) -> str:
    """The name of the section that this line starts. A test's captured output may hold banners of its own."""
    if line.startswith("---") and " coverage: platform " in line:
        return "coverage"
    ruled = len(line) >= _NARROWEST and line.startswith("===") and line.endswith("===")
    name = line.strip("= ") if ruled else ""
    return name if not captured or name.startswith((*_REPORTS, *_AFTER_REPORTS)) else ""


def _is_coverage_frame(line: str) -> bool:
    return not line.strip("-") or (line.startswith("__") and " coverage: platform " in line)


def _short_rule(line: str) -> str:
    ruled = len(line) >= _NARROWEST and line[0] == line[-1] and line[0] in "-_"
    title = line.strip(line[0]) if ruled else ""
    return line[0] * 2 + title + line[0] * 2 if title[:1] == title[-1:] == " " else line


def _is_skip(line: str) -> bool:
    return "::" in line and " SKIPPED" in line
