"""`shrink policy`: the policy as code."""

import json

import click

from shrink.cli.policy import check, diff, edit, show, trust
from shrink.policy import reference


@click.group("policy")
def command() -> None:
    """Write, inspect, check and trust policy files.

    \b
    Examples:
      shrink policy show                  every value in force, and where it came from
      shrink policy set level light       change your own file
      shrink policy check policy.toml     find problems before installing a file
      shrink policy diff old/ new/        what a change would do
      shrink policy trust                 approve this project's .shrink.toml
    """


@command.command()
def schema() -> None:
    """Print a JSON Schema of the policy format, for editors.

    \b
    Example:
      shrink policy schema > shrink.schema.json
    """
    click.echo(json.dumps(reference.schema(), indent=2))


for _verb in (
    edit.init,
    edit.set_,
    show.show,
    check.check,
    check.test,
    diff.diff,
    trust.trust,
    trust.untrust,
):
    command.add_command(_verb)
