"""`shrink fleet`: many machines' reports as one."""

import os
import re
import sys

import click

from shrink.cli.audit import checked_digest
from shrink.cli.common import json_option, print_json
from shrink.engine.cache import Watch
from shrink.policy import proposals
from shrink.policy.reading import trees
from shrink.policy.review import org
from shrink.reports.figures import printable, span
from shrink.reports.fleet import collected, views
from shrink.reports.fleet.findings import Fleet


def _max_age(_context: click.Context, _option: click.Parameter, text: str) -> int:
    if not (seconds := span(text)):
        raise click.BadParameter(f"{text!r} is not a span of hours, days or weeks, such as 12h, 7d or 4w")
    return seconds


def _expected(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names: list[str] = []
    for each in given:
        try:
            is_list = "," in each and not os.path.exists(each)
            found = collected.expected(each.replace(",", "\n") if is_list else collected.text_of(each))
        except OSError as error:
            fix = "give a file with one machine on each line, or names with commas"
            raise click.BadParameter(f"{each}: {error.strerror or error}; {fix}") from None
        odd = next((name for name in found if not re.fullmatch(r"\w([\w.@:$-]*\w)?", name)), None)
        if odd or not found:
            problem = f"{odd!r} is not a machine's name" if odd else "it names no machine"
            raise click.BadParameter(
                f"{each}: {problem}; put one on each line, as `ansible --list-hosts` does"
            )
        names += found
    return list(dict.fromkeys(names))


@click.command("fleet")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--org-digest", metavar="D", callback=checked_digest, help="The approved digest.")
@click.option(
    "--policy", metavar="DIR", type=click.Path(exists=True), help="The approved tree, in place of its digest."
)
@click.option(
    "--expect",
    metavar="FILE",
    multiple=True,
    callback=_expected,
    help="The machines that should have reported: a file with one on each line, or names with commas.",
)
@click.option(
    "--max-age",
    metavar="SPAN",
    default="7d",
    show_default=True,
    callback=_max_age,
    help="An older report is stale.",
)
@click.option("--check", is_flag=True, help="Exit 1 on a finding.")
@click.option("--html", "as_page", is_flag=True, help="Print one self-contained web page instead of text.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead of text, with a row for each account.")
@json_option
def command(
    files: tuple[str, ...],
    org_digest: str | None,
    policy: str | None,
    expect: list[str],
    max_age: int,
    check: bool,
    as_page: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show what is wrong across a fleet, by cause, and what it saves.

    Each FILE holds what `shrink audit --json` or `shrink gain --json` printed: one report, an array, JSON
    Lines, or Ansible's results. A folder stands for all its files; `-`, or no FILE, for stdin. Without
    --policy or --org-digest, the most common digest counts as approved.

    \b
    Examples:
      shrink fleet reports/ --policy shrink/ --expect machines.txt --check
      shrink fleet reports/ --html > fleet.html
    """
    if as_page + as_csv + as_json > 1 or (org_digest and policy):
        raise click.UsageError(
            "give only one of --html, --csv and --json, and one of --policy and --org-digest"
        )
    if not files and sys.stdin.isatty():
        raise click.UsageError("name the files or the folder of reports, or pipe them in")
    values = None
    if policy:
        approved = proposals.of_organisation(trees.named("org", policy, Watch()))
        if approved.problems:
            raise click.ClickException(str(approved.problems[0]))
        values = org.values(approved.layers)
        org_digest = org.digest(values)
    fleet = Fleet(collected.read(files or ["-"]))
    for each in fleet.skipped if as_page or as_csv or as_json or not fleet.accounts else ():
        click.echo(printable(f"shrink: skipped {each['file']}: {each['reason']}"), err=True)
    report = fleet.report(org_digest, values, expect, max_age)
    if fleet.accounts or expect:
        if as_json:
            print_json(report)
        elif as_csv:
            views.spreadsheet(report, sys.stdout)
        else:
            click.echo(views.web_page(report) if as_page else "\n".join(views.lines(report)))
    if not fleet.accounts:
        raise click.ClickException("no report was read; collect `shrink audit --json` from each machine")
    if check and not report["ok"]:
        raise click.exceptions.Exit(1)
