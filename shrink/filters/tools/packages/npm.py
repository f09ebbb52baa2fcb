"""npm's installs: the result, warnings and errors, without appeals for funding and update notices."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

OWN_LINES = (
    r"npm (?:warn|WARN|notice)\b.*"
    r"|(?:(?:added|removed|changed) \d+ packages?|up to date)[\w ,]* in \d+m?s?"
    r"|\d+ packages? (?:is|are) looking for funding|  run `npm fund` for details|found \d+ vulnerabilities"
)
SURE_SIGN = r"(?m)^npm |\d+ packages?|up to date|vulnerabilities"
_NOISE = Noise(
    "",
    r"npm (?:error|ERR!|warn|WARN|notice)(?: install-scripts| EUSAGE| ERESOLVE)? ?",
    r"\d+ packages? (?:is|are) looking for funding",
    r"  run `npm fund` for details",
    r"npm notice (?:New \w+ version of npm available! \S+ -> \S+|Changelog: \S+)",
    r"npm notice (?:To update run: npm install -g npm@\S+|Run `?npm install -g npm@\S+ to update!)",
    r"npm (?:error|ERR!) notarget In most cases you or one of your dependencies are requesting"
    r"(?: a package version that doesn't exist\.)?",
    r"npm (?:error|ERR!) notarget a package version that doesn't exist\.",
)
_LOG_FILE = Noise(r"npm (?:error|ERR!) A complete log of this run can be found in: \S+")
_OPTIONS = (
    r"(?m)^npm (?:error|ERR!) Options:\n(?:npm (?:error|ERR!) (?:\[-.*|  -\S+(?:\nnpm \S+     .*)?)\n)+"
)
# What starts each line of a long message, most specific first.
_LEADS = tuple(
    f"npm {level} {topic}"
    for topic in ("EBADENGINE ", "install-scripts ", "")
    for level in ("error", "ERR!", "warn", "WARN")
)
COMMAND = "npm install"
RESTATED = "npm "  # every line of a message has its level, and only stock sentences go


def reduce(text: str, job: Job) -> str:
    text = _NOISE.drop(text)
    # These errors explain themselves in full. After any other, the log may be the only lead.
    if re.search(r"(?m)^npm \S+ code (?:ETARGET|ERESOLVE|E404|ELSPROBLEMS|EUSAGE|EJSONPARSE)$", text):
        text = _LOG_FILE.drop(text)
    text = re.sub(r"(?m)^((?:added|removed|changed|up to date)[\w ,]{0,120}) in \d+m?s?$", r"\1", text)
    if " Options:\n" in text:
        text = re.sub(_OPTIONS, lambda found: _cut_usage(split(found[0]), job), text)
    if "\n    at " in text:  # an install script failed
        from shrink.filters.tools.javascript import node_stack

        text = node_stack.reduce(text, job)
    return _name_level_once(text)


def _cut_usage(lines: list[str], job: Job) -> str:
    return join(job.cut(lines, f"{len(lines)} lines of options"))


def _name_level_once(text: str) -> str:
    lines, previous = [], ""
    for line in split(text):
        leads = (lead for lead in _LEADS if line.startswith(lead) and previous.startswith(lead))
        lead = next(leads, "") if line.startswith("npm ") else ""
        lines.append(" " + line.removeprefix(lead) if lead else line)
        previous = line
    return join(lines)
