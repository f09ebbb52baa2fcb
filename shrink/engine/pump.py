"""Moving output from a pipe to the reader in batches, holding it just long enough to filter it well."""

from __future__ import annotations

import os
import select
import time

from shrink.engine.reduce import BATCH_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.reduce import Reduction

_SILENCE_SECONDS = 2.0
_HOLD_SECONDS = 5.0


class Stream:
    """One source of output, what is held from it, and where it goes."""

    def __init__(self, name: str, source: int, sink: int) -> None:
        self.name, self.source, self.sink = name, source, sink
        self.open = True
        self.failure: OSError | None = None
        self.held = bytearray()
        self.held_since = self.last_read = 0.0
        self.mid_line = False  # the start of the current line has already gone out raw
        self._widened = False

    def due(self) -> float:
        return min(self.last_read + _SILENCE_SECONDS, self.held_since + _HOLD_SECONDS)

    def read(self) -> None:
        data = os.read(self.source, BATCH_BYTES)
        if not data:
            self.close()
            return
        self.last_read = time.monotonic()
        if not self.held:
            self.held_since = self.last_read
        self.held += data
        if len(self.held) > BATCH_BYTES and not self._widened:
            self._widen()

    def _widen(self) -> None:
        """Let the command write the next batch while this one is filtered. Linux only."""
        import fcntl

        self._widened = True
        try:
            fcntl.fcntl(self.source, fcntl.F_SETPIPE_SZ, BATCH_BYTES)
        except (AttributeError, OSError):
            pass

    def take(self, size: int) -> bytes:
        with memoryview(self.held) as view:
            data = bytes(view[:size])
        del self.held[:size]
        self.held_since = time.monotonic()
        return data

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


class Pump:
    def __init__(self, streams: list[Stream], reduction: Reduction) -> None:
        self.streams, self._reduction = streams, reduction

    @property
    def open_streams(self) -> list[Stream]:
        return [stream for stream in self.streams if stream.open]

    def step(self, wake: list[int], at_most: float | None = None) -> list[int]:
        """Wait for output, a due batch or one of `wake`; deal with the first two, and return the third."""
        waits = [stream.due() - time.monotonic() for stream in self.streams if stream.held]
        waits += [] if at_most is None else [at_most]
        sources = [stream.source for stream in self.open_streams]
        ready = select.select(sources + wake, [], [], max(0, min(waits)) if waits else None)[0]
        for stream in self.streams:
            if stream.open and stream.source in ready:
                stream.read()
            while len(stream.held) > BATCH_BYTES:
                self._release(stream, everything=False)
            if stream.held and (now := time.monotonic()) >= stream.due():
                self._release(stream, everything=now >= stream.last_read + _SILENCE_SECONDS)
        return [descriptor for descriptor in wake if descriptor in ready]

    def prepare(self) -> None:
        self._reduction.prepare()

    def flush(self) -> None:
        for stream in self.streams:
            self._release(stream, everything=True)

    def finish(self, status: int | None) -> None:
        """Print the last batch, now that the status is known, and the recall line."""
        rests = [stream.take(len(stream.held)) for stream in self.streams]
        for stream, rest in zip(self.streams, rests, strict=True):
            self._reduction.receive(rest, stream.name)
        self._reduction.complete()
        for stream, rest in zip(self.streams, rests, strict=True):
            self._show(stream, rest, status)
        name, line = self._reduction.recall_line()
        for stream in self.streams:
            if stream.name == name:
                stream.write(line)
        self._reduction.record(status)

    def _release(self, stream: Stream, everything: bool) -> None:
        """Print the whole lines of one batch, and an unfinished line too if asked or if there is no other."""
        line_end = stream.held.rfind(b"\n", 0, BATCH_BYTES) + 1
        if line_end:
            batch = stream.take(line_end)
            self._reduction.receive(batch, stream.name)
            self._show(stream, batch, None)
        if stream.held and (everything or not line_end):
            unfinished = stream.take(BATCH_BYTES)
            self._reduction.receive(unfinished, stream.name)
            stream.write(self._reduction.keep_raw(unfinished, stream.name))
            stream.mid_line = True

    def _show(self, stream: Stream, batch: bytes, status: int | None) -> None:
        if stream.mid_line:
            line_end = batch.find(b"\n") + 1 or len(batch)
            stream.write(self._reduction.keep_raw(batch[:line_end], stream.name))
            batch, stream.mid_line = batch[line_end:], False
        stream.write(self._reduction.reduce(batch, stream.name, status))
