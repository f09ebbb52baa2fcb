"""Passing tests. Their names go, unless a verbose option asked for them and they are few."""

from __future__ import annotations

import re

from shrink.filters.job import WHOLE, Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise, cut_runs
from shrink.filters.text import join, split

MOST_NAMES = 20


def are_few(count: int, job: Job) -> bool:
    """Whether a run with `count` passing tests is short. A later batch shows only part of its run."""
    return job.first and count <= MOST_NAMES and not job.aggressive


def is_verbose(text: str, job: Job, *options: str) -> bool:
    """Whether one of `options` is in the command, or in the script that its launcher echoed."""
    echoed = [line for line in text[:2000].split("\n") if line.startswith(("> ", "$ "))]
    return any(word in options for word in (*job.argv, *" ".join(echoed).split()))


def cut(text: str, block: str, one: str, job: Job, noun: str = "passing test") -> str:
    """Cut each run of `block`, which matches whole lines, and say how many of `one` it held.

    A test's own output may look the same, so the cut is always marked.
    """

    def marked(run: re.Match[str]) -> str:
        count = len(re.findall(one, run[0], re.MULTILINE))
        return join(job.cut(split(run[0]), counted(count, noun))) if count else run[0]

    return re.sub(f"^(?:{block})++", marked, text, flags=re.MULTILINE)


def are_counted_later(job: Job) -> bool:
    """Whether the reader will get the runner's totals, which say that these tests passed."""
    return job.view == WHOLE and job.status is not None and not job.guess


def drop(text: str, passed: Noise, job: Job, noun: str = "passing test") -> str:
    return passed.drop(text) if are_counted_later(job) else cut_runs(text, passed, noun, job)
