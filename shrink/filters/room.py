"""How much the reader can still take."""

from __future__ import annotations

from shrink.filters.text import size_of


class Room:
    """Bytes and lines that must not be passed, and a budget that only errors may pass. 0 is no limit."""

    def __init__(self, size: int = 0, lines: int = 0, budget: int = 0) -> None:
        self.size, self.lines, self.budget = size, lines, budget

    @property
    def aim(self) -> int:
        """The bytes to aim for, or 0."""
        return min(self.size or self.budget, self.budget or self.size)

    def holds(self, lines: list[str]) -> bool:
        return self.part_of(lines) >= 1

    def part_of(self, lines: list[str]) -> float:
        """How many times these lines would fit."""
        length = len(lines) + sum(line.count("\n") for line in lines) if self.lines else 0
        pairs = ((self.aim, size_of(lines)), (self.lines, length))
        return min((most / used for most, used in pairs if most and used), default=1)

    def share(self, fraction: float) -> Room:
        return Room(*(most and max(1, int(most * fraction)) for most in (self.size, self.lines, self.budget)))

    def after(self, lines: list[str]) -> Room:
        return self.less(size_of(lines), len(lines))

    def less(self, used: int, lines: int = 0, floor: float = 0.25) -> Room:
        """What is left after that many bytes and lines, and at least the share `floor` of the whole."""
        pairs = ((self.size, used), (self.lines, lines), (self.budget, used))
        return Room(*(most and max(most - gone, int(most * floor), 1) for most, gone in pairs))

    def at_least(self, size: int) -> Room:
        return Room(
            self.size and max(self.size, size), self.lines and max(self.lines, size // 20), self.budget
        )
