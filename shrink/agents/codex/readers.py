"""Whether all that may receive a command's output only prints it. In code mode, a script gets it first."""

from __future__ import annotations

import os

from shrink.agents.codex.rollout import FAULTS, POLL, Rollout


class Readers:
    """Ask before the command starts, and again whenever output goes out.

    A command can outlive its call, and the rest then goes to whichever script polls it.
    Between two polls, nobody knows which that will be.
    """

    def __init__(self) -> None:
        self._is_direct = False
        self._starters: set[str] | None = None

    def only_print(self) -> bool:
        if "CODEX_THREAD_ID" not in os.environ:
            return True  # Codex always sets it, so this is a person or a probe using its name
        try:
            rollout = Rollout()
            scripts = {call.id: call.script() for call in rollout.scripts}
        except FAULTS:
            return False
        self._is_direct |= rollout.direct is not None
        self._starters = set(scripts) if self._starters is None else self._starters
        is_polled = any(name == POLL for script in scripts.values() for name, _ in script.calls)
        is_awaited = self._is_direct or is_polled or not self._starters.isdisjoint(scripts)
        return is_awaited and all(script.only_prints for script in scripts.values())
