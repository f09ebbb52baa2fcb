"""kubectl get and describe: tables and fields without padding, and a retried request's error once."""

from __future__ import annotations

from shrink.filters.formats import tables
from shrink.filters.job import Job

_LOG_PREFIX = r"[EW]\d{4} [\d:.]{15} +\d+ "
WATCHES = r"-\w*w"


def reduce(text: str, job: Job) -> str:
    if ".go:" in text:
        from shrink.filters.noise import cut_restated

        text = cut_restated(text, _LOG_PREFIX + r"\w+\.go:\d+\] .*", job, "^" + _LOG_PREFIX)
    return tables.unpad_labels(text) if "describe" in job.argv else tables.squeeze(text)
