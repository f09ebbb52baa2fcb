"""Any text: presentation, and long runs of progress counters or routine log lines."""

from __future__ import annotations

from shrink.filters.job import Job


def reduce(text: str, job: Job) -> str:
    if text.count("\n") < 20:  # not worth loading a pattern for
        return text
    from shrink.filters.reducers import logs

    return logs.fold(text, job, surely_a_log=False)
