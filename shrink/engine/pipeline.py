"""One command's output on its way to the reader. The proxy, the hooks, `reach` and the tests all enter here.

    stream -> floor -> protect data -> filter -> guard -> fit -> memory -> render -> save -> reader

Output is held until the command ends, so that the result does not depend on timing.
`pacing` says when some must go out sooner, and `flood` deals with what is too large to hold.
"""

from __future__ import annotations

from shrink import log
from shrink.engine import reader
from shrink.engine.snapshot import working_folder
from shrink.engine.stream import Stream
from shrink.filters import marks
from shrink.store import history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shrink import roster
    from shrink.engine.decide import Decision
    from shrink.engine.flood import Flood
    from shrink.engine.memory import Memory
    from shrink.engine.originals import Keeper
    from shrink.engine.snapshot import Snapshot
    from shrink.engine.stages import Stages
    from shrink.filters.room import Room

_SMALLEST_BATCH = 2 << 20  # output up to this size always reaches its filter in one piece
_AGENTS_OWN = 200  # bytes left for what an agent adds to a result, such as its exit code
_RECALL_COST = len(marks.recall_line("3fa9c1")) + 1  # it may need a newline before it
_CUTS_ALWAYS_PAY_FROM = 8000  # bytes of output; in less, they may not cover the recall line
_ADVICE_PAYS_FROM = 4000  # bytes of room
# A change has to save this many bytes, and this share of the text. With no floor, a few bytes are enough.
_WORTH_A_CHANGE, _WORTH_A_SHARE = 200, 0.1
_WORTH_A_LAYOUT, _WORTH_A_LAYOUTS_SHARE = 40, 0.05


