"""Any table with upper-case or underlined headings, or in a box: the same cells without the padding."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers.tables import squeeze


def reduce(text: str, job: Job) -> str:
    return squeeze(text)
