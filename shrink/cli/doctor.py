"""`shrink doctor`"""

from __future__ import annotations

from dataclasses import asdict

import click

from shrink import roster
from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.cli.hosts_common import log_changes, plain_errors, say, show_changes, show_finding
from shrink.setup import doctor
from shrink.setup.conflicts import Conflict


@click.command()
@click.option("--fix", is_flag=True, help="First put shrink's own entries and files right.")
@json_option
def command(fix: bool, as_json: bool) -> None:
    """Check that shrink works in each agent, and look for conflicts.

    It runs a stand-in command, never a real one, as each agent would. Exits 1 if it finds a problem.

    \b
    Examples:
      shrink doctor
      shrink doctor --fix
    """
    with plain_errors(), doctor.outside_anothers_home() as moved:
        snapshot = working_snapshot()
        changes = doctor.heal() if fix and not snapshot.error else []
        report = doctor.examine(snapshot)
    log_changes("doctor --fix", changes)
    if moved:
        report.notes.append("HOME is another user's, so only the machine-wide set-up was checked.")
    if as_json:
        fixed = [str(change.path) for change in changes if change.needed or change.mended]
        print_json({"ok": not report.findings, **asdict(report), "fixed": fixed})
    else:
        show_changes(changes, dry_run=False)
        _show(report)
    raise SystemExit(int(bool(report.findings)))


def _show(report: doctor.Report) -> None:
    for each in report.hosts:
        say(f"{each['host']} ({each['scope']}): {each['state']}")
        if "memory" in each and each["host"] in roster.AGENTS:
            used = f"last used {each['last_used']}" if each["last_used"] else "installed, but never used"
            say(f"  {used}; memory is {each['memory']}")
    for note in report.notes:
        say(note)
    reported = {(finding.host, finding.file) for finding in report.findings}
    for conflict in report.conflicts:
        if not conflict.rival or conflict.allowed or (conflict.host, conflict.file) not in reported:
            say(f"note: {conflict.host}: {conflict.file}: {_describe(conflict)}")
    for finding in report.findings:
        show_finding(finding, "problem")
    count = len(report.findings)
    if count:
        say("1 problem found." if count == 1 else f"{count} problems found.")
    elif any(each["state"] == doctor.WORKING for each in report.hosts):
        say("No problems found.")
    else:
        say("Nothing is broken, but nothing is being filtered.")


def _describe(conflict: Conflict) -> str:
    owner = f"{conflict.rival}'s " if conflict.rival else ""
    effect = "allowed by the policy" if conflict.allowed else "shrink carries on"
    if conflict.gone:
        effect = "its program is gone, so shrink carries on"
    elif conflict.rival and not conflict.allowed:
        effect = "shrink is not set up there, or ignores rivals"
    if conflict.kind == "function":
        effect = f"it wins, so {conflict.program} stays raw"
    return f"{owner}{conflict.kind} `{conflict.entry}` ({effect})"
