"""apt and apt-get: the packages that changed, with their versions, without downloading and unpacking."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

OWN_LINES = (
    r"(?:Get|Hit):\d+ .+|\(?Reading (?:package lists|state information|database ).+"
    r"|Building dependency tree.+"
    r"|(?:Preparing to unpack|Unpacking|Setting up|Processing triggers for) (?:\S+\.deb|\S+ \(.+\)) \.\.\."
    r"|Selecting previously unselected package .+"
)
SURE_SIGN = r"package lists|Reading database|dependency tree|(?:Get|Hit):\d|\.deb|\(\d\S*\) \.\.\."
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
_SIMULATED = r"Inst (\S+(?: \[\S+\])? \(\S+) ([^()\[\]]{1,300}) \[\w+\]\)(?: \[\])?"
_CHANGE = r"((?:Setting up|Removing|Unpacking) )(\S+ \(\S+\)(?: over \(\S+\))?) \.\.\."
COMMAND = "apt-get install"


def reduce(text: str, job: Job) -> str:
    reduced = _NOISE.drop(text if "update" in job.argv else _FETCHED.drop(text))
    reduced = noise.drop_steps(reduced, _STEPS, job)
    if job.status == 0 and "Setting up " in reduced:
        set_up = set(re.findall(r"(?m)^Setting up ([^ :\n]+)", reduced))
        reduced = re.sub(_LIST, lambda found: "" if _adds_nothing(found, set_up) else found[0], reduced)
    if not reduced and job.status == 0 and job.stream != "stderr":
        return join(split(text)[-1:])  # an update with no news still shows that it ran
    if "\nInst " in reduced:
        reduced = _gather_simulated(reduced)
    return noise.gather(reduced, _CHANGE)


def _gather_simulated(text: str) -> str:
    """Neighbours from one archive share a line, which names it once."""
    pattern = re.compile(_SIMULATED)
    gathered: list[str] = []
    matches = ((line, pattern.fullmatch(line)) for line in split(text))
    for archive, run in groupby(matches, lambda pair: pair[1][2] if pair[1] else None):
        lines = list(run)
        if archive and len(lines) > 1:
            packages = ", ".join(f"{found[1]})" for _, found in lines if found)
            gathered.append(f"Inst {packages} from {archive}")
        else:
            gathered += [line for line, _ in lines]
    return join(gathered)


def _adds_nothing(found: re.Match[str], set_up: set[str]) -> bool:
    return found[1].startswith("Suggested") or set_up.issuperset(found[2].split())
