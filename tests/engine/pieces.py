"""Replaying output that arrives in pieces, on a clock of the test's own."""

from shrink.engine.pacing import Pacer
from shrink.engine.pipeline import Pipeline
from shrink.engine.stream import LOOK_SECONDS, Stream
from tests import cases


def timeline(decision, pieces, status=0, host=""):
    """Each piece is its bytes and the pause after it. Returns when each part of the result went out."""
    pipeline, stream = Pipeline(cases.builtin_policy(), decision, host, store=False), Stream("both")
    pacer, now, next_look, shown = Pacer(stream, pipeline), 0, 0, []
    for data, pause in pieces:
        next_look = next_look if stream.is_waiting else now + LOOK_SECONDS
        stream.held += data
        shown.append((now, pipeline.spill(stream)))
        while stream.is_waiting and next_look <= now + pause:
            shown.append((next_look, pacer.look(next_look, now)))
            next_look += LOOK_SECONDS
        now += pause
    return [each for each in [*shown, (now, pipeline.finish([stream], status)[0])] if each[1]]


def until(shown, moment=float("inf")):
    return b"".join(data for time, data in shown if time <= moment)


def paced(decision, output, status, count, pause=0):
    lines = output.splitlines(keepends=True)
    parts = [lines[len(lines) * n // count : len(lines) * (n + 1) // count] for n in range(count)]
    return until(
        timeline(decision, [(b"".join(part), pause * (part is not parts[-1])) for part in parts], status)
    )
