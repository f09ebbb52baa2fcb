"""Locks bind effective values, so each one also freezes whatever could get round it."""

import os
from dataclasses import dataclass
from itertools import product
from typing import Any

from shrink import roster
from shrink.engine import patterns
from shrink.filters.job import LEVELS
from shrink.filters.registry import builtin_names
from shrink.policy import keys
from shrink.policy.keys import Key
from shrink.policy.merging import opt_ins
from shrink.policy.merging.ledger import ENABLED, EXCLUDE, LEVEL, ONLY, Ledger
from shrink.policy.model import Policy
from shrink.policy.problems import suggestion
from shrink.policy.reading.layer import Layer, Override

_FEWER_IS_STRICTER = (("recall", "days"), ("history", "days"))
_IMPLIED: dict[Key, list[Key]] = {
    ("level",): [("rules", "*", "level")],
    ("limits",): [("rules", "*", "min_bytes")],
    ("limits", "min_bytes"): [("rules", "*", "min_bytes")],
    ("recall", "mask_secrets"): [("recall", "allow")],
    ("rules",): [("level",), ("filters",), ("launchers",), ("programs",)],
}


@dataclass(frozen=True)
class Lock:
    name: str
    source: str

    def __str__(self) -> str:
        return f"`{self.name}` is locked by {self.source}"


class FileLocks:
    """One file's locks, and in `fixed`, the values that they hold."""

    def __init__(self, file: Layer, names: list[str], fixed: Ledger) -> None:
        self.file, self.names, self.fixed = file, names, fixed
        self.pins = _pinned_levels([*map(keys.split, names)], fixed)
        self._frozen: dict[Key, Lock] = {}
        # By program, the patterns of rules that no other rule may take a command from.
        self._guarded: dict[str, list[tuple[list[str], Lock]]] = {}
        self._aliases = fixed.aliases()
        for name in names:
            lock, key = Lock(name, file.source), keys.split(name)
            for frozen in (key, *_IMPLIED.get(key, ())):
                self._frozen.setdefault(frozen, lock)
            for rule in fixed.names("rules"):
                if self._depends_on(rule, key):
                    self._guard(rule, key, lock)

    def is_sibling(self, layer: Layer) -> bool:
        """Whether a layer is a file of the same tree."""
        return layer.governs and layer.kind == self.file.kind

    def value(self, key: Key) -> Any:
        if keys.covers(("rules", "*", "level"), key):
            return self.fixed.value(*key) or self.fixed.value(*LEVEL)
        return self.fixed.value(*key)

    def differs(self, key: Key, value: Any) -> bool:
        return self.fixed.changes(key, value) and value != self.value(key)

    def is_stricter(self, layer: Layer, key: Key, value: Any) -> bool:
        """Whether a value passes a lock that is on its key. Any file of the tree may switch shrink off."""
        if not self.on(key):
            return False
        if key in _FEWER_IS_STRICTER:
            return bool(value < self.value(key))
        return key == ("recall", "redact") or (key == ENABLED and not value and self.is_sibling(layer))

    def on(self, key: Key) -> Lock | None:
        """The lock that freezes a key."""
        tables = [*(key[:size] for size in range(1, len(key) + 1)), (key[0], "*", key[-1])]
        return next((self._frozen[table] for table in tables if table in self._frozen), None)

    def against(self, key: Key, value: Any) -> Lock | None:
        """The lock that forbids giving a key this value."""
        if lock := self.on(key):
            return lock
        if key[0] == "programs":
            names = [key[1], *(value if key[-1] == "aliases" else ())]
            return next(
                (lock for name in names for _, lock in self._guarded.get(self._usual(name), ())), None
            )
        if key[0] in ("rules", "launchers") and key[-1] == "commands":
            for program, *words in map(str.split, value):
                for guarded, lock in self._guarded.get(self._usual(program), ()):
                    if overlap(words, guarded):
                        return lock
        return None

    def _depends_on(self, rule: str, key: Key) -> bool:
        if key == LEVEL:
            has_own = self.fixed.value("rules", rule, "level") is not None
            return has_own and not opt_ins.is_untouched(self.fixed, rule)
        if key[0] == "filters":
            used = self.fixed.value("rules", rule, "filter")
            return key[1] == used if len(key) > 1 else self.fixed.has("filters", used)
        return key[:2] == ("rules", rule)

    def _guard(self, rule: str, key: Key, lock: Lock) -> None:
        frozen: list[Key] = [("rules", rule, "commands"), ("rules", rule, "operands")]
        used = self.fixed.value("rules", rule, "filter")
        if key[0] == "filters":
            frozen.append(("rules", rule, "filter"))
        elif used and keys.covers(key, ("rules", rule, "filter")):
            frozen.append(("filters", used))
        for program, *words in map(str.split, self.fixed.value("rules", rule, "commands") or ()):
            self._guarded.setdefault(self._usual(program), []).append((words, lock))
        for each in frozen:
            self._frozen.setdefault(each, lock)

    def _usual(self, program: str) -> str:
        return self._aliases.get(os.path.basename(program), os.path.basename(program))


