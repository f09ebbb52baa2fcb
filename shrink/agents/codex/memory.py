"""What a Codex thread still holds, as its rollout file tells. Nothing is stored."""

from __future__ import annotations

import time

from shrink.agents.codex.rollout import (
    ALLOWANCE,
    DEFAULT_TOKENS,
    FAULTS,
    POLL,
    RUN,
    SCRIPT,
    TOKEN_BYTES,
    WAIT,
    Call,
    Rollout,
)
from shrink.engine.fast_imports import parse_json
from shrink.memory.store import MOST_CALLS, MOST_SECONDS
from shrink.memory.units import Showing


def read() -> tuple[str, list[Showing]]:
    """The present call's line, and the results before it, newest first. In any doubt there are none."""
    try:
        rollout = Rollout()
        (own,) = [rollout.direct] if rollout.direct else rollout.scripts
        (line,) = _lines(own) or []
        # A later call will fetch the output of a command that outlived its own, perhaps after a compaction.
        return line, [] if own.answer or own.is_forgotten else _before(own, rollout)
    except FAULTS:
        return "", []


def _before(own: Call, rollout: Rollout) -> list[Showing]:
    oldest = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - MOST_SECONDS))
    most_bytes = (
        (rollout.token_limit() or DEFAULT_TOKENS) * ALLOWANCE * TOKEN_BYTES
    )  # the file has more than the model
    found = []
    for call in reversed(rollout.calls[: rollout.calls.index(own)][-MOST_CALLS:]):
        lines = _lines(call)
        if lines is None or call.is_forgotten or parse_json(call.record.decode())["timestamp"] < oldest:
            break
        is_held = len(lines) == 1 and call not in own.unread and len(call.answer) <= most_bytes
        found += [Showing.of(line, _output(call) if is_held else None) for line in lines]
    return found


def _lines(call: Call) -> list[str] | None:
    """The shell lines that a call ran, or None if it may have shown the output of any."""
    if call.name == SCRIPT:
        script = call.script()
        made = script.calls if script.only_prints else [(POLL, {})]
    else:
        made = [(call.name, call.arguments() if call.name == RUN else {})]
    if any(name in (POLL, WAIT) or (name == RUN and "cmd" not in given) for name, given in made):
        return None
    return [given["cmd"] for name, given in made if name == RUN]


def _output(call: Call) -> str | None:
    """A direct call's follows a header. A script's is the first thing that it printed, bare or in JSON."""
    output = parse_json(call.answer.decode())["payload"]["output"]
    if isinstance(output, str):
        return output.partition("\nOutput:\n")[2]
    text: str = output[1].get("text", "") if len(output) > 1 else ""
    try:
        return str(parse_json(text)["output"]) if text.startswith("{") else text
    except FAULTS:
        return None
