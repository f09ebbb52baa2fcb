"""`shrink on` and `shrink off`: the lasting switch."""

import click

from shrink.cli.policy.edit import change, project_option, target


@click.command()
@project_option
def on(project: bool) -> None:
    """Start filtering again: set `enabled = true` in your policy.

    \b
    Examples:
      shrink on
      shrink on --project
    """
    change(*target(project), ("enabled",), True)


@click.command()
@project_option
def off(project: bool) -> None:
    """Stop filtering until `shrink on`: set `enabled = false` in your policy.

    \b
    Examples:
      shrink off
      shrink off --project
      SHRINK_DISABLED=1 pytest      for one command only
    """
    change(*target(project), ("enabled",), False)
