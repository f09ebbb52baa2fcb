"""Git's advice. Versions wrap it differently, so it is matched and dropped by whole sentences."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.reducers.text import join, split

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


def shorten(text: str) -> str:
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
