"""What the policy in force is made of, as plain data for reports."""

import stat
from dataclasses import dataclass
from typing import Any

from shrink.policy import keys
from shrink.policy.build import NAMED_TABLES, Resolution
from shrink.policy.keys import Key
from shrink.policy.merging import overrides
from shrink.policy.merging.ledger import SHARED, Statement
from shrink.policy.model import Table
from shrink.policy.reading.layer import Layer
from shrink.policy.review import org


def evidence(resolution: Resolution) -> Table:
    """With `error` set, `digest`, `settings`, `origins` and `locks` are empty."""
    policy, org_values = resolution.policy, org.values(resolution.layers)
    return {
        "error": policy.get("error"),
        "digest": policy.get("digest", ""),
        "org_digest": org.digest(org_values),
        "org_values": org_values,
        "overrides": resolution.described(overrides.of(resolution.layers)),
        "layers": [_described(layer) for layer in resolution.layers],
        **{name: policy.get(name, {}) for name in ("settings", "origins", "locks")},
        "problems": [str(problem) for problem in resolution.problems],
        "ignored": [str(problem) for problem in resolution.ignored + resolution.awaiting_trust],
    }


def _described(layer: Layer) -> Table:
    return {
        "layer": layer.kind,
        "path": layer.source,
        "owner": layer.status and overrides.user_name(layer.status.st_uid),
        "mode": layer.status and f"{stat.S_IMODE(layer.status.st_mode):04o}",
        "sha256": layer.sha256 or None,
        "trusted": layer.trusted,
        "trusted_by": layer.trusted_by or None,
    }


@dataclass(frozen=True)
class Row:
    key: str
    value: Any
    origin: str  # the file or variable that had the last word
    lock: str | None  # the file that locks it
    overrode: list[dict[str, Any]]  # earlier values that no longer count
    joins: list[dict[str, Any]]  # for a list that layers share, each one's part


def rows(resolution: Resolution) -> dict[Key, Row]:
    """The rows of a sound policy: settings first, then the named tables."""
    policy, ledger = resolution.policy, resolution.ledger
    values = dict(keys.flatten({**policy["settings"], **{table: policy[table] for table in NAMED_TABLES}}))
    found = {}
    for key, value in values.items():
        follows_level = keys.covers(("rules", "*", "level"), key)
        entries = ledger.entries.get(key) or (ledger.entries["level",][-1:] if follows_level else None)
        if entries:
            lock = resolution.locks.on(key)
            shared = key in SHARED
            found[key] = Row(
                keys.dotted(key),
                value,
                entries[-1].source,
                lock.source if lock else None,
                overrode=[] if shared else [_part(entry) for entry in reversed(entries[:-1])],
                joins=[_part(entry) for entry in entries if entry.value] if shared else [],
            )
    return found


def _part(entry: Statement) -> dict[str, Any]:
    return {"value": entry.value, "origin": entry.source}


def is_of_note(key: Key, resolution: Resolution) -> bool:
    """Whether a key is a setting, or belongs to an entry in a way that the built-in files did not decide."""
    return len(key) < 3 or any(entry.rank for entry in resolution.ledger.entries.get(key, ()))
