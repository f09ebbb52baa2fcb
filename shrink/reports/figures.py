"""Numbers and tables as the reports print them."""

import csv
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

Table = dict[str, Any]

_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}
BYTES_PER_TOKEN = 4
TOKEN_NOTE = f"Tokens are estimates, at {BYTES_PER_TOKEN} bytes each."


def estimate_tokens(size: int) -> int:
    return round(size / BYTES_PER_TOKEN)


def share(part: float, whole: float) -> float:
    return round(part / whole, 4) if whole else 0.0


def percent(fraction: float) -> str:
    return f"{fraction:.1%}"


def size(count: float) -> str:
    if abs(count) < 1000:
        return f"{count:.0f} B"
    for unit in ("kB", "MB", "GB", "TB"):
        count /= 1000
        if abs(count) < 999.95 or unit == "TB":
            break
    return f"{count:.1f} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def stamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def span(text: str) -> int | None:
    """The seconds in `12h`, `7d` or `4w`."""
    found = re.fullmatch(r"([0-9]{1,9})([hdw])", text)
    return int(found[1]) * _SECONDS[found[2]] if found else None


def printable(text: str) -> str:
    """Recorded text must not be able to drive the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Indented columns; `align` has `<` or `>` for each."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    padded = (
        [f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)]
        for row in cells
    )
    return [("  " + "  ".join(row)).rstrip() for row in padded]


def write_csv(out: TextIO, fields: Sequence[str], rows: Iterable[Table]) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(fields)
    writer.writerows([_cell(field, row[field]) for field in fields] for row in rows)


def _cell(field: str, value: object) -> object:
    """A spreadsheet takes `=x`, `+x`, `-x` and `@x` for formulas, and `1-2` for a date."""
    if not isinstance(value, str) or field in ("time", "day", "last_used") or not value:
        return value
    return printable(value if value[0].isalpha() else f"'{value}")
