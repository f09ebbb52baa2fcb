"""Prettier's --check and --write: the files that need or got a change."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.noise import Noise, gather
from shrink.filters.text import join, split

SIGNATURE = (
    r"^Checking formatting\.\.\.$|^\[warn\] Code style issues found |^\S{1,500} \d{1,9}ms \(unchanged\)$"
)
_NOISE = Noise(r"Checking formatting\.\.\.")
_UNFORMATTED = r"(\[warn\] )(\S+|[^\s,/]+/[^,:]+\.\w{1,8})"
_WRITTEN = r"(?m)^([^\s.]{0,500}\.\S{1,500}) \d{1,9}ms$"
_UNCHANGED = r"\S+ \d{1,9}ms \(unchanged\)(?: \(cached\))?"
COMMAND = "prettier --check ."


def reduce(text: str, job: Job) -> str:
    text = gather(_NOISE.drop(text), _UNFORMATTED)
    text = re.sub(_WRITTEN, r"\1", text) if "ms\n" in text else text
    if "ms (unchanged)" not in text:
        return text
    is_unchanged = re.compile(_UNCHANGED).fullmatch
    lines = split(text)
    found = [i for i, line in enumerate(lines) if is_unchanged(line)]
    if not found:
        return text
    span = lines[found[0] : found[-1] + 1]
    others = [line for line in span if not is_unchanged(line)]
    lines[found[0] : found[-1] + 1] = job.cut(span, f"{len(found)} unchanged files", others)
    return join(lines)
