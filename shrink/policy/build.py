"""Files in, snapshot out."""

import hashlib
import json
import os
from dataclasses import replace
from functools import cached_property

from shrink.engine.cache import Watch
from shrink.engine.snapshot import Snapshot, Where, pack
from shrink.policy import keys, sources
from shrink.policy.merging import opt_ins, overrides
from shrink.policy.merging.ledger import ONLY, Ledger, Statement
from shrink.policy.merging.merge import Merge
from shrink.policy.merging.overrides import Caller
from shrink.policy.model import Policy, Table
from shrink.policy.reading.layer import Layer, from_named_file

NAMED_TABLES = ("rules", "filters", "launchers", "programs")


class Resolution(Merge):
    """Layers, and all that follows from them."""

    def __init__(
        self, layers: list[Layer], elsewhere: list[Layer] | None = None, caller: Caller | None = None
    ) -> None:
        self.caller: Caller
        super().__init__(layers, caller or Caller())
        self.layers = layers
        self.named: list[Layer] | None = None  # the file or tree that was asked about, if one was
        self.folders: list[str] = []  # of the trees that a check is about
        self._elsewhere = elsewhere or []  # other trusted projects, which only add function names

    @cached_property
    def policy(self) -> Table:
        """What `engine.snapshot.pack` takes."""
        # A shell that starts while the policy is broken needs its functions once that is fixed.
        names = opt_ins.function_names([*self.layers, *overrides.of(self.layers), *self._elsewhere])
        if self.problems:
            more = len(self.problems) - 1
            return {"error": f"{self.problems[0]}" + (f" (and {more} more)" if more else ""), "names": names}
        agents = {name: self.for_agent(name).policy for name in self._agents_with_overrides()}
        return {**effective(self), "names": names, "agents": agents, "asked": overrides.asked(self.layers)}

    def _agents_with_overrides(self) -> list[str]:
        if self.caller.agents:
            return []
        found = self.described(overrides.of(self.layers))
        applying = [each for each in found if each["state"] == overrides.APPLIES]
        return sorted({name for each in applying for name in each["when"].get("agents", ())})

    def for_agent(self, name: str) -> "Resolution":
        if name not in self._agents_with_overrides():
            return self
        return Resolution(self.layers, self._elsewhere, replace(self.caller, agents=[name]))

    def snapshot(self) -> Snapshot:
        return Snapshot(pack(self.policy))

    def files(self) -> list[Layer]:
        """The layers that people wrote."""
        return [layer for layer in self.layers if layer.kind not in ("built-in", "environment")]

    def subjects(self) -> list[Layer]:
        """The layers that a check or a test is about."""
        return self.files() if self.named is None else self.named

    def up_to(self, layer: Layer) -> "Resolution":
        """The policy as one layer leaves it, before later ones have their say."""
        is_last = layer is self.layers[-1] or layer.kind == "built-in"  # the built-in files are one layer
        return self if is_last else Resolution(self.layers[: self.layers.index(layer) + 1])

    def through_tree_of(self, layer: Layer) -> list[Layer]:
        """The layers up to one, and the rest of its tree."""
        last = [each for each in self.layers if each.kind == layer.kind][-1]
        return self.layers[: self.layers.index(last) + 1]


def build(where: Where, watch: Watch) -> Table:
    policy = in_force(where, watch).policy
    return {**policy, "sources": [path for path, content in watch.stamps if content]}


def resolve(folder: str | None = None) -> Resolution:
    """The policy in force in a folder, straight from the files."""
    where = Where(folder)
    resolution = in_force(where, Watch())
    resolution.folders = [*filter(os.path.isdir, (sources.ORG_FOLDER, where.extra_file or ""))]
    return resolution


def shared(by_all_users: bool) -> Snapshot:
    """The policy behind function files, which owe nothing to the folder or variables of who writes them."""
    where = Where(shared=True)
    if not by_all_users:
        return in_force(where, Watch()).snapshot()
    where.user_file = None
    return Resolution(sources.installed(where, Watch())).snapshot()  # no override for a user or a group


def in_force(where: Where, watch: Watch, layers: list[Layer] | None = None) -> Resolution:
    """A caller's policy. `layers` stand in for those that are installed."""
    layers = sources.installed(where, watch) if layers is None else layers
    caller = overrides.caller_at(where, layers, watch)
    return Resolution(layers, sources.trusted_projects(where, watch), caller)


def resolve_as_trusted(project_file: str) -> Resolution:
    """The files up to a project's, as they would apply once it is trusted."""
    where, watch = Where(os.path.dirname(project_file)), Watch()
    earlier = sources.before_project(where, watch)
    return in_force(where, watch, [*earlier, from_named_file("project", project_file, watch)])


def effective(merge: Merge) -> Table:
    """The policy as `engine.snapshot.pack` takes it, but for `names`."""
    ledger = merge.ledger
    stated = keys.nest({key: ledger.value(*key) for key in ledger.entries})
    settings = Policy.model_validate(stated).model_dump()
    policy: Table = {table: settings.pop(table) for table in NAMED_TABLES}
    policy["rules"] = _ranked(policy["rules"], settings["level"], ledger)
    policy["settings"] = settings
    policy["origins"] = {
        keys.dotted(key): entries[-1].source
        for key, entries in ledger.entries.items()
        if key[0] not in NAMED_TABLES
    }
    policy["locks"] = merge.locks.declared
    excluded: dict[str, str] = {}
    for entry in ledger.entries["commands", "exclude"]:
        for pattern in entry.value:
            excluded.setdefault(pattern, entry.source)
    policy["exclude"] = list(excluded.items())
    policy["only"] = [(entry.value, entry.source) for entry in ledger.entries[ONLY] if entry.value]
    policy["digest"] = _digest(policy)
    return policy


def _ranked(rules: Table, level: str, ledger: Ledger) -> Table:
    """A rule ranks with the layer that chose its commands, so a changed level does not reorder rules."""
    latest: dict[str, Statement] = {}
    for key, entries in ledger.entries.items():
        if key[0] == "rules" and (key[1] not in latest or entries[-1].rank > latest[key[1]].rank):
            latest[key[1]] = entries[-1]
    # Only a broken policy has a rule without commands, and `policy check` still looks at its other rules.
    rules = {name: rule for name, rule in rules.items() if ("rules", name, "commands") in ledger.entries}
    chosen = {name: ledger.entries["rules", name, "commands"][-1].rank for name in rules}
    dense = {rank: position for position, rank in enumerate(sorted({0, *chosen.values()}))}
    for name, rule in rules.items():
        own = opt_ins.own_level(ledger, name)
        rule.update(level=own or level, source=latest[name].source, rank=dense[chosen[name]])
    # The first of two equal rules wins. Outside the built-in files that goes by name, as the digest does.
    return dict(sorted(rules.items(), key=lambda item: item[0] if item[1]["rank"] else ""))


def _digest(policy: Table) -> str:
    """The same wherever the effective policy is the same: it covers no file's path and no trust."""
    settings = dict(keys.flatten(policy["settings"]))
    del settings[ONLY]
    content = {
        **{table: policy[table] for table in NAMED_TABLES},
        "rules": {name: {**rule, "source": ""} for name, rule in policy["rules"].items()},
        "settings": {
            keys.dotted(key): sorted(set(value)) if isinstance(value, list) else value
            for key, value in settings.items()
        },
        "only": sorted({tuple(sorted(set(patterns))) for patterns, _ in policy["only"]}),
        "locks": sorted(policy["locks"]),
    }
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
