"""Any text: presentation, and long runs of progress counters or routine log lines."""

from shrink.filters.job import Job
from shrink.filters.text import join, split

FOLLOWS = True
DELEGATES = True  # folding keeps each distinct error, so there is nothing to guard
LONG_LOG = 200  # lines; fewer may well be the results that were asked for


def reduce(text: str, job: Job) -> str:
    if text.count("\n") <= (20 if job.aggressive else LONG_LOG):
        return text
    from shrink.filters.formats import logs

    return join(logs.fold(split(text), job, surely_a_log=False))
