"""Vitest: passing files and tests, rules and timings go, and failures with one cause are folded."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import failures, js_traces
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

SIGNATURE = (
    r"^(?: (?:RUN|DEV)  v\d| Test Files  \d|⎯+ Failed \w+ \d| [✓❯] [^\n(]+\(\d+ tests?\b| ✓ [^ \n]+ > )"
)

_NOISE = Noise(
    r" ✓ [^\n]++|  ++✓ [^\n]+ \d+ms",
    r" RUN  v[\d.]+ [^ \n]+|   Start at  [\d:]+|   Duration  [\d.]+m?s \([^\n()]+\)|⎯++(?:\[\d+/\d+\]⎯)?",
    r" +Coverage enabled with \w+| % Coverage report from \w+|·++",
)


def reduce(text: str, job: Job) -> str:
    lines = split(_NOISE.drop(text))
    reported = {line.rpartition(" > ")[2] for line in lines if line.startswith(" FAIL ")}
    lines = [
        f"⎯ {line.strip('⎯ ')} ⎯" if line.startswith("⎯") and line.endswith("⎯") else line
        for line in lines
        if " × " not in line or _failed_name(line) not in reported
    ]
    lines = failures.fold_reports(lines, job, _title_size, _ends, js_traces.parse, js_traces.tighten)
    lines = failures.shorten_runs(lines, lambda line: line.lstrip().startswith("↓ "), "skipped tests", job)
    return join(js_traces.tighten_coverage(lines))


def _failed_name(line: str) -> str | None:
    failed = re.fullmatch(r" +× (.+) \d+ms", line)
    return failed[1].rpartition(" > ")[2] if failed else None


def _title_size(lines: list[str], i: int) -> int:
    end = i
    while end < len(lines) and lines[end].startswith(" FAIL "):
        end += 1
    return end - i


def _ends(line: str) -> bool:
    return line.startswith(("⎯", " Test Files ", "  Snapshots "))
