"""What JavaScript's test runners share: V8 stacks, numbered source excerpts and trees of test names."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.formats import passes
from shrink.filters.formats.failures import OWN, TRACE, Failure, trimmed
from shrink.filters.formats.stacks import Frame, add_frames, is_installed
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise

_FRAME = re.compile(r" ++(at |❯ )?[^\n]{1,600}(?::\d+:\d+\)?|\((?:<anonymous>|index \d+|native)\))(?: \{)?")
_EXCERPT = re.compile(r" *+(?:(?:> ++)?\d+ ?\||\|[ \t^]*$)")
_RUNNERS = ("jest-", "@jest/", "expect/", "vitest/", "@vitest/", "mocha/")
_RUNTIMES = ("node:", "unknown:", "native:")  # the last two are Bun's
_DEEPEST_GROUP = 8
_TEXT, _STACK, _SOURCE = "text", "stack", "source"


def parse(title: list[str], body: list[str], job: Job) -> Failure:
    failure = Failure(title)
    for kind, lines in _pieces(body):
        if kind == _STACK:
            _add_stack(failure, lines, job)
        elif kind == _SOURCE:
            failure.add(TRACE, _excerpt(lines, job))
        else:
            failure.add_message(trimmed(lines))
    return failure


def tighten(lines: list[str], job: Job) -> list[str]:
    """Text that is no test's report, such as console output. Only its stacks and excerpts change."""
    if not any(" at " in line or " ❯ " in line for line in lines):
        return lines
    return [
        line
        for kind, piece in _pieces(lines)
        for line in (piece if kind == _TEXT else parse([], piece, job).lines())
    ]


def _pieces(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Runs of text, frames and source. Numbered lines that point at nothing are text."""
    pieces: list[tuple[str, list[str]]] = []
    for kind, group in groupby(zip(_kinds(lines), lines, strict=True), lambda pair: pair[0]):
        run = [line for _, line in group]
        kind = _TEXT if kind == _SOURCE and not any(map(_is_pointer, run)) else kind
        if kind == _TEXT and pieces and pieces[-1][0] == _TEXT:
            pieces[-1][1].extend(run)
        else:
            pieces.append((kind, run))
    return pieces


def _add_stack(failure: Failure, lines: list[str], job: Job) -> None:
    frames = [_frame(line, job) for line in lines]
    places = (_place(frame.lines[0]) for frame in frames if not frame.library)
    failure.place = failure.place or next(places, "")
    add_frames(failure, frames, job)
    if lines[-1].endswith("{") and not failure.parts[-1][1][-1].endswith(
        "{"
    ):  # the error's properties follow
        failure.add(OWN, [lines[-1].partition("at ")[0] + "{"])


def _frame(line: str, job: Job) -> Frame:
    path = line.replace(f"file://{job.folder}/", f"{job.folder}/") if job.folder else line
    return Frame([job.relative(path)], is_installed(path, ("node_modules/",), job), _is_machinery(line))


def _kinds(lines: list[str]) -> list[str]:
    kinds: list[str] = []
    bare = False  # TAP lists frames under `stack:`, without `at`
    for line in lines:
        frame = _FRAME.fullmatch(line) if bare or " at " in line or " ❯ " in line else None
        if frame and (bare or frame[1]):
            kinds.append(_STACK)
        else:
            kinds.append(_SOURCE if "|" in line and _EXCERPT.match(line) else _TEXT)
            bare = line.endswith(" stack: |-")
    return kinds


def _is_machinery(frame: str) -> bool:
    """Whether the frame is node's own or the test runner's."""
    frame = frame.removesuffix(" {")
    package = frame.rpartition("node_modules/")[2] if "node_modules/" in frame else ""
    unplaced = not frame.rstrip(")").rpartition(":")[2].isdigit()
    return unplaced or _place(frame).startswith(_RUNTIMES) or package.startswith(_RUNNERS)


def _place(frame: str) -> str:
    return frame.removesuffix(" {").rpartition(" ")[2].strip("()")


def _is_pointer(line: str) -> bool:
    return line.lstrip().startswith("|") and "^" in line


def _excerpt(lines: list[str], job: Job) -> list[str]:
    """The line that failed, which is marked with `>` or has a caret below it, and a caret inside it."""
    pointers = {i for i, line in enumerate(lines) if line.lstrip().startswith("|")}
    marked = {i for i, line in enumerate(lines) if i + 1 in pointers or line.lstrip().startswith(">")}
    telling = {i for i in pointers if i and _picks_out_a_part(lines[i], lines[i - 1])}
    kept = [] if job.aggressive else [lines[i] for i in sorted(marked | telling)]
    gone = len(lines) - len(pointers) - (0 if job.aggressive else len(marked))
    return job.cut(lines, counted(gone, "source line"), kept)


def without_passed(text: str, mark: str, job: Job) -> str:
    """Drop the lines of a tree that start with `mark`, and each heading that has nothing else under it."""
    if not passes.are_counted_later(job):
        return passes.drop(text, Noise(rf" ++{mark} [^\n]++"), job)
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
    if not any(line.startswith("File ") and "| % Stmts" in line for line in lines):
        return lines
    return [
        re.sub(r"(?<! ) *+\| *+", "|", line).rstrip() if _is_coverage_row(line) else line
        for line in lines
        if not (line.startswith("---") and line.count("|") == 5 and not line.strip("-|"))
    ]


def _is_coverage_row(line: str) -> bool:
    cells = line.split("|") if line.count("|") == 5 else []
    return bool(cells) and all(cell.strip(" %").replace(".", "").isalnum() for cell in cells[1:5])


def _picks_out_a_part(pointer: str, source: str) -> bool:
    """Not at the start of a statement, nor at a matcher or an error, which the message names."""
    before = source[: pointer.find("^")].partition("|")[2]
    return bool(before.strip()) and not any(
        word in source for word in ("expect(", "assert", "console.", "throw ")
    )
