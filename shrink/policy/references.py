"""Faults that show only beside the earlier layers: names that lead nowhere, and incomplete rules."""

from collections.abc import Iterator

from shrink.filters.apply import builtin_names
from shrink.policy.layer import Layer
from shrink.policy.ledger import Ledger
from shrink.policy.model import Table
from shrink.policy.problems import Problem, suggestion
from shrink.policy.validation import Fault

_MOST_FAULTS = 200  # each suggestion searches every name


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
    for name, launcher in data.get("launchers", {}).items():
        if not ("commands" in launcher or earlier.has("launchers", name) or ("launchers", name) in faulted):
            advice = suggestion(name, earlier.names("launchers"), "give it `commands`")
            yield ("launchers", name), f"no earlier launcher has this name; {advice}"


def _incomplete_rule(name: str, rule: Table, earlier: Ledger) -> Iterator[Fault]:
    if name == "raw":
        yield ("rules", name), "`raw` is what tests expect of an unwrapped command; choose another name"
    elif "commands" not in rule and not earlier.has("rules", name):
        advice = suggestion(name, earlier.names("rules"), "give it `commands` and a `filter`")
        yield ("rules", name), f"no earlier rule has this name; {advice}"
    elif not any(rule.get(key, earlier.value("rules", name, key)) for key in ("filter", "raw")):
        yield ("rules", name), "has no filter; give it `filter`, or `raw` with a reason"
