"""One command's output on its way to the reader: filtered, saved and counted, batch by batch."""

from __future__ import annotations

import signal

from shrink import log
from shrink.engine.snapshot import working_folder
from shrink.filters import apply
from shrink.filters.job import Job
from shrink.store import history, saved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from shrink.engine.decide import Decision
    from shrink.engine.snapshot import Snapshot
    from shrink.store.redact import Redactor

    Result = TypeVar("Result")

BATCH_BYTES = 1 << 20
_RECALL_LINE = "[original: shrink recall {}]\n"
_PLACEHOLDER_ID = "3fa9c1"
_RECALL_COST = len(_RECALL_LINE.format(_PLACEHOLDER_ID)) + 1  # it may need a newline before it


class Overrun(BaseException):
    """Not an Exception, so that no filter can catch it by accident."""


class Reduction:
    """Give each piece of output to `receive`, then pass it through `reduce` or `keep_raw`.

    With `store` off nothing is written, and the text is what it would be with it on.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        decision: Decision,
        host: str = "",
        folder: str | None = None,
        store: bool = True,
    ) -> None:
        self._snapshot, self._decision, self._host, self._store = snapshot, decision, host, store
        self._recall, self._limits = snapshot.settings["recall"], snapshot.settings["limits"]
        self._original: saved.Original | None = None
        if store and self._recall["enabled"]:
            where = folder or working_folder()
            self._original = saved.Original(
                decision.rule, where, self._recall["days"], self._recall["max_mb"]
            )
        self._redactors: dict[str, Redactor] = {}
        self._filter: apply.Filter | None = None
        self._overran = self._complete = False
        self._raw = self._shown = 0
        self._endings: dict[str, bytes] = {}  # the last byte shown on each stream that has begun
        self._cut_stream = ""

    def load_filter(self) -> apply.Filter:
        if self._filter is None:
            spec = self._snapshot.custom_filter(self._decision.filter)
            if spec is None:
                self._filter = apply.builtin(self._decision.filter)
            else:
                from shrink.filters.custom import compile_filter

                self._filter = compile_filter(spec)
        return self._filter

    def prepare(self) -> None:
        """Load the filter ahead of need. A failure shows again, and is dealt with, when it is used."""
        try:
            within(self._limits["filter_seconds"], self.load_filter)
        except (Exception, Overrun):
            pass

    def receive(self, data: bytes, stream: str) -> None:
        self._raw += len(data)
        if self._original is None or not data:
            return
        if not self._recall["redact"]:
            self._original.add(data)
            return
        from shrink.store.redact import Redactor

        redactor = self._redactors.setdefault(stream, Redactor(self._recall["redact"]))
        self._save_masked(lambda: redactor.feed(data))

    def complete(self) -> None:
        """Note that everything has been received."""
        self._complete = True
        while self._redactors:
            self._save_masked(self._redactors.pop(next(iter(self._redactors))).finish)

    def begun(self, stream: str) -> None:
        """Note that the stream's next batch is not its start."""
        self._endings.setdefault(stream, b"\n")

    def keep_raw(self, data: bytes, stream: str) -> bytes:
        self._shown += len(data)
        if data:
            self._endings[stream] = data[-1:]
        return data

    def reduce(self, batch: bytes, stream: str, status: int | None) -> bytes:
        """The batch as the reader should get it: raw, if the filter fails in any way."""
        shown = batch
        if batch and not self._overran:
            try:
                shown = self._filtered(batch, stream, status)
            except (Exception, Overrun) as error:
                self._overran = isinstance(error, Overrun)
                log.debug("filter_failed", filter=self._decision.filter, error=repr(error))
            self.begun(stream)
        return self.keep_raw(shown, stream)

    def recall_line(self) -> tuple[str, bytes]:
        """The stream that needs a last line naming the original, and that line; empty if nothing was cut."""
        if not self._cut_stream:
            return "", b""
        line = _RECALL_LINE.format(self._original.id if self._original else _PLACEHOLDER_ID).encode()
        if self._endings.get(self._cut_stream, b"\n") != b"\n":
            line = b"\n" + line
        return self._cut_stream, self.keep_raw(line, self._cut_stream)

    def record(self, status: int | None) -> None:
        if self._original:
            self._original.close()
        settings, decision = self._snapshot.settings["history"], self._decision
        log.debug("reduced", rule=decision.rule, raw=self._raw, shown=self._shown, status=status)
        if self._store and settings["enabled"]:
            history.append(
                "run",
                decision.rule,
                days=settings["days"],
                raw=self._raw,
                shown=self._shown,
                level=decision.level,
                host=self._host,
                status=status,
                cut=bool(self._cut_stream),
            )

    def _filtered(self, batch: bytes, stream: str, status: int | None) -> bytes:
        shown, cut_size = self._attempt(batch, stream, status, may_cut=self._recall["enabled"])
        if shown == batch:
            return batch
        is_saved = self._original.keep(self._complete) if self._original else self._recall["enabled"]
        if not cut_size:
            return shown
        owed = 0 if self._cut_stream else _RECALL_COST
        if is_saved and min(cut_size, len(batch) - len(shown)) > owed:
            self._cut_stream = self._cut_stream or stream
            return shown
        return self._attempt(batch, stream, status, may_cut=False)[0]

    def _attempt(self, batch: bytes, stream: str, status: int | None, may_cut: bool) -> tuple[bytes, int]:
        job = Job(
            self._decision.argv,
            self._decision.level,
            status,
            stream=stream,
            first=stream not in self._endings,
            may_cut=may_cut,
            budget=self._limits["budget_bytes"],
        )
        shown = within(self._limits["filter_seconds"], lambda: apply.apply(self.load_filter(), batch, job))
        return shown, job.cut_size

    def _save_masked(self, mask: Callable[[], bytes]) -> None:
        if self._original is None:
            return
        try:
            self._original.add(within(self._limits["filter_seconds"], mask))
        except (Exception, Overrun):
            self._original.stop()  # what cannot be masked is not saved
            self._recall = {**self._recall, "redact": []}
            self._redactors.clear()


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Run `work` under a limit of processor time, which a busy machine does not use up."""

    def overrun(*_: object) -> None:
        raise Overrun

    signal.signal(signal.SIGVTALRM, overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def reduce_finished(
    snapshot: Snapshot,
    decision: Decision,
    data: bytes,
    status: int | None,
    host: str = "",
    folder: str | None = None,
    first: bool = True,
) -> bytes:
    """Filter, save and count the output of a command that has already run, or its end if not `first`."""
    if not decision.wrapped:
        return data
    reduction = Reduction(snapshot, decision, host, folder)
    if not first:
        reduction.begun("both")
    return _whole(reduction, {"both": data}, status)["both"]


def preview(
    snapshot: Snapshot, decision: Decision, stdout: bytes, stderr: bytes = b"", status: int | None = 0
) -> tuple[bytes, bytes]:
    """What a run with this output would print. Nothing is stored."""
    if not decision.wrapped:
        return stdout, stderr
    shown = _whole(Reduction(snapshot, decision, store=False), {"stdout": stdout, "stderr": stderr}, status)
    return shown["stdout"], shown["stderr"]


def _whole(reduction: Reduction, streams: dict[str, bytes], status: int | None) -> dict[str, bytes]:
    for stream, data in streams.items():
        reduction.receive(data, stream)
    reduction.complete()
    shown = {}
    for stream, data in streams.items():
        pieces, start = [], 0
        while len(data) - start > BATCH_BYTES:
            end = (
                data.rfind(b"\n", start, start + BATCH_BYTES) + 1 or data.find(b"\n", start) + 1 or len(data)
            )
            pieces.append(reduction.reduce(data[start:end], stream, None))
            start = end
        shown[stream] = b"".join([*pieces, reduction.reduce(data[start:], stream, status)])
    stream, line = reduction.recall_line()
    if line:
        shown[stream] += line
    reduction.record(status)
    return shown
