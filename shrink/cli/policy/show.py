"""`shrink policy show`."""

import os
from dataclasses import asdict

import click

from shrink.cli.common import json_option, print_json
from shrink.cli.policy.common import as_data, counted, origin, say, shown
from shrink.policy import keys, proposals
from shrink.policy.build import Resolution, resolve
from shrink.policy.merging import overrides
from shrink.policy.problems import suggestion
from shrink.policy.reading.layer import Layer
from shrink.policy.review import evidence, org
from shrink.policy.review.evidence import Row

_VALUE_COLUMN = 38


@click.command()
@click.argument("words", nargs=-1, metavar="[FILE|DIR] [KEY]")
@click.option("--all", "everything", is_flag=True, help="List the built-in rules and their like as well.")
@json_option
def show(words: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Show each value in force here, with its origin, its lock and what it overrode.

    Given a file or a tree, show what that would give. Exits 1 when the policy is broken.

    \b
    Examples:
      shrink policy show
      shrink policy show rules.pytest
      shrink policy show shrink/ --json | jq -r .org_digest
    """
    path, key = _path_and_key(words)
    resolution = proposals.alone(path) if path else resolve()
    rows = [] if resolution.problems else _selected(resolution, key, everything or as_json)
    if as_json:
        _print_report(resolution, rows)
    elif resolution.problems:
        for problem in resolution.problems:
            say(problem)
        say("The policy is broken, so commands run raw and nothing is recorded.")
    else:
        for row in rows:
            print_row(row)
        _print_summary(resolution, abridged=not (key or everything))
    raise SystemExit(1 if resolution.problems else 0)


def _path_and_key(words: tuple[str, ...]) -> tuple[str | None, str | None]:
    paths = [word for word in words if _is_path(word)]
    names = [word for word in words if word not in paths]
    if len(paths) > 1 or len(names) > 1:
        raise click.UsageError("give at most one file or folder, and one key")
    if paths and not os.path.exists(paths[0]):
        raise click.UsageError(f"{paths[0]} does not exist")
    return next(iter(paths), None), next(iter(names), None)


def _is_path(word: str) -> bool:
    """A folder that is named like a key, such as `rules`, needs a slash."""
    return os.sep in word or (os.path.exists(word) and keys.kind_of(keys.split(word)) is None)


def _selected(resolution: Resolution, name: str | None, everything: bool) -> list[Row]:
    rows = evidence.rows(resolution)
    if name is None:
        return [row for key, row in rows.items() if everything or evidence.is_of_note(key, resolution)]
    wanted = keys.split(name)
    selected = [row for key, row in rows.items() if keys.covers(wanted, key)]
    if not selected and not (len(wanted) == 1 and wanted[0] in keys.children(())):
        known = {keys.dotted(key[:size]) for key in rows for size in (1, 2, 3)}
        advice = suggestion(name, sorted(known), "`shrink policy show --all` lists the keys")
        raise click.UsageError(f"nothing sets `{name}`; {advice}")
    return selected


def _print_report(resolution: Resolution, rows: list[Row]) -> None:
    print_json(
        {
            **evidence.evidence(resolution),
            "values": {row.key: asdict(row) for row in rows},
            "problems": as_data(resolution.problems),
            "ignored": as_data(resolution.ignored + resolution.awaiting_trust),
        }
    )


def print_row(row: Row) -> None:
    lock = "" if not row.lock else ", locked" if row.lock == row.origin else f", locked by {row.lock}"
    say(f"{f'{row.key} = {shown(row.value)}':<{_VALUE_COLUMN}}  # {origin(row.origin)}{lock}")
    for part in row.overrode:
        if part["value"] != row.value:
            say(f"    overrides {shown(part['value'])} from {origin(part['origin'])}")
    if [part["origin"] for part in row.joins] != [row.origin]:
        for part in row.joins:
            say(f"    with {shown(part['value'])} from {origin(part['origin'])}")


def _print_summary(resolution: Resolution, abridged: bool) -> None:
    say()
    if abridged:
        say(f"{counted(len(resolution.policy['rules']), 'rule')} in all; --all lists the built-in ones.")
    for layer in resolution.layers:
        if layer.kind != "built-in":
            say(f"layer   {layer.kind}: {layer.source}{_trust_note(layer)}")
    for name, source in resolution.locks.declared.items():
        say(f"lock    {name}: {source}")
    for override in resolution.described(overrides.of(resolution.layers)):
        say(f"override {overrides.summary(override)}")
    say(f"digest  {resolution.policy['digest']}")
    if org_digest := org.digest(org.values(resolution.layers)):
        say(f"org digest {org_digest}")
    for problem in resolution.ignored + resolution.awaiting_trust:
        say(problem)


def _trust_note(layer: Layer) -> str:
    if layer.trusted_by:
        return f" (trusted through {layer.trusted_by})"
    return "" if layer.trusted else " (not trusted)"
