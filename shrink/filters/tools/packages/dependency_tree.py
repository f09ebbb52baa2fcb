"""The trees of npm ls, pnpm list, yarn list and uv tree, with every package, version and edge."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

_NOISE = Noise("", "│", "Legend: production dependency, optional only, dev only", r"yarn list v[\d.]+")
# Linux's and macOS's usual builds stay: a missing one may be the fault that the reader is looking for.
_OTHER_PLATFORM = Noise(
    r" +UNMET OPTIONAL DEPENDENCY [@\w./-]{1,100}[/-](?!(?:linux|darwin)-(?:x64|arm64))"
    r"(?:aix|android|(?:free|net|open)bsd|linux|openharmony|sunos|wasm32|win32)-[\w-]{1,40}@\S+"
)


_BRANCH = re.compile(r"([│| ]*)(?:[├└]─[─┬]?|[+`]--) (.+)")
_PACKAGE = re.compile(r"(\S+(?: v\d\S*)?)( deduped)?")


def reduce(text: str, job: Job) -> str:
    if "npm error " in text:
        from shrink.filters.tools.packages import npm

        text = npm.reduce(text, job)
    text = _flatten(_NOISE.drop(text), noise.is_whole(job))
    if "UNMET OPTIONAL" not in text:
        return text
    text = noise.cut_runs(text, _OTHER_PLATFORM, "unmet optional platform build", job)
    return noise.gather(text, r"( +UNMET OPTIONAL DEPENDENCY )(\S+)")


def _flatten(text: str, whole: bool) -> str:
    """Every package, version and edge stays. `whole` says that the text is the entire tree."""
    lines = split(text)
    branches = [_BRANCH.fullmatch(line) for line in lines]
    sole = _sole_versions(branches) if whole else set()
    entries: list[tuple[int, str]] = []  # a leaf's depth and label, or 0 and a finished line
    for i, branch in enumerate(branches):
        if not branch:
            entries.append((0, lines[i]))
            continue
        depth = len(branch[1]) // 2 + 1
        following = branches[i + 1] if i + 1 < len(lines) else None
        ends = whole and i + 1 == len(lines)
        childless = len(following[1]) <= len(branch[1]) if following else ends
        is_leaf = childless and _PACKAGE.fullmatch(branch[2])
        entries.append((depth, branch[2]) if is_leaf else (0, " " * depth + branch[2]))
    flat: list[str] = []
    for depth, run in groupby(entries, lambda entry: entry[0]):
        labels = [label for _, label in run]
        flat += [" " * depth + _leaves(labels, sole)] if depth else labels
    return join(flat)


def _sole_versions(branches: list[re.Match[str] | None]) -> set[str]:
    """Each `name@version` that is written out somewhere, and is the only version of its name."""
    labels = {branch[2] for branch in branches if branch}
    packages = {label.partition(" ")[0] for label in labels}
    versions = Counter(package.rpartition("@")[0] for package in packages)
    return {package for package in packages & labels if versions[package.rpartition("@")[0]] == 1}


def _leaves(labels: list[str], sole: set[str]) -> str:
    own = [label for label in labels if not label.endswith(" deduped")]
    shared = [label.removesuffix(" deduped") for label in labels if label.endswith(" deduped")]
    names = [(package in sole and package.rpartition("@")[0]) or package for package in shared]
    return "; ".join(filter(None, [", ".join(own), "deduped: " + ", ".join(names) if names else ""]))
