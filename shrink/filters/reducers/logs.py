"""Logs: records that differ only in times and ids are counted. Rare ones, errors and the end stay.

A record is a line with a time or a progress counter, plus the lines up to the next such line. Those
further lines, a stack trace for instance, are compared exactly, so an unknown line is never folded away.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.text import join, split

_FEWEST_ALIKE = 6
_LAST_RECORDS = 3
_MOST_ERRORS_ALIKE = 20
_MOST_STATES = 8  # a field with no more values than this is a state, such as an exit code, and not an id
_MOST_OUTLIERS = 5
_OUTLIER_FACTOR = 10
_LONGEST_COMPARED = 2000

_TIME = re.compile(r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?")
_COUNTER = re.compile(r"[\[(](?:[A-Za-z]{1,12} )? {0,6}\d{1,9} ?/ ?\d{1,9}[\])]")
_VALUE = re.compile(
    r"(?<!\w)((?=[a-f]{0,16}\d)[0-9a-f]{8,64}(?:-[0-9a-f]{4,12}){0,4}(?!\w)|\d+(?:\.\d+)?[a-zA-Zµ%]{0,3})"
)
_ERROR = re.compile(
    r"err|fail|fatal|panic|exception|crit|severe|denied|refused|abort|killed|timed out|cannot|unable"
    r"|^[ef]\d{4} "
)
_FAILED_REQUEST = re.compile(r'(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S+(?: HTTP/[\d.]+"?)? ([45]\d\d)\b')
_ROUTINE_LEVELS = ("INFO", "DEBUG", "TRACE", "=info", "=debug", "[info]", "[debug]")


class _Record:
    __slots__ = ("lines", "message", "values")

    def __init__(self, line: str, message: str | None) -> None:
        self.lines = [line]
        self.message = message  # the first line without its time; None for a record that must stay
        self.values: list[str] = []


def fold(text: str, job: Job, surely_a_log: bool = True) -> str:
    """Unless it is `surely_a_log`, a line with a time might be data: it also needs a routine level."""
    if not job.may_cut or not (surely_a_log or _may_be_a_log(text)):
        return text
    records = _records(split(text), surely_a_log)
    spare: set[_Record] = set()
    totals: dict[_Record, int] = {}
    for group in _groups(records):
        if len(group) >= _FEWEST_ALIKE:
            spare.update(set(group) - _telling(group, surely_a_log))
            totals[group[0]] = len(group)
    spare.difference_update(records[-_LAST_RECORDS:])
    return join(_without(records, spare, totals, job)) if spare else text


def _may_be_a_log(text: str) -> bool:
    return "\n[" in text or "\n(" in text or any(level in text for level in _ROUTINE_LEVELS)


def _records(lines: list[str], surely_a_log: bool) -> list[_Record]:
    records: list[_Record] = []
    for line in lines:
        time = _TIME.search(line, 0, 80)
        if time and (surely_a_log or any(level in line[:100] for level in _ROUTINE_LEVELS)):
            message = line[: time.start()] + line[time.end() :]
            records.append(_Record(line, message if len(line) <= _LONGEST_COMPARED else None))
        elif _COUNTER.match(line):
            records.append(_Record(line, line if len(line) <= _LONGEST_COMPARED else None))
        elif records and not time:
            records[-1].lines.append(line)
        else:
            records.append(_Record(line, None))
    return records


def _groups(records: list[_Record]) -> list[list[_Record]]:
    """Records with the same wording and the same states, each group in its original order."""
    by_wording: dict[tuple[str, ...], list[_Record]] = defaultdict(list)
    for record in records:
        if record.message is not None:
            parts = _VALUE.split(record.message)
            record.values = parts[1::2]
            failed = _FAILED_REQUEST.search(record.message)
            wording = " ".join("#".join(parts[::2]).split())
            key = (wording, str(len(parts)), failed[1] if failed else "", *record.lines[1:])
            by_wording[key].append(record)
    return [part for group in by_wording.values() for part in _by_state(group)]


def _by_state(group: list[_Record]) -> list[list[_Record]]:
    most = min(_MOST_STATES, len(group) // 3)
    states = [
        place
        for place, column in enumerate(zip(*(record.values for record in group), strict=True))
        if column[0].isdigit() and 1 < len(set(column)) <= most
    ]
    if not states:
        return [group]
    parts: dict[tuple[str, ...], list[_Record]] = defaultdict(list)
    for record in group:
        parts[tuple(record.values[place] for place in states)].append(record)
    return list(parts.values())


def _telling(group: list[_Record], surely_a_log: bool) -> set[_Record]:
    """The records that stand for their group: its ends, its outliers, and each distinct error."""
    kept = {group[0], group[-1]}
    first = "\n".join(group[0].lines)
    warning = "warn" in first.lower()
    failed = _FAILED_REQUEST.search(first)
    if _ERROR.search(first.lower()) or (failed and failed[1] >= "500") or (warning and not surely_a_log):
        distinct = list({record.message: record for record in reversed(group)}.values())
        earliest = sorted(distinct, key={record: i for i, record in enumerate(group)}.__getitem__)
        kept.update(earliest[:_MOST_ERRORS_ALIKE] if surely_a_log else earliest)
    for place, value in enumerate(group[0].values):
        if _amount(value) is not None and not value.isdigit():
            kept.update(_largest(group, place, 1 if warning else _OUTLIER_FACTOR))
    return kept


def _amount(value: str) -> float | None:
    """The number in a measurement such as `43ms`; None for an id."""
    number = value.rstrip("%µsmnuhkKMGiBb")
    return float(number) if number.replace(".", "", 1).isdecimal() else None


def _largest(group: list[_Record], place: int, factor: int) -> list[_Record]:
    """The records whose measurement at `place` is far above the median, or is in a rare unit."""
    by_unit: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for i, record in enumerate(group):
        value = record.values[place]
        if (amount := _amount(value)) is not None:
            by_unit[value.lstrip("0123456789.")].append((amount, i))
    found = []
    most = 1 if factor == 1 else _MOST_OUTLIERS
    for amounts in by_unit.values():
        amounts.sort()
        limit = amounts[len(amounts) // 2][0] * factor if len(amounts) > _MOST_OUTLIERS else -1
        found += [group[i] for amount, i in amounts[-most:] if amount > limit]
    return found


def _without(records: list[_Record], spare: set[_Record], totals: dict[_Record, int], job: Job) -> list[str]:
    shown: list[str] = []
    for is_spare, run in groupby(records, spare.__contains__):
        if is_spare:
            lines = [line for record in run for line in record.lines]
            shown += job.cut(lines, f"{len(lines)} similar")
            continue
        for record in run:
            count = f" [1st of {totals[record]} alike]" if record in totals else ""
            shown += [record.lines[0] + count, *record.lines[1:]]
    return shown
