"""A file's contents, which no filter may change. With `memory.files`, only memory acts on them."""

from shrink.filters.blocks import Filtered, exact
from shrink.filters.job import Job

EXACT = QUOTES_FILES = KEEPS_SELECTIONS = True


def reduce(text: str, job: Job) -> Filtered:
    return exact(text)
