"""The git commands that change things: progress and stock advice go, and every path and ref stays."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers import diffs
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.paths import by_folder, spaced
from shrink.filters.reducers.text import join, split
from shrink.filters.tools import auto, git_status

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
    r"hint: *",
)
# Explanations that come with every such error. The lines that name a command to run stay.
_STOCK_ADVICE = (
    "Updates were rejected because the remote contains work that you do",
    "Updates were rejected because the remote contains work that you do not",
    "not have locally. This is usually caused by another repository pushing",
    "have locally. This is usually caused by another repository pushing to",
    "See the 'Note about fast-forwards' in 'git push --help' for details.",
    "Turn this message off by running",
    'You can replace "git config" with "git config --global" to set a default',
    "preference for all repositories. You can also pass --rebase, --no-rebase,",
    "or --ff-only on the command line to override the configured default per",
    "invocation.",
)
_SILENCING = ('hint: Disable this message with "git config ', 'hint: "git config advice.')
_EVENTS = {
    " create mode 100644 ": "created",
    " delete mode 100644 ": "deleted",
    "Auto-merging ": "Auto-merging",
}
_REF = re.compile(r"( [ *+=!t-] (?:\[[a-z ]+\]|[0-9a-f]+\.\.\.?[0-9a-f]+)) +(\S+) +(-> \S+) *(.*)")
_MOST_PATHS_IN_A_ROW = 8


def reduce(text: str, job: Job) -> str:
    if "commit" in job.argv or "push" in job.argv:  # their hooks run linters and tests
        text = auto.reduce(text, job)
    if any(sign in text for sign in ("objects", "remote:", "hint:", "Rebasing", "%")):
        text = _PROGRESS.drop(text)
    lines = [_ref(line) if " -> " in line else line for line in split(text) if not _is_stock_advice(line)]
    conflicts = {line.partition("Merge conflict in ")[2] for line in lines if line.startswith("CONFLICT (")}
    lines = [line for line in lines if not (_event(line) == "Auto-merging " and line[13:] in conflicts)]
    shown: list[str] = []
    for event, run in groupby(diffs.stats(lines), _event):
        group = [line[len(event) :] for line in run]
        shown += _paths(_EVENTS[event], group) if event else group
    # A hook's output comes before any status, and keeps its blank lines.
    start = next((i for i, line in enumerate(shown) if line.startswith("On branch ")), len(shown))
    return join(shown[:start]) + git_status.reduce(join(shown[start:]), job)


def _is_stock_advice(line: str) -> bool:
    return line.startswith("hint: ") and (line[6:] in _STOCK_ADVICE or line.startswith(_SILENCING))


def _ref(line: str) -> str:
    update = _REF.fullmatch(line)
    return " ".join(filter(None, update.groups())) if update else line


def _event(line: str) -> str:
    return next((start for start in _EVENTS if line.startswith(start) and line != start), "")


def _paths(label: str, paths: list[str]) -> list[str]:
    if len(paths) <= _MOST_PATHS_IN_A_ROW:
        return [f"{label} {spaced(paths)}"]
    return [f"{label}:", *(f" {line}" for line in by_folder(paths))]
