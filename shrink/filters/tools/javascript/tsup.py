"""tsup: each format's verdict, warnings and errors, and the files that a reader would name."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

_FORMAT = "(?:ESM|CJS|IIFE|DTS)"
SIGNATURE = rf"^CLI tsup v\d|^{_FORMAT} (?:Build start$|⚡️ Build success in )"
_NOISE = Noise(rf"{_FORMAT} Build start", r"CLI Cleaning output folder")
_LISTING = rf"(?m)^(?:{_FORMAT} \S+ +\d+\.\d\d [KMG]?B\n)+"
_GENERATED = r"\.map |-[A-Z\d]{8}\.[cm]?js "  # source maps, and chunks that are named by a hash


def reduce(text: str, job: Job) -> str:
    return re.sub(_LISTING, lambda listing: _entries(split(listing[0]), job), _NOISE.drop(text))


def _entries(padded: list[str], job: Job) -> str:
    rows = [" ".join(row.split()) for row in padded]
    kept = [row for row in rows if not re.search(_GENERATED, row)]
    if kept == rows:
        return join(rows)
    return join(job.cut(rows, f"{len(rows) - len(kept)} source maps and chunks", kept))
