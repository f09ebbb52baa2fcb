"""`shrink install`"""

from __future__ import annotations

import click

from shrink.cli.common import working_snapshot
from shrink.cli.hosts_common import (
    choose,
    host_options,
    log_changes,
    plain_errors,
    say,
    show_changes,
    show_finding,
)
from shrink.edits.base import Refusal
from shrink.engine.snapshot import Snapshot
from shrink.hostkit import host, trial
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import SYSTEM, Place
from shrink.setup import conflicts, doctor, install, status, support
from shrink.setup import system as system_scope
from shrink.setup.changes import Change
from shrink.setup.hosts import HOSTS, detected


@click.command(epilog=f"HOST is one of {', '.join(HOSTS)}.")
@host_options
@click.option("--support-files", is_flag=True, hidden=True)  # for a project's hook, on a fresh clone
def command(hosts: tuple[str, ...], project: bool, system: bool, dry_run: bool, support_files: bool) -> None:
    """Set shrink up in shells and agents: those named, or else those found.

    Only shrink's own entries are written. Exits 1 if a file had to be left alone.

    \b
    Examples:
      shrink install
      shrink install claude codex --dry-run
      shrink install claude --project
    """
    with plain_errors():
        place, names = choose(hosts, project, system, dry_run)
        snapshot = working_snapshot()
        if snapshot.error:
            raise Refusal(f"{snapshot.error} (nothing was installed)")
        if support_files:
            support.write(place)
            return
        found = names if hosts else list(filter(detected, names))
        if not found:
            hint = "" if project or system else f"\n{doctor.without_agent(snapshot, [])}"
            raise Refusal(f"no shell or agent was found; name one of {', '.join(names)}{hint}")
        refreshed = support.outdated(place)
        changes = install.install(found, place, dry_run)
        show_changes(changes, dry_run)
        installed = status.installed()
        findings = _warnings(found, place, snapshot, installed)
        planned = [status.Installed(name, place.scope, str(place.root), []) for name in found]
        no_agent = doctor.without_agent(snapshot, [*planned, *installed])
        if refreshed:
            say(f"{'Would write' if dry_run else 'Wrote'} the functions and their guards in {place.support}")
        hindered = {finding.host for finding in findings}
        hindered |= set(found) if no_agent or hindered & {"", conflicts.EVERY_HOST} else set()
        _sum_up(found, changes, hindered, dry_run)
        for finding in findings:
            show_finding(finding, "warning")
        for name in found if any(change.needed for change in changes) else []:
            if caveat := host.caveat(HOSTS[name], place):
                say(f"note: {name}: {caveat}")
        if no_agent:
            say(no_agent)
    if not dry_run:
        log_changes("install", changes, scope=place.scope)
    raise SystemExit(int(any(change.refusal for change in changes)))


def _sum_up(names: list[str], changes: list[Change], hindered: set[str], dry_run: bool) -> None:
    touched = {host for change in changes if change.needed or change.refusal for host in change.hosts}
    if unchanged := [name for name in names if name not in touched]:
        say(f"{', '.join(unchanged)}: already set up")
    failed = {host for change in changes if change.refusal for host in change.hosts}
    if failed:
        say(f"Not set up, so output there stays raw: {', '.join(name for name in names if name in failed)}.")
    ready = [name for name in names if name in touched - failed - hindered]
    if ready and not dry_run:
        where = "" if len(ready) == len(touched) else f" in {', '.join(ready)}"
        promise = f"Restart your agents, and their output will be smaller{where}."
        say(f"{promise} `shrink doctor` checks that it works.")


def _warnings(
    names: list[str], place: Place, snapshot: Snapshot, installed: list[status.Installed]
) -> list[Finding]:
    findings = [finding for name in names for finding in doctor.obstacles(name, place, installed)]
    relevant = [each for each in conflicts.find(snapshot) if each.host in (*names, conflicts.EVERY_HOST)]
    findings += doctor.unmet(snapshot, [each for each in installed if each.host in names])
    findings += doctor.rival_findings(snapshot, relevant)
    findings += system_scope.closed_to_others() if place.scope == SYSTEM else []
    if trial.wrapped_command(snapshot, ()) is None:
        findings.append(Finding("shrink is switched off, so output stays raw", "`shrink status` says where"))
    return findings
