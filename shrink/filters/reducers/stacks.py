"""Stack traces: the project's own frames stay, and runs of library frames are folded."""

from __future__ import annotations

from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.failures import OWN, TRACE, Failure

_PYTHON_LIBRARIES = ("site-packages/", "dist-packages/", "/lib/python3", "/lib64/python3", "<frozen ")


class Frame:
    """The lines of one call."""

    __slots__ = ("library", "lines")

    def __init__(self, lines: list[str], library: bool = False) -> None:
        self.lines = lines
        self.library = library


def fold_libraries(frames: list[Frame], job: Job) -> list[list[str]]:
    """The lines of each of the project's frames, and of each run of library frames."""
    folded: list[list[str]] = []
    for library, group in groupby(frames, lambda frame: frame.library):
        run = [frame.lines for frame in group]
        if library:
            run = [job.cut([line for lines in run for line in lines], counted(len(run), "library frame"))]
        folded += run
    return folded


def add_frames(failure: Failure, frames: list[Frame], job: Job) -> None:
    """Add a stack that is listed innermost call first. The frame that raised stays, whoever's it is."""
    if not frames:
        return
    own = [frame for frame in frames if not frame.library]
    frames[0].library = False
    for lines in fold_libraries(frames, job):
        failure.add(OWN if own and lines is own[-1].lines else TRACE, lines)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def is_python_library(path: str) -> bool:
    return any(folder in path for folder in _PYTHON_LIBRARIES)


def is_idle_pointer(line: str, following: str) -> bool:
    """Whether the line only underlines source. Where a value was None, nothing else says which one."""
    underlines = line.endswith(("^", "~")) and line.startswith("  ") and not line.strip(" ^~|")
    return underlines and "NoneType" not in following
