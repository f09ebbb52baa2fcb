"""flake8 and pycodestyle: findings by file, or by message where many files share one."""

from __future__ import annotations

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, read
from shrink.filters.job import Job

SIGNATURE = r"^[^\s:]{1,500}\.py:\d{1,9}:\d{1,9}: [A-Z]{1,5}\d{3,4} (?!.*\n {1,9}\|$)"
_HEAD = rf"{PATH}:{PLACE}: (?P<message>[A-Z]{{1,5}}\d{{1,4}} .*)"


def reduce(text: str, job: Job) -> Filtered:
    return write(read(text, job, _HEAD), job)
