"""Configuring with CMake: what it found and did not find, without the probes that it announces first."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.noise import Noise, gather

SIGNATURE = r"^-- (?:The \w+ compiler identification is |Configuring (?:done|incomplete))"
_NOISE = Noise(
    r"-- Detecting \w+ (?:compiler ABI info|compile features)(?: - done)?",
    r"-- Check for working \w+ compiler: \S+ - (?:skipped|works)",
    r"-- (?:Configuring|Generating) done(?: \([\d.]+s\))?",
)
_ANNOUNCED = r"(?m)^(-- (?:Performing Test|Looking for|Check size of) .{1,200})\n(?=\1 - )"
COMMAND = "cmake ."


def reduce(text: str, job: Job) -> str:
    text = _NOISE.drop(text)
    if " - " in text:
        text = re.sub(_ANNOUNCED, "", text)
    return gather(text, r"(-- (?:Installing|Up-to-date): |-- Looking for |-- Performing Test )(.+)", "; ")
