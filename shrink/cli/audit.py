"""`shrink audit`: evidence for a security review, and a compliance check."""

import re

import click

from shrink import changelog
from shrink.cli.common import json_option, print_json
from shrink.reports import audit, audit_text


def _requirements(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names = [name.strip() for text in given for name in text.split(",")]
    for name in names:
        if name not in audit.REQUIREMENTS:
            raise click.BadParameter(f"{name!r} is not one of {', '.join(audit.REQUIREMENTS)}")
    return names


def _digest(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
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
    help=f"Exit 1 unless these hold: {', '.join(audit.REQUIREMENTS)}.",
)
@click.option(
    "--digest", metavar="D", callback=_digest, help="Exit 1 unless the policy here has this digest."
)
@click.option("--changes", is_flag=True, help="Add the log of changes made through shrink.")
@click.option("--all", "every_file", is_flag=True, help="Give every file its own line, as --json does.")
@json_option
def command(require: list[str], digest: str | None, changes: bool, every_file: bool, as_json: bool) -> None:
    """Show the policy, telemetry, stored files and hosts.

    Reads the policy files themselves, not the cache. Exits 1 if a check fails or the policy is broken.

    \b
    Examples:
      shrink audit --changes
      shrink audit --require telemetry-off,telemetry-locked,org-policy,no-conflicts --json
    """
    report = audit.gather()
    if changes:
        report["changes"] = changelog.read()
    report["checks"] = audit.checks(report, require, digest)
    report["ok"] = all(check["ok"] for check in report["checks"])
    if as_json:
        print_json(report)
    else:
        click.echo("\n".join(audit_text.lines(report, every_file)))
    if not report["ok"]:
        raise click.exceptions.Exit(1)
