"""uv's project and pip commands: the packages that changed, without downloads and timings."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise

OWN_LINES = (
    r"(?:Resolved|Prepared|Installed|Uninstalled|Audited) \d+ packages? in .+| [-+~] [\w.-]+==\S+.*"
    r"| ?Download(?:ing|ed) [\w.-]+ \([\d.]+[KMG]iB\)"
)
SURE_SIGN = r"\d+ packages? in |[\w.-]==\d|iB\)"
_NOISE = Noise(
    "",
    r" ?Download(?:ing|ed) [\w.-]+(?: \([\d.]+[KMG]iB\))?",
    r"Prepared \d+ packages? in [\dms. ]+",
)
_STEPS = Noise(r" +(?:Building|Built) [\w.-]+(?:==\S+| @ \S+)")
_TIMED = r"(?m)^((?:Resolved|Installed|Uninstalled|Audited|Checked) \d+ packages?) in [\dms. ]+$"
COMMAND = "uv sync"


def reduce(text: str, job: Job) -> str:
    text = re.sub(_TIMED, r"\1", noise.drop_steps(_NOISE.drop(text), _STEPS, job))
    if text.count("warning: ") > 1:  # locking and installing each give them
        text = noise.cut_restated(text, r"warning: .*(?!.|\n[ \t])", job)
    return noise.gather(text, r" ([-+~] )([\w.-]+==\S+)", " ")
