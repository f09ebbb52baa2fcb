"""Laying layers over one another: what each may set, and what it is refused."""

from itertools import count, groupby
from typing import Any

from shrink.filters.job import LEVELS
from shrink.filters.registry import builtin_names
from shrink.policy import keys
from shrink.policy.keys import Key, Values
from shrink.policy.merging import opt_ins, overrides, references
from shrink.policy.merging.ledger import ENABLED, EXCLUDE, LEVEL, ONLY, TRUSTED_PATHS, Ledger, Statement
from shrink.policy.merging.locks import FileLocks, Lock, Locks, why_unlockable
from shrink.policy.merging.overrides import LIFT, Caller, is_switched_off, lifted
from shrink.policy.model import Policy, Table
from shrink.policy.problems import Location, Problem
from shrink.policy.reading.layer import Layer, Override

DO_NOT_TRACK = "DO_NOT_TRACK"
_PERSONAL = ("user", "project")
_POWERS = {"locked": "lock", "overrides": "make exceptions", "trust": "trust projects by path"}
_NOT_FOR_PROJECTS = (
    ("telemetry",),
    ("shell",),
    ("recall", "allow"),
    ("agents", "*", "compact_at"),
    ("rivals", "*", "files"),
    ("rivals", "*", "shim_folders"),
)
_UNTRUSTED = "ignored until the file is trusted; review it and run `shrink policy trust`"


