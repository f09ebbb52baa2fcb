"""What changes between two policies: keys, locks, overrides, and the decision for each command they name."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from shrink.engine.snapshot import Snapshot
from shrink.policy import keys
from shrink.policy.build import Resolution
from shrink.policy.merging import overrides
from shrink.policy.merging.overrides import Caller
from shrink.policy.model import Table
from shrink.policy.review import org, run_tests

RAW = "raw"
_SOME_WORD = "x"  # stands for a `*` in a pattern


@dataclass(frozen=True)
class KeyChange:
    key: str
    old: Any  # None where nothing sets it
    new: Any


@dataclass(frozen=True)
class Treatment:
    rule: str  # or RAW
    filter: str = ""
    level: str = "off"


@dataclass(frozen=True)
class CommandChange:
    command: str
    old: Treatment
    new: Treatment
    filter_edited: bool  # the same custom filter has other steps
    override: str | None  # the reason of the override whose callers alone see this change


@dataclass(frozen=True)
class LiftedLock:
    lock: str
    key: str
    value: Any
    override: str  # its reason
    when: Table
    ignored: bool  # the lock is another file's, so it holds


@dataclass(frozen=True)
class Diff:
    keys: list[KeyChange]
    locks: dict[str, list[str]]  # added, removed
    overrides: dict[str, list[Table]]  # added, removed; an edited one is in both
    lifted_locks: list[LiftedLock]  # those that the old policy did not lift so
    tests: dict[str, list[Table]]  # added, removed; an edited one is in both
    commands: list[CommandChange]
    old_org_digest: str | None
    new_org_digest: str | None


def compare(old: Resolution, new: Resolution) -> Diff:
    """Under a broken policy, every command is raw."""
    stated = [org.values(each.layers) for each in (old, new)]
    return Diff(
        keys=_key_changes(old, new, *stated),
        locks=_added_and_removed(sorted(old.locks.declared), sorted(new.locks.declared)),
        overrides=_added_and_removed(_overrides(old), _overrides(new)),
        lifted_locks=_added_and_removed(_lifted_locks(old), _lifted_locks(new))["added"],
        tests=_added_and_removed(_tests(old), _tests(new)),
        commands=_command_changes(old, new),
        old_org_digest=org.digest(stated[0]),
        new_org_digest=org.digest(stated[1]),
    )


def _added_and_removed(old: list[Any], new: list[Any]) -> dict[str, list[Any]]:
    return {
        "added": [each for each in new if each not in old],
        "removed": [each for each in old if each not in new],
    }


def _overrides(resolution: Resolution) -> list[Table]:
    return [org.as_written(each, resolution.layers) for each in overrides.of(resolution.layers)]


def _lifted_locks(resolution: Resolution) -> list[LiftedLock]:
    return [
        LiftedLock(
            lock.name,
            keys.dotted(key),
            dict(keys.flatten(each.data)).get(key),
            each.reason,
            each.when,
            ignored=lock.source != each.file.source,
        )
        for each, met in resolution.locks_met.items()
        for key, lock in met.items()
    ]


def _tests(resolution: Resolution) -> list[Table]:
    return [test for layer in resolution.files() for test in layer.data.get("tests", ())]


def _key_changes(
    old: Resolution, new: Resolution, old_stated: Table | None, new_stated: Table | None
) -> list[KeyChange]:
    before, after = _values(old), _values(new)
    found = {
        key: KeyChange(key, before.get(key), after.get(key)) for key in org.differing_keys(before, after)
    }
    if not old.problems:
        # Stating a default changes no value, yet it moves the org digest.
        for key in set(org.differing_keys(old_stated, new_stated)) - {org.LOCKED, org.OVERRIDES}:
            found.setdefault(key, KeyChange(key, (old_stated or {}).get(key), (new_stated or {}).get(key)))
    return [found[key] for key in sorted(found)]


def _values(resolution: Resolution) -> Table:
    return {
        keys.dotted(key): org.value_of(key, stated)
        for key, entries in resolution.ledger.entries.items()
        if (stated := [entry for entry in entries if not entry.pinned])
    }


def _command_changes(old: Resolution, new: Resolution) -> list[CommandChange]:
    commands = sorted({*_commands(old), *_commands(new)})
    general = [*_changes_for(Caller(), None, commands, old, new)]
    known = {(each.command, each.old, each.new, each.filter_edited) for each in general}
    special = [
        change
        for reason, caller in _callers(new, old)
        for change in _changes_for(caller, reason, commands, old, new)
        if (change.command, change.old, change.new, change.filter_edited) not in known
    ]
    return [*dict.fromkeys([*general, *special])]


def _callers(*resolutions: Resolution) -> Iterator[tuple[str, Caller]]:
    seen: list[Table] = [{}]
    for override in (each for resolution in resolutions for each in overrides.of(resolution.layers)):
        for facts in overrides.callers(override):
            if facts not in seen:
                seen.append(facts)
                yield override.reason, Caller(**facts)


def _changes_for(
    caller: Caller, reason: str | None, commands: list[str], old: Resolution, new: Resolution
) -> Iterator[CommandChange]:
    first, second = (Resolution(each.layers, caller=caller).snapshot() for each in (old, new))
    if first.digest == second.digest:
        return
    for command in commands:
        before, after = _treatment(command, first), _treatment(command, second)
        same_filter = bool(after.filter) and before.filter == after.filter
        edited = same_filter and first.custom_filter(after.filter) != second.custom_filter(after.filter)
        if before != after or edited:
            yield CommandChange(command, before, after, edited, reason)


def _treatment(command: str, snapshot: Snapshot) -> Treatment:
    decision = None if snapshot.error else run_tests.decision_for(command, snapshot)
    if decision is None or not decision.wrapped:
        return Treatment(RAW)
    return Treatment(decision.rule, decision.filter, decision.level)


def _commands(resolution: Resolution) -> Iterator[str]:
    """The least command of every rule and list, each option that people's files skip, and their tests."""
    for layer in (*resolution.layers, *overrides.of(resolution.layers)):
        is_own = layer.kind != "built-in"
        lists = layer.data.get("commands", {})
        patterns = [
            pattern.lstrip(overrides.LIFT) for name in ("only", "exclude") for pattern in lists.get(name, ())
        ]
        for name, rule in layer.data.get("rules", {}).items():
            covered = rule.get("commands") or resolution.ledger.value("rules", name, "commands") or ()
            operand = " ".join(rule.get("operands", ())[:1])
            skipped = [*rule.get("skip_flags", ()), *rule.get("skip_args", ())] if is_own else []
            patterns += [f"{pattern} {extra} {operand}" for pattern in covered for extra in ("", *skipped)]
        yield from (shlex.join(pattern.replace("*", _SOME_WORD).split()) for pattern in patterns)
        yield from (test["command"] for test in layer.data.get("tests", ()) if is_own and "command" in test)
