"""Installs by Yarn 1 and by later versions: results, warnings and errors, without the steps."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise

OWN_LINES = (
    r"yarn (?:install|add) v\d.*"
    r"|\[\d/\d\] (?:Validating|Resolving|Fetching|Linking|Building) .+\.\.\."
    r"|➤ YN\d{4}: .+"
)
SURE_SIGN = r"yarn \w+ v|YN\d{4}|\] \w+ (?:packages|dependencies|package\.json|fresh)"
_NOISE = Noise(
    r"yarn [a-z-]+ v[\d.]+",
    r"info Visit https://yarnpkg\.com/\S+ for documentation about this command\.",
    r"➤ YN0000: (?:· Yarn [\d.]+|└ Completed(?: in [\dms ]+)?)",
)
_STEPS = Noise(
    r"\[\d/\d\] (?:Validating|Resolving|Fetching|Linking|Building|Rebuilding|Removing|Regenerating)"
    r" [\w @/.-]{1,100}\.\.\.",
    r"➤ YN0000: ┌ [\w -]+ (?:step|validation)",
    r"➤ YN0013: │ \S+ can't be found in the cache and will be fetched from [\w ]+",
)
COMMAND = "yarn install"


def reduce(text: str, job: Job) -> str:
    text = noise.drop_steps(_NOISE.drop(text), _STEPS, job)
    text = re.sub(r"(?m)^➤ (?:YN0000: (?:[│·] )?|(YN\d{4}: )(?:[│·] )?)", r"\1", text)
    return noise.gather(text, r"[├└]─( )(\S+@\S+)")
