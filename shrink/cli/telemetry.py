"""`shrink telemetry`: per-rule totals in a local file, for an organisation's own Prometheus."""

import re
from dataclasses import asdict

import click

from shrink import changelog
from shrink.cli.common import json_option, print_json
from shrink.engine.snapshot import Snapshot
from shrink.reports import telemetry


def _labels(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    labels = {}
    for text in given:
        found = re.fullmatch(r"([a-zA-Z]\w*)=(.+)", text, re.ASCII | re.DOTALL)
        if not found:
            raise click.BadParameter(f"{text!r} is not NAME=VALUE, with a name of letters, digits and _")
        if found[1] in telemetry.OWN_LABELS:
            raise click.BadParameter(f"shrink sets {found[1]!r} itself; choose another name")
        labels[found[1]] = found[2]
    return labels


_label_option = click.option(
    "--label",
    "labels",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_labels,
    help="Add a label to every series.",
)


@click.group("telemetry")
def command() -> None:
    """Check that telemetry is off, or export totals.

    Telemetry is off unless a policy turns it on, and DO_NOT_TRACK always wins. Even when it is on,
    shrink only writes a local file.

    \b
    Examples:
      shrink telemetry status
      shrink telemetry show
      shrink telemetry export /var/lib/prometheus/node-exporter/shrink.prom
    """


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether telemetry is on, and what decided."""
    state = telemetry.state(telemetry.machine_policy())
    if as_json:
        print_json(asdict(state))
        return
    click.echo(f"Telemetry is {telemetry.describe(state)}.")
    if state.enabled and state.path:
        click.echo(f"`shrink telemetry export` writes {state.path}.")
    click.echo("shrink opens no network connection. Local history is separate: `shrink audit` lists it.")


@command.command()
@_label_option
@json_option
def show(labels: dict[str, str], as_json: bool) -> None:
    """Print exactly what an export would write."""
    snapshot = telemetry.machine_policy()
    if snapshot.error:
        raise click.ClickException(snapshot.error)
    state, text = telemetry.state(snapshot), _render(snapshot, labels)
    if as_json:
        print_json({**asdict(state), "text": text})
        return
    click.echo(text.encode(), nl=False)
    if not state.enabled:
        click.echo("Telemetry is off, so none of this is exported.", err=True)


@command.command()
@click.argument("file", required=False, type=click.Path())
@_label_option
@json_option
def export(file: str | None, labels: dict[str, str], as_json: bool) -> None:
    """Write the totals to FILE, or to telemetry.path.

    Given a folder, writes shrink.prom in it. While telemetry is off, exits 1 and writes nothing.
    """
    snapshot = telemetry.machine_policy()
    state = telemetry.state(snapshot)
    if not state.enabled:
        raise click.ClickException(f"telemetry is {telemetry.describe(state)}; nothing was written")
    path, text = _target(file, state, snapshot), _render(snapshot, labels)
    try:
        telemetry.write(path, text)
    except OSError as error:
        fix = "its folder must exist, and you must be able to write to it"
        raise click.ClickException(f"cannot write {path} ({error.strerror}); {fix}") from None
    changelog.record("export", file=path, digest=snapshot.digest)
    if as_json:
        print_json({"path": path, "digest": snapshot.digest})
    else:
        click.echo(f"Wrote {click.format_filename(path)}.")


def _render(snapshot: Snapshot, labels: dict[str, str]) -> str:
    try:
        return telemetry.render(snapshot, labels)
    except OSError as error:
        raise click.ClickException(
            f"cannot read {error.filename} ({error.strerror}); check its owner and mode"
        ) from None


def _target(file: str | None, state: telemetry.State, snapshot: Snapshot) -> str:
    given = file or state.path
    if not given:
        raise click.UsageError("there is no home folder to write to; name a FILE")
    path, usual = telemetry.file_for(given), state.path
    lock = snapshot.locks.get("telemetry") or snapshot.locks.get("telemetry.path")
    if lock and snapshot.settings["telemetry"]["path"] and path != usual:
        raise click.ClickException(f"telemetry.path is locked to {usual} by {lock}; leave out FILE")
    if not path.endswith(".prom"):
        raise click.UsageError(f"node_exporter reads only files that end in .prom; rename {path}")
    return path
