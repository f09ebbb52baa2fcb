"""Everything that `policy check` reports, including what is valid but can have no effect."""

import re
from collections.abc import Iterator
from copy import copy

from shrink.engine import outcomes
from shrink.engine.decide import Decision, decide
from shrink.engine.snapshot import Snapshot, pack
from shrink.policy.build import Resolution, effective
from shrink.policy.merging import overrides
from shrink.policy.merging.locks import overlap
from shrink.policy.model import Table
from shrink.policy.problems import Location, Problem, suggestion
from shrink.policy.reading import trees
from shrink.policy.reading.layer import Fault, Layer, Override
from shrink.roster import AGENTS

_NEVER_WRAPPED = ("sudo", "doas", "command", "builtin", "exec", "cd", "source", ".", "eval", "export")
_ANY_WORD = "\x00"


def findings(resolution: Resolution) -> list[Problem]:
    """The problems of every layer, or the named ones. Any broken layer is reported, as it breaks all."""
    found, subjects = [*resolution.problems], resolution.subjects()
    named = {layer.source for layer in subjects}
    found += [each for each in resolution.ignored if resolution.named is None or each.source in named]
    if not any(layer.problems for layer in resolution.layers if layer.kind == "built-in"):
        for layer in subjects:
            tree = resolution.through_tree_of(layer)
            found += idle_parts(layer, resolution.up_to(layer))
            found += [layer.problem(*fault) for fault in _unknown_rules(layer, tree)]
            found += [*_idle_lifts(layer, None), *_unknown_agents(layer, tree)]
            found += [each for override in overrides.of([layer]) for each in _idle_override(override, tree)]
    order = {layer.source: position for position, layer in enumerate(resolution.layers)}
    found.sort(key=lambda each: (order[each.source], each.line or 0))
    found += [problem for folder in resolution.folders for problem in trees.misplaced(folder)]
    return [*dict.fromkeys(found)]


def idle_parts(layer: Layer, resolution: Resolution) -> list[Problem]:
    """A layer's rules that can never match."""
    return [layer.problem(*fault) for fault in _faults(layer, resolution)]


def _faults(layer: Layer, resolution: Resolution) -> Iterator[Fault]:
    policy = effective(resolution)
    policy["settings"]["enabled"] = True  # a policy that is switched off for now can still be sound
    snapshot = Snapshot(pack({**policy, "names": []}))
    for name, stated in layer.data.get("rules", {}).items():
        rule = policy["rules"].get(name)
        if rule and rule["raw"] and stated.get("filter"):
            yield (
                ("rules", name, "filter"),
                'is never used, as the rule has `raw`; remove it, or set raw = ""',
            )
        if rule and stated.get("commands") == rule["commands"]:
            yield from _unreachable(name, rule, snapshot)


def _unknown_rules(layer: Layer, tree: list[Layer]) -> Iterator[Fault]:
    known = {"raw", *(name for each in [*tree, *overrides.of(tree)] for name in each.data.get("rules", ()))}
    for index, test in enumerate(layer.data.get("tests", ())):
        if test.get("expect", "raw") not in known and not layer.problems and layer.trusted:
            advice = suggestion(test["expect"], sorted(known), "expect a rule's name, or `raw`")
            yield ("tests", index, "expect"), f"there is no rule `{test['expect']}`; {advice}"


def _idle_lifts(layer: Layer, excluded: list[str] | None) -> Iterator[Problem]:
    """`excluded` is what the layer may lift, or None when it is no override."""
    for index, pattern in enumerate(layer.data.get("commands", {}).get("exclude", ())):
        for command in overrides.lifted([pattern]):
            if excluded is None:
                message = f"`{pattern}` does nothing; only [[overrides]] can lift an exclusion"
            elif command not in excluded:
                advice = suggestion(command, excluded, "write it as the tree does")
                message = f"this tree does not exclude `{command}`; {advice}"
            else:
                continue
            yield layer.problem(("commands", "exclude", index), message)


def _idle_override(override: Override, tree: list[Layer]) -> Iterator[Problem]:
    own = [layer for layer in tree if layer.kind == override.file.kind]
    stated = [layer.data.get("commands", {}) for layer in [*own, *overrides.of(own)]]
    yield from _idle_lifts(override, [pattern for each in stated for pattern in each.get("exclude", ())])


