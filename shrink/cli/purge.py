"""`shrink purge`: delete history and saved output."""

import os
from contextlib import suppress

import click

from shrink import changelog
from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.cli.reporting import as_users, at_login_option, fail_on_errors, user_options
from shrink.reports import stored
from shrink.reports.accounts import identity
from shrink.reports.environments import Environments
from shrink.reports.figures import counted, printable, size
from shrink.store import history


@click.command("purge")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@click.option("--expired", is_flag=True, help="Only what the policy says is too old. Never asks.")
@user_options
@at_login_option
@json_option
def command(
    yes: bool, expired: bool, all_users: bool, users: tuple[str, ...], at_login: bool, as_json: bool
) -> None:
    """Delete history, its totals, memory and saved output.

    Policies, trust, installs and the log of changes stay.

    \b
    Examples:
      shrink purge
      shrink purge --yes
      sudo shrink purge --expired --all-users
    """
    if all_users or users:
        if not (yes or expired):
            raise click.UsageError("add --expired, or --yes to delete everyone's history and saved output")
        _for_users(all_users, users, "--expired" if expired else "--yes", as_json)
        return
    if expired:
        doomed = _expired(Environments())
    else:
        found = Environments().collect(stored.files) if at_login else stored.files()
        doomed = [file for file in found if file.store.purged]
    if doomed and not (yes or expired) and not _agreed(doomed):
        raise click.ClickException("nothing was deleted; to go ahead without being asked, add --yes")
    failures = stored.delete(doomed)
    left = {error.filename for error in failures}
    gone = [file for file in doomed if file.path not in left]
    amount = {"files": len(gone), "bytes": sum(file.size for file in gone)}
    if gone:
        changelog.record("purge", **amount)
    if as_json:
        print_json({"deleted": amount, "not_deleted": sorted(left)})
    else:
        nothing = "Nothing has expired." if expired else "There is no history or saved output to delete."
        click.echo(f"Deleted {_amount(gone)}." if doomed else nothing)
    if failures:
        first = f"{failures[0].filename} ({failures[0].strerror})"
        raise click.ClickException(
            f"{counted(len(failures), 'file')} left, such as {first}; check the folder's mode"
        )


def _for_users(all_users: bool, users: tuple[str, ...], which: str, as_json: bool) -> None:
    reports = as_users(all_users, users, ["purge", which, "--at-login"], "deleted")
    for each in reports:
        if left := each.get("not_deleted"):
            each["error"] = f"{counted(len(left), 'file')} left, such as {left[0]}; check the folder's mode"
        if (gone := each.get("deleted")) and not as_json:
            click.echo(
                printable(f"{each['user']}: deleted {counted(gone['files'], 'file')}, {size(gone['bytes'])}")
            )
    if as_json:
        print_json({**identity(), "users": reports})
    fail_on_errors(reports)


def _expired(environments: Environments) -> list[stored.File]:
    """The same files that the audit looks at. Old history goes into the totals first, as it does in a run."""
    with environments.login.entered():
        snapshot = working_snapshot()
    if snapshot.error:
        raise click.ClickException(f"{snapshot.error} (so it is not known what has expired)")
    found = stored.expired(environments.collect(stored.files), snapshot.settings)
    for folder in {os.path.dirname(file.path) for file in found if file.store.name == "history"}:
        with suppress(OSError):  # deleting will fail too, and say why
            history.expire(folder, snapshot.settings["history"]["days"], hurried=False)
    return found


def _agreed(doomed: list[stored.File]) -> bool:
    try:
        return click.confirm(f"Delete shrink's history and saved output ({_amount(doomed)})?", err=True)
    except click.Abort:
        click.echo(err=True)
        return False


def _amount(files: list[stored.File]) -> str:
    return f"{counted(len(files), 'file')}, {size(sum(file.size for file in files))}"
