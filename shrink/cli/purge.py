"""`shrink purge`: delete history and saved output."""

import click

from shrink import changelog
from shrink.cli.common import json_option, print_json
from shrink.reports import stored
from shrink.reports.figures import counted, size


@click.command("purge")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@json_option
def command(yes: bool, as_json: bool) -> None:
    """Delete history, its totals and saved output.

    Policies, trust, installs and the log of changes stay.

    \b
    Examples:
      shrink purge
      shrink purge --yes
    """
    doomed = [file for file in stored.files() if file.store.purged]
    if doomed and not yes and not _agreed(doomed):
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
        click.echo(
            f"Deleted {_amount(gone)}." if doomed else "There is no history or saved output to delete."
        )
    if failures:
        first = f"{failures[0].filename} ({failures[0].strerror})"
        raise click.ClickException(
            f"{counted(len(failures), 'file')} left, such as {first}; check the folder's mode"
        )


def _agreed(doomed: list[stored.File]) -> bool:
    try:
        return click.confirm(f"Delete shrink's history and saved output ({_amount(doomed)})?", err=True)
    except click.Abort:
        click.echo(err=True)
        return False


def _amount(files: list[stored.File]) -> str:
    return f"{counted(len(files), 'file')}, {size(sum(file.size for file in files))}"
