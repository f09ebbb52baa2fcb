"""Changes to a file's text that can be made twice and taken back. None of them touches the disk."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

MARK = "shrink install"


class Refusal(Exception):
    """A change that cannot be made safely. The message gives the cause."""


class Edit(Protocol):
    """A frozen dataclass of plain values, so that it can be recorded. Both methods may raise `Refusal`."""

    @property
    def path(self) -> Path: ...

    @property
    def snippet(self) -> str:
        """What a person would add by hand."""

    def add(self, text: str | None) -> str:
        """The text with this entry in it, up to date. None stands for an absent file."""

    def remove(self, text: str, original: str | None) -> str:
        """The text without it; empty if nothing is left.

        `original` has the lists and tables that the file had before shrink. None stands for no known file.
        """


@dataclass(frozen=True)
class OwnFile:
    """A whole file of shrink's. Its content must hold MARK, which tells it from a namesake."""

    path: Path
    snippet: str

    def add(self, text: str | None) -> str:
        if text and MARK not in text:
            raise Refusal("it exists and was not written by shrink")
        return self.snippet

    def remove(self, text: str, original: str | None) -> str:
        return "" if MARK in text else text


def decode(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def dig(value: Any, *keys: str) -> Any:
    """A nested value, or None where the data has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
