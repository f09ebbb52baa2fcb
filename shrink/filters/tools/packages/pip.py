"""pip install, download and uninstall: what changed and what went wrong, without the downloads."""

from __future__ import annotations

import re
from bisect import bisect
from itertools import groupby

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

OWN_LINES = (
    r"(?:Collecting|Obtaining) .+(?=\n  )"
    r"|(?:Requirement already satisfied:|Successfully (?:installed|built)"
    r"|(?:Installing|Building wheels for) collected packages:|\[notice\]) .+|Processing \S+\.(?:whl|gz).*"
    r"| *+(?:Downloading|Using cached) \S+\.(?:whl|gz|metadata) \(.+| ++[━╸╺]{10}.+ eta .+"
)
SURE_SIGN = (
    r"Requirement already satisfied: \S+ in /|Successfully (?:installed|built) |\.(?:whl|gz|metadata)\b"
    r"|collected packages: |\[notice\] A new"
)
_NOISE = Noise(
    r" *",
    r" *(?:Downloading|Using cached) \S+(?: \([\d.]+ (?:[kMG]B|bytes)\))?",
    r" ++[━╸╺ ]{10,80}[\d./]+ (?:[kMG]B|bytes) (?:[\d.]+ (?:[kMG]B|bytes)/s|\?) (?:eta| ) ?[\d:-]+",
    r" +(?:Installing|Getting|Preparing|Checking|Building|Running setup\.py) [\w .()-]{1,200}"
    r": (?:started|still running\.\.\.|finished with status 'done')",
    r"  Obtaining dependency information for \S+ from \S+",
    r"  Created wheel for \S+ filename=\S+ size=\d+ sha256=\w+",
    r"  Stored in directory: \S+",
    r"(?:Building wheels for|Installing) collected packages: [\w., -]+",
    r"Successfully built [\w. -]+",
    r" *Found existing installation: \S+ \S+",
    r" *Uninstalling \S+:",
    r"\[notice\] A new release of pip (?:is )?available: \S+ -> \S+",
    r"\[notice\] To update, run: .{1,300} --upgrade pip",
    r" *note: This error originates from a subprocess, and is likely not a problem with pip\.",
    r" +\[end of output\]",
    r"WARNING: Running pip as the 'root' user can result in broken permissions .{1,400}",
    r"INFO: This is taking longer than usual\. You might need to provide the dependency resolver .{1,300}",
)
_STEPS = Noise(
    r"(?:Collecting|Obtaining|Processing) \S+(?: \(from .+\))?",
    r"  Attempting uninstall: \S+",
    r" {4,8}(?:running \w+|creating build\S*|copying \S+ -> \S+)",
)
_SATISFIED = "Requirement already satisfied: "
_REQUIREMENT = r"([\w.-]++)(\S{0,200}) in (\S+)( \(from .{1,2000}\))? \(([\w.+!-]+)\)"
_VERSIONS = r"(?m)^(ERROR: Could not find a version .{1,300} \(from versions: )([\w., +!-]+)\)$"
_OTHER_PYTHONS = "ERROR: Ignored the following versions that require a different python version: "
_NEWEST = 8
_NEIGHBOURS = 3
COMMAND = "pip install"


def reduce(text: str, job: Job) -> str:
    text = noise.drop_steps(_NOISE.drop(text), _STEPS, job)
    if _SATISFIED in text:
        text = _gather_satisfied(text)
    if "Successfully uninstalled" in text:
        text = noise.gather(text, r" *(Successfully uninstalled )(\S+)", " ")
    if "(from versions: " in text:
        text = re.sub(_VERSIONS, lambda found: _nearest_versions(found, job), text)
    if _OTHER_PYTHONS in text:
        text = re.sub(f"(?m)^({_OTHER_PYTHONS})(.+)", _by_requirement, text)
    return text


def _by_requirement(found: re.Match[str]) -> str:
    """Neighbouring versions that need the same Python say so once."""
    entries = [entry.partition(" Requires-Python ") for entry in found[2].split("; ")]
    if not all(said for _, said, _ in entries):
        return found[0]
    runs = groupby(entries, lambda entry: entry[1] + entry[2])
    return found[1] + "; ".join(", ".join(entry[0] for entry in run) + needs for needs, run in runs)


def _gather_satisfied(text: str) -> str:
    pattern = re.compile(_SATISFIED + _REQUIREMENT)
    gathered: list[str] = []
    matches = ((line, pattern.fullmatch(line)) for line in split(text))
    for folder, run in groupby(matches, lambda pair: pair[1][3] if pair[1] else None):
        parts = [_requirement(match) if match else line for line, match in run]
        gathered += [f"{_SATISFIED}{', '.join(parts)} in {folder}"] if folder else parts
    return join(gathered)


def _requirement(match: re.Match[str]) -> str:
    name, bounds, _folder, parent, version = match.groups()
    return f"{name} {version}" if parent or not bounds else f"{name}{bounds} ({version})"


def _nearest_versions(found: re.Match[str], job: Job) -> str:
    """Of every version ever published, keep the newest and those around each one that was asked for."""
    versions = found[2].split(", ")
    kept = set(range(len(versions))[-_NEWEST:])
    for wanted in re.findall(r"[=<>]([\d.]+)", found[1]):
        place = bisect(versions, _numbers(wanted), key=_numbers)
        kept.update(range(len(versions))[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS])
    shown = [
        ", ".join(versions[i] for i in run) if keep else "..."
        for keep, run in groupby(range(len(versions)), kept.__contains__)
    ]
    note = f"{len(versions) - len(kept)} versions"
    return "\n".join(job.cut([found[0]], note, [f"{found[1]}{', '.join(shown)})"]))


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
