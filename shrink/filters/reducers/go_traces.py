"""Goroutine stacks, in panics, timeouts and race reports."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.failures import Failure
from shrink.filters.reducers.stacks import Frame, add_frames

_CALL = re.compile(r" *+(?:created by [^ ]+(?: in goroutine \d+)?|[^ ]+\([^()]*+\))")
_PLACE = re.compile(r"([\t ]++[^ ]+\.(?:go|s):\d+)(?: \+0x[0-9a-f]+)?(?: fp=0x\w+ sp=0x\w+ pc=0x\w+)?")
_MACHINERY = ("testing.", "runtime.", "panic(", "created by testing.", "created by time.goFunc")


def tighten(lines: list[str], job: Job) -> list[str]:
    roots = (line.strip().partition("/src/testing/") for line in lines if "/src/testing/testing.go:" in line)
    libraries = ("/pkg/mod/", *{f"{root}/src/" for root, _, _ in roots})
    kept: list[str] = []
    frames: list[Frame] = []
    i = 0
    while i <= len(lines):
        place = _PLACE.fullmatch(lines[i + 1]) if i + 1 < len(lines) and ":" in lines[i + 1] else None
        if place and _CALL.fullmatch(lines[i][:2000]):
            if not lines[i].lstrip().startswith(_MACHINERY) and "_testmain.go" not in place[1]:
                frames.append(Frame([lines[i], place[1]], any(folder in place[1] for folder in libraries)))
            i += 2
            continue
        if frames:
            tightened = Failure([])
            add_frames(tightened, frames, job)
            kept += tightened.lines()
        elif (
            kept
            and kept[-1].startswith("goroutine ")
            and kept[-1].endswith("]:")
            and lines[i - 1] != kept[-1]
        ):
            kept.pop()  # all its frames were the test runner's
        kept += lines[i : i + 1]
        frames = []
        i += 1
    return kept
