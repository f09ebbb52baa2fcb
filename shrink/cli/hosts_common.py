"""What `install`, `uninstall` and `doctor` share."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from shrink import changelog
from shrink.edits.base import Refusal
from shrink.hostkit import places
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import PROJECT, SYSTEM, USER, Place
from shrink.setup.changes import Change
from shrink.setup.hosts import HOSTS


def host_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--dry-run", is_flag=True, help="Print the changes as a diff, and make none."),
        click.option("--system", is_flag=True, help="For every user of this machine. Needs root."),
        click.option("--project", is_flag=True, help="For this repository, in files that can be committed."),
        click.argument("hosts", nargs=-1, type=click.Choice(list(HOSTS)), metavar="[HOST]..."),
    ):
        function = option(function)
    return function


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise click.ClickException(str(refusal)) from None
    except OSError as error:
        where = error.filename or "the working directory"
        raise click.ClickException(f"{where}: {error.strerror}; put that right, and run this again") from None


def choose(hosts: tuple[str, ...], project: bool, system: bool, dry_run: bool) -> tuple[Place, list[str]]:
    """The place, and the hosts that were named or else all that have its scope."""
    if project and system:
        raise click.UsageError("--project and --system are different scopes; give one")
    place = Place.of(PROJECT if project else SYSTEM if system else USER)
    able = [name for name, host in HOSTS.items() if place.scope in host.SCOPES]
    for name in hosts:
        if name not in able:
            raise click.UsageError(f"{name} has no {place.scope} scope; these do: {', '.join(able)}")
    if project and place.root == places.home():
        raise click.UsageError("this is your home folder, not a project; leave out --project")
    if system and not dry_run and not os.access(place.root / "etc", os.W_OK):
        raise Refusal("--system changes files under /etc; run it as root")
    return place, list(dict.fromkeys(hosts)) or able


def say(text: str, err: bool = False) -> None:
    """Paths and settings need not be valid UTF-8."""
    click.echo(text.encode(errors="backslashreplace").decode(), err=err)


def show_changes(changes: list[Change], dry_run: bool) -> None:
    for change in changes:
        if change.refusal:
            _show_refusal(change)
        elif change.mended:
            say(f"{change.path} had the wrong owner or mode, and is root's alone again")
        elif change.needed and dry_run:
            say(change.diff().rstrip("\n"))
        elif change.needed:
            verb = "created" if change.before is None else "removed" if change.after is None else "changed"
            say(f"{', '.join(change.hosts)}: {verb} {change.path}")


def _show_refusal(change: Change) -> None:
    say(f"{', '.join(change.hosts)}: left {change.path} alone: {change.refusal}.", err=True)
    verb = "add" if change.adding else "remove"
    say(f"Put that right and run this again, or {verb} this by hand:", err=True)
    for snippet in dict.fromkeys(edit.snippet for edit in change.adding or change.removing):
        say(textwrap.indent(snippet.rstrip(), "    "))


def one_line(finding: Finding, joint: str = "; ") -> str:
    subject = "".join(f"{part}: " for part in (finding.host, finding.file) if part)
    return f"{subject}{finding.problem}{joint}{finding.fix}"


def show_finding(finding: Finding, label: str) -> None:
    say(f"{label}: " + one_line(finding, "\n  fix: "))


def log_changes(event: str, changes: list[Change], **fields: object) -> None:
    if made := [change for change in changes if change.needed or change.mended]:
        hosts = sorted({host for change in made for host in change.hosts})
        changelog.record(event, hosts=hosts, files=[str(change.path) for change in made], **fields)