class Merge:
    """Without a `caller` no override applies, not even one that has no condition."""

    def __init__(self, layers: list[Layer], caller: Caller | None = None) -> None:
        self.caller = caller
        self.ledger = Ledger()
        self.locks = Locks()
        self.applied: list[Override] = []
        self.locks_met: dict[Override, dict[Key, Lock]] = {}  # whether it lifts them or is refused
        self.problems: list[Problem] = []  # these break the policy
        self.ignored: list[Problem] = []  # these have no effect, and the rest of their file does
        self.awaiting_trust: list[Problem] = []
        self._ranks = count(1)
        self._strictest: Values = {}  # what passed a lock for being stricter; nothing later undoes it
        self._final_locks = _locks_of_later_tree(layers, caller)
        for (_kind, is_tree), group in groupby(layers, lambda layer: (layer.kind, layer.governs)):
            if is_tree:
                self._add_tree(list(group))
            else:
                for layer in group:
                    self._add(layer)

    def described(self, found: list[Override]) -> list[Table]:
        """Overrides as plain data, each with the keys that another file's lock refuses it."""
        return [
            {
                **overrides.described(each, self.caller or Caller()),
                "ignored": [
                    keys.dotted(key)
                    for key, lock in self.locks_met.get(each, {}).items()
                    if lock.source != each.file.source
                ],
            }
            for each in found
        ]

    def _add_tree(self, layers: list[Layer]) -> None:
        first_rank = next(self._ranks)
        self._add_together([layer for layer in layers if not layer.is_drop_in])
        self._add_together([layer for layer in layers if layer.is_drop_in])
        # Every override is checked for every caller, so that a tree is sound for all or for none.
        admitted = {}
        for override in overrides.of(layers):
            self.problems += references.dangling(override, self.ledger)
            if overrides.state(override, self.caller or Caller()) != overrides.EXPIRED:
                admitted[override] = self._admit_override(override)
        for override, values in admitted.items():
            if self.caller and overrides.state(override, self.caller) == overrides.APPLIES:
                if is_switched_off(override, layers):
                    values.pop(ENABLED, None)
                self._add_override(override, values, first_rank)

    def _add_together(self, layers: list[Layer]) -> None:
        """All their locks are in place before any of their values, so the files' order cannot matter."""
        added = [self._locks_of(layer, layers) for layer in layers if layer.data.get("locked")]
        self.locks.files += added
        for layer in layers:
            self._add(layer)
        general = self.ledger.value(*LEVEL) if self.locks.on(LEVEL) else None
        pins = [(level, rule, held.file) for held in added for rule, level in held.pins.items()]
        for level, rule, file in sorted(pins, key=lambda pin: LEVELS.index(pin[0])):
            if opt_ins.is_untouched(self.ledger, rule):
                self._pin(rule, level, file)
            elif self.ledger.has("rules", rule) and not self.ledger.value("rules", rule, "level"):
                self._pin(rule, general or level, file)

    def _locks_of(self, layer: Layer, siblings: list[Layer]) -> FileLocks:
        """A file locks its own values, and where it has none, those beneath all the drop-ins."""
        fixed = self.ledger.copy()
        for key, value in (references.borrowed(layer, siblings, fixed) | _stated(layer)).items():
            if not self.locks.refusing(layer, key, value):
                fixed.add(key, Statement(value, layer.source, 1))
        names = []
        for index, name in enumerate(layer.data["locked"]):
            if fault := why_unlockable(name, fixed):
                self.problems.append(layer.problem(("locked", index), fault))
            else:
                names.append(keys.dotted(keys.split(name)))
        return FileLocks(layer, names, fixed)

    def _admit_override(self, override: Override) -> Values:
        stated, own = _stated(override), self.locks.of(override.file)
        self.locks_met[override] = {
            key: lock
            for key, value in stated.items()
            if (held := self.locks.refusing(override, key, value) or own)
            and (lock := held.against(key, value))
            and held.differs(key, value)
            and not held.is_stricter(override, key, value)
        }
        values = {key: value for key, value in stated.items() if self._unlocked(override, key, value)}
        return self._without_orphans(stated, values)

    def _add_override(self, override: Override, values: Values, first_rank: int) -> None:
        if ONLY in values:
            self.ledger.withdraw(ONLY, first_rank)
        if EXCLUDE in values:
            self.ledger.withdraw(EXCLUDE, first_rank, lifted(values[EXCLUDE]))
            values[EXCLUDE] = [pattern for pattern in values[EXCLUDE] if not pattern.startswith(LIFT)]
        if own := self.locks.of(override.file):
            for rule in own.pins if LEVEL in values else ():
                key: Key = ("rules", rule, "level")
                follows = all(entry.pinned for entry in self.ledger.entries.get(key, ()))
                if follows and not self.locks.refusing(override, key, values[LEVEL]):
                    self._pin(rule, values[LEVEL], override)
            for key, value in values.items():  # for this caller, these are what the file locks
                own.fixed.add(key, Statement(value, override.source, 1))
        self._record(values, override, next(self._ranks))
        self.applied.append(override)

    def _add(self, layer: Layer) -> None:
        self.problems += layer.problems
        values, rank = _stated(layer), 0
        if layer.kind != "built-in":
            self.problems += references.dangling(layer, self.ledger)
            values, rank = self._admit(layer, values), next(self._ranks)
        self._record(values, layer, rank)

    def _admit(self, layer: Layer, values: Values) -> Values:
        if not layer.governs:
            self._refuse_powers(layer, values)
        if layer.kind == "project":
            values = self._for_project(layer, values) if layer.trusted else self._untrusted(layer, values)
        if values.get(ONLY) == []:
            del values[ONLY]  # no restriction of its own, and it cannot lift another's
        if layer.source.upper() == DO_NOT_TRACK:
            return values
        admitted = {key: value for key, value in values.items() if self._unlocked(layer, key, value)}
        if layer.kind == "environment" or not layer.trusted:
            admitted |= self._rule_levels(layer)
        return self._without_orphans(values, admitted)

    def _refuse_powers(self, layer: Layer, values: Values) -> None:
        values.pop(TRUSTED_PATHS, None)
        fix = "name its folder in SHRINK_POLICY" if layer.kind == "extra" else "move it to /etc/shrink"
        for name, power in _POWERS.items():
            if layer.data.get(name):
                self._ignore(layer, (name,), f"only an organisation's file can {power}; {fix}")

    def _for_project(self, layer: Layer, values: Values) -> Values:
        barred = [key for key in values if any(keys.covers(table, key) for table in _NOT_FOR_PROJECTS)]
        for key in barred:
            self._ignore(layer, key, "a project's file cannot set this; move it to a user's file")
        return {key: value for key, value in values.items() if key not in barred}

    def _untrusted(self, layer: Layer, values: Values) -> Values:
        """An untrusted file can only make shrink do less."""
        counted: Values = {
            key: value
            for key, value in values.items()
            if key == EXCLUDE
            or (key == ENABLED and not value)
            or (key == LEVEL and _lower(value, self.ledger.value(*LEVEL)))
        }
        waiting = [key for key in values if key not in counted and self.ledger.changes(key, values[key])]
        waiting += [(name,) for name in layer.unread if name != "tests"]
        self.awaiting_trust += [layer.problem(key, _UNTRUSTED) for key in waiting]
        return counted

    def _locks_on(self, layer: Layer) -> Locks:
        return self._final_locks if layer.kind in _PERSONAL and self._final_locks else self.locks

    def _unlocked(self, layer: Layer, key: Key, value: Any) -> bool:
        """Whether a value counts. One that only agrees with a lock does not, and is no fault."""
        held = self._locks_on(layer).refusing(layer, key, value)
        if held is None:
            return True
        lock, is_sibling = held.against(key, value), held.is_sibling(layer)
        if is_sibling and not held.differs(key, value):
            # The entry that the lock relies on, or a value that two files lock alike.
            return value == held.fixed.value(*key) and self.ledger.changes(key, value)
        if self.locks.wins_dispute(layer, key, value):
            message = f"{lock} too, to another value; the more cautious holds, but keep only one lock"
            self.ignored.append(layer.problem(key, message))
            return True
        if isinstance(layer, Override) and held.differs(key, value):
            fix = "an override lifts only its own file's locks, so remove this, or move the override there"
            self._ignore(layer, key, f"{lock}; {fix}")
        elif is_sibling:
            self._ignore(layer, key, f"{lock}; remove this, or move it to that file")
        elif held.differs(key, value) and self.ledger.changes(key, value):
            self._ignore(layer, key, f"{lock}; remove this, or ask for a change there")
        return False

    def _rule_levels(self, layer: Layer) -> Values:
        """A variable's level replaces the rules' own, and an untrusted project's level caps them."""
        level, values = layer.data.get("level"), {}
        for rule in self.ledger.names("rules") if level else ():
            key: Key = ("rules", rule, "level")
            own = None if opt_ins.is_untouched(self.ledger, rule) else self.ledger.value(*key)
            applies = own and (layer.trusted or _lower(layer.data["level"], own))
            if applies and not self.locks.on(LEVEL) and self._unlocked(layer, key, level):
                values[key] = level
        return values

    def _without_orphans(self, stated: Values, admitted: Values) -> Values:
        """Leave out the rest of a rule whose commands or filter a lock refused."""
        if stated.keys() <= admitted.keys():
            return admitted
        filters = {*builtin_names(), *self.ledger.names("filters")}
        filters.update(key[1] for key in admitted if key[0] == "filters")
        left = {
            key: value
            for key, value in admitted.items()
            if not keys.covers(("rules", "*", "filter"), key) or value in filters
        }
        lost = [key for key in stated if key not in left and key[-1] in ("commands", "filter", "raw")]
        orphans = {key[:2] for key in lost if not self.ledger.has(*key[:2])}
        return {key: value for key, value in left.items() if key[:2] not in orphans}

    def _record(self, values: Values, layer: Layer, rank: int) -> None:
        locking = self._locks_on(layer).of_others(layer)
        for key, value in values.items():
            if key in self._strictest and value > self._strictest[key]:
                continue
            if not isinstance(value, list) and any(held.is_stricter(layer, key, value) for held in locking):
                self._strictest[key] = value
            self.ledger.add(key, Statement(value, layer.source, rank))

    def _pin(self, rule: str, level: str, layer: Layer) -> None:
        self.ledger.add(
            ("rules", rule, "level"), Statement(level, layer.source, next(self._ranks), pinned=True)
        )

    def _ignore(self, layer: Layer, location: Location, reason: str) -> None:
        self.ignored.append(layer.problem(location, f"ignored: {reason}"))


def _stated(layer: Layer) -> Values:
    stated = {name: value for name, value in layer.data.items() if name in Policy.model_fields}
    values = dict(keys.flatten(stated))
    for name, entry in stated.get("filters", {}).items():
        if not entry:
            values["filters", name, "base"] = ""  # an empty filter still exists, and tidies
    return values


def _locks_of_later_tree(layers: list[Layer], caller: Caller | None) -> Locks | None:
    """A tree in SHRINK_POLICY comes after the user's and the project's files, and its locks bind them too."""
    others = [layer for layer in layers if layer.kind not in _PERSONAL]
    has_locks = any(layer.in_tree and layer.data.get("locked") for layer in layers)
    return Merge(others, caller).locks if has_locks and others != layers else None


def _lower(level: str, than: str) -> bool:
    return LEVELS.index(level) < LEVELS.index(than)
