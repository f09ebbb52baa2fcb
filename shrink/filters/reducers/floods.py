"""The middle of a compiler's output that runs to megabytes.

A reader sees at most the two ends of such output, and those are regrouped in full. Regrouping the rest would
slow the build for nobody, so it only loses lines that are pure drawing, in one pass.
"""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers.noise import Noise

_FLOOD_SIZE = 500_000
# An underline stays where a label or a fix-it below relies on it.
_DRAWING = Noise(r" ++\|(?:[ |]*+| ++~*+\^[~^]*+(?!\n ++\| ++\S))")


def is_flood(text: str, job: Job) -> bool:
    return len(text) > _FLOOD_SIZE and not job.first and job.status is None and not job.aggressive


def thin(text: str) -> str:
    return _DRAWING.drop(text)
