"""Terraform and OpenTofu: every planned change and diagnostic, without refreshes, legends and advice."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import plans
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.text import join, split

_TOOL = "(?:Terraform|OpenTofu)"
_ADDRESS = r'[\w.-]+(?:\[(?:\d+|"[^"\n]*")\][\w.-]*)*'
_NOISE = Noise(
    r"─+|[╷╵]|│ ?",
    _ADDRESS + r": (?:Refreshing state\.\.\.|Read complete after \w+)(?: \[\w+=[^\n]*\])?",
    _TOOL + " used the selected providers to generate the following execution(?: plan\\.)?",
    r"(?:plan\. )?Resource actions are indicated with the following symbols:",
    r"  \+ create|  ~ update in-place|  - destroy| <= read \(data resources\)",
    r"-/\+ destroy and then create replacement",
    _TOOL + " will perform the following actions:",
    f"Note: You didn't use the -out option to save this plan, so {_TOOL} can't",
    r'guarantee to take exactly these actions if you run "\w+ apply" now\.',
    _TOOL + " has compared your real infrastructure against your configuration(?: and)?",
    r"(?:and )?found no differences, so no changes are needed\.",
    rf'You may now begin working with {_TOOL}\. Try running "\w+ plan" to see',
    rf"any changes that are required for your infrastructure\. All {_TOOL} commands",
    r"should now work\.",
    f"If you ever set or change modules or backend configuration for {_TOOL},",
    r"rerun this command to reinitialize your working directory\. If you forget, other",
    r"commands will detect it and remind you to do so if necessary\.",
    r"Initializing (?:the backend|provider plugins(?: found in the configuration)?)\.\.\.",
    rf"- terraform\.io/builtin/terraform is built in to {_TOOL}",
    "",
)
_STEP = (
    f"({_ADDRESS}): (?:((?:Still )?(?:[Cc]reating|[Mm]odifying|[Dd]estroying|[Rr]eading)\\.\\.\\.)"
    r"|\w+ complete after \w+)(?: \[.*\])?"
)


def reduce(text: str, job: Job) -> str:
    # The values of outputs are data, and a later batch may begin inside one.
    report, heading, outputs = ("\n" + text).partition("\nOutputs:\n")
    report = report[1:] + "\n" if heading and report else report[1:]
    if not job.first and "\nEOT\n" in "\n" + report:
        return text
    if "..." in report:
        report = _drop_overtaken_steps(report)
    report = re.sub(r"(?m)^│ ", "", _NOISE.drop(report))
    return (plans.tighten(report) if '" {\n' in report else report) + heading[1:] + outputs


def _drop_overtaken_steps(text: str) -> str:
    """Drop `Creating...` once there is later word of that resource, so that what is unfinished shows."""
    pattern = re.compile(_STEP)
    later: set[str] = set()
    kept = []
    for line in reversed(split(text)):
        step = pattern.fullmatch(line)
        if not (step and step[2] and step[1] in later):
            kept.append(line)
        if step:
            later.add(step[1])
    return join(kept[::-1])
