"""What JavaScript's test runners share: V8 stacks, numbered source excerpts and trees of test names."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.failures import OWN, TRACE, Failure, trimmed, without_blanks
from shrink.filters.reducers.stacks import Frame, add_frames, counted

_FRAME = re.compile(r" ++(at |❯ )?[^\n]{1,600}(?::\d+:\d+\)?|\((?:<anonymous>|index \d+|native)\))(?: \{)?")
_EXCERPT = re.compile(r" ++(?:(?:> ++)?\d+ ?\||\|[ \t^]*$)")
_RUNNERS = ("jest-", "@jest/", "expect/", "vitest/", "@vitest/", "mocha/")
_DEEPEST_GROUP = 8


def parse(title: list[str], body: list[str], job: Job) -> Failure:
    failure = Failure(title)
    for kind, group in groupby(zip(_kinds(body), body, strict=True), lambda pair: pair[0]):
        lines = [line for _, line in group]
        if kind == "frame":
            frames = [Frame([line], "node_modules/" in line) for line in lines if not _is_machinery(line)]
            places = (_place(frame.lines[0]) for frame in frames if not frame.library)
            failure.cause = failure.cause or next(places, "")
            add_frames(failure, frames, job)
            if lines[-1].endswith("{") and _is_machinery(lines[-1]):  # the error's properties follow
                failure.add(OWN, [lines[-1].partition("at ")[0] + "{"])
        elif kind == "excerpt":
            failure.add(TRACE, _excerpt(lines, job))
        else:
            failure.add(OWN, trimmed(lines))
    return failure


def tighten(lines: list[str], job: Job) -> list[str]:
    """Text that is no test's report, such as console output and uncaught errors."""
    if any(line.endswith((")", "{")) or line[-1:].isdigit() for line in lines):
        lines = parse([], lines, job).lines()
    return without_blanks(lines)


def _kinds(lines: list[str]) -> list[str]:
    kinds: list[str] = []
    bare = False  # TAP lists frames under `stack:`, without `at`
    for line in lines:
        frame = _FRAME.fullmatch(line) if bare or " at " in line or " ❯ " in line else None
        if frame and (bare or frame[1]):
            kinds.append("frame")
        else:
            kinds.append("excerpt" if "|" in line and _EXCERPT.match(line) else "text")
            bare = line.endswith(" stack: |-")
    return kinds


def _is_machinery(frame: str) -> bool:
    """Whether the frame is node's own or the test runner's."""
    frame = frame.removesuffix(" {")
    package = frame.rpartition("node_modules/")[2] if "node_modules/" in frame else ""
    unplaced = not frame.rstrip(")").rpartition(":")[2].isdigit()
    return unplaced or _place(frame).startswith("node:") or package.startswith(_RUNNERS)


def _place(frame: str) -> str:
    return frame.removesuffix(" {").rpartition(" ")[2].strip("()")


def _excerpt(lines: list[str], job: Job) -> list[str]:
    """The line that failed, which is marked with `>` or has a caret below it."""
    pointers = {i for i, line in enumerate(lines) if line.lstrip().startswith("|")}
    marked = [line for i, line in enumerate(lines) if i + 1 in pointers or line.lstrip().startswith(">")]
    source = [line for i, line in enumerate(lines) if i not in pointers]
    if not marked:
        return lines
    kept = [] if job.aggressive else marked
    shorter = job.cut(source, counted(len(source) - len(kept), "source line"), kept)
    return lines if shorter is source and not any(line.lstrip().startswith(">") for line in kept) else shorter


def without_passed(text: str, mark: str) -> str:
    """Drop the lines of a tree that start with `mark`, and each heading that has nothing else under it."""
    passed = re.compile(rf"\n( ++){mark} [^\n]*+(?:\n\1{mark} [^\n]*+)*")
    heading = re.compile(rf"\n( ++)[^\n:]++\n\1  {mark} (?=\n(?!\1 ))")
    text = "\n" + text
    for _ in range(_DEEPEST_GROUP):
        text, count = heading.subn(rf"\n\1{mark} ", passed.sub(rf"\n\1{mark} ", text))
        if not count:
            break
    return passed.sub("", text)[1:]


def tighten_coverage(lines: list[str]) -> list[str]:
    """Istanbul's table, without its rules and padding."""
    return [
        re.sub(r"(?<! ) *+\| *+", "|", line).rstrip() if _is_coverage_row(line) else line
        for line in lines
        if not (line.startswith("---") and line.count("|") == 5 and not line.strip("-|"))
    ]


def _is_coverage_row(line: str) -> bool:
    cells = line.split("|") if line.count("|") == 5 else []
    return bool(cells) and all(cell.strip(" %").replace(".", "").isalnum() for cell in cells[1:5])
