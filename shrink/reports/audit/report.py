"""The evidence for a security review, gathered from the policy files and the disk, never from the cache."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace

from shrink import changelog
from shrink.engine.snapshot import Snapshot, Where
from shrink.policy import keys
from shrink.policy.build import Resolution, resolve
from shrink.policy.merging import overrides
from shrink.policy.review.evidence import evidence
from shrink.reports import gain, stored, telemetry
from shrink.reports.accounts import identity
from shrink.reports.audit import rtk
from shrink.reports.audit.privacy import outline, without_secrets
from shrink.reports.environments import Environment, Environments
from shrink.reports.figures import Table
from shrink.setup import conflicts, doctor, usage
from shrink.setup.conflicts import Conflict


def gather(with_changes: bool, with_gain: bool) -> Table:
    """Of this account as a new terminal finds it, and of each agent as its own settings leave it."""
    environments = Environments()
    with environments.login.entered():
        resolution, outside = resolve(), telemetry.machine_policy()
        snapshot, state = resolution.snapshot(), telemetry.state(outside)
        policy, installed = evidence(resolution), environments.installed
        own = {name: _policy_of(name, each, snapshot) for name, each in environments.hosts.items()}
        found = _conflicts(snapshot, own)
        reasons = _why_inactive(environments, snapshot, own, found)
        variations = {**snapshot.by_agent(), **own, **dict(_in_other_folders(resolution))}
        files = environments.collect(stored.files)
        used = dict(sorted(environments.collect(lambda: usage.last_used().items())))  # the latest comes last
        report = {
            "active": {"ok": not reasons, "reasons": reasons},
            "last_used": dict.fromkeys(own) | used,
            "org_digest": policy["org_digest"],
            "policy": {
                **policy,
                "digest_outside_projects": outside.digest,
                "variations": {
                    who: diff for who, each in variations.items() if (diff := _diff(snapshot, each))
                },
            },
            "telemetry": asdict(state),
            "stored": list(_stored(files, snapshot, state)),
            "hosts": [
                {**asdict(host), "unmodified": host.unmodified, "last_used": used.get(host.host)}
                for host in installed
            ],
            "changed_files": [f"{each.file}: {each.problem}" for each in doctor.changed_support(installed)],
            "expired_files": [
                file.path
                for file in ([] if snapshot.error else stored.expired(files, snapshot.settings, stored.GRACE))
            ],
            # Which programs are rivals is itself policy.
            "conflicts": None if snapshot.error else [asdict(each) for each in found],
            "rtk": rtk.setting(),
            **({"changes": changelog.read()} if with_changes else {}),
        }
    if with_gain:
        report["gain"] = gain.summarise(gain.History(tops=environments.state_folders()).read())
    return {**identity(), **without_secrets(report)}


def _policy_of(host: str, environment: Environment, usual: Snapshot) -> Snapshot:
    before = Where().key()
    with environment.entered():
        return (usual if Where().key() == before else resolve().snapshot()).for_agent(host)


def _conflicts(snapshot: Snapshot, own: dict[str, Snapshot]) -> list[Conflict]:
    """Each agent's are judged by its own policy. The report leaves the machine, so commands go in outline."""
    special = {name: each for name, each in own.items() if each.digest != snapshot.digest and not each.error}
    found = [each for each in conflicts.find(snapshot) if each.host not in special]
    found += [
        each for name, policy in special.items() for each in conflicts.find(policy) if each.host == name
    ]
    return [replace(each, entry=outline(each.entry, snapshot.settings["recall"])) for each in found]


def _why_inactive(
    environments: Environments, snapshot: Snapshot, own: dict[str, Snapshot], found: list[Conflict]
) -> list[str]:
    """A reason that does not hold for every agent names those for which it does."""
    hosts: dict[str, list[str]] = {}
    for name, environment in (environments.hosts or {"": environments.login}).items():
        installed = [each for each in environments.installed if each.host == name]
        with environment.entered():
            reasons = doctor.why_inactive(own.get(name, snapshot), installed, found)
        for reason in reasons or filter(None, [environment.problem]):
            sources = (environment.sources.get(word) for word in re.findall(r"\b[A-Z][A-Z0-9_]+\b", reason))
            source = next(filter(None, sources), None)
            hosts.setdefault(f"{reason} (from {source})" if source else reason, []).append(name)
    return [
        f"for {', '.join(names)}: {why}" if len(names) < len(own) else why for why, names in hosts.items()
    ]


def _in_other_folders(resolution: Resolution) -> Iterator[tuple[str, Snapshot]]:
    """The policy where an override for certain folders or repositories applies. A pattern matches itself."""
    for override in overrides.of(resolution.layers):
        if where := {name: override.when[name] for name in ("paths", "remotes") if name in override.when}:
            there = Resolution(resolution.layers, caller=replace(resolution.caller, **where)).snapshot()
            label = ", ".join(pattern for patterns in where.values() for pattern in patterns)
            for agent in override.when.get("agents", [""]):
                yield f"{agent or 'work'} in {label}", there.for_agent(agent)


def _diff(usual: Snapshot, other: Snapshot) -> Table:
    values = dict(keys.flatten(dict(usual.settings)))
    return {
        keys.dotted(key): {"value": value, "origin": other.origins.get(keys.dotted(key), "")}
        for key, value in keys.flatten(dict(other.settings))
        if value != values.get(key)
    }


def _stored(files: list[stored.File], snapshot: Snapshot, state: telemetry.State) -> Iterator[Table]:
    if state.path and all(file.path != state.path for file in files):
        files = [*files, *filter(None, [stored.describe(stored.EXPORT_ELSEWHERE, state.path)])]
    for store in (*stored.STORES, stored.EXPORT_ELSEWHERE, stored.UNRECOGNISED):
        own = [
            {"path": file.path, "mode": file.mode, "bytes": file.size}
            for file in files
            if file.store is store
        ]
        if own or store in stored.STORES:
            unknown = snapshot.error and "{" in store.retention
            retention = (
                "unknown while the policy is broken"
                if unknown
                else store.retention.format(**snapshot.settings)
            )
            yield {"name": store.name, "fields": store.fields, "retention": retention, "files": own}
