"""Any table with upper-case or underlined headings, or in a box: the same cells without the padding."""

from __future__ import annotations

from shrink.filters.formats.tables import squeeze
from shrink.filters.job import Job

WATCHES = r"-\w*w"


def reduce(text: str, job: Job) -> str:
    return squeeze(text)
