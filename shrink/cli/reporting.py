"""What the report commands share: `--since`, and progress on stderr."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import click

_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}
_WORTH_SHOWING = 5_000_000  # bytes


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> float:
    if text is None:
        return 0
    if span := re.fullmatch(r"(\d{1,9})([hdw])", text):
        return max(time.time() - int(span[1]) * _SECONDS[span[2]], 0)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(
            f"{text!r} is neither a date (2026-01-31) nor a span (12h, 7d, 4w)"
        ) from None
    return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)


since_option = click.option(
    "--since",
    metavar="WHEN",
    callback=_moment,
    help="Only from a UTC date (2026-01-31) or for a span (12h, 7d, 4w).",
)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of bytes read. A terminal gets a bar, a log a few lines."""
    if total < _WORTH_SHOWING:
        yield lambda size: None
    elif sys.stderr.isatty():
        with click.progressbar(
            length=total, label=label, file=sys.stderr, update_min_steps=total // 100
        ) as bar:
            yield bar.update
            bar.update(total)
    else:
        yield _by_quarters(label, total)


def _by_quarters(label: str, total: int) -> Callable[[int], None]:
    done, quarters = 0, 0

    def advance(size: int) -> None:
        nonlocal done, quarters
        done += size
        if quarters < 4 and done * 4 // total > quarters:
            quarters = min(done * 4 // total, 4)
            click.echo(f"{label}: {quarters * 25}%", err=True)

    return advance
