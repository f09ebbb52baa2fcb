"""The stages that turn one command's text into blocks that fit. Any fault in them leaves the text raw."""

from __future__ import annotations

import os

from shrink import log
from shrink.engine.deadline import Overrun, within
from shrink.filters import marks
from shrink.filters.blocks import Block, exact, is_exact, lines_of, text_of
from shrink.filters.job import Job
from shrink.filters.registry import Filter
from shrink.filters.text import size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import TypeVar

    from shrink.engine.decide import Decision
    from shrink.engine.snapshot import Snapshot
    from shrink.engine.stream import Stream
    from shrink.filters.job import Reduce
    from shrink.filters.room import Room

    Value = TypeVar("Value")


class Stages:
    """`replayed` output comes from another time and place, so this process's variables say nothing of it."""

    def __init__(self, snapshot: Snapshot, decision: Decision, folder: str, replayed: bool) -> None:
        self._snapshot, self._decision, self._folder = snapshot, decision, folder
        self._variables: Mapping[str, str] = {**({} if replayed else os.environ), **decision.assigned}
        self._overran = False
        self.has_fitted = self.is_data = False  # of the latest result
        self.filter = self.safely(0, lambda: self._named(decision.filter))  # None if it cannot load

    def safely(self, size: int, work: Callable[[], Value]) -> Value | None:
        """None if the work fails. After work that takes too long, no more is tried."""
        if self._overran:
            return None
        try:
            return within(self._snapshot.settings["limits"]["filter_seconds"], size, work)
        except (Exception, Overrun) as error:
            self._overran = isinstance(error, Overrun)
            log.debug("filter_failed", filter=self._decision.filter, error=repr(error))
            return None

    def shortened(
        self, streams: Sequence[Stream], texts: list[str], status: int | None, room: Room, may_cut: bool
    ) -> list[str]:
        """Each stream's text after its filter and `fit`. Its marks still hold their counts."""
        pairs = list(zip(streams, texts, strict=True))
        filtered = [stream.earlier + self.filtered(stream, text, status, may_cut) for stream, text in pairs]
        fitted = self.fitted(filtered, room) if may_cut else filtered
        self.has_fitted = any(after is not before for before, after in zip(filtered, fitted, strict=True))
        self.is_data = any(map(is_exact, filtered))
        results = []
        for (stream, text), blocks in zip(pairs, fitted, strict=True):
            shown = self._with_window(stream, text, text_of(blocks))
            shown = shown.removesuffix("\n") if text and not text.endswith("\n") else shown
            results.append(shown if stream.earlier or size_of([shown]) < size_of([text]) else text)
        return results

    def _with_window(self, stream: Stream, text: str, shown: str) -> str:
        """That a pipeline's `head` or `tail` left something out shows only in the number of lines."""
        decision, count = self._decision, stream.lines_gone + text.count("\n")
        if not count or shown.count("\n") == text.count("\n") or stream.name == "stderr":
            return shown
        if count == decision.head_lines:
            return f"{shown}{marks.stopped('head', count)}\n"
        is_a_list = self.filter and self.filter.quotes_files  # nobody takes a report's tail for all of it
        return (
            f"{marks.stopped('tail', count)}\n{shown}"
            if count == decision.tail_lines and is_a_list
            else shown
        )

    def filtered(self, stream: Stream, text: str, status: int | None, may_cut: bool) -> list[Block]:
        chosen = self.filter
        if not text or chosen is None or stream.in_document:
            return exact(text) if text else []
        lines = stream.opener + text + "\n" * (not text.endswith("\n"))
        blocks = self.safely(len(text), lambda: chosen.run(lines, self.job(stream, status, may_cut)))
        return exact(text) if blocks is None or (text_of(blocks) == lines and is_exact(blocks)) else blocks

    def fitted(self, results: list[list[Block]], room: Room) -> list[list[Block]]:
        """The reader's limit is for all streams together. The shorter one may have up to half."""
        sizes = [size_of(lines_of(blocks)) for blocks in results]
        *shorter, longest = sorted(range(len(results)), key=sizes.__getitem__)
        fitted = list(results)
        for number in (*shorter, longest):
            own = room if number == longest else room.share(0.5)
            fitted[number] = self._fit(results[number], sizes[number], own)
            room = room.after(lines_of(fitted[number]))
        return fitted

    def _fit(self, blocks: list[Block], size: int, room: Room) -> list[Block]:
        is_readable = not any(block.summary and 0 < block.summary.readable < size for block in blocks)
        if is_readable and room.holds(lines_of(blocks)):
            return blocks
        from shrink.filters.fit import fit

        return self.safely(size, lambda: fit(blocks, room)) or blocks

    def job(self, stream: Stream, status: int | None, may_cut: bool) -> Job:
        decision = self._decision
        return Job(
            decision.argv,
            decision.level,
            status,
            stream=stream.name,
            first=not stream.begun,
            before=stream.recent,
            may_cut=may_cut,
            view=decision.view,
            guess=not decision.certain,
            followed=decision.followed,
            folder=self._folder,
            variables=self._variables,
            tool_policy=self._tool_policy,
        )

    def _named(self, name: str) -> Filter:
        return Filter(name, self._snapshot.custom_filter(name))

    def _tool_policy(self, command: str) -> tuple[str, Reduce | None]:
        from shrink.engine.nested_tools import level_and_filter

        level, name = level_and_filter(self._snapshot, command)
        return level, self._named(name).reduce if name and name != self._decision.filter else None