def _unknown_agents(layer: Layer, tree: list[Layer]) -> Iterator[Problem]:
    """SHRINK_AGENT may give any name, so an `[agents.NAME]` table makes one known, unless it is a slip."""
    declared = {name for each in tree for name in each.data.get("agents", ())}
    named: list[tuple[Layer, Location, str]] = [
        (each, ("agents", name), name)
        for each in (layer, *overrides.of([layer]))
        for name in each.data.get("agents", ())
    ]
    for table in ("overrides", "tests"):
        for index, entry in enumerate(layer.data.get(table, ())):
            location = (table, index, "when", "agents")
            named += [(layer, location, name) for name in entry.get("when", {}).get("agents", ())]
    for place, where, name in (each for each in named if each[2] not in AGENTS):
        first_word = re.split(r"[\W_]", name)[0]
        slip = suggestion(first_word if first_word in AGENTS else name, AGENTS, "")
        if slip or not (name in declared or where[0] == "agents"):
            fix = f"use one of {', '.join(AGENTS)}, or if SHRINK_AGENT gives it, add an [agents.{name}] table"
            yield place.problem(where, f"no agent is named `{name}`; {slip or fix}")


def expired(resolution: Resolution) -> list[Problem]:
    return [
        each.file.problem(
            ("overrides", each.index, "expires"),
            f"`{each.reason}` expired after {each.expires}; remove it, or give it a later day",
        )
        for each in overrides.of(resolution.subjects())
        if overrides.state(each, resolution.caller) == overrides.EXPIRED
    ]


def _unreachable(name: str, rule: Table, snapshot: Snapshot) -> Iterator[Fault]:
    """Try the least command that each pattern covers: what stops that one stops them all."""
    for index, pattern in enumerate(rule["commands"]):
        argv = [word.replace("*", _ANY_WORD) for word in (*pattern.split(), *rule["operands"][:1])]
        decision = decide(snapshot, argv, environment={})
        if obstacle := _obstacle(name, pattern, decision, snapshot):
            yield ("rules", name, "commands", index), f"`{pattern}` can never match: {obstacle}"


def _obstacle(name: str, pattern: str, decision: Decision, snapshot: Snapshot) -> str | None:
    program = pattern.split()[0]
    if program in _NEVER_WRAPPED:
        return f"`{program}` is never wrapped; name the program itself"
    if decision.outcome == outcomes.EXCLUDED:
        if not _is_excluded(pattern, snapshot) and _partly_allowed(pattern, snapshot):
            return None
        return f"{decision.detail} ({decision.source}); remove the pattern, or change that list"
    if decision.argv[:1] != [snapshot.usual_name(program)] and decision.rule != name:
        return f"`{program}` only launches `{decision.argv[0]}`; begin the pattern there"
    if decision.rule not in (name, ""):
        return f"rule `{decision.rule}` takes it; remove one of the two, or make this one longer"
    if decision.outcome == outcomes.SKIPPED_FLAG:
        return f"{decision.detail} leaves it raw; take it out of the pattern or out of the skip list"
    return None


def _is_excluded(pattern: str, snapshot: Snapshot) -> bool:
    """Whether `commands.exclude` stops a pattern, whatever `commands.only` says."""
    unrestricted = copy(snapshot)
    unrestricted.only = []
    argv = pattern.replace("*", _ANY_WORD).split()
    return decide(unrestricted, argv, environment={}).outcome == outcomes.EXCLUDED


def _partly_allowed(pattern: str, snapshot: Snapshot) -> bool:
    """Whether every `commands.only` lets some longer form of the pattern through, or a launcher of it."""
    program, *words = pattern.split()

    def allows(head: str, *rest: str) -> bool:
        name = snapshot.usual_name(head)
        known = snapshot.program(name)
        return bool(known and known["launchers"]) or (
            name == snapshot.usual_name(program) and overlap(words, list(rest))
        )

    return all(any(allows(*each.split()) for each in only) for only, _ in snapshot.only)
