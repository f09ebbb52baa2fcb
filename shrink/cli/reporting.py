"""What the report commands share: `--since`, `--all-users`, and progress on stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeVar

import click

from shrink.reports import accounts
from shrink.reports.figures import Table, printable, span

Command = TypeVar("Command", bound=Callable[..., None])

_WORTH_SHOWING = 5_000_000  # bytes


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> float:
    if text is None:
        return 0
    if (seconds := span(text)) is not None:
        return max(time.time() - seconds, 0)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(
            f"{text!r} is neither a date (2026-01-31) nor a span (12h, 7d, 4w)"
        ) from None
    return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)


since_option = click.option(
    "--since",
    metavar="WHEN",
    callback=_moment,
    help="Only from a UTC date (2026-01-31) or for a span (12h, 7d, 4w).",
)


def user_options(command: Command) -> Command:
    """Adds `all_users` and `users`."""
    every = click.option("--all-users", is_flag=True, help="Do it as each person's account. Needs root.")
    named = click.option(
        "--user",
        "users",
        metavar="NAME",
        multiple=True,
        help="Do it as this account, such as one that --all-users cannot list. Repeat it, or use commas.",
    )
    return every(named(command))


# What root adds for each account, whose variables it does not have.
at_login_option = click.option("--at-login", is_flag=True, hidden=True)


def as_users(all_users: bool, users: tuple[str, ...], arguments: list[str], key: str) -> list[Table]:
    """Each account's JSON report, which has either `key` or `error`."""
    if os.geteuid() != 0:
        raise click.ClickException(
            f"{'--all-users' if all_users else '--user'} acts as other users; run it as root"
        )
    named = [name.strip() for text in users for name in text.split(",") if name.strip()]
    names = list(dict.fromkeys([*(accounts.people() if all_users else ()), *named]))
    if not names:
        raise click.ClickException("no person's account was found; name one with --user NAME")
    return accounts.reports(names, arguments, key)


def fail_on_errors(reports: list[Table]) -> None:
    if errors := [printable(f"{each['user']}: {each['error']}") for each in reports if "error" in each]:
        raise click.ClickException("\n".join(errors))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of bytes read. A terminal gets a bar, a log a few lines."""
    if total < _WORTH_SHOWING:
        yield lambda size: None
    elif sys.stderr.isatty():
        with click.progressbar(
            length=total, label=label, file=sys.stderr, update_min_steps=total // 100
        ) as bar:
            yield bar.update
            bar.update(total)
    else:
        yield _by_quarters(label, total)


def _by_quarters(label: str, total: int) -> Callable[[int], None]:
    done, quarters = 0, 0

    def advance(size: int) -> None:
        nonlocal done, quarters
        done += size
        if quarters < 4 and done * 4 // total > quarters:
            quarters = min(done * 4 // total, 4)
            click.echo(f"{label}: {quarters * 25}%", err=True)

    return advance
