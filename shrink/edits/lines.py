"""Edits of one marked line, in a shell's start-up file or an agent's `.env`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from shrink.edits.base import MARK, Refusal

COMMENT = f"# added by {MARK}"
LINES = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class EnvLine:
    """A variable in a `.env` file."""

    path: Path
    name: str
    quoted: str

    @property
    def snippet(self) -> str:
        return f"{self.name}={self.quoted} {COMMENT}"

    def add(self, text: str | None) -> str:
        lines = LINES.findall(text or "")
        return put(lines, self._find(lines), self.snippet)

    def remove(self, text: str, original: str | None) -> str:
        lines = LINES.findall(text)
        return drop(lines, self._find(lines))

    def _find(self, lines: list[str]) -> list[int]:
        return [index for index, line in enumerate(lines) if f"{self.name}=" in line and COMMENT in line]


def foreign_value(text: str, name: str) -> str:
    """What a `.env` file sets a variable to, shrink's own line aside."""
    pattern = rf"""^[ \t]*(?:export[ \t]+)?{name}[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^#\r\n]*))(.*)"""
    values = [found for found in re.findall(pattern, text, re.MULTILINE) if COMMENT not in found[-1]]
    return "".join(values[-1][:3]).strip() if values else ""


def put(lines: list[str], found: list[int], line: str, first: bool = False) -> str:
    """Write the line over the first of those found, and drop the rest; or else add it."""
    newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    if found:
        old = lines[found[0]]
        lines[found[0]] = old[: len(old) - len(old.lstrip())] + line + old[len(old.rstrip("\r\n")) :]
        return drop(lines, found[1:])
    position = len(lines)
    if first:
        position = 1 if lines and lines[0].startswith(("#!", "\ufeff")) else 0
    if position and lines[position - 1].rstrip("\r\n").endswith("\\"):
        raise Refusal("its last line ends in a backslash, and would swallow the next one")
    if position and not lines[position - 1].endswith("\n"):
        lines[position - 1] += newline
    return "".join([*lines[:position], line + newline, *lines[position:]])


def drop(lines: list[str], found: list[int]) -> str:
    return "".join(line for index, line in enumerate(lines) if index not in found)
