"""`shrink hook AGENT`: answer one of an agent's hook events. No output means no change.

The status is always 0, because agents take others to mean that the call is blocked.
"""

from __future__ import annotations

import os
import select
import sys
import time

from shrink import log, modules, roster
from shrink.cli import hot
from shrink.engine.decide import is_set
from shrink.engine.fast_imports import parse_json
from shrink.engine.snapshot import working_folder

AGENTS = sorted(name for name, agent in roster.AGENTS.items() if agent.hook)
_INPUT_SECONDS = 2
_MOST_BYTES = 32 << 20


def main(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0] not in AGENTS:
        log.tell(f"name one agent: {', '.join(AGENTS)} (see `shrink hook --help`)")
        return 0
    try:
        event = _read_input()
        if event and not is_set(os.environ.get("SHRINK_DISABLED", "")):
            sys.stdout.write(answer(arguments[0], event))
    except Exception as error:
        log.debug("hook_failed", agent=arguments[0], error=repr(error))
    return 0


def _read_input() -> bytes:
    """All of stdin, or nothing if it is too long or does not end in time."""
    deadline, data = time.monotonic() + _INPUT_SECONDS, bytearray()
    while (left := deadline - time.monotonic()) > 0 and len(data) <= _MOST_BYTES:
        if select.select([0], [], [], left)[0]:
            piece = os.read(0, 1 << 20)
            if not piece:
                return bytes(data)
            data += piece
    return b""


def answer(agent: str, data: bytes) -> str:
    from shrink.routes.results import Results

    event = parse_json(data.decode("utf-8-sig"))
    # The real path, as `shrink run` and `shrink recall` see it from inside.
    folder = os.path.realpath(event["cwd"]) if event.get("cwd") else working_folder()
    snapshot = hot.sound_snapshot(folder)
    if snapshot is None:
        return ""
    results = Results(agent, folder, hot.LiveGate(snapshot, folder))
    results.memory_obstacle = lambda loaded: _memory_obstacle(agent, folder, loaded)
    reply = modules.load(f"agents.{agent}.hook").answer(event, results)
    if reply is None:
        return ""
    import json

    return json.dumps(reply) + "\n"


def _memory_obstacle(agent: str, folder: str, loaded: list[str]) -> str:
    """Asked only when there is a repeat to cut, so it can afford the code that `doctor` uses."""
    log.enable_dependencies()
    from shrink.hostkit import memory
    from shrink.hostkit.places import PROJECT, Place
    from shrink.hostkit.survey import Survey

    return memory.obstacle(
        modules.load(f"agents.{agent}.setup"), Survey(Place.of(PROJECT, folder).root), loaded
    )
