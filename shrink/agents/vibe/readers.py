"""Whether a command was started by one of Vibe's `run_typescript` scripts, which may compute on its output.

Its variables are the same either way. But Vibe notes each action in its session's journal before it runs.
"""

from __future__ import annotations

import os

from shrink import roster
from shrink.engine.fast_imports import parse_json
from shrink.store import folders

_MOST_BYTES = 1 << 20
_BY_A_SCRIPT = b'"call_id":"typescript:'


class Readers:
    def __init__(self) -> None:
        self._is_scripted = any(map(_has_running_script, _journals()))

    def only_print(self) -> bool:
        return not self._is_scripted


def _journals() -> list[str]:
    """The newest journal file of each session that is open."""
    top, found = f"{roster.AGENTS['vibe'].settings_folder()}/logs/session", []
    for name in os.listdir(f"{top}/active") if os.path.isdir(f"{top}/active") else ():
        try:
            if name.endswith(".lock.json"):
                lease = parse_json(_end(f"{top}/active/{name}").decode())
                os.kill(max(lease["process_id"], 1), 0)  # a session that crashed leaves its lease behind
                folder = f"{top}/unified/{lease['session_id']}/journal"
                found.append(f"{folder}/{max(os.listdir(folder))}")
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return found


def _has_running_script(journal: str) -> bool:
    """An action's intent is followed by its result when it ends."""
    content, running = _end(journal), set()
    for record in content.split(b"\n") if _BY_A_SCRIPT in content else ():
        action = record.partition(b'"action_id":"')[2].partition(b'"')[0]
        if record.endswith(b'"action_intent"}') and _BY_A_SCRIPT in record:
            running.add(action)
        elif record.endswith(b'"action_result"}'):
            running.discard(action)
    return bool(running)


def _end(path: str) -> bytes:
    with open(path, "rb", opener=folders.without_waiting) as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _MOST_BYTES))
        return file.read()
