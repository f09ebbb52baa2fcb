"""Numbers and tables as the reports print them."""

from collections.abc import Sequence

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


def printable(text: str) -> str:
    """Recorded text must not be able to drive the terminal."""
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
