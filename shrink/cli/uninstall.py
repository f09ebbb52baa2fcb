"""`shrink uninstall`"""

from __future__ import annotations

import os
import shlex

import click

from shrink import roster
from shrink.cli.hosts_common import choose, host_options, log_changes, plain_errors, say, show_changes
from shrink.hostkit import places
from shrink.policy import sources
from shrink.reports import stored
from shrink.reports.figures import counted, size
from shrink.setup import install, status
from shrink.shells import SHELLS
from shrink.store import folders


@click.command()
@host_options
def command(hosts: tuple[str, ...], project: bool, system: bool, dry_run: bool) -> None:
    """Take shrink out of shells and agents: those named, or else all.

    Files go back to what they were, apart from your own edits since. Policies and history stay:
    `shrink purge` deletes what shrink has stored. Exits 1 if a file had to be left alone.

    \b
    Examples:
      shrink uninstall
      shrink uninstall codex --dry-run
    """
    with plain_errors():
        place, names = choose(hosts, project, system, dry_run)
        changes = install.uninstall(names, place, dry_run)
        show_changes(changes, dry_run)
        if not any(change.needed or change.refusal for change in changes):
            say(f"Nothing to remove in the {place.scope} scope.")
        if not dry_run:
            log_changes("uninstall", changes, scope=place.scope)
            _say_what_remains(names, place.scope, named=bool(hosts))
    raise SystemExit(int(any(change.refusal for change in changes)))


def _say_what_remains(names: list[str], scope: str, named: bool) -> None:
    editors = [name for name in names if roster.agent(name).own_shell]
    installed = status.installed()
    for each in installed:
        if each.host in names and each.scope == status.PLUGIN:
            say(f"{each.host} still has shrink as a plugin; remove that with {each.host}'s own command.")
        elif each.host in names and each.scope != scope:
            flag = "" if each.scope == "user" else f" --{each.scope}"
            say(
                f"{each.host} is still set up in the {each.scope} scope: `shrink uninstall {each.host}{flag}`"
            )
        elif editors and each.host in SHELLS and each.host not in names:
            say(f"{each.host} is still set up, and also serves {' and '.join(editors)}.")
    kept = [file for file in stored.files() if file.store.purged]
    if kept:
        amount = f"{counted(len(kept), 'file')}, {size(sum(file.size for file in kept))}"
        say(f"History and saved output stay ({amount}); `shrink purge` deletes them.")
    if not installed and not named:
        _say_how_to_finish(scope)


def _say_how_to_finish(scope: str) -> None:
    """These hold what people wrote or may still want, so they are never deleted unasked."""
    own = [] if places.is_anothers_home() else [folders.home_folder("CONFIG")]
    machine = [sources.ORG_FOLDER] if scope == places.SYSTEM else []
    stores = [folder for kind in ("STATE", "CACHE") for folder in folders.existing(kind)]
    left = [folder for folder in (*own, *stores, *machine) if folder and os.path.exists(folder)]
    if left:
        say("Policies, logs and caches stay. To leave no trace, remove the program itself, and run:")
        say(f"    rm -r {shlex.join(left)}")
