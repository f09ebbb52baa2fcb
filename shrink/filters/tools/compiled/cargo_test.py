"""`cargo test`: the build is filtered as any other, passing tests go, and each failure is named once."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered, refilter
from shrink.filters.formats import causes, failures, passes
from shrink.filters.formats.failures import OWN, Failure
from shrink.filters.formats.stacks import Frame, add_frames
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

_TARGET = r"     Running (?:unittests )?[^ \n]+ \([^ \n]+\)|   Doc-tests [\w-]+"
SIGNATURE = rf"^(?:test result: (?:ok|FAILED)\. \d|test [^\n]+ \.\.\. (?:ok|FAILED)$|(?:{_TARGET})$)"


_PASSED = Noise(r"test [^\n]+ \.\.\. ok")
_HINTS = (
    "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace",
    "note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.",
)
_NOISE = Noise(
    r"running \d+ tests?|[.i]++ \d+/\d+|[.i]++(?=\ntest result: )",
    *map(re.escape, _HINTS),
    r"    Finished (?:`\w+` profile|test|release) \[[\w +]+\] target\(s\) in [\d.ms ]+"
    r"(?=\n(?:     Running |   Doc-))",
    r"all doctests ran in [\d.]+s; merged doctests compilation took [\d.]+s",
)
_NO_TESTS = Noise(r"test result: ok\. 0 passed; 0 failed(?:; \d+ filtered out)?")
_ZEROS = r"; (?:0 (?:ignored|measured|filtered out)|finished in \d\.\d+s)"
_NAMINGS = ("    {}", "test {} ... FAILED", "test {} - should panic ... FAILED", "{} --- FAILED")
_OWN_STARTS = (
    "test ",
    "failures:",
    "successes:",
    "     Running ",
    "   Doc-tests ",
    "error",
    "warning: ",
    "\0",
)
_LIST_ENDS = ("test result: ", "failures:")
_PANIC_NOTES = ("note: test did not panic", " expected substring: ")
_RUNTIME = ("/rustc/", "/rustlib/src/rust/")
RUNS_TESTS = True
BREAKS = (b"---- ",)
RESTATED = r"test result: |test .* FAILED$|.* --- FAILED$|thread '.*panicked at |Some errors have detailed"


def reduce(text: str, job: Job) -> Filtered:
    passed = sum(map(int, re.findall(r"\ntest result: \w+\. (\d{1,9}) passed", text))) or text.count(" ok\n")
    keeps_names = passes.is_verbose(text, job, "-v", "-vv", "--verbose") and passes.are_few(passed, job)
    has_tests = re.search(r" (?:passed|failed)(?<=\d.{7})(?<!\D0.{7})", text) is not None
    if not keeps_names and "---- " not in text:  # no report, whose text might look the same
        text = passes.drop(text, _PASSED, job)
    lines = split(text)
    names = {_name(line) for line in lines if line.startswith("---- ")} - {""}
    repeats = {form.format(name) for name in names for form in _NAMINGS}

    def between(lines: list[str], job: Job) -> list[str]:
        own = join(_without_repeated_names(lines, repeats))
        own = _NOISE.drop(own if keeps_names else passes.drop(own, _PASSED, job))
        own = re.sub(r"(?m)^test result: [^\n]+", lambda found: re.sub(_ZEROS, "", found[0]), own)
        own = _NO_TESTS.drop(own) if has_tests else own
        lines = _without_quiet_targets(split(own), job)
        return lines if _is_a_build(own) else _unspaced(lines)

    blocks = causes.fold_reports(lines, job, _title_size, _ends, _parse, between)
    if _is_a_build(text):
        from shrink.filters.tools.compiled import cargo

        blocks = refilter(blocks, lambda open_text: cargo.reduce(open_text, job))
    for block in blocks:
        block.lines = _unspaced(block.lines) if block.is_plain else block.lines
    return blocks


def reopen(text: str) -> str | None:
    place = text.rfind("\nfailures:\n")
    return None if place < 0 else "failures:\n\n" * text.startswith("\nfailures:\n\n---- ", place)


def _unspaced(lines: list[str]) -> list[str]:
    return failures.unspaced(lines, lambda line: line.startswith(_OWN_STARTS))


def _without_quiet_targets(lines: list[str], job: Job) -> list[str]:
    """A target's name stays only where something other than success follows it."""
    kept = []
    for i, line in enumerate(lines):
        if line.startswith("   ") and re.fullmatch(_TARGET, line):
            following = next((text for text in lines[i + 1 : i + 6] if text), "")
            if following.startswith(("test result: ok", "   ", "error: ")):
                continue
            if not following and job.status == 0:
                continue
        kept.append(line)
    return kept


def _is_a_build(text: str) -> bool:
    return any(sign in text for sign in ("Compiling ", "Checking ", ".rs:", "Download", "Updating "))


def _name(title: str) -> str:
    return title[5:-12] if title.startswith("---- ") and title.endswith(" stdout ----") else ""


def _without_repeated_names(lines: list[str], repeats: set[str]) -> list[str]:
    """Drop the progress line and the closing list's entry of each failure whose report is here."""
    kept: list[str] = []
    listed: list[str] = []
    for line in lines:
        if line.startswith("test result: ") and kept[-2:] == ["failures:", ""]:
            del kept[-2:]
        elif listed and line.startswith("test result: "):  # the list names all failures, or none
            kept[-1:-1] = listed
        if line == "failures:" and kept[-2:] == [line, ""]:
            continue  # with --nocapture, no report lies between the two
        if line not in repeats:
            kept.append(line)
        listed += [line] if line in repeats and line[0] == " " else []
        listed = [] if line.startswith("test result: ") else listed
    return kept


def _title_size(lines: list[str], i: int) -> int:
    """A title follows an empty line, or the note on a test that should have panicked."""
    return int(bool(_name(lines[i])) and (not i or not lines[i - 1] or lines[i - 1].startswith(_PANIC_NOTES)))


def _ends(lines: list[str], i: int) -> bool:
    """Whether the closing list of names starts here. A test may print the same words."""
    if lines[i] not in ("failures:", "successes:") or lines[i - 1]:
        return False
    end = i + 1
    while end < len(lines) and lines[end].startswith("    "):
        end += 1
    after = lines[end : end + 2]
    return end > i + 1 and not any(after[:1]) and "".join(after[1:] or _LIST_ENDS).startswith(_LIST_ENDS)


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    name = _name(title[0])
    failure = Failure([f"-- {name}"])
    body = failures.trimmed([line for line in body if line not in _HINTS], spacing=2)
    printed: list[str] = []
    frames: list[Frame] = []
    i = 0
    while i < len(body):
        line, following = body[i], "".join(body[i + 1 : i + 2])
        if following.startswith("             at ") and re.match(r" +\d+: ", line):
            failure.add_message(printed)
            printed = []
            is_machinery = any(folder in following for folder in _RUNTIME)
            frames.append(Frame([line, following], "/registry/src/" in following, is_machinery))
            i += 2
            continue
        add_frames(failure, frames, job)
        frames = []
        panic = re.fullmatch(r"thread '([^']*)' (?:\(\d+\) )?(panicked at ([^ ]+):)", line)
        if panic and not failure.place:
            failure.place, failure.message = panic[3], following
            failure.add(OWN, printed[:-1] if printed[-1:] == [""] else printed)
            printed = []
        printed.append(panic[2] if panic and panic[1] in (name, "main") else line)
        i += 1
    add_frames(failure, frames, job)
    failure.add_message(printed)
    return failure
