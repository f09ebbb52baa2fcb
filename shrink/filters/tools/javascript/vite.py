"""vite build: the files and their sizes, warnings and errors, less its steps and its own frames."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.noise import Noise, cut_runs
from shrink.filters.text import join, split

SIGNATURE = r"^vite v\d[\w.-]{1,40} building |^error during build:$"
_NOISE = Noise(
    r"vite v\d[\w.-]{1,40} building (?:client environment )?for production\.\.\.",
    r"(?:transforming|rendering chunks|computing gzip size)\.\.\.",
    r"✓ \d+ modules transformed\.",
)
_BUNDLER_FRAME = Noise(
    r" {4,8}at (?:[^(\n]{1,200} \()?(?:file://)?/[^\n]{0,500}/node_modules/\S{1,500}:\d+\)?"
)
_FILE_ROW = r"(?m)^(\S+) +([\d.,]+ kB)(?: │ (gzip:) +([\d.,]+ kB))?(?: │ (map:) +([\d.,]+ kB))?$"
_LONG_LISTING = r"(?m)^(?:\S+ \d[\d,]{0,12}\.\d\d kB(?: (?:gzip|map): [\d.,]+ kB){0,2}\n){21,}"
_FILES_SHOWN = 10
COMMAND = "vite build"


def reduce(text: str, job: Job) -> str:
    text = _NOISE.drop(text).replace("\n\n✓ built in ", "\n✓ built in ")
    if " kB" in text:
        text = re.sub(_FILE_ROW, lambda row: " ".join(filter(None, row.groups())), text)
        text = re.sub(_LONG_LISTING, lambda listing: _largest(split(listing[0]), job), text)
    return cut_runs(text, _BUNDLER_FRAME, "library frame", job) if "/node_modules/" in text else text


def _largest(rows: list[str], job: Job) -> str:
    """Of many files with generated names, the pages and the largest are the ones that a reader acts on."""
    largest = set(sorted(rows, key=lambda row: float(row.split()[1].replace(",", "")))[-_FILES_SHOWN:])
    kept = [row for row in rows if row in largest or ".html " in row]
    return join(job.cut(rows, f"{len(rows) - len(kept)} smaller files", kept))
