"""What the pipeline asks of a run's memory. `shrink.memory.runs` provides it."""

from typing import Protocol

class Memory(Protocol):
    def shorten(self, text: str, exact: bool) -> str:
        """A finished result, with marks for what the reader still has. `exact` says that it is data."""

    def note(self, text: str) -> None:
        """This went to the reader."""

    def close(self, is_whole: bool) -> None:
        """Ends every run, even a silent one. It is not whole if the agent will cut the result."""
