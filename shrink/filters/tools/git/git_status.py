"""The long format of `git status`. Agents run it most, so it does without `re`."""

from __future__ import annotations

from itertools import groupby

from shrink.filters.formats.paths import labelled
from shrink.filters.job import Job
from shrink.filters.text import join, split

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
_SUBMODULE_HINT = "  (commit or discard the untracked or modified content in submodules)"
_SUBMODULE_STATES = ("new commits)", " content)")
_TRACKING = "Your branch is "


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
        heading = next((_HEADINGS.get(line, "") for line in reversed(group) if line[:3] != "  ("), "")
    return join(shown)


def _is_hint(line: str) -> bool:
    return (line.startswith(_ROUTINE_HINTS) and line.endswith(")")) or line == _SUBMODULE_HINT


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
        return labelled("", entries)
    kinds: dict[str, list[str]] = {}
    for entry in entries:
        kind = entry[: entry.find(":") + 1]
        kinds.setdefault(kind, []).append(entry[len(kind) :].lstrip(" "))
    lines: list[str] = []
    for kind, rests in kinds.items():
        paths = [rest for rest in rests if _is_one_path(rest)]
        lines += labelled(f" {kind}", paths) if paths else []
        lines += [f" {kind} {rest}" for rest in rests if not _is_one_path(rest)]
    return lines


def _is_one_path(entry: str) -> bool:
    return " -> " not in entry and not entry.endswith(_SUBMODULE_STATES)
