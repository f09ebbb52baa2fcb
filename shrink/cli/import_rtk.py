"""`shrink import rtk`."""

import difflib
import os
from pathlib import Path

import click

from shrink import changelog
from shrink.cli import hot
from shrink.cli.policy.common import plain_errors, say
from shrink.cli.policy.edit import user_file
from shrink.engine.snapshot import PROJECT_FILE, Where
from shrink.policy.reading.layer import Kind
from shrink.policy.writing import editing, rtk


@click.group("import")
def command() -> None:
    """Turn another tool's settings into policy.

    \b
    Example:
      shrink import rtk --dry-run
    """


@command.command("rtk")
@click.option("--project", is_flag=True, help=f"Import the nearest {rtk.PROJECT_FOLDER} into {PROJECT_FILE}.")
@click.option("--dry-run", is_flag=True, help="Print the change as a diff, and make none.")
def from_rtk(project: bool, dry_run: bool) -> None:
    """Add RTK's exclusions and custom filters to your policy, and list what cannot be carried over.

    RTK's files are only read, and nothing that your policy already sets is replaced.

    \b
    Examples:
      shrink import rtk --dry-run
      shrink import rtk
      shrink import rtk --project
    """
    root = _project_root()
    kind: Kind = "project" if project else "user"
    path = _project_file(root) if project else user_file()
    with plain_errors(path):
        found = rtk.translate(os.path.join(root, rtk.PROJECT_FOLDER), True) if project else _of_user()
        hint = f"`shrink import rtk --project` imports {os.path.join(root, rtk.PROJECT_FOLDER)}."
        if not found.read:
            raise click.ClickException(
                f"RTK has no settings in {rtk.user_folders()[0]}. {hint if root else ''}"
            )
        added = editing.add_parts(path, kind, found.parts, dry_run)
    say(f"Read {', '.join(found.read)}")
    _print_change(path, added, dry_run)
    if differences := [*found.differences, *(f"{name}: {why}" for name, why in added.refused.items())]:
        say("Not carried over as it was:")
        for line in differences:
            say(f"  {line}")
    if added.after != added.before and not dry_run:
        changelog.record("import", tool="rtk", file=os.path.abspath(path))
        hot.refresh_functions()
        say(
            "Review it, then run `shrink policy trust`."
            if project
            else "It takes effect once RTK's hook is gone."
        )
    if root and not project:
        say(hint)


def _project_root() -> str:
    here = Path(Where().folder or "/")
    return next(
        (str(each) for each in (here, *here.parents) if rtk.files_in(str(each / rtk.PROJECT_FOLDER))), ""
    )


def _project_file(root: str) -> str:
    if not root:
        raise click.ClickException(f"no {rtk.PROJECT_FOLDER} here or above; leave out --project for your own")
    return Where(root).project_file or os.path.join(root, PROJECT_FILE)


def _of_user() -> rtk.Translation:
    folders = rtk.user_folders()
    return rtk.translate(next(filter(rtk.files_in, folders), folders[0]))


def _print_change(path: str, added: editing.Addition, dry_run: bool) -> None:
    if added.after == added.before:
        say(f"Nothing to add to {path}")
        return
    say(f"{'Would change' if dry_run else 'Changed'} {path}")
    lines = difflib.unified_diff(added.before.splitlines(), added.after.splitlines(), n=0, lineterm="")
    for line in [*lines][2:]:
        if not line.startswith("@@"):
            say(line)
