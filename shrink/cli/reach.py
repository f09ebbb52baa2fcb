"""`shrink reach`: is shrink worth installing for this person?"""

import os

import click

from shrink import roster
from shrink.cli.common import json_option, print_json
from shrink.cli.reporting import progress, since_option
from shrink.engine.snapshot import Snapshot
from shrink.policy.build import Resolution, resolve
from shrink.policy.proposals import if_installed
from shrink.reports.figures import Table, table
from shrink.reports.reach import page, summary, text
from shrink.reports.reach.report import Measurement
from shrink.reports.reach.transcripts import READERS, find


@click.command("reach")
@click.option("--agent", "agents", multiple=True, type=click.Choice(list(READERS)), help="Only this agent.")
@since_option
@click.option(
    "--policy",
    metavar="FILE|DIR",
    type=click.Path(exists=True),
    help="Measure this policy, and compare it with the one in force.",
)
@click.option("--verbose", "-v", is_flag=True, help="Add every lever, each agent's, and where the bytes go.")
@click.option(
    "--show-commands", is_flag=True, help="Add that, with command lines, arguments and all, and each loss."
)
@click.option("--html", "as_page", is_flag=True, help="Print one self-contained web page instead of text.")
@json_option
def command(
    agents: tuple[str, ...],
    since: float,
    policy: str | None,
    verbose: bool,
    show_commands: bool,
    as_page: bool,
    as_json: bool,
) -> None:
    """Show where past sessions' tokens went, and what would save some.

    Reads your agents' transcripts, models their cost, and replays the recorded output through the filters.
    It runs no recorded command, writes nothing, and prints no arguments or content unless asked.

    \b
    Examples:
      shrink reach
      shrink reach --agent claude --since 4w --verbose
      shrink reach --policy proposed.toml
      shrink reach --html > reach.html
    """
    if as_page and (as_json or show_commands):
        raise click.UsageError("--html goes with neither --json nor --show-commands; leave one out")
    chosen = list(dict.fromkeys(agents or READERS))
    in_force = resolve()
    measured = if_installed(policy) if policy else in_force
    _usable(measured)
    measurement = Measurement(measured, _usable(in_force) if policy else None, since)
    transcripts = find(chosen, since)
    with progress("Reading transcripts", sum(each.size for each in transcripts)) as advance:
        measurement.read(transcripts, advance)
    report = measurement.report(show_commands) | ({"policy": policy} if policy else {})
    report["searched"] = {agent: os.fspath(READERS[agent].folder()) for agent in chosen}
    if as_json:
        print_json(report)
    elif as_page:
        click.echo(page.document(report))
    elif not report["verdict"]:
        click.echo("\n".join(_nothing_found(report, since)))
    else:
        click.echo(
            "\n".join(
                [*text.first_screen(report), *(text.details(report) if verbose or show_commands else ())]
            )
        )


def _usable(resolution: Resolution) -> Snapshot:
    snapshot = resolution.snapshot()
    if snapshot.error:
        raise click.ClickException(snapshot.error)
    return snapshot


def _nothing_found(report: Table, since: float) -> list[str]:
    read = report["read"]
    any_file = read["transcripts"] or read["unreadable_transcripts"]
    what = "The transcripts hold no tool results" if any_file else "No transcripts were found"
    return [
        f"{what}{' from that time' if since else ''}. shrink looked in:",
        *table(list(report["searched"].items()), "<<"),
        *([text.skipped(read), *summary.unread(read)] if any_file else []),
        "Work with an agent for a while and try again. If its files are elsewhere, set the variable that",
        f"moves them, such as {' or '.join(roster.agent(name).variables[0] for name in list(READERS)[:2])}.",
    ]
