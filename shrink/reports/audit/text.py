"""The audit for a terminal."""

import json
import os
from collections.abc import Iterator

from shrink.policy.merging import overrides
from shrink.reports import gain, telemetry
from shrink.reports.audit import rtk
from shrink.reports.figures import Table, counted, printable, size, table

_SHORT_HASH = 12


def lines(report: Table, every_file: bool) -> Iterator[str]:
    sections = {
        "Policy": _policy(report["policy"], every_file),
        "Telemetry": _telemetry(report),
        "Stored": [line for store in report["stored"] for line in _store(store, every_file)],
        "Agents and shells": [
            *_hosts(report["hosts"]),
            *(f"  MODIFIED {each}" for each in report["changed_files"]),
        ],
        "Last used": table(
            [[name or "unnamed", when or "never"] for name, when in report["last_used"].items()], "<<"
        ),
        "Active": [f"  no: {reason}" for reason in report["active"]["reasons"]] or ["  yes"],
        "Conflicts": _conflicts(report["conflicts"]),
    }
    if "changes" in report:
        sections["Changes"] = [_change(entry) for entry in report["changes"]]
    if "gain" in report:
        sections["Savings"] = [f"  {next(gain.lines(report['gain']))}"]
    if report["checks"]:
        rows = [["ok" if each["ok"] else "FAILED", each["name"], each["detail"]] for each in report["checks"]]
        sections["Checks"] = table(rows, "<<<")
    machine = f"{report['host']} ({report['machine_id'][:_SHORT_HASH]})"
    yield printable(f"shrink {report['shrink']}, for {report['user']} on {machine}, at {report['time']}")
    for title, body in sections.items():
        yield from ["", title, *map(printable, body or ["  none"])]


def of_users(reports: list[Table]) -> Iterator[str]:
    for report in reports:
        inactive = "" if report.get("active", {"ok": True})["ok"] else ", and shrink is not active"
        yield printable(f"{report['user']}: {'ok' if report['ok'] else 'FAILED'}{inactive}")
        yield from table(
            [[each["name"], each["detail"]] for each in report["checks"] if not each["ok"]], "<<"
        )


def _policy(policy: Table, every_file: bool) -> list[str]:
    built_in = [layer for layer in policy["layers"] if layer["layer"] == "built-in"]
    rows = [_layer(layer) for layer in policy["layers"] if every_file or layer not in built_in]
    if not every_file:
        folder = os.path.dirname(built_in[0]["path"])
        rows.insert(
            0, ["built-in", f"{folder}/", built_in[0]["owner"] or "", "", counted(len(built_in), "file"), ""]
        )
    facts = [["digest", policy["digest"] or "none, since the policy is broken"]]
    if policy["digest_outside_projects"] != policy["digest"]:
        facts.append(["outside projects", policy["digest_outside_projects"]])
    if policy["org_digest"]:
        facts.append(["org digest", policy["org_digest"]])
    facts += [["override", overrides.summary(each)] for each in policy["overrides"]]
    facts += [
        [f"for {who}", f"{key} = {json.dumps(each['value'])}, by {each['origin']}"]
        for who, differences in policy["variations"].items()
        for key, each in differences.items()
    ]
    facts += [["locked", f"{key}, by {file}"] for key, file in policy["locks"].items()]
    facts += [["problem", problem] for problem in policy["problems"]]
    facts += [["ignored", problem] for problem in policy["ignored"]]
    return [*table(rows, "<<<<<<"), *table(facts, "<<")]


def _layer(layer: Table) -> list[str]:
    digest = f"sha256 {layer['sha256'][:_SHORT_HASH]}" if layer["sha256"] else ""
    access = [layer["owner"] or "", layer["mode"] or ""]
    return [layer["layer"], layer["path"], *access, digest, "" if layer["trusted"] else "not trusted"]


def _telemetry(report: Table) -> list[str]:
    rows = [["shrink", telemetry.describe(telemetry.State(**report["telemetry"]))]]
    return table(rows + ([["RTK", rtk.describe(report["rtk"])]] if report["rtk"] else []), "<<")


def _store(store: Table, every_file: bool) -> Iterator[str]:
    files = store["files"]
    amount = (
        f"{counted(len(files), 'file')}, {size(sum(file['bytes'] for file in files))}" if files else "none"
    )
    yield f"  {store['name']}: {amount}"
    yield f"    holds: {', '.join(store['fields'])}; kept: {store['retention']}"
    groups: dict[tuple[str, str], list[Table]] = {}
    for file in files:
        groups.setdefault(
            (file["path"] if every_file else os.path.dirname(file["path"]), file["mode"]), []
        ).append(file)
    for (folder, mode), group in groups.items():
        place = group[0]["path"] if len(group) == 1 else f"{folder}/ ({len(group):,} files)"
        yield f"    {mode}  {size(sum(file['bytes'] for file in group)):>8}  {place}"


def _hosts(hosts: list[Table]) -> list[str]:
    rows = [
        [host["host"], host["scope"], "unmodified" if file["unmodified"] else "MODIFIED", file["path"]]
        for host in hosts
        for file in host["files"]
    ]
    return table(rows, "<<<<")


def _conflicts(conflicts: list[Table] | None) -> list[str]:
    if conflicts is None:
        return ["  not checked, since the policy is broken"]
    rows = [
        [
            each["host"],
            (each["rival"] or "unknown") + (" (allowed)" if each["allowed"] else ""),
            each["file"],
            each["entry"],
        ]
        for each in conflicts
    ]
    return table(rows, "<<<<")


def _change(entry: Table) -> str:
    fields = (f"{key}={json.dumps(entry[key])}" for key in entry if key not in ("time", "event", "version"))
    return f"  {entry['time'][:19]}Z  {entry['event']}  {' '.join(fields)}".rstrip()
