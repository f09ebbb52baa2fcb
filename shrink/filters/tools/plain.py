"""Presentation only: colour, redraws, padding and adjacent identical lines."""

from __future__ import annotations

from shrink.filters.job import Job

FOLLOWS = True


def reduce(text: str, job: Job) -> str:
    return text
