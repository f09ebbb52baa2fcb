"""Move a command's output from its pipes to the reader. `pipeline` says what, and `pacing` when."""

from __future__ import annotations

import os
import select
import time

from shrink import log, roster
from shrink.engine import process
from shrink.engine.child import Child, hand_to_cat
from shrink.engine.stream import LOOK_SECONDS, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.decide import Decision
    from shrink.engine.memory import Memory
    from shrink.engine.pacing import Pacer
    from shrink.engine.pipeline import Pipeline
    from shrink.engine.snapshot import Snapshot

    Remember = Callable[[Snapshot, Decision, str], Memory | None]

_DRAIN_SECONDS = 0.05
_READ_BYTES = 1 << 20


def run(
    snapshot: Snapshot, decision: Decision, argv: list[str], host: str = "", remember: Remember | None = None
) -> int:
    """Run the command once, and return its exit code, negative for a signal."""
    try:
        child = Child(argv)
    except OSError:
        process.become(argv)
    pipes = [_Pipe(*output) for output in child.outputs]
    try:
        _follow(child, pipes, _pipeline(snapshot, decision, host, remember))
    except Exception as error:
        log.debug("proxy_failed", error=repr(error))
        for pipe in pipes:
            pipe.write(pipe.take(len(pipe.held)))
    for pipe in pipes:
        try:
            if pipe.open:
                hand_to_cat(pipe.source, pipe.sink)
        except OSError:
            pipe.close()
    if roster.agent(host).hasty:
        process.wait_until_read()
    return child.poll(wait=True) or _write_failure(pipes)


def filter_stdin(snapshot: Snapshot, decision: Decision, status: int | None, host: str = "") -> int:
    pipes = [_Pipe("both", 0, 1)]
    try:
        pipeline = _pipeline(snapshot, decision, host)
    except Exception as error:
        log.debug("proxy_failed", error=repr(error))
        process.become([process.cat()])
    try:
        while pipes[0].open:
            _step(pipes, pipeline, [])
    finally:
        _finish(pipes, pipeline, status)
    return _write_failure(pipes)


def _pipeline(
    snapshot: Snapshot, decision: Decision, host: str, remember: Remember | None = None
) -> Pipeline:
    """Loaded only now, while the command is already working."""
    from shrink.engine.pipeline import Pipeline

    return Pipeline(snapshot, decision, host, memory=remember(snapshot, decision, host) if remember else None)


def _follow(child: Child, pipes: list[_Pipe], pipeline: Pipeline) -> None:
    while (code := child.poll()) is None:
        pipeline.prepare(pipes)
        if _step(pipes, pipeline, [child.wake]):
            os.read(child.wake, 512)
        if child.signalled:  # SIGKILL may come next
            child.signalled = False
            _step(pipes, pipeline, [], 0)
            for pipe in pipes:
                if pipe.is_waiting:
                    pipe.write(pipeline.release(pipe, pipeline.room(None).share(0.7), unfinished=True))
    # All that the command wrote is in the pipes by now. If they stay open, a daemon holds them.
    # The last read begins after the deadline, since a busy machine may hold us up for the whole wait.
    deadline, is_last = time.monotonic() + _DRAIN_SECONDS, False
    while any(pipe.open for pipe in pipes) and not is_last:
        remaining = deadline - time.monotonic()
        is_last = remaining <= 0
        _step(pipes, pipeline, [], remaining)
    _finish(pipes, pipeline, process.shell_status(code))


def _step(pipes: list[_Pipe], pipeline: Pipeline, wake: list[int], at_most: float | None = None) -> bool:
    """Wait for output, the next look at what is held, or `wake`. Say whether it was `wake`."""
    waits = [pipe.next_look - time.monotonic() for pipe in pipes if pipe.is_waiting]
    waits += [] if at_most is None else [at_most]
    sources = [pipe.source for pipe in pipes if pipe.open]
    ready = select.select(sources + wake, [], [], max(0, min(waits)) if waits else None)[0]
    now = time.monotonic()  # time spent on filtering below is not the command's silence
    for pipe in pipes:
        if pipe.open and pipe.source in ready:
            pipe.read()
            pipe.write(pipeline.spill(pipe))
        if pipe.is_waiting and now >= pipe.next_look:
            if pipe.pacer is None:
                from shrink.engine.pacing import Pacer

                pipe.pacer = Pacer(pipe, pipeline)
            pipe.write(pipe.pacer.look(now, pipe.last_read))
            pipe.next_look = now + LOOK_SECONDS
    return any(descriptor in ready for descriptor in wake)


def _finish(pipes: list[_Pipe], pipeline: Pipeline, status: int | None) -> None:
    for pipe, shown in zip(pipes, pipeline.finish(pipes, status), strict=True):
        pipe.write(shown)
    pipeline.record(status)


def _write_failure(pipes: list[_Pipe]) -> int:
    """1 if output was lost for any reason but the reader leaving, as the command itself would have said."""
    for pipe in pipes:
        if pipe.failure and not isinstance(pipe.failure, ConnectionError):
            log.tell(f"write error: {pipe.failure.strerror}")
            return 1
    return 0


class _Pipe(Stream):
    """A stream, with where it comes from and where it goes."""

    def __init__(self, name: str, source: int, sink: int) -> None:
        super().__init__(name)
        self.source, self.sink = source, sink
        self.open = True
        self.failure: OSError | None = None
        self.last_read = self.next_look = 0.0
        self.pacer: Pacer | None = None
        self._widened = False

    def read(self) -> None:
        data = os.read(self.source, _READ_BYTES)
        if not data:
            self.close()
            return
        self.last_read = time.monotonic()
        if not self.is_waiting:
            self.next_look = self.last_read + LOOK_SECONDS
        self.held += data
        if len(self.held) > _READ_BYTES and not self._widened:
            self._widen()

    def _widen(self) -> None:
        """Let the command write the next batch while this one is filtered. Linux only."""
        import fcntl

        self._widened = True
        try:
            fcntl.fcntl(self.source, fcntl.F_SETPIPE_SZ, _READ_BYTES)
        except (AttributeError, OSError):
            pass

    def write(self, data: bytes) -> None:
        view = memoryview(data)
        while view and self.failure is None:
            try:
                view = view[os.write(self.sink, view) :]
            except BlockingIOError:
                select.select([], [self.sink], [])
            except OSError as error:
                self.failure = error
                self.close()  # so the command meets a closed pipe too, as it would have

    def close(self) -> None:
        if self.open:
            self.open = False
            os.close(self.source)
