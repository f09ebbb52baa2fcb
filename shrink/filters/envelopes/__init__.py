"""Output that wraps other tools' output: CI logs, container builds, services and monorepo task runners.

Each module here reads one format into parts, and `layout` shows the parts of any of them.
"""

from __future__ import annotations

from shrink import modules
from shrink.filters.blocks import Block
from shrink.filters.job import Job
from shrink.filters.text import split

# A reader is loaded only for text that holds one of its clues. The outermost envelopes come first.
_CLUES = {
    "actions": ("Z ##[", "\tUNKNOWN STEP\t"),
    "gitlab": ("section_start:", "section_end:"),
    "tasks": (
        ": cache miss",
        ": cache hit",
        ": cache bypass",
        "> nx run ",
        ": Done\n",
        ": Failed\n",
        ": Exited with code ",
        "] Finished in ",
        "] ERROR task failed",
    ),
    "buildkit": (" DONE ", " CACHED\n", " ERROR: "),
    "docker_steps": ("Step 1/", "STEP 1/", " ---> "),
    "services": ("-1  | ", "_1  | ", "-1 | ", "[pod/"),
}
_SAMPLE = 1 << 17
_READER_OF_PROGRAM = {"gh": "actions", "docker": "services", "docker-compose": "services"}


def shorten(text: str, job: Job) -> list[Block] | None:
    """None if the text has no envelope."""
    sample = text if job.first else text[:_SAMPLE] + text[-_SAMPLE:]  # a flood must be quick
    for name, clues in _CLUES.items():
        if _READER_OF_PROGRAM.get(job.argv[0]) != name and not any(clue in sample for clue in clues):
            continue
        reader = modules.load("filters.envelopes." + name)
        if reader.recognises(text, job):
            from shrink.filters.envelopes.layout import lay_out

            return lay_out(reader.read(split(text), job), job)
    return None
