"""`cargo test`: the build is filtered as any other, passing tests go, and each failure is named once."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import failures
from shrink.filters.reducers.failures import OWN, Failure
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.stacks import Frame, add_frames
from shrink.filters.reducers.text import join, split

_TARGET = r"     Running (?:unittests )?[^ \n]+ \([^ \n]+\)|   Doc-tests [\w-]+"
SIGNATURE = rf"^(?:test result: (?:ok|FAILED)\. \d|test [^\n]+ \.\.\. (?:ok|FAILED)$|(?:{_TARGET})$)"

_NOISE = Noise(
    r"test [^\n]+ \.\.\. ok|running \d+ tests?|[.i]++ \d+/\d+|[.i]++(?=\ntest result: )",
    r"note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace",
    r"note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace\.",
    r"    Finished (?:`\w+` profile|test|release) \[[\w +]+\] target\(s\) in [\d.ms ]+"
    r"(?=\n(?:     Running |   Doc-))",
    r"all doctests ran in [\d.]+s; merged doctests compilation took [\d.]+s",
)
_NO_TESTS = Noise(r"test result: ok\. 0 passed; 0 failed(?:; \d+ filtered out)?")
_ZEROS = r"; (?:0 (?:ignored|measured|filtered out)|finished in \d\.\d+s)"
_RUNTIME = ("/rustc/", "/rustlib/src/rust/")


def reduce(text: str, job: Job) -> str:
    text = re.sub(r"(?m)^test result: [^\n]+", lambda found: re.sub(_ZEROS, "", found[0]), _NOISE.drop(text))
    if re.search(r"[1-9]0* (?:passed|failed)", text):
        text = _NO_TESTS.drop(text)
    lines = _without_repeated_names(split(text))
    lines = failures.fold_reports(lines, job, _title_size, _ends, _parse, _between)
    return join(lines)


def _between(lines: list[str], job: Job) -> list[str]:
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
    return failures.without_blanks(split(_build(join(kept), job)))


def _build(text: str, job: Job) -> str:
    if not any(sign in text for sign in ("Compiling ", "Checking ", ".rs:", "Download", "Updating ")):
        return text
    from shrink.filters.tools import cargo

    return cargo.reduce(text, job)


def _name(title: str) -> str:
    return title[5:-12] if title.startswith("---- ") and title.endswith(" stdout ----") else ""


def _without_repeated_names(lines: list[str]) -> list[str]:
    """Drop the progress line and the closing list's entry of each failure whose report is here."""
    names = {_name(line) for line in lines if line.startswith("---- ")} - {""}
    forms = ("    {}", "test {} ... FAILED", "test {} - should panic ... FAILED", "{} --- FAILED")
    repeats = {form.format(name) for name in names for form in forms}
    kept: list[str] = []
    for line in lines:
        if line.startswith("test result: ") and kept[-2:] == ["failures:", ""]:
            del kept[-2:]
        if line == "failures:" and kept[-2:] == [line, ""]:
            continue  # with --nocapture, no report lies between the two
        if line not in repeats:
            kept.append(line)
    return kept


def _title_size(lines: list[str], i: int) -> int:
    return int(bool(_name(lines[i])))


def _ends(line: str) -> bool:
    return line in ("failures:", "successes:") or line.startswith("test result: ")


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    failure = Failure([f"-- {_name(title[0])}"])
    message: list[str] = []
    frames: list[Frame] = []
    i = 0
    while i < len(body):
        line, following = body[i], "".join(body[i + 1 : i + 2])
        if following.startswith("             at ") and re.match(r" +\d+: ", line):
            failure.add(OWN, failures.trimmed(message))
            message = []
            if not any(folder in following for folder in _RUNTIME):
                frames.append(Frame([line, following], "/registry/src/" in following))
            i += 2
            continue
        add_frames(failure, frames, job)
        frames = []
        panic = re.fullmatch(r"thread '([^']*)' (?:\(\d+\) )?(panicked at ([^ ]+):)", line)
        failure.cause = failure.cause or (panic[3] if panic else "")
        message.append(panic[2] if panic and panic[1] in (_name(title[0]), "main") else line)
        i += 1
    add_frames(failure, frames, job)
    failure.add(OWN, failures.trimmed(message))
    return failure
