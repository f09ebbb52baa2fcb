"""`shrink audit`: evidence for a security review, and a compliance check."""

import re
from functools import partial

import click

from shrink.cli.common import json_option, print_json
from shrink.cli.reporting import as_users, user_options
from shrink.reports.accounts import identity
from shrink.reports.audit import requirements, text
from shrink.reports.audit.report import gather
from shrink.reports.figures import Table


def _requirements(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    try:
        return [*dict(requirements.parse(name.strip() for text in given for name in text.split(",")))]
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def checked_digest(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[0-9a-fA-F]{12,64}", text):
        raise click.BadParameter(
            f"{text!r} is not a digest; give 12 to 64 hex digits, as `shrink audit` prints"
        )
    return text and text.lower()


@click.command("audit")
@click.option(
    "--require",
    metavar="LIST",
    multiple=True,
    callback=_requirements,
    help=f"Exit 1 unless these hold: {requirements.CHOICES}.",
)
@click.option(
    "--digest", metavar="D", callback=checked_digest, help="Exit 1 unless the policy here has this digest."
)
@click.option(
    "--org-digest",
    metavar="D",
    callback=checked_digest,
    help="Exit 1 unless the organisation's tree has this digest.",
)
@user_options
@click.option("--changes", is_flag=True, help="Add the log of changes made through shrink.")
@click.option("--gain", is_flag=True, help="Add the savings, so that one report has all that `fleet` shows.")
@click.option("--all", "every_file", is_flag=True, help="Give every file its own line, as --json does.")
@json_option
def command(
    require: list[str],
    digest: str | None,
    org_digest: str | None,
    all_users: bool,
    users: tuple[str, ...],
    changes: bool,
    gain: bool,
    every_file: bool,
    as_json: bool,
) -> None:
    """Show the policy, telemetry, stored files and agents.

    Reads the policy files themselves, not the cache, and starts your shell to learn its variables.
    Exits 1 if a check fails or the policy is broken.

    \b
    Examples:
      shrink audit --changes
      shrink audit --require telemetry-off,telemetry-locked,org-policy,no-conflicts --json
      sudo shrink audit --all-users --require active,unmodified,used-within=7d
    """
    if all_users or users:
        given = {"--require": ",".join(require), "--digest": digest, "--org-digest": org_digest}
        options = [f"{name}={value}" for name, value in given.items() if value]
        arguments = ["audit", *options, *(["--changes"] if changes else []), *(["--gain"] if gain else [])]
        found = [_with_failure(each) for each in as_users(all_users, users, arguments, "checks")]
        report: Table = {**identity(), "users": found, "ok": all(each["ok"] for each in found)}
        lines = text.of_users(report["users"])
    else:
        report = gather(changes, gain)
        wanted = dict(requirements.parse(require))
        for key, value in (("digest", digest), ("org_digest", org_digest)):
            wanted |= {key.replace("_", "-"): partial(requirements.digest, key, value)} if value else {}
        report["checks"] = requirements.checks(report, wanted)
        report["ok"] = all(check["ok"] for check in report["checks"])
        lines = text.lines(report, every_file)
    if as_json:
        print_json(report)
    else:
        click.echo("\n".join(lines))
    if not report["ok"]:
        raise click.exceptions.Exit(1)


def _with_failure(report: Table) -> Table:
    if "error" not in report:
        return report
    return {**report, "checks": [{"name": "audit", "ok": False, "detail": report["error"]}], "ok": False}