class Locks:
    """The locks of every file. Each binds every layer but its own file and that file's overrides."""

    def __init__(self) -> None:
        self.files: list[FileLocks] = []

    @property
    def declared(self) -> dict[str, str]:
        """Each lock's name, and the first file that sets it."""
        found: dict[str, str] = {}
        for held in self.files:
            found |= {name: held.file.source for name in held.names if name not in found}
        return found

    def on(self, key: Key) -> Lock | None:
        return next(filter(None, (held.on(key) for held in self.files)), None)

    def of(self, layer: Layer) -> FileLocks | None:
        file = layer.file if isinstance(layer, Override) else layer
        same = (held for held in self.files if (held.file.kind, held.file.source) == (file.kind, file.source))
        return next(same, None)

    def of_others(self, layer: Layer) -> list[FileLocks]:
        own = self.of(layer)
        return [held for held in self.files if held is not own]

    def refusing(self, layer: Layer, key: Key, value: Any) -> FileLocks | None:
        """The locks that keep a layer from setting a value: for choice, ones that it disagrees with."""
        return max(
            self._all_refusing(layer, key, value), key=lambda held: held.differs(key, value), default=None
        )

    def wins_dispute(self, layer: Layer, key: Key, value: Any) -> bool:
        """Where drop-ins lock one key to different values, the more cautious holds, or else neither."""
        own = self.of(layer) if layer.governs else None
        return bool(own and own.on(key)) and all(
            held.is_sibling(layer)
            and held.file.is_drop_in
            and (not held.differs(key, value) or _is_more_cautious(key, value, held.value(key)))
            for held in self._all_refusing(layer, key, value)
        )

    def _all_refusing(self, layer: Layer, key: Key, value: Any) -> list[FileLocks]:
        return [
            held
            for held in self.of_others(layer)
            if held.against(key, value) and not held.is_stricter(layer, key, value)
        ]


def _is_more_cautious(key: Key, value: Any, than: Any) -> bool:
    if key[-1] == "level":
        return LEVELS.index(value) < LEVELS.index(than)
    if key[-1] == "enabled":
        return not value
    return key in (EXCLUDE, ONLY) or (key == ("recall", "mask_secrets") and value)


def _pinned_levels(locks: list[Key], fixed: Ledger) -> dict[str, str]:
    """A locked rule keeps its level, whatever later happens to the general one or to `commands.others`."""
    pins = {}
    for rule in fixed.names("rules"):
        key = ("rules", rule, "level")
        covering = [lock for lock in locks if keys.covers(lock, key)]
        follows_general = not fixed.value(*key) and any(len(lock) > 1 for lock in covering)
        if follows_general or (covering and opt_ins.is_untouched(fixed, rule)):
            pins[rule] = opt_ins.own_level(fixed, rule) or fixed.value(*LEVEL)
    return pins


def overlap(first: list[str], second: list[str]) -> bool:
    """Whether one command could match both patterns."""
    operands = ([word for word in words if not patterns.is_option(word)] for words in (first, second))
    pairs = zip(*operands, strict=False)
    return all(patterns.glob(a, b) or patterns.glob(b, a) or ("*" in a and "*" in b) for a, b in pairs)


def why_unlockable(name: str, ledger: Ledger) -> str | None:
    """What is wrong with a lock on `name`, if anything."""
    key = keys.split(name)
    named = {table: ledger.names(table) for table in ("rules", "filters", "launchers", "programs", "rivals")}
    named["filters"] += builtin_names()
    named["agents"] = [*roster.AGENTS, *ledger.names("agents")]
    known = key[0] in Policy.model_fields and keys.kind_of(key) is not None and len(key) <= 3
    if known and (len(key) == 1 or key[0] not in named or key[1] in named[key[0]]):
        return None
    choices = [*Policy.model_fields, *map(keys.dotted, ledger.entries)]
    for table, names in named.items():
        choices += [f"{table}.{each}" for each in names]
        choices += [
            f"{table}.{a}.{b}" for a, b in product(key[1:2], keys.children((table, "any"))) if a in names
        ]
    advice = suggestion(name, choices, "`shrink policy show --all` lists the keys")
    return f"`{name}` is not a key that can be locked; {advice}"
