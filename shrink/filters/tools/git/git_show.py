"""`git show` of commits and tags."""

from __future__ import annotations

from shrink.filters.blocks import Filtered, exact
from shrink.filters.job import Job
from shrink.filters.text import strip_colour
from shrink.filters.tools.git import git_log

EXACT = True
QUOTES_FILES = True
LOSSLESS = True


def reduce(text: str, job: Job) -> Filtered:
    # A bare hash can name a file's contents, and only the start of the output tells which it was.
    is_commit = strip_colour(text[:40]).startswith(("commit ", "tag ")) or "--oneline" in job.argv
    if job.first and is_commit:
        return git_log.reduce(text, job)
    return exact(text)
