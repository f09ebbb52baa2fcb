"""One path on each line, as from `find` and `fd`."""

from __future__ import annotations

from shrink.filters.blocks import Filtered
from shrink.filters.formats import listings
from shrink.filters.job import Job
from shrink.filters.text import split, strip_colour

EXACT = True
QUOTES_FILES = True
KEEPS_SELECTIONS = True


def reduce(text: str, job: Job) -> Filtered:
    text = strip_colour(text)
    return listings.regroup(split(text), job) if job.standard else text
