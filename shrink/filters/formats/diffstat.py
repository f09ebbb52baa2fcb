"""A diffstat without its padding."""

from __future__ import annotations

import re
from itertools import groupby

_ROW = r" (\S[^|]{0,1000}+)\| +(\d+(?: \+*-*)? ?|Bin(?: \d+ -> \d+ bytes)?|Unmerged)"
_TOTAL = r" \d+ files? changed"


def tightened(lines: list[str], may_be_unfinished: bool = False) -> list[str]:
    """Only its closing total tells a diffstat from a file's own table, unless `head` took that away."""
    if not any(line[:1] == " " and " | " in line for line in lines):
        return lines
    shown: list[str] = []
    for is_row, run in groupby(map(re.compile(_ROW).fullmatch, lines), bool):
        rows = list(run)
        end = len(shown) + len(rows)
        closed = re.match(_TOTAL, lines[end]) if end < len(lines) else may_be_unfinished
        shown += [_row(row) for row in rows if row] if is_row and closed else lines[len(shown) : end]
    return shown


def _row(row: re.Match[str]) -> str:
    count, _, bar = row[2].rstrip(" ").partition(" ")
    if bar[:1] == bar[-1:] and count.isdecimal():  # a bar of one sign only draws the count again
        bar = bar[:1]
    return f"{row[1].rstrip(' ')} | {count} {bar}".rstrip(" ")
