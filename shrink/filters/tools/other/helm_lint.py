"""helm lint: its findings and count, without the advice that it gives about nearly every chart."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.noise import Noise

_NOISE = Noise("", r"\[INFO\] Chart\.yaml: icon is recommended")


def reduce(text: str, job: Job) -> str:
    return _NOISE.drop(text)
