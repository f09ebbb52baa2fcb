"""`go test`: passing tests go. A package's `ok` line is the only verdict, so it stays unless one failed."""

from __future__ import annotations

import os
import re
from itertools import groupby

from shrink.filters.blocks import Block, Filtered, refilter
from shrink.filters.formats import causes, passes
from shrink.filters.formats.failures import Failure
from shrink.filters.formats.stacks import Frame, add_frames, is_installed
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

SIGNATURE = r"^(?:=== RUN   \w| *+--- (?:PASS|FAIL): [^ \n]+ \([\d.]+s\)$|(?:ok  |FAIL|\?   )\t[^ \n])"

_NOISE = Noise(r"PASS(?=\n(?:ok  \t|coverage: ))")
_UNTESTED = r"\?   \t[^ \t\n]+\t\[no test files\]"
_NONE_RAN = r"ok  \t[^ \t\n]+\t(?:[\d.]+s|\(cached\)) \[no tests to run\]"
_AFTER_A_PASS = Noise(_UNTESTED, rf"(?:testing: warning: no tests to run\n)?{_NONE_RAN}")
_AFTER_A_FAILURE = Noise(_UNTESTED, _NONE_RAN, r"ok  \t[^ \t\n]+\t(?:[\d.]+s|\(cached\))", "FAIL")
_BRIEF_TIME = r"(?m)^((?:ok  |FAIL)\t[^\t\n]+)\t0\.\d+s(?=\t|$)"
_PASSED = re.compile(r"ok  \t(\S+)(?:\t(?:\d\.\d+s|(\(cached\))))?")
_LOGGED = re.compile(r" +(\S+\.go:\d+): ")
_MANY_PACKAGES = 5


_EVENT = re.compile(r"=== (RUN|CONT|NAME|PAUSE) ++(\S*)")
_RESULT = re.compile(r"( *)--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)s\)")
_ANY_TEST = ""


_CALL = re.compile(r" *+(?:created by [^ ]+(?: in goroutine \d+)?|[^ ]+\([^()]*+\))")
_PLACE = re.compile(r"([\t ]++[^ ]+\.(?:go|s):\d+)(?: \+0x[0-9a-f]+)?(?: fp=0x\w+ sp=0x\w+ pc=0x\w+)?")
_MACHINERY = ("testing.", "runtime.", "panic(", "created by testing.", "created by time.goFunc")
RUNS_TESTS = True
BREAKS = (b"--- FAIL",)
RESTATED = "FAIL$"


def reduce(text: str, job: Job) -> Filtered:
    text = _NOISE.drop(text)
    if "\nFAIL\t" in "\n" + text:
        text = _AFTER_A_FAILURE.drop(text)
    elif re.search(r"(?m)^ok  \t[^\n\[]+$", text) and (
        "go" not in job.argv[:1] or "..." in "".join(job.argv)
    ):
        text = _AFTER_A_PASS.drop(text)
    items = _without_passes(_read_results(split(re.sub(_BRIEF_TIME, r"\1", text))), job)
    blocks: list[Block] = []
    for is_failure, run in groupby(items, lambda item: isinstance(item, Result) and item.outcome == "FAIL"):
        if is_failure:
            blocks += causes.fold([_failure(item) for item in run if isinstance(item, Result)], job)
        else:
            lines = [line for item in run for line in (item.lines() if isinstance(item, Result) else item)]
            blocks.append(Block(_other(lines, job)))
    if "go: downloading " not in text and "\n# " not in "\n" + text:
        return blocks
    from shrink.filters.tools.compiled import go

    return refilter(blocks, lambda open_text: go.reduce(open_text, job))


def _without_passes(items: list[Result | list[str]], job: Job) -> list[Result | list[str]]:
    """Only -v names passing tests. Past a few, subtests are counted instead, and past that all of them."""
    passed = [item for item in items if isinstance(item, Result) and item.outcome == "PASS"]
    if passes.are_few(len(passed), job):
        return items
    subtests = [result for result in passed if "/" in result.name]
    keeps_tests = passes.are_few(len(passed) - len(subtests), job)
    bare = [result for result in (subtests if keeps_tests else passed) if not result.log]
    note = counted(len(bare), "passing subtest" if keeps_tests else "passing test")
    marker = job.cut([result.line for result in bare], note)
    if len(marker) != 1 or marker == [result.line for result in bare]:
        return items
    end = items.index(bare[-1])
    gone = set(bare)
    kept = [item for item in items if isinstance(item, list) or item not in gone]
    # The marker waits for the end of its run of results, which would otherwise be folded as two.
    after = next((item for item in items[end:] if isinstance(item, list)), None)
    place = next((i for i, item in enumerate(kept) if item is after), len(kept))
    return [*kept[:place], marker, *kept[place:]]


