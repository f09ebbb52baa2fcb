"""swift build and swift test, with XCTest or Swift Testing: diagnostics, failures and the counts."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.formats import passes
from shrink.filters.job import Job
from shrink.filters.noise import Noise

SIGNATURE = (
    r"^(?:Test [Ss]uite '.+' started |Building for (?:debugging|production)\.\.\.$|\S+ +Test run started\.)"
)

_STEPS = Noise(
    r"\[\d+/\d+\] (?:Compiling|Emitting|Linking|Write|Wrapping|Planning|Copying|Applying|Building)\b.*",
    r"(?:Fetching|Fetched|Computing version for|Computed|Creating working copy for|Working copy of"
    r"|Updating|Updated) https?://\S+.*",
)
# A line that starts a test goes only if that test is seen to end, since a crash leaves nothing else.
_NAME = r"(?:Test [Cc]ase '[^\n]+?'|\S+ +Test (?!run )[^\n]+?|\S+ +Suite [^\n]+?)"
_STARTED = re.compile(rf"^({_NAME}) started(?:\.| at [\d :.-]+| on '[^\n]+')\n", re.M)
_ENDED = re.compile(rf"^({_NAME}) (?:with \d+ test cases? )?(?:passed|skipped|failed after)\b", re.M)
_FAILED = re.compile(r"^\S+ +Test ([^\n]+?) (?:with \d+ test cases? )?failed after ", re.M)
_CASE = re.compile(r"^\S+ +(?:Test case p|P)assing \d+ arguments? [^\n]* to ([^\n]+?)(?: started\.)?\n", re.M)
_PASS = rf"{_NAME} passed (?:\(|after |on ')[^\n]*\n(?<!issue\.\n)(?<!issues\.\n)"
_SUITE = (
    r"Test [Ss]uite '[^\n]+' started [^\n]+\n"
    r"|Test Suite '(?!All tests|Selected tests)[^\n]+' passed at [^\n]+\n\s*Executed [^\n]+\n"
)
_MESSAGE = r"(?:\S[^\n]*?:\d+(?::\d+)?: )?(?:warning|error): [^\n]*(?:\n *\d* +\|[^\n]*)*"
# The compiler lists every source file of a command that it could not run.
_COMMAND = r"    (?:/|-)[^\n]*\n"
_LONGEST_COMMAND = 20  # lines
RUNS_TESTS = True
RESTATED = r".* started\.$|\S+ +(?:Test case p|P)assing \d+ arg"
COMMAND = "swift build"


def reduce(text: str, job: Job) -> str:
    text = noise.drop_steps(text, _STEPS, job)
    text = passes.cut(text, f"(?:{_COMMAND}){{{_LONGEST_COMMAND},}}+", _COMMAND, job, "argument")
    return without_passes(noise.cut_restated(text, _MESSAGE, job), job)


def without_passes(text: str, job: Job) -> str:
    if not job.may_cut:
        return text
    ended = set(map(_without_symbol, _ENDED.findall(text)))
    failed = set(_FAILED.findall(text))
    text = _STARTED.sub(lambda start: "" if _without_symbol(start[1]) in ended else start[0], text)
    text = _CASE.sub(lambda case: case[0] if case[1] in failed else "", text)
    if passes.is_verbose(text, job, "-v", "--verbose") and passes.are_few(len(ended), job):
        return text
    return passes.cut(text, f"{_PASS}|{_SUITE}", r"^(?:Test [Cc]ase '|\S+ +Test )[^\n]* passed ", job)


def _without_symbol(name: str) -> str:
    return name if name.startswith("Test ") else name.partition(" ")[2].lstrip()
