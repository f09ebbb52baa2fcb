"""apt and apt-get: the packages that changed, with their versions, without downloading and unpacking."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import progress
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

_NOISE = Noise(
    "",
    r"Reading (?:package lists|state information)\.\.\.(?: Done)?",
    r"(?:Building dependency tree|Calculating upgrade)\.\.\.(?: Done)?",
    r"\(Reading database \.\.\. ?(?:\d+%|\d+ files and directories currently installed\.\))?",
    r"Need to get [\d.,/ kMGB]+ of archives\.",
    r"Selecting previously unselected package \S+",
    r"Extracting templates from packages: \d+%|Preconfiguring packages \.\.\.",
    r"WARNING: apt does not have a stable CLI interface\. Use with caution in scripts\.",
    r"debconf: delaying package configuration, since apt-utils is not installed",
    r"debconf: (?:unable to initialize|falling back to) frontend: \w+",
)
_STEPS = Noise(
    r"(?:Get|Hit):\d+ [a-z+]+:\S+ [^\n]{1,400}",
    r"Conf \S+ \(\S+ [^\n]{1,200}\)",
    r"Preparing to unpack \S+ \.\.\.",
    r"(?:Unpacking|Processing triggers for) \S+ \(\S+\) \.\.\.",
    r"update-alternatives: using \S+ to provide \S+ \(\S+\) in auto mode",
)
_FETCHED = Noise(r"Fetched [\d.,]+ [kMG]?B in [\dmins ]+\([\d.,]+ [kMG]?B/s\)")
_NAMES = r"((?:  [a-z0-9][\w.+-]*(?::\w+)?(?: (?:\| )?[a-z0-9][\w.+-]*(?::\w+)?)*\n)+)"
_LIST = r"(?m)^(Suggested packages|The following (?:additional|NEW) packages will be installed):\n" + _NAMES
_CHANGE = r"((?:Setting up|Removing|Unpacking) )(\S+ \(\S+\)(?: over \(\S+\))?) \.\.\."


def reduce(text: str, job: Job) -> str:
    reduced = _NOISE.drop(text if "update" in job.argv else _FETCHED.drop(text))
    reduced = progress.drop_steps(reduced, _STEPS, job)
    if job.status == 0 and "Setting up " in reduced:
        set_up = set(re.findall(r"(?m)^Setting up ([^ :\n]+)", reduced))
        reduced = re.sub(_LIST, lambda found: "" if _adds_nothing(found, set_up) else found[0], reduced)
    if (
        not reduced and job.status == 0 and job.stream != "stderr"
    ):  # an update with no news still shows that it ran
        return join(split(text)[-1:])
    return progress.gather(reduced, _CHANGE)


def _adds_nothing(found: re.Match[str], set_up: set[str]) -> bool:
    return found[1].startswith("Suggested") or set_up.issuperset(found[2].split())
