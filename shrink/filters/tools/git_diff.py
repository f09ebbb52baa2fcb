"""`git diff` and `git stash show`."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers import diffs
from shrink.filters.reducers.text import join, split

EXACT = True


def reduce(text: str, job: Job) -> str:
    text = diffs.uncoloured(text)
    return join(diffs.tighten(split(text), job)) if job.standard else text
