"""Names by which one file relies on another, and the faults of those that lead nowhere."""

import os
from collections.abc import Iterator

from shrink import roster
from shrink.filters.registry import builtin_names
from shrink.policy import keys
from shrink.policy.keys import Values
from shrink.policy.merging.ledger import Ledger
from shrink.policy.model import Table
from shrink.policy.problems import Problem, suggestion
from shrink.policy.reading.layer import Fault, Layer

_MOST_FAULTS = 200  # each suggestion searches every name


def borrowed(layer: Layer, others: list[Layer], earlier: Ledger) -> Values:
    """The entries that a file locks or uses, and leaves to another drop-in to define."""
    found: Table = {}

    def borrow(table: str, name: str) -> Table:
        own = layer.data.get(table, {}).get(name)
        if earlier.has(table, name) or (own is not None and (table != "rules" or "commands" in own)):
            return own or {}
        entries = (each.data.get(table, {}).get(name) for each in others if each is not layer)
        entry: Table = next(
            (each for each in entries if each and (table != "rules" or "commands" in each)), {}
        )
        found.setdefault(table, {})[name] = entry
        return {**entry, **(own or {})}

    locked = [key[:2] for key in map(keys.split, layer.data["locked"]) if len(key) > 1]
    for table, name in (*locked, *(("rules", name) for name in layer.data.get("rules", ()))):
        entry = (
            borrow(table, name) if table in ("rules", "filters", "launchers", "programs", "rivals") else {}
        )
        if entry.get("filter") and entry["filter"] not in builtin_names():
            borrow("filters", entry["filter"])
        for pattern in entry.get("commands", ()):
            borrow("programs", os.path.basename(pattern.split()[0]))
    return dict(keys.flatten(found))


def dangling(layer: Layer, earlier: Ledger) -> list[Problem]:
    # An entry that validation has already faulted may be incomplete for that reason alone.
    faulted = {tuple(problem.key.split(".")[:2]) for problem in layer.problems}
    faults = zip(_faults(layer.data, earlier, faulted), range(_MOST_FAULTS), strict=False)
    return [layer.problem(*fault) for fault, _ in faults]


def _faults(data: Table, earlier: Ledger, faulted: set[tuple[str, ...]]) -> Iterator[Fault]:
    built_in = builtin_names()
    filters = {*built_in, *earlier.names("filters"), *data.get("filters", ())}
    for name, spec in data.get("filters", {}).items():
        if spec.get("base") and spec["base"] not in built_in:
            advice = suggestion(spec["base"], built_in, f"use one of {', '.join(built_in)}")
            yield ("filters", name, "base"), f"unknown built-in filter `{spec['base']}`; {advice}"
    for name, rule in data.get("rules", {}).items():
        if rule.get("filter") and rule["filter"] not in filters:
            advice = suggestion(rule["filter"], sorted(filters), f"define it as [filters.{rule['filter']}]")
            yield ("rules", name, "filter"), f"unknown filter `{rule['filter']}`; {advice}"
        if ("rules", name) not in faulted:
            yield from _incomplete_rule(name, rule, earlier)
    for name, limits in data.get("agents", {}).items():
        if "compact_at" in limits and (fault := _why_not_compacting(name, limits["compact_at"])):
            yield ("agents", name, "compact_at"), fault
    for name, launcher in data.get("launchers", {}).items():
        if not ("commands" in launcher or earlier.has("launchers", name) or ("launchers", name) in faulted):
            advice = suggestion(name, earlier.names("launchers"), "give it `commands`")
            yield ("launchers", name), f"no earlier launcher has this name; {advice}"


def _why_not_compacting(name: str, tokens: int) -> str | None:
    if accepted := roster.agent(name).compact_range:
        least, most = accepted
        fault = f"{name} would refuse or ignore {tokens}; give {least} to {most} tokens"
        return None if least <= tokens <= most else fault
    able = [each for each, agent in roster.AGENTS.items() if agent.compact_range]
    if name in roster.AGENTS:
        return f"{name} has no such setting; only {', '.join(able)} do"
    return f"no agent is named `{name}`; {suggestion(name.split('-')[0], able, 'use ' + ', '.join(able))}"


def _incomplete_rule(name: str, rule: Table, earlier: Ledger) -> Iterator[Fault]:
    if name == "raw":
        yield ("rules", name), "`raw` is what tests expect of an unwrapped command; choose another name"
    elif "commands" not in rule and not earlier.has("rules", name):
        advice = suggestion(name, earlier.names("rules"), "give it `commands` and a `filter`")
        yield ("rules", name), f"no earlier rule has this name; {advice}"
    elif not any(rule.get(key, earlier.value("rules", name, key)) for key in ("filter", "raw")):
        yield ("rules", name), "has no filter; give it `filter`, or `raw` with a reason"
