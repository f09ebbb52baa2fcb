"""pytest: the header and passing tests go, and each failure is shown once, under its full test id."""

from __future__ import annotations

import re

from shrink.filters.blocks import Block, Filtered
from shrink.filters.formats import failures, passes
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split
from shrink.filters.tools.python import _pytest_sections as pytest_sections
from shrink.filters.tools.python._pytest_sections import REPORTS, TOTALS, UNOPENED, Section

_PERCENT = r" *+\[ *+\d++(?:%|/\d++)\]"
_TEST_ID = r"[^ \n:]++::[^ \n\[]++(?:\[[^\n]*\])?"
SIGNATURE = (
    rf"^(?:=+ (?:test session starts|short test summary info|FAILURES|ERRORS) =+|{TOTALS}"
    rf"|(?:[^ \n]++ )?[.sxXFE]++{_PERCENT}|{_TEST_ID} (?:PASSED|FAILED){_PERCENT}|\[gw\d+\] \[ *\d+%\] .*)$"
)


_PASSED = Noise(
    rf"{_TEST_ID}(?: <- [^ \n]++)? PASSED(?:{_PERCENT})?", rf"\[gw\d++\]{_PERCENT} PASSED {_TEST_ID} ?"
)
_NOISE = Noise(
    rf"(?:[^ \n]++ )?[.sx]++{_PERCENT}",
    r"platform \w+ -- Python [^ \n]+ pytest-[^ \n]+ pluggy-[^ \n]+(?: -- [^ \n]+)?",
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
_OWN_LINE = rf"{TOTALS}$|{_TEST_ID}|\[gw\d|collect(?:ed|ing) |.*%\]$|! .* !$"
_FAILED = ("FAILURES", "ERRORS", UNOPENED)
RUNS_TESTS = True
WATCHES = "--looponfail"
BREAKS = (b"________",)
# Its progress and summary name each failure again, and a warning or a frame may hold any word.
RESTATED = (
    r"E  |\S+::\S|(?:FAILED|ERROR) \S|\S+ (?:FAILED|ERROR)\b|\[gw\d"
    r"|collect(?:ed|ing) |\w+ = |>   |_+ |\S+:\d+: "
)


def reduce(text: str, job: Job) -> Filtered:
    keeps_names = passes.are_few(_passed(text), job)
    finished = re.search(rf"\n{TOTALS}\n", "\n" + text) is not None
    is_settled = finished and ("= short test summary" in text or not re.search(r"\d (?:failed|error)", text))
    sections = [
        (name, body) if name in REPORTS else _own_section(name, body, keeps_names, is_settled, job)
        for name, body in pytest_sections.read(split(text))
    ]
    if any(name in _FAILED for name, _ in sections):
        from shrink.filters.tools.python._pytest_reports import reduce_failures

        return reduce_failures(_joined(sections), finished, job)
    return [block for name, body in sections for block in pytest_sections.blocks(name, [Block(body)])]


def reopen(text: str) -> str | None:
    banner = re.match(
        r"(={3,} (?:FAILURES|ERRORS|short test summary info) ={3,}\n)|={3,} ", text[text.rfind("\n===") + 1 :]
    )
    return (banner[1] or "") if banner else None


def _passed(text: str) -> int:
    """pytest names passing tests only when an option, a variable or its settings ask it to."""
    totals = re.search(r"(\d{1,9}) passed", text[-500:])
    return int(totals[1]) if totals else text.count(" PASSED")


def _own_section(name: str, body: list[str], keeps_names: bool, is_settled: bool, job: Job) -> Section:
    if name.startswith("warnings summary"):
        return name, pytest_sections.shorten_warnings(body, job)
    if "coverage" in name:
        return name, [line for line in body if not _is_coverage_frame(line)]
    if name not in ("", "test session starts"):
        return name, failures.trimmed(body)
    text = _without_finished_starts(join(body))
    text = _NOISE.drop(text if keeps_names else passes.drop(text, _PASSED, job))
    lines = failures.unspaced(split(_SUPERSEDED.drop(text) if is_settled else text), _is_own)
    if 'File "' in text:  # a crash or an internal error
        from shrink.filters.formats import python_traces

        lines = python_traces.tighten(lines, job)
    lines = failures.shorten_runs([_without_percent(line) for line in lines], _is_skip, "skipped tests", job)
    return "", lines


def _joined(sections: list[Section]) -> list[Section]:
    """A session's start continues what stands before it."""
    joined = sections[:1]
    for name, body in sections[1:]:
        if not name and not joined[-1][0] and not _is_totals(body):
            joined[-1][1].extend(body)
        else:
            joined.append((name, body))
    return joined


def _is_totals(body: list[str]) -> bool:
    return bool(body) and re.fullmatch(TOTALS, body[0]) is not None


def _is_own(line: str) -> bool:
    return re.match(_OWN_LINE, line) is not None


def _without_percent(line: str) -> str:
    return line[:-6].rstrip() if line.endswith("%]") and "::" in line and line[-6:-5] == "[" else line


def _without_finished_starts(text: str) -> str:
    """xdist and subtests name a test as it starts. Where no result follows, that name shows what hangs."""
    if " \n" in text:
        text = re.sub(rf"(?m)^({_TEST_ID} )\n(?=\1[A-Z])", "", text)
    if "[gw" not in text:
        return text
    done = set(re.findall(r"%\] [A-Z]+ ([^\n]+)", text))
    return join([line for line in split(text) if line not in done])


def _is_coverage_frame(line: str) -> bool:
    return not line.strip("-") or (line.startswith("__") and " coverage: platform " in line)


def _is_skip(line: str) -> bool:
    return "::" in line and " SKIPPED" in line