def _failure(result: Result) -> Failure:
    failure = Failure([result.line])
    failure.add_message(result.log)
    starts = [i for i, line in enumerate(result.log) if _LOGGED.match(line)]
    if starts:  # what a test logged last is what failed it
        place, _, failure.message = "\n".join(result.log[starts[-1] :]).strip().partition(": ")
        failure.place = place
        if "Error Trace:" in failure.message:  # testify
            failure.message = failure.message.partition("Error:  ")[2].strip()
    return failure


def _other(lines: list[str], job: Job) -> list[str]:
    text = join(lines)
    if "oroutine " in text:
        lines = _tighten_stacks(lines, job)
    shown: list[str] = []
    for is_pass, group in groupby(lines, lambda line: _PASSED.fullmatch(line) is not None):
        run = list(group)
        shown += _gathered(run) if is_pass and len(run) >= _MANY_PACKAGES else run
    return shown


def _gathered(lines: list[str]) -> list[str]:
    """Packages that passed, with the start of their paths once."""
    packages = [found.groups() for line in lines if (found := _PASSED.fullmatch(line))]
    root = os.path.commonpath([path.lstrip("/") for path, _ in packages])
    rows: dict[str, list[str]] = {}
    for path, cached in packages:
        name = path.lstrip("/").removeprefix(root).lstrip("/") or "."
        rows.setdefault(f"ok {cached}" if cached else "ok  ", []).append(name)
    return [f"{verdict}\t{root}/: {' '.join(names)}" for verdict, names in rows.items()] if root else lines


class Result:
    __slots__ = ("line", "log", "name", "outcome")

    def __init__(self, found: re.Match[str]) -> None:
        self.outcome, self.name = found[2], found[3]
        self.line = found[0][: found.start(4) - 2] if found[4].startswith("0.") else found[0]
        self.log: list[str] = []

    def lines(self) -> list[str]:
        return [self.line, *self.log]


def _read_results(lines: list[str]) -> list[Result | list[str]]:
    """Results, and runs of other lines. A test with no result keeps its `=== RUN`, as it may hang."""
    items: list[Result | list[str]] = []
    running: dict[str, list[list[str]]] = {}  # each test's blocks: an `===` line and what followed it
    parent: str | None = _ANY_TEST  # the test whose subtests' results may follow
    for line in lines:
        last = items[-1] if items else None
        if line.startswith("=== ") and (event := _EVENT.fullmatch(line)):
            parent = None
            items.append(block := [line])
            running.setdefault(event[2], []).append(block)
        elif "--- " in line and (found := _RESULT.fullmatch(line)) and _is_result(found, parent):
            items.append(result := Result(found))
            parent = result.name.partition("/")[0]
            result.log = _claim(running.pop(result.name, []))
        elif isinstance(last, Result) and line.startswith("    "):
            last.log.append(line)
        elif isinstance(last, list):
            last.append(line)
        else:
            items.append([line])
    for blocks in running.values():
        for block in blocks[1:]:
            _drop_if_bare(block)
    return [item for item in items if item]


def _is_result(found: re.Match[str], parent: str | None) -> bool:
    """An indented result is a subtest's. Any other is part of a message."""
    if not found[1]:
        return True
    return parent is not None and "/" in found[3] and parent in (_ANY_TEST, found[3].partition("/")[0])


def _claim(blocks: list[list[str]]) -> list[str]:
    """Take a finished test's log from its blocks. Where the program printed too, nothing is moved."""
    log = [line for block in blocks for line in block[1:]]
    if all(line.startswith("    ") for line in log):
        for block in blocks:
            block.clear()
        return log
    for block in blocks:
        _drop_if_bare(block)
    return []


def _drop_if_bare(block: list[str]) -> None:
    if len(block) == 1:
        block.clear()


def _tighten_stacks(lines: list[str], job: Job) -> list[str]:
    roots = (line.strip().partition("/src/testing/") for line in lines if "/src/testing/testing.go:" in line)
    libraries = ("/pkg/mod/", *{f"{root}/src/" for root, _, _ in roots})
    kept: list[str] = []
    frames: list[Frame] = []
    i = 0
    while i <= len(lines):
        place = _PLACE.fullmatch(lines[i + 1]) if i + 1 < len(lines) and ":" in lines[i + 1] else None
        if place and _CALL.fullmatch(lines[i][:2000]):
            is_machinery = lines[i].lstrip().startswith(_MACHINERY) or "_testmain.go" in place[1]
            call = [lines[i], job.relative(place[1])]
            frames.append(Frame(call, is_installed(place[1], libraries, job), is_machinery))
            i += 2
            continue
        stack = Failure([])
        add_frames(stack, frames, job)
        kept += [*stack.lines(), *lines[i : i + 1]]
        frames = []
        i += 1
    return kept
