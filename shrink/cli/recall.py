"""`shrink recall`: the original output, without running the command again."""

from __future__ import annotations

import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

from shrink import log
from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.engine import process
from shrink.engine.decide import is_set
from shrink.engine.snapshot import Snapshot, working_folder
from shrink.reports import excerpts
from shrink.reports.figures import counted
from shrink.reports.gain import History
from shrink.store import history, saved, secrets

if TYPE_CHECKING:
    from shrink.store.records import Record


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
@click.option(
    "-C", "--context", metavar="N", type=click.IntRange(0, 10**6), help="With --grep, N lines around each."
)
@click.option("--lines", metavar="A:B", callback=_span, help="Only lines A to B, counted from 1.")
@click.option("--file", metavar="PATH", help="Only one file's diff, hits or problems.")
@click.option("--test", metavar="NAME", help="Only one test's failure and output.")
@click.option("--list", "as_list", is_flag=True, help="List what is saved, newest first.")
@json_option
def command(
    wanted: str | None,
    grep: re.Pattern[str] | None,
    context: int | None,
    lines: slice | None,
    file: str | None,
    test: str | None,
    as_list: bool,
    as_json: bool,
) -> None:
    """Print a command's original output.

    With no ID, the latest output that was saved in this directory. Output that
    passes as it is, and a search or diff with nothing cut, are not saved.

    \b
    Examples:
      shrink recall
      shrink recall 3fa9c1 --grep 'Error|Warning' -C 3
      shrink recall 3fa9c1 --file src/cart.py
      shrink recall 3fa9c1 --test test_refund
      shrink recall 3fa9c1 --lines 120:160
    """
    if as_json and not as_list:
        raise click.UsageError("--json goes with --list; an original is printed as it was")
    if context is not None and not grep:
        raise click.UsageError("-C goes with --grep")
    snapshot = working_snapshot()
    originals = _unexpired(snapshot)
    if as_list:
        _print_list(originals, as_json)
        return
    original = _choose(originals, wanted, snapshot)
    shown = masks = 0
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        for piece in _select(original, grep, context or 0, lines, file, test):
            shown += stdout.write(piece)
            masks += piece.count(secrets.MASK.encode())
    runs = _runs_from(original)
    _record(original, shown, snapshot, runs[0]["host"] if runs else "")
    if not wanted and any(each["raw"] == each["shown"] for each in runs[1:]):
        log.tell(
            f"this is the {original.rule} output of {time.strftime('%H:%M', time.localtime(original.time))}, "
            "the latest saved here; later output with nothing cut was not saved"
        )
    if masks:
        log.tell(
            f"{counted(masks, 'value')} masked as {secrets.MASK} before saving; a rerun shows the real text"
        )
    if not shown and (grep or lines or file or test):
        raise click.ClickException(f"no such line in {original.id}")


def _runs_from(original: saved.Saved) -> list[Record]:
    """Its own run, and those after it.

    A run is recorded when it ends, in whole seconds. Of several that ended about when it was saved, the
    last is taken, and failing those the first to end later.
    """
    runs = [each for each in History(int(original.time)).read() if each["kind"] == "run"]
    alike = [
        number
        for number, each in enumerate(runs)
        if each["rule"] == original.rule and each["raw"] != each["shown"]
    ]
    close = [number for number in alike if runs[number]["t"] <= original.time + 1]
    return runs[max(close, default=alike[0]) :] if alike else []


def _record(original: saved.Saved, shown: int, snapshot: Snapshot, host: str) -> None:
    """Its reader is taken to be the one whose run this was."""
    settings = snapshot.settings
    if snapshot.error or not settings["history"]["enabled"]:
        return
    if not any(is_set(os.getenv(name)) for name in settings["disable"]["env"]):
        charged = shown if _reaches_reader() else 0
        history.append("recall", original.rule, days=settings["history"]["days"], shown=charged, host=host)


def _reaches_reader() -> bool:
    """Where a shell has claimed its stdout, that is known. Otherwise only a file surely is no reader."""
    found = os.fstat(1)
    claims = [value.partition(",")[0] for name, value in os.environ.items() if name.startswith("SHRINK_OUT_")]
    if claims:
        return any(claim.endswith(f":{found.st_ino}") for claim in claims)
    return not (stat.S_ISREG(found.st_mode) or process.is_discarded(1))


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
    original = next((one for one in originals if (one.id == wanted if wanted else one.folder == here)), None)
    if not wanted and saved.last_uncut(here) > (original.time if original else 0):
        earlier = (
            f". For the {original.rule} output before it: shrink recall {original.id}" if original else ""
        )
        raise click.ClickException(
            f"nothing was cut from the last search or diff in this directory, so it was not saved{earlier}"
        )
    if original:
        return original
    cause = (
        f"no original has the id {wanted!r}; it may have expired"
        if wanted
        else "nothing is saved for this directory; output that is shown whole, with nothing cut, is not saved"
    )
    if not snapshot.error and not snapshot.settings["recall"]["enabled"]:
        raise click.ClickException(
            f"{cause}, and recall.enabled is false in {snapshot.origins['recall.enabled']}"
        )
    raise click.ClickException(f"{cause}. `shrink recall --list` shows what there is")


def _select(
    original: saved.Saved,
    grep: re.Pattern[str] | None,
    context: int,
    span: slice | None,
    path: str | None,
    test: str | None,
) -> Iterator[bytes]:
    with open(original.path, "rb") as file:
        file.seek(original.offset)
        if not (grep or span or path or test):
            yield from iter(lambda: file.read(1 << 20), b"")
            return
        span = span or slice(0, None)
        lines: Iterator[excerpts.Line] = islice(enumerate(file, 1), span.start, span.stop)
        lines = excerpts.of_file(lines, path) if path else lines
        lines = excerpts.of_test(lines, test) if test else lines
        yield from excerpts.matching(lines, grep, context) if grep else (line for _, line in lines)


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
