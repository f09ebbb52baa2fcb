"""One stream of a command's output: what is held of it, and what is known of the part that has gone."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.filters.blocks import Block

LOOK_SECONDS = 0.5  # how often held output is looked at, to see whether it should go out
_RECENT = 1 << 16  # characters


class Stream:
    def __init__(self, name: str, begun: bool = False) -> None:
        self.name = name
        self.held = bytearray()
        self.taken = 0  # bytes that have left `held`
        self.begun = begun  # whether `held` is not the start of the output
        self.mid_line = False  # the start of the current line has already gone out as it was
        self.in_document = False  # the same for a JSON document
        self.ending = b"\n"  # the last byte shown
        self.lines_gone = 0
        self.recent = ""  # the end of the text that has gone
        self.opener = ""  # lines that tell the filter which section a flood has reached
        self.earlier: list[Block] = []  # what a flood has kept of the batches before `held`

    @property
    def is_waiting(self) -> bool:
        return bool(self.held or self.earlier)

    def take(self, size: int) -> bytes:
        with memoryview(self.held) as view:
            data = bytes(view[:size])
        del self.held[:size]
        self.taken += len(data)
        return data

    def move_past(self, text: str) -> None:
        """Note that the result of this text, and of any earlier batches, goes out."""
        from shrink.filters.documents import is_open_after

        self.in_document = is_open_after(text, self.in_document)
        self.begun |= bool(text)
        self.lines_gone += text.count("\n")
        self.recent = (self.recent + text[-_RECENT:])[-_RECENT:]
        self.earlier, self.opener = [], ""
