"""`shrink apply`: make a tree this machine's policy."""

import os
from contextlib import nullcontext
from pathlib import Path

import click

from shrink import changelog
from shrink.cli.hosts_common import plain_errors, show_changes
from shrink.cli.policy import check as policy_check
from shrink.cli.policy import diff as policy_diff
from shrink.cli.policy.common import counted, say
from shrink.edits.base import Refusal
from shrink.engine.cache import Watch
from shrink.hostkit.places import SYSTEM, Place
from shrink.policy import ownership, proposals, sources
from shrink.policy.build import Resolution
from shrink.policy.merging.ledger import ENABLED
from shrink.policy.problems import Problem
from shrink.policy.reading import trees
from shrink.policy.review import diff, lint, run_tests
from shrink.policy.writing import installing
from shrink.setup import install
from shrink.setup.record import InstallRecord


@click.command()
@click.argument("folder", required=False, metavar="DIR", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--dry-run", is_flag=True, help="Check, test and show the change, but make none. Needs no root."
)
@click.option(
    "--rollback",
    is_flag=True,
    help="Go back to the tree that the last change replaced. Doing so again changes nothing.",
)
def command(folder: str | None, dry_run: bool, rollback: bool) -> None:
    """Check and test a policy tree, install it in /etc/shrink, and refresh the system's hosts.

    DIR holds policy.toml, policy.d or both. Needs root. Exits 1, and changes nothing, if the tree fails.

    \b
    Examples:
      shrink apply shrink/ --dry-run
      sudo shrink apply shrink/
      sudo shrink apply --rollback
    """
    if rollback == (folder is not None):
        raise click.UsageError("name the folder of a tree, or give --rollback alone")
    target = Path(sources.ORG_FOLDER)
    if not dry_run and os.geteuid() not in ownership.administrators():
        raise click.ClickException(f"this changes {target}; run it as root, or add --dry-run")
    with plain_errors(), nullcontext() if dry_run else installing.exclusively(target):
        source = folder or str(target / installing.PREVIOUS)
        new = _previous(source) if rollback else _vetted(source)
        same = f"{target} is already {'rolled back' if rollback else 'up to date'}."
        files = installing.files_of(new.subjects(), source)
        is_change = files != installing.present(target)
        change = diff.compare(_installed(), new)
        hosts = _system_hosts()
        for line in policy_diff.text(change):
            say(line)
        if dry_run:
            say(f"Would install {counted(len(files), 'file')} in {target}." if is_change else same)
            return
        installing.replace(target, files, keep_old=not rollback)
        if is_change:
            changelog.record("apply", source=source, rollback=rollback, org_digest=change.new_org_digest)
        say(f"Installed {counted(len(files), 'file')} in {target}." if is_change else same)
        _refresh(hosts)


def _vetted(folder: str) -> Resolution:
    tree = trees.named("org", folder, Watch())
    for layer in tree:
        if fault := installing.why_not_publishable(layer, folder):
            raise Refusal(f"{Problem(layer.source, fault)}\nNothing was changed.")
    resolution = proposals.of_organisation(tree)
    resolution.folders = [folder]
    findings = lint.findings(resolution)
    # An override's last day passes by itself, and must not hold up a push.
    for problem in (*findings, *lint.expired(resolution)):
        say(problem)
    if any(held.on(ENABLED) and not held.value(ENABLED) for held in resolution.locks.files):
        # Nor must the files that a locked switch-off overrules hold it up.
        overruled = [each for each in resolution.ignored if each.key in ("enabled", "overrides.set.enabled")]
        findings = [each for each in findings if each not in overruled]
    if findings:
        raise Refusal(f"{folder} has {counted(len(findings), 'problem')}. Nothing was changed.")
    results = run_tests.verdicts(resolution)
    policy_check.print_results(results, [], [])
    if any(result.failures for result in results):
        raise Refusal(f"{folder} fails its tests. Nothing was changed.")
    return resolution


def _previous(folder: str) -> Resolution:
    """It has been in force, so it need only be readable. Before the first tree there was none."""
    if not os.path.isdir(folder):
        raise Refusal("there is no earlier tree to go back to; name one, as in `shrink apply DIR`")
    resolution = proposals.of_organisation(trees.read("org", folder, Watch()))
    if resolution.problems:
        raise Refusal(f"the earlier tree is broken: {resolution.problems[0]}\nNothing was changed.")
    return resolution


def _installed() -> Resolution:
    return proposals.of_organisation(sources.organisation(Watch()))


def _system_hosts() -> list[str]:
    return [name for name, _ in InstallRecord.load(Place.of(SYSTEM).support).edits]


def _refresh(hosts: list[str]) -> None:
    snapshot = _installed().snapshot()
    if snapshot.error:
        raise Refusal(f"the tree is installed, but does not count: {snapshot.error}")
    if not hosts:
        say("No host is set up for the whole machine; `shrink install --system HOST...` does that.")
        return
    changes = install.install(hosts, Place.of(SYSTEM))
    show_changes(changes, dry_run=False)
    if any(change.refusal for change in changes):
        raise Refusal("the tree is in force, but a host's file had to be left alone")
    say(f"Refreshed {', '.join(hosts)}.")
