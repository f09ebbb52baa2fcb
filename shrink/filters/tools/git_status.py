"""The long format of `git status`. Agents run it most, so it does without `re`."""

from __future__ import annotations

from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.paths import by_folder
from shrink.filters.reducers.text import join, split

_HEADINGS = {
    "Changes to be committed:": "Staged:",
    "Changes not staged for commit:": "Not staged:",
    "Unmerged paths:": "Unmerged:",
    "Untracked files:": "Untracked:",
    "Ignored files:": "Ignored:",
}
_CLOSING_HINTS = {
    'no changes added to commit (use "git add" and/or "git commit -a")': "no changes added to commit",
    'nothing added to commit but untracked files present (use "git add" to track)': "nothing added to commit",
    'nothing to commit (create/copy files and use "git add" to track)': "nothing to commit",
}
_ROUTINE_HINTS = tuple(
    f'  (use "git {command}'
    for command in ("add", "restore", "rm", "checkout --", "reset HEAD", "push", "pull", "commit --amend")
)
_TRACKING = "Your branch is "
_MOST_PATHS_IN_A_ROW = 8


def reduce(text: str, job: Job) -> str:
    lines = split(text)
    if not any(line in _HEADINGS or line.startswith(("On branch ", "HEAD detached ")) for line in lines):
        return text
    shown: list[str] = []
    heading = ""
    for listed, run in groupby((line for line in lines if not _is_hint(line)), lambda line: line[:1] == "\t"):
        group = list(run)
        if listed and heading:
            shown += _entries([line[1:] for line in group], heading)
            continue
        for line in filter(None, group):
            _add_sentence(shown, line)
        heading = _HEADINGS.get(group[-1], "")
    return join(shown)


def _is_hint(line: str) -> bool:
    return line.startswith(_ROUTINE_HINTS) and line.endswith(")")


def _add_sentence(shown: list[str], line: str) -> None:
    if line.startswith(_TRACKING) and shown and shown[-1].startswith("On branch "):
        shown[-1] += ", " + line.removeprefix(_TRACKING).removesuffix(".")
    elif diverged := _divergence(shown[-1] if shown else "", line):
        shown[-1] = diverged
    else:
        shown.append(_HEADINGS.get(line) or _CLOSING_HINTS.get(line, line))


def _divergence(first: str, second: str) -> str:
    """Git's two lines about diverged branches, as one."""
    counts = second.removeprefix("and have ").removesuffix(" different commits each, respectively.")
    ahead, _, behind = counts.partition(" and ")
    if first.endswith(" have diverged,") and ahead.isdigit() and behind.isdigit():
        return f"{first[:-1]}: {ahead} ahead, {behind} behind"
    return ""


def _entries(entries: list[str], heading: str) -> list[str]:
    if heading in ("Untracked:", "Ignored:"):
        return _paths("", entries)
    lines: list[str] = []
    for kind, run in groupby(entries, lambda entry: entry[: entry.find(":") + 1]):
        lines += _paths(f" {kind}", [entry[len(kind) :].lstrip(" ") for entry in run])
    return lines


def _paths(label: str, paths: list[str]) -> list[str]:
    if any(" " in path for path in paths):  # also renames and the state of submodules
        return [f"{label} {path}" for path in paths]
    if len(paths) <= _MOST_PATHS_IN_A_ROW:
        return [f"{label} {' '.join(paths)}"]
    return [*filter(None, [label]), *(f"  {line}" for line in by_folder(paths))]
