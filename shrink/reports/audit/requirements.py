"""What `shrink audit --require` can check, from the audit's own report."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from shrink.reports.figures import Table, counted, span, stamp
from shrink.setup.hosts import HOSTS
from shrink.store.masking import masked

Check = tuple[bool, str]
Requirement = Callable[[Table], Check]


_SAMPLE = "password=Zq81xKd02mVp"


class _View:
    """The settings in force for some of this account's commands. `who` is empty for the usual ones."""

    def __init__(self, policy: Table, who: str) -> None:
        self._policy, self._own = policy, policy["variations"].get(who, {})
        self.suffix = f", for {who}" if who else ""

    def __getitem__(self, key: str) -> Any:
        table, name = key.split(".")
        return self._own[key]["value"] if key in self._own else self._policy["settings"][table][name]

    def origin(self, key: str) -> str:
        return (
            f"{self._own[key]['origin'] if key in self._own else self._policy['origins'][key]}{self.suffix}"
        )


def _views(report: Table) -> list[_View]:
    return [_View(report["policy"], who) for who in ("", *report["policy"]["variations"])]


def _telemetry_off(report: Table) -> Check:
    state = report["telemetry"]
    if (report["policy"]["org_values"] or {}).get("telemetry.enabled"):
        return False, "the organisation's policy turns it on"  # a variable hides that only from this run
    for view in _views(report)[1:]:
        if view["telemetry.enabled"] and not state["enabled"]:
            return False, f"on, set by {view.origin('telemetry.enabled')}"
    return not state["enabled"], f"{'on' if state['enabled'] else 'off'}, set by {state['origin']}"


def _telemetry_locked(report: Table) -> Check:
    file = report["telemetry"]["locked_by"]
    if file in _org_files(report):  # a tree in SHRINK_POLICY can lock too, but anyone can name one
        return True, f"locked by {file}"
    return False, 'no organisation file has locked = ["telemetry"]'


def _org_files(report: Table) -> list[str]:
    return [layer["path"] for layer in report["policy"]["layers"] if layer["layer"] == "org"]


def _org_policy(report: Table) -> Check:
    files = _org_files(report)
    return bool(files), ", ".join(files) or "there is no policy in /etc/shrink"


def _no_conflicts(report: Table) -> Check:
    """An ordinary alias, such as `ls --color`, still reaches shrink's function."""
    found = dict.fromkeys(
        f"{each['rival'] or 'an unknown hook'} in {each['file']}"
        for each in report["conflicts"]
        if not (each["allowed"] or each["gone"]) and (each["rival"] or each["kind"] != "alias")
    )
    return not found, "; ".join(found) or "none found"


def _active(report: Table) -> Check:
    return report["active"]["ok"], "; ".join(
        report["active"]["reasons"]
    ) or "nothing keeps shrink from acting"


def _unmodified(report: Table) -> Check:
    files = [file for host in report["hosts"] for file in host["files"]]
    changed = [f"{file['path']}: shrink's entry {file['fault']}" for file in files if not file["unmodified"]]
    faults = [*dict.fromkeys(changed), *report["changed_files"]] if files else ["nothing is installed"]
    return not faults, "; ".join(faults) or "as installed"


def _redaction(report: Table) -> Check:
    saving = [view for view in _views(report) if view["recall.enabled"]]
    for view in saving:
        if not view["recall.mask_secrets"]:
            return False, f"recall.mask_secrets is false in {view.origin('recall.mask_secrets')}"
        recall = report["policy"]["settings"]["recall"] | {"mask_secrets": True, "redact": []}
        if masked(_SAMPLE, recall | {"allow": view["recall.allow"]}) == _SAMPLE:
            return False, f"recall.allow lets any password through, in {view.origin('recall.allow')}"
    if not saving:
        return True, "no output is saved"
    return True, f"recall.mask_secrets is true in {saving[0].origin('recall.mask_secrets')}"


def _retention(report: Table) -> Check:
    if expired := report["expired_files"]:
        return False, f"{counted(len(expired), 'file')} kept too long; run `shrink purge --expired`"
    stated, views = report["policy"]["org_values"] or {}, _views(report)
    for key in ("recall.days", "history.days"):
        most = stated.get(key, views[0][key])
        if view := next((view for view in views if view[key] > most), None):
            return (
                False,
                f"{key} is {view[key]:g}, not the {most:g} that is usual here, in {view.origin(key)}",
            )
    return True, "nothing is older than the policy allows"


def _used_within(seconds: int, report: Table) -> Check:
    """By any one agent: a machine is set up for several, and a person may use only one."""
    uses = [(when, agent) for agent, when in report["last_used"].items() if when]
    if not uses:
        is_off = not all(view["history.enabled"] for view in _views(report))
        return False, "no use is recorded" + (", and history.enabled is false" if is_off else "")
    when, agent = max(uses)
    return when >= stamp(
        max(time.time() - seconds, 0)
    ), f"last used at {when}, by {agent or 'an unnamed agent'}"


def _version(least: str, report: Table) -> Check:
    return version_key(report["shrink"]) >= version_key(least), f"this is {report['shrink']}"


def version_key(version: str) -> list[int]:
    return [*map(int, re.findall(r"[0-9]{1,9}", version)), 0, 0][:3]


def _host(name: str, report: Table) -> Check:
    scopes = [host["scope"] for host in report["hosts"] if host["host"] == name and host["unmodified"]]
    return bool(scopes), f"set up for: {', '.join(scopes)}" if scopes else "not set up, or changed since"


def digest(key: str, wanted: str, report: Table) -> Check:
    found = report["policy"][key]
    return bool(found and found.startswith(wanted)), f"the digest is {found or 'missing'}"


_PLAIN: dict[str, Requirement] = {
    "active": _active,
    "unmodified": _unmodified,
    "redaction": _redaction,
    "retention": _retention,
    "telemetry-off": _telemetry_off,
    "telemetry-locked": _telemetry_locked,
    "org-policy": _org_policy,
    "no-conflicts": _no_conflicts,
}
CHOICES = ", ".join([*_PLAIN, "used-within=7d", "min-version=X.Y.Z", "hosts=NAME,NAME"])


def parse(words: Iterable[str]) -> Iterator[tuple[str, Requirement]]:
    """The words of comma-separated lists. Raises ValueError for one that names nothing."""
    in_hosts = False
    for word in words:
        key, _, value = word.partition("=")
        in_hosts = key in ("hosts", "host") or (in_hosts and word in HOSTS)
        if in_hosts and (value or key) in HOSTS:
            yield f"host={value or key}", partial(_host, value or key)
        elif key == "min-version" and re.fullmatch(r"[0-9]+(\.[0-9]+){0,2}", value):
            yield word, partial(_version, value)
        elif key == "used-within":
            if not (seconds := span(value)):
                raise ValueError(f"{word!r} needs a span of hours, days or weeks, such as 12h, 7d or 4w")
            yield word, partial(_used_within, seconds)
        elif word in _PLAIN:
            yield word, _PLAIN[word]
        else:
            raise ValueError(f"{word!r} is not one of {', '.join(HOSTS) if in_hosts else CHOICES}")


def checks(report: Table, wanted: dict[str, Requirement]) -> list[Table]:
    """A broken policy is a finding of its own, and meets no requirement."""
    policy = report["policy"]
    if policy["error"]:
        outcomes = {
            "policy": (False, policy["error"]),
            **dict.fromkeys(wanted, (False, "the policy is broken")),
        }
    else:
        outcomes = {name: check(report) for name, check in wanted.items()}
    return [{"name": name, "ok": ok, "detail": detail} for name, (ok, detail) in outcomes.items()]
