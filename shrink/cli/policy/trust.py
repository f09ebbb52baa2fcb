"""`shrink policy trust` and `shrink policy untrust`."""

import os

import click

from shrink import changelog
from shrink.cli import hot
from shrink.cli.policy.common import plain_errors, say, shown
from shrink.engine.snapshot import PROJECT_FILE, Where
from shrink.policy import keys
from shrink.policy.build import Resolution, resolve, resolve_as_trusted
from shrink.policy.merging.ledger import SHARED
from shrink.policy.reading import trust as record

_path_argument = click.argument("path", required=False, type=click.Path())


@click.command()
@_path_argument
@click.option("--dry-run", is_flag=True, help="Show what would take effect, and trust nothing.")
def trust(path: str | None, dry_run: bool) -> None:
    """Let a project's .shrink.toml take full effect, until it is next edited.

    Its rules and filters decide what an agent gets to read, so look at them first.

    \b
    Examples:
      shrink policy trust --dry-run
      shrink policy trust ~/src/web
    """
    file = _project_file(path)
    resolution = resolve_as_trusted(file)
    if resolution.problems:
        lines = [*map(str, resolution.problems), "Nothing was trusted."]
        raise click.ClickException("\n".join(lines))
    _print_effects(resolution)
    if dry_run:
        say("Nothing was trusted; run this again without --dry-run.")
        return
    sha256 = resolution.layers[-1].sha256  # of the very bytes that were shown
    with plain_errors(Where().state_folder or ""):
        changed = record.record(Where().state_folder, file, sha256)
    if changed:
        changelog.record("policy_trust", file=file, sha256=sha256)
        hot.refresh_functions()
    say(f"Trusted {file} (sha256 {sha256[:12]}). An edit withdraws this.")
    if resolution.layers[-1].data.keys() & {"rules", "launchers", "programs"}:
        say("A shell that is already open wraps only the programs that it knew at its start.")


@click.command()
@_path_argument
def untrust(path: str | None) -> None:
    """Withdraw trust from a project's .shrink.toml, even one that has been deleted.

    \b
    Examples:
      shrink policy untrust
      shrink policy untrust ~/src/web
    """
    file = _project_file(path)
    with plain_errors(Where().state_folder or ""):
        changed = record.record(Where().state_folder, file, None)
    if changed:
        changelog.record("policy_untrust", file=file)
        hot.refresh_functions()
    for layer in resolve(os.path.dirname(file)).files():
        if layer.trusted_by and layer.source == file:
            raise click.ClickException(f"{file} stays trusted, through {layer.trusted_by}")
    say(f"{file} is no longer trusted." if changed else f"{file} was not trusted.")


def _project_file(path: str | None) -> str:
    """The named file or folder's own policy, or with none named, the one in force here."""
    path = path or Where().project_file
    if path is None:
        raise click.ClickException(
            f"no {PROJECT_FILE} here or above; `shrink policy init --project` writes one"
        )
    if os.path.basename(path) == PROJECT_FILE:
        return record.identity(path)
    if os.path.isfile(path):
        raise click.UsageError(f"only a file named {PROJECT_FILE} needs trust; name one, or its folder")
    return record.identity(os.path.join(path, PROJECT_FILE))


def _print_effects(resolution: Resolution) -> None:
    source = resolution.layers[-1].source
    say(f"Once trusted, {source} sets:")
    effects = {
        key: entries for key, entries in resolution.ledger.entries.items() if entries[-1].source == source
    }
    for key, (*earlier, entry) in effects.items():
        replaced = earlier and key not in SHARED and earlier[-1].value != entry.value
        say(
            f"  {keys.dotted(key)} = {shown(entry.value)}"
            + (f"  (was {shown(earlier[-1].value)})" if replaced else "")
        )
    if not effects:
        say("  nothing")
    for problem in resolution.ignored:
        if problem.source == source:
            say(problem)
