"""From collected reports to what is wrong: each cause, its fix, and the accounts that it affects."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from shrink.reports.audit.privacy import without_secrets
from shrink.reports.audit.requirements import version_key
from shrink.reports.figures import Table, share, stamp
from shrink.reports.fleet.collected import Audit, Found, Gain, Report

_NO_POLICY = "none"
_DAY = 86400
_SUMS = ("runs", "recalls", "baseline_bytes", "saved_bytes")
_APPLY = "Run `sudo shrink apply DIR` with the approved tree."
_REPAIR = "Run `sudo shrink doctor --fix`, or `shrink doctor --fix` as the user who installed it."
_INSTALL = "Run `sudo shrink install --system AGENT`, or `shrink install` as the user."
_DOCTOR = "Run `shrink doctor` as the user; it names the file and the fix."
_LOCK_TELEMETRY = 'Put `locked = ["telemetry"]` in the tree, with no file or override that turns it on.'
_CHECKS = {
    "audit": ("The audit could not run as the user", "Run `sudo shrink audit --user NAME` to see why."),
    "unmodified": ("Installed files are missing or changed", _REPAIR),
    "redaction": ("Secrets are saved unmasked", "Lock `recall.mask_secrets`, and drop what turns it off."),
    "retention": (
        "Data is kept too long",
        "Run `sudo shrink purge --expired --all-users` daily, and lock the days.",
    ),
    "telemetry-off": ("Telemetry is on", _LOCK_TELEMETRY),
    "telemetry-locked": ("Telemetry is not locked", _LOCK_TELEMETRY),
    "org-policy": ("There is no organisation policy", _APPLY),
    "org-digest": ("The tree is not the one that the audit required", _APPLY),
    "digest": (
        "The effective policy is not the required one",
        "Compare `shrink policy show` with a good one.",
    ),
    "no-conflicts": ("Another tool acts on commands", "Remove it, or add it to `conflicts.allow`."),
    "used-within": ("Not used lately", "If this person uses an agent, run `shrink doctor` as them."),
    "min-version": ("shrink is too old", "Install the newer wheels."),
    "host": ("An agent is not set up", _INSTALL),
}
_WHY_INACTIVE = {
    r" is set\b(?! up)| sets [A-Z]|\(from ": "Remove that variable where it is set.",
    r"is set up|no agent": _INSTALL,
    r"no command is wrapped": "Undo that setting, as with `shrink on`, or lock the key in the tree.",
    r"an answer|no answer": "Have the shell's start-up files skip prompts and tmux unless `[ -t 0 ]`.",
    r" is active \(": "Remove the other tool with its own uninstaller, or add it to `conflicts.allow`.",
    r"shrink's entry|/shrink/": _REPAIR,
    r"": _DOCTOR,
}


class Cause(NamedTuple):
    kind: str
    title: str
    fix: str
    is_finding: bool = True  # otherwise it is only worth knowing


_MISSING = Cause(
    "missing", "Expected, but never reported", "Check that it has shrink and the daily job, and is collected."
)
_SKIPPED = Cause("skipped", "Not read as a report", "Collect it again, or move it out of the folder.")
_STALE = Cause(
    "stale", "The report is stale", "Check the machine's daily job and clock, or delete the report."
)
_UNAUDITED = Cause("unaudited", "Savings, but no audit", "Collect `shrink audit --json` too.", False)
_UNUSED = Cause("unused", "No command went through shrink", _CHECKS["used-within"][1], False)
_BROKEN = Cause(
    "broken", "The policy is broken, so commands run raw", "Correct the file; `shrink policy check` helps."
)
_REPLACED = Cause(
    "replaced",
    "An older report with the same names had findings",
    "If it is another machine, give it its own host name or machine id. If not, delete the older file.",
    False,
)


@dataclass
class _Account:
    name: str
    audits: list[tuple[Audit, str]] = field(default_factory=list)  # each with its file, and the newest last
    gains: list[tuple[Gain, str]] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)  # what a list of machines may call it

    @property
    def latest(self) -> tuple[Report, str]:
        return (self.audits or self.gains)[-1]


class Fleet:
    """An account is a user, a host name and a machine id. Of its reports, the newest counts."""

    def __init__(self, collected: Iterable[Found]) -> None:
        self.skipped: list[Table] = []
        reports: list[tuple[Audit | Gain, str, str]] = []
        for file, label, content in collected:
            if isinstance(content, str):
                self.skipped.append({"file": file, "reason": f"{label}: {content}" if label else content})
            else:
                reports.append((content, file, label))
        self.accounts = _accounts(reports)

    def report(self, digest: str | None, values: Table | None, expected: list[str], max_age: float) -> Table:
        """Without an approved `digest`, the most common one is taken for it."""
        audits = [each.audits[-1][0] for each in self.accounts if each.audits]
        digests = Counter(each.org_digest or _NO_POLICY for each in audits)
        common = max(sorted(digests), key=lambda each: (each != _NO_POLICY, digests[each]), default=None)
        wanted = next((each for each in digests if each.startswith(digest)), digest) if digest else common
        values = values or next(
            (each.policy.org_values for each in audits if each.org_digest == wanted), None
        )
        judge = _Judge(wanted, without_secrets(values), max_age)
        rows = [judge.row(each) for each in self.accounts]
        missing = _missing(expected, self.accounts)
        judge.causes[_MISSING] += [{"machine": name, "detail": ""} for name in missing]
        judge.causes[_SKIPPED] += [
            {"machine": each["file"], "detail": each["reason"]} for each in self.skipped
        ]
        causes = [
            {**cause._asdict(), "count": len(who), "accounts": who}
            for cause, who in judge.causes.items()
            if who
        ]
        versions = Counter(row["version"] for row in rows)
        return {
            "time": stamp(judge.now),
            "ok": not any(cause["is_finding"] for cause in causes),
            "machines": len(rows),  # accounts, under the name that earlier releases gave them
            "hosts": len({(row["host"] or row["file"], row["machine_id"]) for row in rows}),
            "audits": len(audits),
            "org_digest": wanted,
            "org_digest_given": bool(digest),
            "digests": dict(digests.most_common()),
            "causes": sorted(
                causes, key=lambda each: (not each["is_finding"], -each["count"], each["title"])
            ),
            **judge.lists,
            "missing": missing,
            "accounts": rows,
            "versions": dict(sorted(versions.items(), key=lambda each: version_key(each[0]), reverse=True)),
            "rules": _rules(each.gains[-1][0] for each in self.accounts if each.gains),
            "skipped": self.skipped,
        }


def _accounts(reports: list[tuple[Audit | Gain, str, str]]) -> list[_Account]:
    ids: defaultdict[str, set[str]] = defaultdict(set)
    for report, _, _ in reports:
        ids[report.host].update(filter(None, [report.machine_id]))
    accounts: dict[tuple[str, str, str], _Account] = {}
    # Of two reports from the same second, the worse one counts.
    for report, file, label in sorted(reports, key=lambda each: (each[0].time, _has_findings(each[0]))):
        own = ids[report.host]
        machine = report.machine_id if len(own) > 1 else ""
        name = (
            f"{report.user}@{report.host}" + (f" ({machine[:8]})" if machine else "") if report.host else file
        )
        account = accounts.setdefault((name, report.user, machine), _Account(name))
        account.aliases |= {report.host, report.machine_id, label, PurePath(file).name, PurePath(file).stem}
        if isinstance(report, Audit):
            account.audits.append((report, file))
        else:
            account.gains.append((report, file))
    return [accounts[key] for key in sorted(accounts)]


def _has_findings(report: Report) -> bool:
    return isinstance(report, Audit) and bool(
        report.active.reasons or not all(each.ok for each in report.checks)
    )


class _Judge:
    """Notes each account under its causes, and in the plain lists that programs read."""

    def __init__(self, digest: str | None, values: Table | None, max_age: float) -> None:
        self.now, self._digest, self._values, self._max_age = time.time(), digest, values, max_age
        self.causes: defaultdict[Cause, list[Table]] = defaultdict(list)
        self.lists: dict[str, list[Table]] = {key: [] for key in ("drifted", "inactive", "failed", "stale")}

    def row(self, account: _Account) -> Table:
        (report, file), name = account.latest, account.name
        age = (
            round((self.now - datetime.fromisoformat(report.time).timestamp()) / _DAY, 2)
            if report.time
            else None
        )
        found = dict(self._causes(account))
        if age is None or not -1 <= age <= self._max_age / _DAY:
            found[_STALE] = f"written at {report.time}" if report.time else "it has no date"
            self.lists["stale"].append({"machine": name, "time": report.time or None, "age_days": age})
        for cause, detail in found.items():
            self.causes[cause].append({"machine": name, "detail": detail, "age_days": age})
        audit, rules = (
            report if isinstance(report, Audit) else None,
            account.gains[-1][0].rules if account.gains else [],
        )
        findings = [cause.title for cause in found if cause.is_finding]
        return {
            "machine": name,
            "status": "finding" if findings else "ok" if audit else "no audit",
            "findings": findings,
            "user": report.user,
            "host": report.host,
            "machine_id": report.machine_id,
            "time": report.time or None,
            "age_days": age,
            "last_used": max(filter(None, audit.last_used.values()), default=None) if audit else None,
            "version": report.shrink or "unknown",
            "org_digest": audit.org_digest if audit else None,
            **{key: sum(getattr(rule, key) for rule in rules) if account.gains else None for key in _SUMS},
            "file": file,
        }

    def _causes(self, account: _Account) -> Iterator[tuple[Cause, str]]:
        who, is_unused = {"machine": account.name}, account.gains and not account.gains[-1][0].rules
        if is_unused:
            yield _UNUSED, ""
        if not account.audits:
            yield _UNAUDITED, ""
            self.lists["inactive"] += (
                [{**who, "reasons": ["no command went through shrink"]}] if is_unused else []
            )
            return
        *older, (audit, _) = account.audits
        failed = [f"{check.name}: {check.detail}" for check in audit.checks if not check.ok]
        self.lists["failed"] += [{**who, "checks": failed}] if failed else []
        self.lists["inactive"] += [{**who, "reasons": audit.active.reasons}] if audit.active.reasons else []
        if drift := self._drift(audit):
            self.lists["drifted"].append({**who, "org_digest": audit.org_digest, "keys": drift})
        yield from (found := list(_of_audit(audit, drift)))
        # Machines made from one image can share every name, and without an id nothing tells them apart.
        hidden = [(each, file) for each, file in older if _has_findings(each) or self._drift(each)]
        if hidden and not found:
            detail = ", ".join(
                dict.fromkeys(f"{file} ({each.time or 'no date'})" for each, file in hidden[-3:])
            )
            yield _REPLACED._replace(is_finding=not audit.machine_id), detail

    def _drift(self, audit: Audit) -> list[str]:
        own, approved = audit.policy.org_values, self._values
        if (audit.org_digest or _NO_POLICY) == self._digest:
            return []
        if audit.policy.error or own is None:
            return [
                "(the policy is broken)" if audit.policy.error else "(no organisation policy is reported)"
            ]
        if approved is None:
            return ["(no report has the approved digest; give --policy to see keys)"]
        own = without_secrets(own)
        return sorted(key for key in {*own, *approved} if own.get(key) != approved.get(key)) or [
            "(a masked value)"
        ]


def _of_audit(audit: Audit, drift: list[str]) -> Iterator[tuple[Cause, str]]:
    """One fault fails several checks, so only the nearest cause is given."""
    failed = {check.name: check.detail for check in audit.checks if not check.ok}
    if audit.policy.error:
        yield _BROKEN, audit.policy.error
        return
    if "audit" in failed:
        yield Cause("failed", *_CHECKS["audit"]), failed["audit"]
        return
    if drift:
        yield Cause("drifted", f"Drifted from the approved policy: {', '.join(drift)}", _APPLY), ""
    for reason in audit.active.reasons:
        general = re.sub(rf"(?<![^\s(])/\S*?/{re.escape(audit.user)}(?=/)", "~", reason)
        fix = next(fix for pattern, fix in _WHY_INACTIVE.items() if re.search(pattern, reason))
        yield Cause("inactive", f"Inactive: {general}", fix), ""
    explained = [
        *(["active"] if audit.active.reasons else []),
        *(["org-digest", "org-policy"] if drift else []),
    ]
    for name in (name for name in failed if name not in explained):
        title, fix = _CHECKS.get(name.partition("=")[0], ("A check fails", _DOCTOR))
        yield Cause("failed", f"{title} ({name})", fix), failed[name]


def _missing(expected: list[str], accounts: list[_Account]) -> list[str]:
    """A name may be a machine's or `user@machine`. `a` matches `a.example.com`, unless that is ambiguous."""
    seen = {
        f"{prefix}{alias}".lower()
        for account in accounts
        for alias in filter(None, account.aliases)
        for prefix in ("", f"{account.latest[0].user}@")
    }
    wanted = {name.lower() for name in expected}

    def short(name: str) -> str:
        return re.sub(r"\.[^@]*$", "", name)

    shortened, alike = {short(name) for name in seen - wanted}, Counter(map(short, wanted))
    known = seen | shortened | {name for name in wanted if short(name) in seen and alike[short(name)] == 1}
    return [name for name in expected if name.lower() not in known]


def _rules(gains: Iterable[Gain]) -> list[Table]:
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in (row for gain in gains for row in gain.rules):
        sums[row.rule].update({key: getattr(row, key) for key in _SUMS})
    rows: list[Table] = [
        {
            "rule": rule,
            **each,
            "saved_share": share(each["saved_bytes"], each["baseline_bytes"]),
            "recall_rate": share(each["recalls"], each["runs"]),
        }
        for rule, each in sorted(sums.items())
    ]
    return sorted(rows, key=lambda row: -row["saved_bytes"])
