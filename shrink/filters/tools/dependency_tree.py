"""The trees of npm ls, pnpm list, yarn list and uv tree, with every package, version and edge."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers import dependencies, progress
from shrink.filters.reducers.noise import Noise

_NOISE = Noise("", "│", "Legend: production dependency, optional only, dev only", r"yarn list v[\d.]+")


def reduce(text: str, job: Job) -> str:
    if "npm error " in text:
        from shrink.filters.tools import npm

        text = npm.reduce(text, job)
    text = dependencies.flatten(_NOISE.drop(text), progress.is_whole(job))
    return progress.gather(text, r"( +UNMET OPTIONAL DEPENDENCY )(\S+)")
