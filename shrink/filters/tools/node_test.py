"""`node --test`, whose default report is TAP in a pipe up to Node 22, and `spec` after that."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import failures, js_traces
from shrink.filters.reducers.failures import Failure
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

_TIME = r" \([\d.]+ms\)"
SIGNATURE = r"^(?: *+# Subtest: |[#ℹ] duration_ms \d| *+[✔✖] [^\n]+ \(\d+\.\d+ms\)$)"

_TAP_PASSED = (
    r"\n *+(?:# Subtest: [^\n]*+(?=\n *+(?:# Subtest: |ok \d|not ok \d))"
    r"|(?:ok \d++ - [^\n#]*+\n *+)?---\n *+duration_ms: [\d.]++(?:\n *+type: '\w++')?\n *+\.\.\.(?=\n))"
)
_NOISE = Noise(
    rf" *+✔ [^\n]+{_TIME}",
    r"TAP version \d+| *+1\.\.\d+|[#ℹ] (?:duration_ms [\d.]+|suites \d+|(?:cancelled|skipped|todo) 0)",
)
_ROUTINE_FIELD = re.compile(
    r"---|\.\.\.|duration_ms: [\d.]+|type: '\w+'|failureType: '(?:testCodeFailure|subtestsFailed)'"
    r"|code: 'ERR_(?:TEST_FAILURE|ASSERTION)'"
)
_REPRISE = "✖ failing tests:"


def reduce(text: str, job: Job) -> str:
    if "duration_ms: " in text:
        text = re.sub(_TAP_PASSED, "", "\n" + text)[1:]
    lines = split(_NOISE.drop(text))
    if "▶ " in text or "✖ " in text:
        lines = _spec_tree(lines)
    lines = failures.fold_reports(lines, job, _title_size, _ends, _parse, js_traces.tighten)
    return join(failures.shorten_runs(lines, lambda line: line.endswith(" # SKIP"), "skipped tests", job))


def _spec_tree(lines: list[str]) -> list[str]:
    """Drop suites that only passed, and the first copy of each report that is printed again at the end."""
    end = lines.index(_REPRISE) if _REPRISE in lines else len(lines)
    again = {line.strip() for line in lines[end:]}
    tree: list[str] = []
    repeated = False
    for line in lines[:end]:
        word = line.strip()
        if word.startswith(("▶ ", "✖ ", "ℹ ", "﹣ ")):
            repeated = word in again and word.startswith("✖ ")
            while tree and tree[-1].lstrip().startswith("▶ ") and _indent(tree[-1]) >= _indent(line):
                tree.pop()
        elif repeated and word in again:
            continue
        tree.append(line)
    return [re.sub(rf"{_TIME}$", "", line) if "✖ " in line else line for line in (*tree, *lines[end:])]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _title_size(lines: list[str], i: int) -> int:
    if lines[i].startswith("test at ") and "".join(lines[i + 1 : i + 2]).startswith("✖ "):
        return 2
    return int(lines[i].lstrip().startswith("not ok "))


def _ends(line: str) -> bool:
    return line.lstrip().startswith(("ok ", "# "))


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    margin = _indent(title[0]) + 2
    if len(title) == 1:
        body = [line for line in body if line[:margin].strip() or not _ROUTINE_FIELD.fullmatch(line, margin)]
    failure = js_traces.parse(title, body, job)
    if failure.parts and failure.parts[-1][1][-1].endswith(" stack: |-"):  # all its frames were node's own
        kind, lines = failure.parts.pop()
        failure.add(kind, list(lines[:-1]))
    return failure
