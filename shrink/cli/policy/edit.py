"""`shrink policy init` and `shrink policy set`."""

import os
from pathlib import Path
from typing import Any

import click

from shrink import changelog
from shrink.cli import hot
from shrink.cli.policy.common import kind_option, origin, plain_errors, say, shown
from shrink.engine.snapshot import PROJECT_FILE, Where
from shrink.policy import files, keys
from shrink.policy.build import resolve
from shrink.policy.keys import Key
from shrink.policy.reading import trees
from shrink.policy.reading.layer import Kind
from shrink.policy.review import evidence
from shrink.policy.writing import editing
from shrink.setup import status
from shrink.store import folders

project_option = click.option(
    "--project", is_flag=True, help=f"Use the project's {PROJECT_FILE}, not your file."
)


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@project_option
@kind_option
def init(file: str | None, project: bool, kind: Kind | None) -> None:
    """Write a short, commented policy to start from. An existing file is never replaced.

    \b
    Examples:
      shrink policy init                        your own file
      shrink policy init --project              .shrink.toml, in this folder
      shrink policy init --as org policy.toml   one to review and ship
    """
    if project and kind not in (None, "project"):
        raise click.UsageError(f"--project and --as {kind} disagree; give one")
    kind = kind or ("project" if project or os.path.basename(file or "") == PROJECT_FILE else "user")
    path = file or (user_file() if kind == "user" else PROJECT_FILE if kind == "project" else trees.MAIN_FILE)
    if os.path.lexists(path):
        raise click.ClickException(f"{path} exists already; edit it, or use `shrink policy set`")
    with plain_errors(path):
        files.write_through_links(
            path, Path(folders.shipped("policies"), "starters", f"{kind}.toml").read_bytes()
        )
    changelog.record("policy_init", file=os.path.abspath(path))
    say(f"Wrote {path}")


@click.command("set", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("key")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@click.option("--add", is_flag=True, help="Add to a list instead of replacing it.")
@project_option
@click.option("--file", type=click.Path(dir_okay=False), help="Use this file, not your own.")
@kind_option
def set_(
    key: str, values: tuple[str, ...], add: bool, project: bool, file: str | None, kind: Kind | None
) -> None:
    """Set one key in your policy file, keeping the rest of the file as it is.

    A locked key, or a change that would leave the policy broken, is refused.

    \b
    Examples:
      shrink policy set level light
      shrink policy set rules.pytest.level aggressive
      shrink policy set --add commands.exclude 'git push' terraform
      shrink policy set rules.deploy '{ commands = ["deploy"], filter = "general" }'
    """
    if (project and file) or (kind and not file):
        raise click.UsageError("give --project, or --file with an optional --as")
    path, kind = (file, kind) if file else target(project)
    with plain_errors(path):
        parsed = editing.parse_key(key, path)
        value = editing.parse_value(parsed, list(values), path)
    change(path, kind, parsed, value, add)


def user_file() -> str:
    path = Where().user_file
    if path is None:
        raise click.ClickException("there is no folder for your policy; set HOME or XDG_CONFIG_HOME")
    return path


def target(project: bool) -> tuple[str, Kind]:
    return (Where().project_file or PROJECT_FILE, "project") if project else (user_file(), "user")


def change(path: str, kind: Kind | None, key: Key, value: Any, add: bool = False) -> None:
    """Make one edit, log it, and say whether it is what now counts."""
    with plain_errors(path):
        changed = editing.set_key(path, kind, key, value, add)
    name = keys.dotted(key)
    if changed:
        # A list may hold what is to be redacted, so only simple values are logged.
        logged = {} if isinstance(value, list | dict) else {"value": value}
        changelog.record("policy_set", file=os.path.abspath(path), key=name, **logged)
        hot.refresh_functions()
    say(f"{path}: {name} {'includes' if add else '='} {shown(value)}{'' if changed else ' already'}")
    _mention_what_counts(path, key)
    if changed:
        _mention_next_step(key)


def _mention_next_step(key: Key) -> None:
    """Most keys count from the next command. Hooks and an agent's own settings have to be written."""
    if key[0] in ("memory", "agents", "shell") and not all(each.unmodified for each in status.installed()):
        say("Run `shrink doctor --fix` to bring your agents' settings into line, and then restart them.")
    elif key[:2] in (("rules", "script"), ("rules", "python"), ("commands", "others")):
        say("No `shrink doctor --fix` is needed: this counts from an agent's next shell.")


def _mention_what_counts(path: str, key: Key) -> None:
    resolution = resolve()
    in_force = [
        layer for layer in resolution.files() if os.path.realpath(layer.source) == os.path.realpath(path)
    ]
    if resolution.problems:
        say(f"But commands run raw here, because of {resolution.problems[0]}")
    elif in_force and not in_force[0].trusted:
        say("The file is not trusted as it now stands; `shrink policy trust` shows and approves it.")
    elif in_force:
        row = evidence.rows(resolution).get(key)
        if row and row.origin != in_force[0].source and not row.joins:
            say(f"Here {origin(row.origin)} overrides it with {shown(row.value)}.")
