"""`shrink recall`: the original output, without running the command again."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import click

from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.engine.decide import is_set
from shrink.engine.snapshot import Snapshot, working_folder
from shrink.store import history, saved


def _pattern(_context: click.Context, _option: click.Parameter, text: str | None) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text)
    except re.error as error:
        raise click.BadParameter(f"{error}; put a backslash before a literal ( [ * or ?") from None


def _span(_context: click.Context, _option: click.Parameter, text: str | None) -> slice | None:
    if text is None:
        return None
    found = re.fullmatch(r"([1-9][0-9]{0,15})?(:([1-9][0-9]{0,15})?)?", text.strip())
    if not found or not found[0]:
        raise click.BadParameter(f"{text!r} is not a range; lines count from 1, as in 20:40, 20: or :40")
    first, last = int(found[1] or 1), found[3] if found[2] else found[1]
    if last and int(last) < first:
        raise click.BadParameter(f"{text!r} ends before it starts; write {last}:{first}")
    return slice(first - 1, int(last) if last else None)


@click.command("recall")
@click.argument("wanted", metavar="[ID]", required=False)
@click.option("--grep", metavar="RE", callback=_pattern, help="Only matching lines, with their numbers.")
@click.option("--lines", metavar="A:B", callback=_span, help="Only lines A to B, counted from 1.")
@click.option("--list", "as_list", is_flag=True, help="List what is saved, newest first.")
@json_option
def command(
    wanted: str | None, grep: re.Pattern[str] | None, lines: slice | None, as_list: bool, as_json: bool
) -> None:
    """Print a command's original output.

    With no ID, the latest output that shrink changed in this directory.

    \b
    Examples:
      shrink recall
      shrink recall 3fa9c1 --grep 'Error|Warning'
      shrink recall 3fa9c1 --lines 120:160
    """
    if as_json and not as_list:
        raise click.UsageError("--json goes with --list; an original is printed as it was")
    snapshot = working_snapshot()
    originals = _unexpired(snapshot)
    if as_list:
        _print_list(originals, as_json)
        return
    original = _choose(originals, wanted, snapshot)
    shown = 0
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        for piece in _select(original, grep, lines):
            shown += stdout.write(piece)
    settings = snapshot.settings.get("history", {})
    if settings.get("enabled") and not any(
        is_set(os.getenv(n, "")) for n in snapshot.settings["disable"]["env"]
    ):
        history.append("recall", original.rule, days=settings["days"], shown=shown)
    if not shown and (grep or lines):
        raise click.ClickException(f"no such line in {original.id}")


def _unexpired(snapshot: Snapshot) -> list[saved.Saved]:
    if snapshot.error:
        return saved.listing()
    recall = snapshot.settings["recall"]
    for folder in saved.saved_folders():
        with suppress(OSError):
            saved.sweep(folder, recall["days"], sys.maxsize)
    return [original for original in saved.listing() if time.time() - original.time <= recall["days"] * 86400]


def _choose(originals: list[saved.Saved], wanted: str | None, snapshot: Snapshot) -> saved.Saved:
    here = working_folder()
    for original in originals:
        if original.id == wanted if wanted else original.folder == here:
            return original
    cause = (
        f"no original has the id {wanted!r}; it may have expired"
        if wanted
        else "nothing is saved for this directory"
    )
    if not snapshot.error and not snapshot.settings["recall"]["enabled"]:
        raise click.ClickException(
            f"{cause}, and recall.enabled is false in {snapshot.origins['recall.enabled']}"
        )
    raise click.ClickException(f"{cause}. `shrink recall --list` shows what there is")


def _select(original: saved.Saved, grep: re.Pattern[str] | None, lines: slice | None) -> Iterator[bytes]:
    with open(original.path, "rb") as file:
        file.seek(original.offset)
        if not grep and not lines:
            yield from iter(lambda: file.read(1 << 20), b"")
            return
        span = lines or slice(0, None)
        for number, line in islice(enumerate(file, 1), span.start, span.stop):
            if grep is None:
                yield line
            elif grep.search(line.decode(errors="replace")):
                yield b"%d:%s" % (number, line)


def _print_list(originals: list[saved.Saved], as_json: bool) -> None:
    if as_json:
        rows = [
            {
                "id": each.id,
                "time": int(each.time),
                "rule": each.rule,
                "bytes": each.size,
                "folder": each.folder,
            }
            for each in originals
        ]
        print_json({"originals": rows})
        return
    for each in originals:
        moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(each.time))
        click.echo(
            f"{each.id}  {moment}  {each.size:>10,} B  {each.rule:<16}  {click.format_filename(each.folder)}"
        )
    if not originals:
        click.echo("Nothing is saved.")
