"""A log, as `cat`, `head`, `tail` or a service's own command prints it."""

from __future__ import annotations

from shrink.filters.job import Job


def reduce(text: str, job: Job) -> str:
    if text.count("\n") <= 50:  # whoever asks for a screenful wants every line of it
        return text
    from shrink.filters.reducers import logs

    return logs.fold(text, job)
