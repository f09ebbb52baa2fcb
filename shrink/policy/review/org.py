"""What an organisation's tree sets, and its digest. Neither a user's file nor an upgrade moves them."""

import hashlib
import json
from itertools import groupby
from typing import Any

from shrink.policy import keys
from shrink.policy.merging import overrides
from shrink.policy.merging.ledger import ONLY, SHARED, Statement
from shrink.policy.merging.merge import Merge
from shrink.policy.model import Table
from shrink.policy.reading.layer import Layer, Override

LOCKED, OVERRIDES, RULE_ORDER = "locked", "overrides", "rule_order"


def values(layers: list[Layer]) -> Table | None:
    """By dotted key, and with `locked` and `overrides`. None when there is no tree, or it is broken."""
    tree = [layer for layer in layers if layer.kind == "org"]
    merge = Merge([*(layer for layer in layers if layer.kind == "built-in"), *tree])
    if not tree or merge.problems:
        return None
    written = {
        key: own
        for key, entries in merge.ledger.entries.items()
        if (own := [entry for entry in entries if entry.rank and not entry.pinned])
    }
    found = {keys.dotted(key): value_of(key, entries) for key, entries in written.items()}
    whole = {
        LOCKED: sorted(merge.locks.declared),
        OVERRIDES: [as_written(each, tree) for each in overrides.of(tree)],
        RULE_ORDER: _rule_order(written),
    }
    return dict(sorted(found.items())) | {name: value for name, value in whole.items() if value}


def value_of(key: keys.Key, entries: list[Statement]) -> Any:
    if key == ONLY:  # a command must be in every one of these lists
        return [list(each) for each in sorted({tuple(sorted(set(entry.value))) for entry in entries})]
    return sorted({item for entry in entries for item in entry.value}) if key in SHARED else entries[-1].value


def as_written(override: Override, tree: list[Layer]) -> Table:
    written: Table = json.loads(json.dumps(override.as_written, default=str))
    if overrides.is_switched_off(override, tree) and isinstance(written.get("set"), dict):
        written["set"].pop("enabled", None)
    return written


def _rule_order(written: dict[keys.Key, list[Statement]]) -> list[list[str]]:
    """Where two rules overlap, the one from the later file wins, so moving a rule is a change."""
    chosen = [key for key in written if keys.covers(("rules", "*", "commands"), key)]
    ranked = sorted((written[key][-1].rank, key[1]) for key in chosen)
    by_file = [[name for _, name in group] for _, group in groupby(ranked, lambda each: each[0])]
    return by_file if len(by_file) > 1 else []


def digest(found: Table | None) -> str | None:
    return None if found is None else hashlib.sha256(json.dumps(found, sort_keys=True).encode()).hexdigest()


def differing_keys(first: Table | None, second: Table | None) -> list[str]:
    """The keys in which two results of `values` differ."""
    first, second = first or {}, second or {}
    return sorted(key for key in first.keys() | second.keys() if first.get(key) != second.get(key))
