"""`git show` of commits and tags."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers.text import strip_colour
from shrink.filters.tools import git_log

EXACT = True


def reduce(text: str, job: Job) -> str:
    # A bare hash can name a file's contents, and only the start of the output tells which it was.
    is_commit = strip_colour(text[:40]).startswith(("commit ", "tag ")) or "--oneline" in job.argv
    return git_log.reduce(text, job) if job.first and is_commit else text
