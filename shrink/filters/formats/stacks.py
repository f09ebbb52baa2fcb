"""Stack traces: the project's own frames stay, and runs of library frames are folded."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.formats.failures import DETAIL, OWN, TRACE, Failure
from shrink.filters.job import Job
from shrink.filters.marks import counted, is_mark
from shrink.filters.noise import Noise, cut_runs

_PYTHON_LIBRARIES = ("site-packages/", "dist-packages/", "/lib/python3.", "/lib64/python3.", "<frozen ")


# Only the framework's own packages: applications such as its samples live under its name too.
_SPRING = (
    "aop|beans|boot|cglib|context|core|dao|data|expression|http|jdbc|orm|security|test|transaction|util|web"
)
_LIBRARIES = (
    r"javax?|jakarta|jdk|sun|kotlinx?|groovy|junit|worker\.org\.gradle"
    rf"|org\.(?:junit|opentest4j|testng|assertj|hamcrest|mockito|gradle|codehaus|springframework\.(?:{_SPRING})"
    r"|apache\.maven|eclipse\.(?:aether|sisu))"
)
# The first three names of a test class's package, where a frame or the build tool names the class.
_TEST_PACKAGE = r"(?:at |Running |in |/)((?:[a-z]\w{0,60}\.){2,3})[\w.]{0,200}[a-z\d](?:Tests?|IT)\b"
_MOST_PACKAGES = 20


class Frame:
    """The lines of one call. `machinery` is the runtime's or the test runner's, and so a library's too."""

    __slots__ = ("library", "lines", "machinery")

    def __init__(self, lines: list[str], library: bool = False, machinery: bool = False) -> None:
        self.lines = lines
        self.library = library or machinery
        self.machinery = machinery


def fold_libraries(frames: list[Frame], job: Job) -> list[list[str]]:
    """The lines of each of the project's frames, and of each run of library frames."""
    folded: list[list[str]] = []
    for library, group in groupby(frames, lambda frame: frame.library):
        run = [frame.lines for frame in group]
        if library:
            lines = [line for lines in run for line in lines]
            run = [job.cut(lines, counted(len(run), "library frame"))]
        folded += run
    return folded


def add_frames(failure: Failure, frames: list[Frame], job: Job) -> None:
    """Add a stack that is listed innermost call first. A library's frame that raised stays."""
    own = [frame for frame in frames if not frame.library]
    for frame in [frame for frame in frames if not frame.machinery][:1]:
        frame.library = False
    for lines in fold_libraries(frames, job):
        # How deep the runtime's own calls go differs from test to test, and tells no two failures apart.
        kind = DETAIL if is_mark(lines[0]) else TRACE
        failure.add(OWN if own and lines is own[-1].lines else kind, lines)


def is_installed(path: str, folders: tuple[str, ...], job: Job) -> bool:
    """Whether a path goes through one of `folders`. Those above the working directory do not count."""
    path = job.local(path)
    return any(folder in path for folder in folders)


def is_python_library(path: str, job: Job) -> bool:
    return is_installed(path, _PYTHON_LIBRARIES, job)


def is_idle_pointer(line: str, source: str, is_innermost: bool) -> bool:
    """Whether the line only underlines source. Where the error was raised, part of a line says which part."""
    if not (line.endswith(("^", "~")) and line.startswith("  ") and not line.strip(" ^~|")):
        return False
    start = len(line.rstrip("^~"))
    statement = source[:start].strip(" >|")
    is_all_of_it = len(line) >= len(source.rstrip()) and (
        statement in ("", "return", "raise") or statement[-1] == "="
    )
    has_parts = "^" in line and "~" in line and source[line.index("^") :][:1] != "("
    return not is_innermost or (is_all_of_it and not has_parts and "." not in source[start:])


def fold_library_frames(text: str, job: Job) -> str:
    """A package that holds tests is the project's own, even where that project is a well-known library."""
    if "\tat " not in text and " at " not in text:
        return text
    packages = sorted(set(re.findall(_TEST_PACKAGE, text)))[:_MOST_PACKAGES]
    own = "".join(f"(?!{re.escape(package)})" for package in packages)
    frame = rf"[ \t]+at (?:[\w.@]{{1,60}}/{{1,2}})?{own}(?:{_LIBRARIES})\.[\w.$<>/]+ ?\([\w .:$-]+\)"
    return cut_runs(text, Noise(frame), "library frame", job)
