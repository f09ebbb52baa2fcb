"""docker build and docker compose: the step that failed first, and each layer or container once."""

from __future__ import annotations

import re

from shrink.filters import envelopes
from shrink.filters.blocks import Filtered
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.tools import general

DELEGATES = True
WATCHES = "logs"
BATCH_BYTES = 5 << 20

_LAYERS = Noise(
    r" ?[0-9a-f]{12}:? (?:Pulling fs layer|Waiting|Downloading|Verifying Checksum|Download complete"
    r"|Extracting|Pull complete|Already exists|Preparing|Pushing|Pushed|Layer already exists)"
    r"(?: +[\[\d][^\n]*)? *"
)
_STATE = re.compile(r"(?m)^ ?((?:Container|Network|Volume|Image|Service) \S+|\S+) +([A-Z][a-z]+)(?: *\n)")
_UNDER_WAY = (
    *("Creating", "Created", "Starting", "Started", "Waiting", "Recreate", "Recreated", "Stopping"),
    *("Stopped", "Removing", "Pulling", "Building"),
)


def reduce(text: str, job: Job) -> Filtered:
    text = _LAYERS.drop(text)
    if "compose" in job.argv or job.argv[0] == "docker-compose":
        last = {found[1]: found.start() for found in _STATE.finditer(text)}
        text = _STATE.sub(
            lambda each: "" if each[2] in _UNDER_WAY and each.start() < last[each[1]] else each[0], text
        )
    shown = envelopes.shorten(text, job)
    return general.reduce(text, job) if shown is None else shown
