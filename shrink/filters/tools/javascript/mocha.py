"""Mocha: passing tests go, and failures with one cause are folded."""

from __future__ import annotations

import re

from shrink.filters.blocks import Block, Filtered
from shrink.filters.formats import causes, failures, js_traces, passes
from shrink.filters.job import Job
from shrink.filters.text import join, split

# Ticks could be any script's.
SIGNATURE = r"^(?:  \d+ passing \(\d+m?[sm]\)$|[>$] (?:[^\n]* )?_?mocha(?: |$))"

_NUMBER = re.compile(r" {2,}+(\d+)\) ")
_LONGEST_TITLE = 10
_AFTER_REPORTS = ("-----", "npm ", "error Command failed", " ELIFECYCLE", "make")
RUNS_TESTS = True
WATCHES = "-w"


def reduce(text: str, job: Job) -> Filtered:
    failing = re.search(r"^  \d+ failing$", text, re.MULTILINE)
    tree, reports = (text[: failing.start()], split(text[failing.start() :])) if failing else (text, [])
    mark = "✔" if " ✔ " in tree else "✓"
    reported = {_number(line) for i, line in enumerate(reports) if _title_size(reports, i)}
    if reported and passes.are_counted_later(job):
        tree = join([_settled(line, mark) if _number(line) in reported else line for line in split(tree)])
    lines = _between(split(js_traces.without_passed(tree, mark, job)), job)
    return [Block(lines), *causes.fold_reports(reports, job, _title_size, _ends, js_traces.parse, _between)]


def _between(lines: list[str], job: Job) -> list[str]:
    lines = failures.unspaced(lines, lambda line: re.match(r"  \d+ (?:passing|pending|failing)|> ", line))
    return js_traces.tighten_coverage(js_traces.tighten(lines, job))


def _number(line: str) -> str:
    numbered = _NUMBER.match(line)
    return numbered[1] if numbered else ""


def _settled(line: str, mark: str) -> str:
    return f"{line[: len(line) - len(line.lstrip())]}{mark} "


def _title_size(lines: list[str], i: int) -> int:
    """A title is the numbered suite, then a line for each level down to the test, which ends in a colon."""
    if lines[i].startswith("   ") or not _number(lines[i]):
        return 0
    title = lines[i : i + _LONGEST_TITLE]
    return next((size for size, line in enumerate(title, 1) if line.endswith(":")), 0)


def _ends(lines: list[str], i: int) -> bool:
    return lines[i].startswith(_AFTER_REPORTS) and not lines[i - 1]
