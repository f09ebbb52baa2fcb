"""The edit that loads a guard from a shell's start-up file."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from shrink.edits.base import Refusal
from shrink.edits.lines import COMMENT, LINES, drop, put
from shrink.shells import SHELLS, bash

_HOSTS = re.compile(r"guard\.\w+\S* ([\w -]+);[^;]*$")


@dataclass(frozen=True)
class GuardLine:
    """The line that loads a guard. Hosts share it: it lists them, and goes when the last of them does."""

    path: Path
    guard: str  # as a shell word
    stage: str  # "env" goes first in the file and "rc" last; a shell with a guard of its own has its name
    host: str
    by_hand: str = ""  # why shrink may not write it

    @property
    def snippet(self) -> str:
        return self._line([self.host])

    def add(self, text: str | None) -> str:
        lines = LINES.findall(text or "")
        found = self._find(lines)
        hosts = {self.host}.union(*(self._hosts(lines[index]) for index in found))
        changed = put(lines, found, self._line(sorted(hosts)), first=self.stage == "env")
        if self.by_hand and changed != text:
            raise Refusal(self.by_hand)
        return changed

    def remove(self, text: str, original: str | None) -> str:
        lines = LINES.findall(text)
        found = self._find(lines)
        hosts = set[str]().union(*(self._hosts(lines[index]) for index in found))
        if not found or (hosts and self.host not in hosts):
            return text
        if self.by_hand:
            raise Refusal(self.by_hand)
        others = sorted(hosts - {self.host})
        return put(lines, found, self._line(others)) if others else drop(lines, found)

    def _line(self, hosts: list[str]) -> str:
        shell = SHELLS.get(self.stage, bash)
        return f"{shell.guard_line(self.guard, self.stage, hosts)} {self._comment}"

    @property
    def _comment(self) -> str:
        return f"{COMMENT} ({self.stage})"

    def _find(self, lines: list[str]) -> list[int]:
        return [index for index, line in enumerate(lines) if line.rstrip().endswith(self._comment)]

    def _hosts(self, line: str) -> set[str]:
        found = _HOSTS.search(line)
        return set(found[1].split()) - {"env", "rc"} if found else set()
