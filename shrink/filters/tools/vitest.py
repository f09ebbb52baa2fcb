"""Vitest: passing files and tests, rules and timings go, and failures with one cause are folded."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import failures, js_traces
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split
from shrink.filters.tools.script_runner import NPM_NOTICE

SIGNATURE = (
    r"^(?: (?:RUN|DEV)  v\d| Test Files  \d|⎯+ Failed \w+ \d| [✓❯] [^\n(]+\(\d+ tests?\b| ✓ [^ \n]+ > )"
)

_NOISE = Noise(
    r" ✓ [^\n]++|  ++✓ [^\n]+ \d+ms",
    r" RUN  v[\d.]+ [^ \n]+|   Start at  [\d:]+|   Duration  [\d.]+m?s \([^\n()]+\)|⎯++(?:\[\d+/\d+\]⎯)?",
    r" +Coverage enabled with \w+| % Coverage report from \w+|·++",
    NPM_NOTICE,
)


def reduce(text: str, job: Job) -> str:
    lines = split(_NOISE.drop(text))
    lines = [
        f"⎯ {line.strip('⎯ ')} ⎯" if line.startswith("⎯") and line.endswith("⎯") else line
        for line in (_without_reported(lines) if " × " in text else lines)
    ]
    lines = failures.fold_reports(lines, job, _title_size, _ends, js_traces.parse, js_traces.tighten)
    lines = failures.shorten_runs(lines, lambda line: line.lstrip().startswith("↓ "), "skipped tests", job)
    return join(js_traces.tighten_coverage(lines))


def _without_reported(lines: list[str]) -> list[str]:
    """Drop the early line of each failure whose report is here, with the message that the report repeats."""
    names = {line.rpartition(" > ")[2] for line in lines if line.startswith(" FAIL ")}
    said = {part for line in _reported_messages(lines) for part in (line, line.partition(": ")[2])}
    kept = []
    reported = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if failed := " × " in line and re.fullmatch(r"( +× (.+)) \d+ms", line):
            message = _message(following)
            reported = failed[2].rpartition(" > ")[2] in names and (not message or message in said)
            kept += [] if reported else [failed[1]]
        elif not (reported and line and (_message(line) or line) in said):
            reported = False
            kept.append(line)
    return kept


def _reported_messages(lines: list[str]) -> list[str]:
    """The lines between each report's title and its first indented line."""
    found = []
    inside = False
    for line in lines:
        inside = line.startswith(" FAIL ") or (inside and line[:1] != " ")
        if inside:
            found.append(line)
    return found


def _message(line: str) -> str:
    return line.partition("→ ")[2] if line.lstrip().startswith("→ ") else ""


def _title_size(lines: list[str], i: int) -> int:
    end = i
    while end < len(lines) and lines[end].startswith(" FAIL "):
        end += 1
    return end - i


def _ends(line: str) -> bool:
    return line.startswith(("⎯", " Test Files ", "  Snapshots "))
