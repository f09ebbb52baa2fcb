"""`node --test`, whose default report is TAP in a pipe up to Node 22, and `spec` after that."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats import causes, failures, js_traces, passes
from shrink.filters.formats.failures import Failure
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

_TIME = r" \([\d.]+ms\)"
SIGNATURE = (
    r"^(?: *+# Subtest: [^\n]*\n *+(?:not )?ok \d+ - [^\n]*\n *+---\n *+duration_ms: |[#ℹ] duration_ms \d"
    r"|[>$] (?:[^\n]* )?(?:node|tsx) (?:[^\n]* )?--test\b)"
)

_TAP_PASSED = (
    r"\n *+(?:# Subtest: [^\n]*+(?=\n *+(?:# Subtest: |ok \d))"
    r"|(?:ok \d++ - [^\n#]*+\n *+)?---\n *+duration_ms: [\d.]++(?:\n *+type: '\w++')?\n *+\.\.\.(?=\n))"
)
_PASSED = Noise(
    rf" *+✔ [^\n]+{_TIME}",
    r"(?: *+# Subtest: [^\n]*+\n)? *+ok \d++ - [^\n#]*+\n *+---\n *+duration_ms: [\d.]++"
    r"(?:\n *+type: '\w++')?\n *+\.\.\.",
)
_NOISE = Noise(
    rf" *+✔ [^\n]+{_TIME}",
    r"TAP version \d+| *+1\.\.\d+|[#ℹ] (?:duration_ms [\d.]+|suites \d+|(?:cancelled|skipped|todo) 0)",
)
_ROUTINE_FIELD = re.compile(
    r"---|\.\.\.|duration_ms: [\d.]+|type: '\w+'|failureType: '(?:testCodeFailure|subtestsFailed)'"
    r"|code: 'ERR_(?:TEST_FAILURE|ASSERTION)'"
)
_MARKS = ("▶ ", "✖ ", "✔ ", "ℹ ", "﹣ ")
_REPRISE = "✖ failing tests:"
RUNS_TESTS = True
COMMAND = "node --test"


def reduce(text: str, job: Job) -> Filtered:
    lines = split(text)
    again = {line.strip() for line in lines[lines.index(_REPRISE) :]} if _REPRISE in lines else set()

    def between(lines: list[str], job: Job) -> list[str]:
        if not passes.are_counted_later(job):
            lines = split(passes.drop(join(lines), _PASSED, job))
        if "duration_ms: " in text:
            lines = split(re.sub(_TAP_PASSED, "", "\n" + join(lines))[1:])
        lines = failures.unspaced(_tree(lines, again, job), lambda line: line.lstrip().startswith(_MARKS))
        lines = js_traces.tighten(lines, job)
        return failures.shorten_runs(lines, lambda line: line.endswith(" # SKIP"), "skipped tests", job)

    reports = _Reports()
    return causes.fold_reports(lines, job, reports.title_size, reports.ends, _parse, between)


def _tree(lines: list[str], again: set[str], job: Job) -> list[str]:
    """Drop what only passed, and the first copy of each report that is printed `again` at the end."""
    tree: list[str] = []
    failed: int | None = None  # the indent of the failed test whose message this may be
    is_repeated = False
    for i, line in enumerate(lines):
        word = line.strip()
        if failed is not None and (not word or _indent(line) > failed):
            tree += [] if is_repeated and word in again else [line]
            continue
        failed = _indent(line) if word.startswith("✖ ") else None
        is_repeated = word in again
        if word.startswith(_MARKS):
            while tree and tree[-1].lstrip().startswith("▶ ") and _indent(tree[-1]) >= _indent(line):
                tree.pop()
        is_announcement = word.startswith("# Subtest: ") and i == len(lines) - 1 and job.status is not None
        if not _NOISE.matches(line) and not is_announcement:
            tree.append(line if failed is None else re.sub(rf"{_TIME}$", "", line))
    return tree


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _Reports:
    """A report holds whatever is indented further than its title."""

    def __init__(self) -> None:
        self._margin: int | None = None

    def title_size(self, lines: list[str], i: int) -> int:
        line = lines[i]
        if self._margin is not None and _indent(line) > self._margin:
            return 0
        is_spec = line.startswith("test at ") and "".join(lines[i + 1 : i + 2]).startswith("✖ ")
        if is_spec or line.lstrip().startswith("not ok "):
            self._margin = _indent(line)
            return 2 if is_spec else 1
        return 0

    def ends(self, lines: list[str], i: int) -> bool:
        if lines[i].strip() and _indent(lines[i]) <= (self._margin or 0):
            self._margin = None
        return self._margin is None


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    if len(title) == 2:
        return js_traces.parse([job.relative(title[0]), re.sub(rf"{_TIME}$", "", title[1])], body, job)
    margin = _indent(title[0]) + 2
    routine = [line for line in body if not line[:margin].strip() and _ROUTINE_FIELD.fullmatch(line, margin)]
    fields = [line for line in body if line not in routine]
    placed = [job.relative(line) if line.startswith("location: ", margin) else line for line in fields]
    failure = js_traces.parse(title, placed, job)
    failure.message = re.sub(r"\Alocation: .*\n *(?:error: (?:\|-\n *)?)?", "", failure.message)
    return failure
