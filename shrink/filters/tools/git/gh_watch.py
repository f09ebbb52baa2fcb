"""`gh run watch` and `gh pr checks --watch` print their whole table again and again: show what changed."""

from __future__ import annotations

import re

from shrink.filters import errors
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.text import join, split

SHOWS_CHANGES = FOLLOWS = True
DELEGATES = True  # an error goes only if it has been shown, so there is nothing to guard

_REFRESHING = re.compile(r"Refreshing \w+ status every \d+ seconds?\. Press Ctrl\+C to quit\.")
# What a table has once: a run's title, or a check with its link.
_ONCE = re.compile(r"\S .+ · (\d+)|([^\t]+)\t[a-z]+\t[^\t]*\t([^\t]*)\t.*")
_JOB = re.compile(r"\S .+ \(ID (\d+)\)")
_AGE = "Triggered via "

Row = tuple[str, str]  # the id of the job whose step it is, if any, and the line


def reduce(text: str, job: Job) -> str:
    *earlier, latest = _tables(text) or [[]]
    known = {row for table in _tables(job.before)[-1:] for row in _rows(table)}
    if not job.may_cut or not any(map(_ONCE.fullmatch, latest)):
        return text
    passing = [line for table in earlier for line in table]
    said = {*latest, *(line for _, line in known)}
    # A job that was run again, or a complaint of gh's own, is in no later table.
    gone = [line for line in dict.fromkeys(passing) if line not in said and _is_trouble(line)]
    start = job.cut(passing, counted(len(earlier), "earlier table"), gone) if earlier else []
    if job.status is not None or not known:
        return join(start + latest)
    changed = _changes(latest, known)
    what = f"{counted(len(latest) - len(changed), 'line')}, unchanged"
    return join(gone + (job.cut(latest, what, changed) if changed else []))


def _is_trouble(line: str) -> bool:
    return line.lstrip().startswith("X ") or errors.severity(line) >= errors.TROUBLE


def _tables(text: str) -> list[list[str]]:
    tables: list[list[str]] = [[]]
    seen: set[object] = set()
    for line in split(text):
        is_start, once = _REFRESHING.fullmatch(line), _ONCE.fullmatch(line)
        if is_start or (once and once.groups() in seen):
            tables.append([])
            seen.clear()
        if once:
            seen.add(once.groups())
        if not is_start and (line or tables[-1]):
            tables[-1].append(line)
    return [table for table in tables if table]


def _rows(table: list[str]) -> list[Row]:
    rows, owner = [], ""
    for line in table:
        if not line.startswith(" "):
            owner = found[1] if (found := _JOB.fullmatch(line)) else ""
        rows.append((owner, line))
    return rows


def _changes(table: list[str], known: set[Row]) -> list[str]:
    """The new lines, with each step under its job."""
    rows = _rows(table)
    new = {row for row in rows if row not in known and not row[1].startswith(_AGE)}
    busy = {owner for owner, _ in new}
    return [line for owner, line in rows if (owner, line) in new or (owner in busy and _JOB.fullmatch(line))]
