"""`shrink gain`: what shrink saved."""

import sys
from collections import deque
from collections.abc import Iterable

import click

from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.cli.reporting import (
    as_users,
    at_login_option,
    fail_on_errors,
    progress,
    since_option,
    user_options,
)
from shrink.reports import gain
from shrink.reports.accounts import identity
from shrink.reports.figures import Table, counted, stamp, write_csv

_USUAL_LIMIT = 20


@click.command("gain")
@since_option
@click.option("--history", "as_history", is_flag=True, help="List single runs and recalls, newest last.")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1, 10_000),
    help=f"How many of them: by default {_USUAL_LIMIT}, and all in CSV.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead of text.")
@click.option("--by", type=click.Choice(["rule", "day"]), help="The rows of the CSV; by default rules.")
@user_options
@at_login_option
@json_option
def command(
    since: float,
    as_history: bool,
    limit: int | None,
    as_csv: bool,
    by: str | None,
    all_users: bool,
    users: tuple[str, ...],
    at_login: bool,
    as_json: bool,
) -> None:
    """Show how much output shrink saved.

    The baseline is what the agent would have received under its own output limit. What it read back
    with `shrink recall` is subtracted.

    \b
    Examples:
      shrink gain --since 7d
      shrink gain --history
      shrink gain --csv --by day
      sudo shrink gain --all-users --json
    """
    if as_csv and as_json:
        raise click.UsageError("choose one of --csv and --json")
    if limit and not as_history:
        raise click.UsageError("--limit goes with --history")
    if by and (as_history or not as_csv):
        raise click.UsageError("--by goes with --csv, and without --history; the report has both tables")
    form = "csv" if as_csv else "json" if as_json else "text"
    if all_users or users:
        if as_history or by:
            raise click.UsageError("--history and --by go without --all-users and --user")
        period = [f"--since={stamp(since)}"] if since else []
        _of_users(as_users(all_users, users, ["gain", "--at-login", *period], "total"), form)
        return
    history = gain.History(since, _state_folders() if at_login else ())
    if as_history:
        _list(history, limit, form)
    else:
        _summarise(history, by or "rule", form)
    if history.torn and not as_json:
        click.echo(f"Skipped {counted(history.torn, 'torn record')}.", err=as_csv)
    for path in history.unreadable:
        click.echo(f"shrink: {path} cannot be read, and is left out; check its owner and mode", err=True)


def _state_folders() -> list[str]:
    from shrink.reports.environments import Environments  # it loads every agent's set-up

    return Environments().state_folders()


def _of_users(reports: list[Table], form: str) -> None:
    if form == "json":
        print_json({**identity(), "users": reports})
    elif form == "csv":
        write_csv(sys.stdout, ("user", *gain.SUM_FIELDS), gain.by_user(reports))
    else:
        click.echo("\n".join(gain.user_lines(gain.by_user(reports))))
    fail_on_errors(reports)


def _summarise(history: gain.History, by: str, form: str) -> None:
    with progress("Reading history", history.size) as advance:
        report = gain.summarise(history.read(advance))
    if form == "json":
        print_json({**identity(), **report, "torn_records": history.torn})
    elif form == "csv":
        write_csv(sys.stdout, (by, *gain.SUM_FIELDS), report[f"{by}s"])
    else:
        click.echo("\n".join(gain.lines(report)) if report["rules"] else _why_empty(history))


def _list(history: gain.History, limit: int | None, form: str) -> None:
    with progress("Reading history", history.size) as advance:
        records: Iterable[Table] = history.read(advance)
        if limit or form != "csv":
            records = deque(records, maxlen=limit or _USUAL_LIMIT)
        if form == "csv":
            write_csv(sys.stdout, gain.ENTRY_FIELDS, map(gain.entry, records))
            return
    entries = [gain.entry(record) for record in records]
    if form == "json":
        print_json({"history": entries, "torn_records": history.torn})
    else:
        click.echo("\n".join(gain.history_lines(entries)) if entries else _why_empty(history))


def _why_empty(history: gain.History) -> str:
    snapshot = working_snapshot()
    if snapshot.error:
        return f"Nothing is recorded while the policy is broken: {snapshot.error}"
    if not snapshot.settings["history"]["enabled"]:
        return f"Nothing is recorded: history.enabled is false in {snapshot.origins['history.enabled']}."
    if history.since:
        return "Nothing was recorded in that time."
    return (
        "Nothing is recorded yet. `shrink doctor` checks the set-up, and `shrink reach` estimates the saving."
    )
