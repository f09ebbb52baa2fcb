"""A log, as `cat`, `head`, `tail` or a service's own command prints it."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers import text as presentation

EXACT = True  # lines of JSON would otherwise pass for a machine format, and stay whole

_SCREENFUL = 50  # whoever asks for so few lines wants every one


def reduce(text: str, job: Job) -> str:
    text = presentation.settle_redraws(presentation.strip_colour(text))
    if job.standard and text.count("\n") > _SCREENFUL:
        from shrink.filters.reducers import logs

        text = logs.fold(text, job)
    return text if text.startswith("{\n") else presentation.fold_repeats(presentation.strip_padding(text))
