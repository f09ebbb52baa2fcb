"""Which `[[overrides]]` apply to a caller."""

import grp
import os
import pwd
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from shrink.engine.cache import Watch
from shrink.engine.patterns import glob
from shrink.engine.situation import is_within
from shrink.engine.snapshot import Where
from shrink.policy.model import Table
from shrink.policy.reading import repository
from shrink.policy.reading.layer import Layer, Override
from shrink.policy.values import is_this_version

APPLIES, EXPIRED, NOT_MATCHED, OTHER_VERSION = "applies", "expired", "not matched", "other version"
LIFT = "!"  # before a pattern in an override's `commands.exclude`


@dataclass(frozen=True)
class Caller:
    """The facts that `when` asks about. With none given, it is nobody in particular."""

    groups: Sequence[str] = ()
    users: Sequence[str] = ()
    paths: Sequence[str] = ()
    remotes: Sequence[str] = ()
    agents: Sequence[str] = ()
    time: float = field(default_factory=time.time)


def of(layers: list[Layer]) -> list[Override]:
    return [override for layer in layers if layer.governs for override in layer.overrides]


def caller_at(where: Where, layers: list[Layer], watch: Watch) -> Caller:
    """This process, with only the facts that some override asks for, since they can be slow to find."""
    conditions = {name for override in of(layers) for name in override.when}
    folder = where.folder and os.path.realpath(where.folder)
    return Caller(
        groups=[*_groups(watch)] if "groups" in conditions else (),
        users=[user_name(os.geteuid())] if "users" in conditions else (),
        paths=[folder],
        remotes=repository.remotes(folder, watch) if "remotes" in conditions else (),
        time=where.time,
    )


def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _groups(watch: Watch) -> Iterator[str]:
    """A sandbox may hide a process's groups, so those on the user's record count too."""
    watch.content("/etc/group")
    for number in {*os.getgroups(), *os.getgrouplist(user_name(os.geteuid()), os.getegid())}:
        with suppress(KeyError):
            yield grp.getgrgid(number).gr_name


def state(override: Override, caller: Caller) -> str:
    conditions = dict(override.when)
    if caller.time >= _deadline(override):
        return EXPIRED
    if "version" in conditions and not is_this_version(conditions.pop("version")):
        return OTHER_VERSION
    met = (
        any(_matches(name, pattern, fact) for pattern in patterns for fact in getattr(caller, name))
        for name, patterns in conditions.items()
    )
    return APPLIES if all(met) else NOT_MATCHED


def _matches(condition: str, pattern: str, fact: str) -> bool:
    if condition == "paths":
        return is_within(real_folder(pattern), fact and real_folder(fact))
    if condition == "remotes":
        return is_within(repository.address(pattern), repository.address(fact))
    return pattern == fact if condition == "agents" else glob(pattern, fact)


def real_folder(pattern: str) -> str:
    """A pattern of folders with `~` and links resolved, as they are in a working directory."""
    return os.path.realpath(os.path.expanduser(pattern))


def _deadline(override: Override) -> float:
    if override.expires is None:
        return float("inf")
    start = datetime.combine(override.expires, datetime.min.time(), UTC)
    return start.timestamp() + timedelta(days=1).total_seconds()


def lifted(exclusions: list[str]) -> list[str]:
    return [pattern.removeprefix(LIFT).strip() for pattern in exclusions if pattern.startswith(LIFT)]


def is_switched_off(override: Override, tree: list[Layer]) -> bool:
    """An override may switch shrink on for a pilot group, but not past a later file that switches it off."""
    position = next(index for index, layer in enumerate(tree) if override in layer.overrides)
    return any(layer.data.get("enabled") is False for layer in tree[position + 1 :])


def asked(layers: list[Layer]) -> Table | None:
    """What `engine.situation` must look at before a cached snapshot is used."""
    found = of(layers)
    questions = {
        "deadlines": [_deadline(each) for each in found if each.expires],
        "paths": [real_folder(pattern) for each in found for pattern in each.when.get("paths", ())],
        "remotes": any("remotes" in each.when for each in found),
        "groups": any("groups" in each.when for each in found),
    }
    return questions if any(questions.values()) else None


def callers(override: Override) -> list[Table]:
    """The facts of somebody for each value of each of an override's conditions."""
    when = {name: values for name, values in override.when.items() if name != "version"}
    first = {name: values[:1] for name, values in when.items()}
    return [first, *({**first, name: [value]} for name in when for value in when[name][1:])]


def described(override: Override, caller: Caller) -> Table:
    """As plain data. An override for certain agents is judged as it is for them."""
    return {
        "reason": override.reason,
        "file": override.file.source,
        "expires": override.expires and override.expires.isoformat(),
        "when": override.when,
        "set": override.data,
        "state": state(override, replace(caller, agents=override.when.get("agents", ()))),
    }


def summary(override: Table) -> str:
    """One line for what `Merge.described` gave."""
    state, expires = override["state"], override["expires"]
    if state == APPLIES and "agents" in override["when"]:
        state += f" to {', '.join(override['when']['agents'])}"
    ending = f", last day {expires}" if expires else ""
    if override.get("ignored"):
        ending += f"; ignored for {', '.join(override['ignored'])}, which another file locks"
    return f"{override['reason']} ({state}{ending}): {override['file']}"
