"""Who set each key to what, in order."""

from dataclasses import dataclass, replace
from typing import Any

from shrink.policy.keys import Key

LEVEL, ENABLED, TRUSTED_PATHS = ("level",), ("enabled",), ("trust", "paths")
EXCLUDE = ("commands", "exclude")
ACCUMULATING = (EXCLUDE, ("disable", "env"), TRUSTED_PATHS, ("recall", "redact"), ("recall", "allow"))
ONLY = ("commands", "only")
SHARED = (*ACCUMULATING, ONLY)  # lists in which every layer keeps its say


@dataclass(frozen=True)
class Statement:
    value: Any
    source: str
    rank: int  # 0 for all built-in files, then rising with each layer
    pinned: bool = False  # nobody wrote it: a lock fixed the level that a rule then had


class Ledger:
    def __init__(self) -> None:
        self.entries: dict[Key, list[Statement]] = {}
        self._names: dict[str, dict[str, None]] = {}

    def add(self, key: Key, entry: Statement) -> None:
        self.entries.setdefault(key, []).append(entry)
        if len(key) == 3:
            self._names.setdefault(key[0], {})[key[1]] = None

    def copy(self) -> "Ledger":
        other = Ledger()
        other.entries = {key: [*entries] for key, entries in self.entries.items()}
        other._names = {table: {**names} for table, names in self._names.items()}
        return other

    def withdraw(self, key: Key, from_rank: int, items: list[str] | None = None) -> None:
        """Take some items, or all, out of what the layers from a rank on have put in a shared list."""
        for position, entry in enumerate(self.entries[key]):
            if entry.rank >= from_rank:
                left = [] if items is None else [item for item in entry.value if item not in items]
                self.entries[key][position] = replace(entry, value=left)

    def value(self, *key: str) -> Any:
        """The value so far, or None."""
        entries = self.entries.get(key)
        if entries and key in ACCUMULATING:
            return list(dict.fromkeys(item for entry in entries for item in entry.value))
        return entries[-1].value if entries else None

    def names(self, table: str) -> list[str]:
        """The names of the rules, filters, launchers or programs so far."""
        return list(self._names.get(table, ()))

    def has(self, table: str, name: str) -> bool:
        return name in self._names.get(table, ())

    def changes(self, key: Key, value: Any) -> bool:
        if key in ACCUMULATING:
            return not set(value) <= set(self.value(*key) or ())
        return bool(value != self.value(*key))

    def aliases(self) -> dict[str, str]:
        """The usual name for each other name of a program."""
        programs = self.names("programs")
        return {alias: name for name in programs for alias in self.value("programs", name, "aliases") or ()}
