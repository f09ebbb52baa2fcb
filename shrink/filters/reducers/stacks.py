"""Stack traces: the project's own frames stay, and runs of library frames are folded."""

from __future__ import annotations

from itertools import groupby

from shrink.filters.job import Job

_PYTHON_LIBRARIES = ("site-packages/", "dist-packages/", "/lib/python3", "/lib64/python3", "<frozen ")


class Frame:
    """The lines of one call. Text between frames is carried as a frame that is not a library's."""

    __slots__ = ("library", "lines")

    def __init__(self, lines: list[str], library: bool = False) -> None:
        self.lines = lines
        self.library = library


def fold_libraries(frames: list[Frame], job: Job) -> list[str]:
    folded: list[str] = []
    for library, group in groupby(frames, lambda frame: frame.library):
        run = list(group)
        lines = [line for frame in run for line in frame.lines]
        folded += job.cut(lines, counted(len(run), "library frame")) if library else lines
    return folded


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def is_python_library(path: str) -> bool:
    return any(folder in path for folder in _PYTHON_LIBRARIES)


def is_pointer(line: str) -> bool:
    """Whether the line only underlines part of the source above it."""
    return line.endswith(("^", "~")) and line.startswith("  ") and not line.strip(" ^~")
