"""Vitest: passing files and tests, rules and timings go, and failures with one cause are folded."""

from __future__ import annotations

import re

from shrink.filters import errors
from shrink.filters.blocks import Filtered
from shrink.filters.formats import causes, failures, js_traces, passes
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise
from shrink.filters.text import join, split
from shrink.filters.tools.javascript.script_runner import NPM_NOTICE

SIGNATURE = (
    r"^(?: (?:RUN|DEV)  v\d| Test Files  \d|⎯+ Failed \w+ \d| [✓❯] [^\n(]+\.[cm]?[jt]sx? +\(\d+ tests?\b"
    r"| ✓ [^ \n]+\.[cm]?[jt]sx? > "
    r"|std(?:out|err) \| \S+\.[cm]?[jt]sx?(?: > |$))"
)

_PASSED = Noise(r" ✓ [^\n]+(?: \(\d+(?: tests?|\))| > )[^\n]*+|  ++✓ [^\n]+ \d+ms")
_NOISE = Noise(
    r" RUN  v[\d.]+ [^ \n]+|   Start at  [\d:]+|   Duration  [\d.]+m?s \([^\n()]+\)|⎯++(?:\[\d+/\d+\]⎯)?",
    r" +Coverage enabled with \w+| % Coverage report from \w+|·++",
    NPM_NOTICE,
)
_PRINTED = ("stdout | ", "stderr | ")
# What a test printed ends at an empty line that one of these follows.
_OWN_LINE = re.compile(
    r" [✓❯×↓] [^\n]*\.[cm]?[jt]sx?(?: \(\d+ tests?| > )|std(?:out|err) \| |⎯{5}| Test Files  | RUN  v"
    r"|  Snapshots  | % Coverage|[·x-]++$|> |⎯ "
)
_REPORT_END = re.compile(r"⎯{5,}+(?:\[\d+/\d+\]⎯| [A-Z][\w ]+ ⎯+)")
_MUCH_PRINTED = 20  # blocks
RUNS_TESTS = True
WATCHES = "-w"


def reduce(text: str, job: Job) -> Filtered:
    lines = split(text)
    totals = re.search(r" Tests  [^\n]*?(\d{1,9}) passed", text[-2000:])
    is_asked = passes.is_verbose(text, job, "verbose", "--reporter=verbose", "tree", "--reporter=tree")
    keeps_names = is_asked and passes.are_few(int(totals[1]) if totals else text.count(" ✓ "), job)
    reports = _reported_messages(lines)
    failed = set(re.findall(r" × (?:[^\n]* > )?([^\n]+?)(?: \d+ms)?\n", text)) | set(reports)
    # Few blocks are what somebody is debugging with. So is anything that a failing test printed.
    said: set[str] | None = set() if sum(map(text.count, _PRINTED)) > _MUCH_PRINTED else None

    def between(lines: list[str], job: Job) -> list[str]:
        shown: list[str] = []
        routine: list[list[str]] = []
        for block in [*_blocks(lines), [""]]:
            if not block[0].startswith(_PRINTED):
                block = _own(block, reports, keeps_names, job)
            elif (
                said is not None and not _is_news(block, said) and block[0].rpartition(" > ")[2] not in failed
            ):
                routine.append(block)
                continue
            else:
                block = js_traces.tighten(block, job)
            shown += block
        repeats = [line for block in routine for line in block]
        note = f"{counted(len(routine), 'console message')} of passing tests, like those shown"
        return shown + job.cut(repeats, note)

    return causes.fold_reports(lines, job, _title_size, _ends, js_traces.parse, between)


def _blocks(lines: list[str]) -> list[list[str]]:
    """What each test printed, under its heading, and the runs of Vitest's own lines between them."""
    blocks: list[list[str]] = [[""]]
    for line, following in zip(lines, [*lines[1:], "⎯ "], strict=True):
        if line.startswith(_PRINTED):
            blocks.append([line])
        elif not line and blocks[-1][0] and _OWN_LINE.match(following):
            blocks.append([""])
        else:
            blocks[-1].append(line)
    return blocks


def _is_news(block: list[str], said: set[str]) -> bool:
    wordings = set(map(errors.wording, block[1:])) - said
    said.update(wordings)
    return bool(wordings)


def _own(lines: list[str], reports: dict[str, set[str]], keeps_names: bool, job: Job) -> list[str]:
    if not any(lines):
        return []
    text = join(lines)
    lines = split(_NOISE.drop(text if keeps_names else passes.drop(text, _PASSED, job, "passing result")))
    lines = [
        f"⎯ {line.strip('⎯ ')} ⎯" if line.startswith("⎯") and line.endswith("⎯") else line
        for line in (_without_reported(lines, reports, job) if " × " in text else lines)
    ]
    lines = js_traces.tighten(failures.unspaced(lines, _OWN_LINE.match), job)
    lines = failures.shorten_runs(lines, lambda line: line.lstrip().startswith("↓ "), "skipped tests", job)
    return js_traces.tighten_coverage(lines)


def _without_reported(lines: list[str], reports: dict[str, set[str]], job: Job) -> list[str]:
    """Drop the early lines of each failure whose report says all of them again."""
    kept = []
    i = 0
    while i < len(lines):
        failed = re.fullmatch(r"( +× (.+)) \d+ms", lines[i]) if " × " in lines[i] else None
        end = i + 1
        if failed and "".join(lines[end : end + 1]).lstrip().startswith("→ "):
            while end < len(lines) and not re.match(r" +[✓❯×↓] | Test Files  |⎯", lines[end]):
                end += 1
        message = {line.strip().removeprefix("→ ") for line in lines[i + 1 : end]} - {""}
        said = reports.get(failed[2].rpartition(" > ")[2]) if failed else None
        if said is None or not message <= said:
            kept += [failed[1] if failed else lines[i], *lines[i + 1 : end]]
        i = end
    return kept


def _reported_messages(lines: list[str]) -> dict[str, set[str]]:
    """For each test's name, the lines of its report. The first is there without its error's type too."""
    reports: dict[str, set[str]] = {}
    said: set[str] | None = None
    for i, line in enumerate(lines):
        if line.startswith(" FAIL "):
            name = line.rpartition(" > ")[2]
            said = (
                said if said is not None and lines[i - 1].startswith(" FAIL ") else reports.get(name, set())
            )
            reports[name] = said
        elif line.startswith("⎯"):
            said = None
        elif said is not None:
            said.update((line.strip(), line.partition(": ")[2].strip()))
    return reports


def _title_size(lines: list[str], i: int) -> int:
    if not lines[i].startswith(" FAIL  ") or (i and lines[i - 1]):
        return 0
    end = i
    while end < len(lines) and lines[end].startswith(" FAIL  "):
        end += 1
    return end - i


def _ends(lines: list[str], i: int) -> bool:
    return lines[i].startswith("⎯") and _REPORT_END.fullmatch(lines[i]) is not None
