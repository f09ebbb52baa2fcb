"""The git commands that change things: progress and stock advice go, and every path and ref stays."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.blocks import Filtered, blocks_of, refilter
from shrink.filters.formats import diffstat
from shrink.filters.formats.paths import labelled
from shrink.filters.guard import guarded
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split
from shrink.filters.tools import auto
from shrink.filters.tools.git import git_status

_AMOUNT = r"[\d.]+ (?:bytes|[KMG]iB)"
_PROGRESS = Noise(
    r"(?:remote: )?(?:(?:Enumerating|Counting|Compressing|Receiving|Writing|Unpacking) objects"
    r"|Resolving deltas|Updating files|Checking out files|Filtering content): +\d+(?:% \(\d+/\d+\))?"
    rf"(?:, {_AMOUNT} \| {_AMOUNT}/s)?(?:, done\.|, completed with \d+ local objects?\.)? *",
    r"(?:remote: )?Total \d+ \(delta \d+\), reused \d+ \(delta \d+\)"
    r"(?:, pack-reused \d+(?: \(from \d+\))?)? *",
    r"Delta compression using up to \d+ threads\.?",
    r"remote: *",
    r"Rebasing \(\d+/\d+\)",
)
_EVENTS = {
    " create mode 100644 ": "created",
    " delete mode 100644 ": "deleted",
    "Auto-merging ": "Auto-merging",
}
_REF = r"( [ *+=!t-] (?:\[[a-z ]+\]|[0-9a-f]+\.\.\.?[0-9a-f]+)) +(\S+) +(-> \S+) *(.*)"
# The subject is that of the last commit, and says nothing about what was stashed.
_STASHED = r"(?m)^(Saved working directory and index state WIP on [^:\n]+: [0-9a-f]+) .*"


# Explanations that come with every such error. The sentences that name a command to run stay.
_STOCK = (
    r"Updates were rejected because the remote contains work that you do not have locally\.",
    r"This is usually caused by another repository pushing to the same ref\.",
    r"See the 'Note about fast-forwards' in 'git push --help' for details\.",
    r'(?:Turn this message off by running|Disable this message with) "git config (?:set )?advice\.\w+ false"',
    r'You can replace "git config" with "git config --global" to set a default preference'
    r" for all repositories\.",
    r"You can also pass --rebase, --no-rebase, or --ff-only on the command line"
    r" to override the configured default per invocation\.",
    r'See "git help \w+" for more information\.',
)
_DETACHED = (
    r"\n(You are in 'detached HEAD' state\.) You can look around, make experimental\n"
    r"changes and commit them, and you can discard any commits you make in this\n"
    r"state without impacting any branches by switching back to a branch\.\n\n"
    r"If you want to create a new branch to retain commits you create, you may\n"
    r"do so \(now or later\) by using -c with the switch command\. Example:\n\n"
    r"  git switch -c <new-branch-name>\n\nOr undo this operation with:\n\n  git switch -\n\n"
    r"Turn off this advice by setting config variable advice\.detachedHead to false\n\n"
)
DELEGATES = True


def reduce(text: str, job: Job) -> Filtered:
    has_hooks = "commit" in job.argv or "push" in job.argv  # they run linters and tests
    blocks = blocks_of(auto.reduce(text, job) if has_hooks else text)
    return refilter(blocks, lambda own: guarded(own, blocks_of(_own(own, job))))


def _own(text: str, job: Job) -> str:
    if any(sign in text for sign in ("objects", "remote:", "Rebasing", "%")):
        text = _PROGRESS.drop(text)
    if "hint:" in text or "advice" in text:
        text = _shorten_advice(text)
    if " WIP on " in text:
        text = re.sub(_STASHED, r"\1", text)
    lines = _without_plain_renames([_ref(line) if " -> " in line else line for line in split(text)])
    conflicts = {line.partition("Merge conflict in ")[2] for line in lines if line.startswith("CONFLICT (")}
    lines = [line for line in lines if not (_event(line) == "Auto-merging " and line[13:] in conflicts)]
    shown: list[str] = []
    for event, run in groupby(diffstat.tightened(lines), _event):
        group = [line[len(event) :] for line in run]
        shown += labelled(_EVENTS[event], group) if event else group
    # A hook's output comes before any status, and keeps its blank lines.
    start = next((i for i, line in enumerate(shown) if line.startswith("On branch ")), len(shown))
    return join(shown[:start]) + git_status.reduce(join(shown[start:]), job)


def _without_plain_renames(lines: list[str]) -> list[str]:
    """A diffstat has already shown that these files moved with no line changed."""
    rows = (line.rpartition(" | ") for line in lines if " => " in line)
    repeats = {f" rename{paths.rstrip()} (100%)" for paths, _, size in rows if size.strip() == "0"}
    return [line for line in lines if line not in repeats]


def _ref(line: str) -> str:
    update = re.fullmatch(_REF, line)
    return " ".join(filter(None, update.groups())) if update else line


def _event(line: str) -> str:
    return next((start for start in _EVENTS if line.startswith(start) and line != start), "")


def _shorten_advice(text: str) -> str:
    if "'detached HEAD'" in text:
        text = re.sub(_DETACHED, r"\1\n", text)
    shown: list[str] = []
    for is_prose, run in groupby(split(text), _is_prose):
        if not is_prose:
            shown += [line for line in run if line.rstrip() != "hint:"]
        elif said := re.sub(f"(?:{'|'.join(_STOCK)}) ?", "", " ".join(line[6:] for line in run)):
            shown.append("hint: " + said.rstrip())
    return join(shown)


def _is_prose(line: str) -> bool:
    """An indented hint is a command, which keeps its own line."""
    return line.startswith("hint: ") and bool(line[6:7].strip())
