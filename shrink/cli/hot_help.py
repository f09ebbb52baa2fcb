"""Help and completion for the hot verbs, which parse their own arguments because click is slow to import."""

from __future__ import annotations

import click

from shrink.filters.job import LEVELS
from shrink.shells import SHELLS

_level = click.option(
    "--level", type=click.Choice(LEVELS), help="Use this level, unless the level is locked."
)
_filter = click.option("--filter", metavar="NAME", help="Use this filter, unless rules are locked.")
_host = click.option("--host", metavar="NAME", help="The agent that will read the output.")
_after = click.option(
    "--after", metavar="STAGES", help="The earlier stages of the pipeline that this command ends."
)
_command = click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")


@click.command()
@_level
@_filter
@_host
@_after
@_command
def run() -> None:
    """Run a command and filter its output.

    The exit status is the command's own. A command with no rule is run untouched.

    \b
    Examples:
      shrink run -- git status
      shrink run --level aggressive -- pytest -x
      shrink run --filter general -- ./deploy.sh
      pytest | shrink run --after pytest -- tail -40
    """


@click.command("filter")
@click.option("--exit", metavar="N", help="The status that the command ended with.")
@click.option("--why", is_flag=True, help="Print each line beside the step that removes it.")
@_level
@_filter
@_host
@_after
@_command
def filter_() -> None:
    """Filter stdin as a command's output, without running it.

    \b
    Examples:
      shrink filter --exit 1 -- pytest < failed-run.txt
      shrink filter --why -- deploy-tool apply < sample.txt
    """


@click.command()
@click.argument("shell", type=click.Choice(list(SHELLS)), required=False)
def init() -> None:
    """Print the shell functions, to try shrink in one shell.

    With no SHELL, the one that you are in is detected.

    \b
    Examples:
      eval "$(shrink init bash)"
      eval "$(shrink init zsh)"
      shrink init fish | source
    """


@click.command()
@_host
@click.argument("line")
def rewrite() -> None:
    """Print a shell line with its commands sent through shrink.

    Exits 0 when it was rewritten, 3 when it was rewritten despite a conflict, and 1 to leave it alone.
    With - as LINE, the line is read from stdin.

    \b
    Example:
      shrink rewrite 'cd api && pytest -q'
    """


@click.command()
@click.argument("agent")
def hook() -> None:
    """Answer an agent's hook; `shrink install` sets this up.

    Reads the agent's JSON on stdin and always exits 0.

    \b
    Example:
      shrink hook copilot < event.json
    """
