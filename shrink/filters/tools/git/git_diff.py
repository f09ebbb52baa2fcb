"""`git diff`, `git stash show` and `gh pr diff`."""

from __future__ import annotations

from shrink.filters.blocks import Filtered
from shrink.filters.formats import diffs
from shrink.filters.formats.diffs import Diff, uncoloured
from shrink.filters.job import Job
from shrink.filters.text import split

EXACT = True
QUOTES_FILES = True
LOSSLESS = True
BREAKS, reopen = diffs.BREAKS, diffs.reopen


def reduce(text: str, job: Job) -> Filtered:
    text = uncoloured(text)
    if not job.standard:
        return text
    diff = Diff(job)
    return diff.index(diff.blocks(split(text)))
