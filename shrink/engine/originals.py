"""Saving a run's original for `shrink recall`, with secrets and the policy's patterns masked."""

from __future__ import annotations

from shrink.engine.deadline import Overrun, within
from shrink.store import saved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.settings import Settings
    from shrink.store.masking import Masker, Redactor

_PLACEHOLDER_ID = "3fa9c1"
_MOST_WAITING = 1 << 20
_PIECE = 1 << 19


class Keeper:
    """With `store` off nothing is written, and the answers are those that it would give with it on.

    Output waits unmasked, in memory, until it has to be kept: unchanged output needs no copy.
    """

    def __init__(self, settings: Settings, rule: str, folder: str, store: bool) -> None:
        recall = settings["recall"]
        self.possible: bool = recall["enabled"]  # as far as is known, a cut could be read back
        self._recall, self._seconds = recall, settings["limits"]["filter_seconds"]
        self._original: saved.Original | None = None
        if store and self.possible:
            self._original = saved.Original(rule, folder, recall["days"], recall["max_mb"])
        self._waiting: list[tuple[str, bytes]] = []
        self._waiting_bytes = 0
        self._masks: dict[str, list[Masker | Redactor]] = {}  # for each stream, in order
        self._complete = self._declined = False
        self._folder = folder

    @property
    def id(self) -> str:
        return self._original.id if self._original else _PLACEHOLDER_ID

    def add(self, data: bytes, stream: str) -> None:
        if self._original and self._original.is_whole and data:
            # In pieces, because masking makes several copies of what it is given.
            self._waiting += [(stream, data[at : at + _PIECE]) for at in range(0, len(data), _PIECE)]
            self._waiting_bytes += len(data)
            if self._waiting_bytes > _MOST_WAITING:
                self._pass_on(self._original)

    def complete(self) -> None:
        """Note that everything has been added."""
        self._complete = True

    def keep(self) -> bool:
        """Put what has come on disk, and say whether all of it is there."""
        if self._original:
            self._pass_on(self._original)
            self.possible = self._original.keep(self._complete)
        return self.possible

    def decline(self) -> None:
        """The text was reshaped, but nothing was cut. Unless `keep` is called too, only that is recorded."""
        self._declined = True

    def close(self) -> None:
        if self._original:
            if self._original.is_kept:
                self._pass_on(self._original)
            elif self._declined:
                saved.note_uncut(self._folder)
            self._original.close()

    def _pass_on(self, original: saved.Original) -> None:
        waiting, size = self._waiting, self._waiting_bytes
        self._waiting, self._waiting_bytes = [], 0
        try:
            original.add(within(self._seconds, size, lambda: self._masked(waiting)))
        except (Exception, Overrun):
            original.stop()  # what cannot be masked is not saved

    def _masked(self, waiting: list[tuple[str, bytes]]) -> bytes:
        from shrink.store.masking import masks

        pieces = []
        for stream, data in waiting:
            if stream not in self._masks:
                self._masks[stream] = masks(self._recall)
            for mask in self._masks[stream]:
                data = mask.feed(data)
            pieces.append(data)
        while self._complete and self._masks:
            rest = b""
            for mask in self._masks.pop(next(iter(self._masks))):
                rest = mask.feed(rest) + mask.finish()
            pieces.append(rest)
        return b"".join(pieces)
