"""Poetry's installs and updates: each kind of operation on one line."""

from __future__ import annotations

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise

OWN_LINES = (
    r"Installing dependencies from lock file|Package operations: \d.+"
    r"|Updating dependencies|Resolving dependencies\.\.\..*"
    r"|  [-•] (?:Installing|Updating|Downgrading|Removing) [\w.-]+ \(.+"
)
SURE_SIGN = r"Package operations: |from lock file|Resolving dependencies|ing [\w.-]+ \(\d"
_BLANK = Noise("")
_STEPS = Noise(
    "Updating dependencies",
    r"Resolving dependencies\.\.\.(?: \([\d.]+s\))?",
    "Installing dependencies from lock file",
)
_OPERATION = r"  [-•] ((?:Installing|Updating|Downgrading|Removing) )([\w.-]+ \([^()]+\))"
COMMAND = "poetry install"


def reduce(text: str, job: Job) -> str:
    # With nothing to change, the steps are all that Poetry prints.
    return noise.gather(noise.drop_steps(_BLANK.drop(text), _STEPS, job), _OPERATION) or text