class Pipeline:
    """Add output to a stream's `held` and call `spill`; at the end, call `finish`. Print what they return.

    With `store` off nothing is read or written, and the text is what it would be with it on.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        decision: Decision,
        host: str = "",
        folder: str | None = None,
        store: bool = True,
        memory: Memory | None = None,
        least_limit: int = 0,
    ) -> None:
        self._snapshot, self.decision, self._host, self._store = snapshot, decision, host, store
        self._folder = folder or (working_folder() if store else "")
        self._memory, self._least_limit = memory, least_limit
        self._is_custom = snapshot.custom_filter(decision.filter) is not None
        floor = snapshot.settings["limits"]["min_bytes"] if decision.min_bytes is None else decision.min_bytes
        self._floor = 0 if self._is_custom else floor
        self._stages: Stages | None = None
        self._keeper: Keeper | None = None
        self._floods: dict[Stream, Flood] = {}
        self._unsaved: list[tuple[bytes, str]] = []  # what came before there was a keeper
        self._limits: dict[bool, roster.Limit] = {}
        self._raw = self.shown = self._shown_lines = 0
        self._cut_stream = ""  # the one that gets the recall line
        self._owes_recall_line = self._named_original = False
        self._is_changed = self._stood_aside = False

    @property
    def stages(self) -> Stages:
        """Loaded only for output that reaches the floor, like all that follows from it."""
        if self._stages is None:
            from shrink.engine.stages import Stages

            self._stages = Stages(self._snapshot, self.decision, self._folder, replayed=not self._store)
        return self._stages

    @property
    def keeper(self) -> Keeper:
        if self._keeper is None:
            from shrink.engine.originals import Keeper

            self._keeper = Keeper(self._snapshot.settings, self.decision.rule, self._folder, self._store)
            for data, name in self._unsaved:
                self._keeper.add(data, name)
            self._unsaved.clear()
        return self._keeper

    def is_under_the_floor(self, streams: Sequence[Stream]) -> bool:
        return self._raw + sum(len(stream.held) for stream in streams) < max(self._floor, 1)

    def prepare(self, streams: Sequence[Stream]) -> None:
        """Load the filter while the command still works, once it is sure to be needed."""
        if self._stages is None and not (self._floor and self.is_under_the_floor(streams)):
            _ = self.stages

    def whole_room(self, status: int | None) -> Room:
        """All the room of a run. While the status is unknown, the command may yet fail."""
        from shrink.filters.room import Room

        limits, level = self._snapshot.settings["limits"], self.decision.level
        budget = limits["budget_bytes"] if level == "aggressive" else 0
        if not limits["fit"] or self.decision.filter == "plain" or level not in ("standard", "aggressive"):
            return Room(budget=budget)
        limit = self._limit(status)
        size = max(limit.size - _AGENTS_OWN, limit.size // 2)
        if self._least_limit and not self._snapshot.agent_limits(self._host)["output_limit"]:
            size = max(size, self._least_limit + _AGENTS_OWN)
        return Room(size, limit.lines and max(limit.lines - 5, 1), budget)

    def room(self, status: int | None) -> Room:
        """What is left of it."""
        closing = _RECALL_COST + len(self._advice(status))
        return self.whole_room(status).less(self.shown + closing, self._shown_lines + 2, floor=0.1)

    def _limit(self, status: int | None) -> roster.Limit:
        failed = status != 0
        if failed not in self._limits:
            self._limits[failed] = reader.limit(
                self._snapshot.settings, self._host, int(failed), self._folder, replayed=not self._store
            )
        return self._limits[failed]

    def spill(self, stream: Stream) -> bytes:
        """Bring what is held down to one batch."""
        shown = b""
        while len(stream.held) > _SMALLEST_BATCH:
            from shrink.engine.flood import Flood

            if stream not in self._floods:
                self._floods[stream] = Flood(self.stages, stream, self.take)
            if len(stream.held) <= self._floods[stream].batch_bytes:
                break
            shown += self.pass_on_the_line(stream) or self._take_batch(stream, self._floods[stream])
        return shown

    def _take_batch(self, stream: Stream, flood: Flood) -> bytes:
        room, end = self.room(0), flood.batch_end()
        if flood.is_data(end) or not (room.aim and self.may_change() and self.keeper.keep()):
            shown = self.release(stream, room, False, end)
            return shown + self.pass_on_raw(stream, 0 if end else flood.batch_bytes)
        return b"" if flood.absorb(end, room) else self.release(stream, room, False, 0)

    def release(self, stream: Stream, room: Room, unfinished: bool, size: int | None = None) -> bytes:
        """What is held, or `size` bytes of it, while the command still runs.

        A last line that has not ended comes too if `unfinished`.
        """
        shown = self.pass_on_the_line(stream)
        size = stream.held.rfind(b"\n") + 1 if size is None else size
        shown += self.pass_on(stream, self._results([stream], [size], None, room)[0])
        if self._owes_recall_line and not self._named_original and stream.ending == b"\n":
            shown += self._recall_line(stream)  # the command may never end
        return shown + (self.pass_on_raw(stream, len(stream.held)) if unfinished else b"")

    def finish(self, streams: Sequence[Stream], status: int | None) -> list[bytes]:
        """The rest of each stream, now that the status is known, and the recall line."""
        starts = [self.spill(stream) + self.pass_on_the_line(stream) for stream in streams]
        results = self._results(streams, [len(stream.held) for stream in streams], status, None)
        shown = []
        for stream, start, result in zip(streams, starts, results, strict=True):
            shown.append(start + self.pass_on(stream, result))
            if stream.name == self._cut_stream and self._owes_recall_line:
                shown[-1] += self._recall_line(stream, self._advice(status) * self.stages.has_fitted)
        return shown

    def _recall_line(self, stream: Stream, advice: str = "") -> bytes:
        self._owes_recall_line, self._named_original = False, True
        text = "\n" * (stream.ending != b"\n") + advice + marks.recall_line(self.keeper.id)
        return self.pass_on(stream, text.encode())

    def _advice(self, status: int | None) -> str:
        return marks.HOW_TO_RECALL if self.whole_room(status).aim >= _ADVICE_PAYS_FROM else ""

    def _results(
        self, streams: Sequence[Stream], sizes: list[int], status: int | None, room: Room | None
    ) -> list[bytes]:
        """Take that much of each stream, and give what the reader gets for it. `room` is None at the end."""
        self._stood_aside = self.is_under_the_floor(streams)
        batches = [self.take(stream, size) for stream, size in zip(streams, sizes, strict=True)]
        if self._stood_aside and room is None:
            return batches
        texts = results = [batch.decode(errors="surrogateescape") for batch in batches]
        try:
            if not self._stood_aside:
                results = self._shortened(streams, texts, status, room)
            for stream, text in zip(streams, texts, strict=True):
                stream.move_past(text)
        except Exception as error:  # the text has left its stream, so it must go out here
            log.debug("pipeline_failed", error=repr(error))
        return [result.encode(errors="surrogateescape") for result in results]

    def _shortened(
        self, streams: Sequence[Stream], texts: list[str], status: int | None, room: Room | None
    ) -> list[str]:
        """Nothing is cut unless the original is saved, and nothing is changed unless that pays."""
        if room is None:
            self.keeper.complete()
        is_whole, room = room is None and not self.shown, room or self.room(status)
        if not self.may_change() or any("\0" in text for text in texts):
            from shrink.filters.blocks import text_of

            earlier = self._accept(streams, [text_of(stream.earlier) for stream in streams])
            return [before + text for before, text in zip(earlier, texts, strict=True)]
        results = self.stages.shortened(streams, texts, status, room, self.keeper.possible)
        if self._has_cut(results) and not self._cut_stream and _size(texts) < _CUTS_ALWAYS_PAY_FROM:
            uncut = self.stages.shortened(streams, texts, status, room, False)
            results = uncut if _size(uncut) <= _size(results) + _RECALL_COST else results
        if not any(stream.earlier for stream in streams) and not self._pays(texts, results, room):
            results = texts
        if is_whole:
            results = self._remembered(results)
        if results != texts and not self._save(self._has_cut(results)):
            results = self.stages.shortened(streams, texts, status, room, False)
        self._is_changed |= results != texts
        return self._accept(streams, results)

    def _has_cut(self, results: list[str]) -> bool:
        return any(map(marks.has_cut, results))

    def _pays(self, texts: list[str], results: list[str], room: Room) -> bool:
        """A familiar layout is worth more than a few bytes, as long as it fits."""
        before = _size(texts)
        saved = before - _size(results) - _RECALL_COST * (self._has_cut(results) and not self._cut_stream)
        if self._is_custom or not room.holds(["".join(texts)]):
            return saved > 0
        if self._floor and not self._is_changed:
            self._stood_aside = 0 < saved < max(_WORTH_A_CHANGE, before * _WORTH_A_SHARE)
            return saved > 0 and not self._stood_aside
        return saved >= min(_WORTH_A_LAYOUT, before * _WORTH_A_LAYOUTS_SHARE)

    def _remembered(self, results: list[str]) -> list[str]:
        """Memory compares what the reader would get with what it got before."""
        memory, spoken = self._memory, [marks.render(text) for text in results if text]
        if memory is None or len(spoken) != 1 or not self.keeper.possible:
            return results
        shorter = self.stages.safely(len(spoken[0]), lambda: memory.shorten(spoken[0], self.stages.is_data))
        if not shorter or shorter == spoken[0]:
            return results
        return [text and marks.adopt(shorter) for text in results]

    def _save(self, has_cut: bool) -> bool:
        """Save the original, and say whether the result may go out as it is."""
        chosen = self.stages.filter
        if chosen and chosen.is_lossless and not has_cut:
            self.keeper.decline()
            return True
        return self.keeper.keep() or not has_cut

    def _accept(self, streams: Sequence[Stream], results: list[str]) -> list[str]:
        for stream, result in zip(streams, results, strict=True):
            if marks.has_cut(result):
                self._cut_stream, self._owes_recall_line = self._cut_stream or stream.name, True
        return list(map(marks.render, results))

    def may_change(self) -> bool:
        return self.decision.may_change is None or self.decision.may_change()

    def take(self, stream: Stream, size: int) -> bytes:
        """Every byte that leaves a stream comes through here, so that the saved original is whole."""
        data = stream.take(size)
        self._raw += len(data)
        if self._keeper:
            self._keeper.add(data, stream.name)
        else:
            self._unsaved.append((data, stream.name))
        return data

    def pass_on(self, stream: Stream, data: bytes) -> bytes:
        """Count bytes that go to the reader."""
        self.shown += len(data)
        self._shown_lines += data.count(b"\n")
        stream.ending = data[-1:] or stream.ending
        if self._memory and data:
            self._memory.note(data.decode(errors="surrogateescape"))
        return data

    def pass_on_raw(self, stream: Stream, size: int) -> bytes:
        data = self.take(stream, size)
        if data:
            stream.mid_line, stream.begun = not data.endswith(b"\n"), True
        return self.pass_on(stream, data)

    def pass_on_the_line(self, stream: Stream) -> bytes:
        """The rest of a line whose start has gone out."""
        size = stream.held.find(b"\n") + 1 or len(stream.held)
        return self.pass_on_raw(stream, size) if stream.mid_line else b""

    def record(self, status: int | None) -> None:
        if self._keeper:
            self._keeper.close()
        limit = self._limit(status or 0) if self._memory or not self._stood_aside else None
        if self._memory and limit:
            self._memory.close(self.shown <= limit.size and self._shown_lines <= (limit.lines or self.shown))
        settings, decision = self._snapshot.settings["history"], self.decision
        log.debug("reduced", rule=decision.rule, raw=self._raw, shown=self.shown, status=status)
        if self._store and settings["enabled"]:
            history.append(
                "run",
                decision.rule,
                days=settings["days"],
                raw=self._raw,
                shown=self.shown,
                level=decision.level,
                host=self._host,
                status=status,
                cut=bool(self._cut_stream),
                floor=self._stood_aside and not self._is_changed,
                limit=limit,
            )


def _size(texts: list[str]) -> int:
    return len(marks.render("".join(texts)).encode(errors="surrogateescape"))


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
    return _at_once(Pipeline(snapshot, decision, host, folder), {"both": data}, status, first)[0]


def preview(
    snapshot: Snapshot,
    decision: Decision,
    stdout: bytes,
    stderr: bytes = b"",
    status: int | None = 0,
    host: str = "",
    folder: str = "",
    merged: bool = False,
    limit: int = 0,
    first: bool = True,
) -> tuple[bytes, bytes]:
    """What a run with this output would print for that agent, in that folder. The disk is not touched.

    `merged` says that `stdout` holds both streams. `limit` is a size that the agent is known to have taken.
    """
    if not decision.wrapped:
        return stdout, stderr
    pipeline = Pipeline(snapshot, decision, host, folder, store=False, least_limit=limit)
    shown = _at_once(pipeline, {"both" if merged else "stdout": stdout, "stderr": stderr}, status, first)
    return shown[0], shown[1]


def _at_once(pipeline: Pipeline, outputs: dict[str, bytes], status: int | None, first: bool) -> list[bytes]:
    streams = [Stream(name, begun=not first) for name in outputs]
    for stream in streams:
        stream.held += outputs[stream.name]
    shown = pipeline.finish(streams, status)
    pipeline.record(status)
    return shown
