"""Splitting a log into records, and a record into its wording and its values.

A record is a line with a time, a level or a progress counter, plus the lines up to the next such line.
As in the Drain log parser, times, numbers and ids are masked first, and what is left tells the kinds of
record apart.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise

from shrink.filters import errors, marks

VALUE = "\0"  # stands for a value in a wording; a batch that holds one is never filtered
ROUTINE_LEVELS = ("INFO", "DEBUG", "TRACE", "=info", "=debug", "[info]", "[debug]")
REQUEST = r"(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S{1,500}(?: HTTP/\S{1,5})? "
STATUS = r'(?:status|status_code|statusCode|level)"?[=:] ?'

_LONGEST_COMPARED = 2000
_TIME_WITHIN = 120  # characters from the start of a line that is not JSON
_TIME = re.compile(r'\d\d:\d\d:\d\d(?:[.,]\d{1,9})?|(?<=":)\d{10,19}(?:\.\d+)?(?=[,}])')
_COUNTER = re.compile(r"[\[(](?:[A-Za-z]{1,12} )? {0,6}\d{1,9} ?/ ?\d{1,9}[\])]")
_LEVEL = re.compile(r"\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)[\]: ]")
_CODE = re.compile(rf"(?:{REQUEST}|{STATUS})(\d{{2,3}})\b")
# A number that is joined to a letter before it, as in E501, is a name.
_VALUE = re.compile(
    r"(?<![A-Za-z0-9])(?:[0-9a-fA-F]{8,}+(?:-[0-9a-fA-F]{4,12}){0,4}(?![.\w])|\d++(?:\.\d+)?[a-zA-Zµ%]{0,3})",
    re.ASCII,
)


_MOST_OF_A_SORT = 5
_FEWEST_TO_COMPARE = 6
_FAR_IN_SPREADS = 3  # Tukey's "far out": this many interquartile ranges beyond a quartile
_FAR_IN_STEPS = 10
_LARGE_COUNT = 10
_TREND = 0.9  # the share of steps that go one way
_MEASUREMENT = re.compile(r"(\d{1,15}(?:\.\d+)?)([a-zA-Zµ%]{0,3})")
_DURATION_UNITS = ("ns", "us", "µs", "ms", "s", "m", "min", "h")
_TIMING = re.compile(r'(?:_ms|duration|latency|elapsed|took|time)"?[=: ] ?$', re.IGNORECASE)
_QUOTED_MESSAGE = re.compile(
    r'\b(?:msg|message|event)"?[=:] ?"([^"]+)"|"((?:GET|POST|PUT|DELETE|HEAD) [^"]+" \d{3})'
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Record:
    """The lines from `start` up to `end`."""

    __slots__ = ("end", "message", "severity", "start")

    def __init__(self, start: int, message: str, severity: int) -> None:
        self.start, self.end = start, start + 1
        self.severity = severity  # of its worst line
        self.message = message  # the first line without its time; empty if the record must stay


def read(lines: list[str], surely_a_log: bool) -> list[Record]:
    """Unless it is `surely_a_log`, a line with a time might be data: it also needs a routine level."""
    records: list[Record] = []
    levels = errors.severities(lines)
    for number, line in enumerate(lines):
        message, level = _message(line, surely_a_log), levels.get(number, errors.FINE)
        if message is None and records:
            records[-1].end += 1
            records[-1].severity = max(records[-1].severity, level)
        else:
            records.append(
                Record(number, message if message and len(line) <= _LONGEST_COMPARED else "", level)
            )
    return records


def _message(line: str, surely_a_log: bool) -> str | None:
    """None for a line that continues a record."""
    if marks.is_mark(line):
        return ""
    is_json = line.startswith('{"')
    if time := _TIME.search(line, 0, _LONGEST_COMPARED if is_json else _TIME_WITHIN):
        if surely_a_log or (not is_json and any(level in line[:100] for level in ROUTINE_LEVELS)):
            return line[: time.start()] + line[time.end() :]
        return ""
    return line if _COUNTER.match(line) or (surely_a_log and _LEVEL.match(line)) else None


def by_wording(records: list[Record], lines: list[str]) -> dict[str, list[Record]]:
    """Further lines, a stack trace for instance, are part of the wording, so none is ever folded away."""
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record.message:
            groups["\n".join([wording(record.message), *lines[record.start + 1 : record.end]])].append(record)
    return groups


def wording(message: str) -> str:
    """The message with a mark for each value. A status code is never just a value, so it is repeated."""
    masked = " ".join(_VALUE.sub(VALUE, message).split())
    code = _CODE.search(message)
    return f"{masked} status={code[1]}" if code else masked


def values(message: str) -> list[str]:
    """One for each mark in the wording."""
    return _VALUE.findall(message)


class Column:
    """The values that one mark of a wording stands for, with the text on each side of the mark."""

    def __init__(self, values: list[str], before: str = "", after: str = "") -> None:
        self.values, self._before, self._after = values, before[-16:], after

    def is_duration(self) -> bool:
        by_unit = self._by_unit()
        units = (unit or self._after.lstrip().partition(" ")[0] for unit in by_unit or ())
        return by_unit is not None and (
            bool(_TIMING.search(self._before)) or all(unit in _DURATION_UNITS for unit in units)
        )

    def is_data(self) -> bool:
        """Whether the values say more than a constant, an id, a duration or a counter does."""
        by_unit = self._by_unit()
        if by_unit is None or len(set(self.values)) == 1 or self.is_duration():
            return False
        amounts = [amount for measured in by_unit.values() for amount, _ in measured]
        return not all(a.is_integer() and a <= b for a, b in pairwise(amounts))

    def telling(self, with_largest: bool = False) -> set[int]:
        """The positions of the values that differ from the rest in more than degree."""
        if len(set(self.values)) == 1:
            return set()
        found: set[int] = set()
        for measured in (self._by_unit() or {}).values():
            if len(measured) < _FEWEST_TO_COMPARE:  # a rare unit
                found.update(position for _, position in measured)
                continue
            found.update(_outliers(measured), _breaks(measured))
            if with_largest:
                found.add(max(measured)[1])
        return found

    def _by_unit(self) -> dict[str, list[tuple[float, int]]] | None:
        """Each amount with its position. None if the values are ids."""
        by_unit: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for position, value in enumerate(self.values):
            if value.isdigit():
                by_unit[""].append((float(value), position))
            elif measurement := _MEASUREMENT.fullmatch(value):
                by_unit[measurement[2]].append((float(measurement[1]), position))
            else:
                return None
        return by_unit


def _outliers(measured: list[tuple[float, int]]) -> list[int]:
    ordered = sorted(measured)
    low, median, high = (ordered[len(ordered) * quarter // 4][0] for quarter in (1, 2, 3))
    reach = (high - low) * _FAR_IN_SPREADS
    floor = (
        max(low - reach, 0.5) if median >= _LARGE_COUNT else low - reach
    )  # a zero is always far from large
    smallest = [position for amount, position in ordered[:_MOST_OF_A_SORT] if amount < floor]
    return smallest + [position for amount, position in ordered[-_MOST_OF_A_SORT:] if amount > high + reach]


def _breaks(measured: list[tuple[float, int]]) -> list[int]:
    """Both sides of each step that goes against a trend, and of a lasting change of level."""
    steps = sorted((b - a, i, j) for (a, i), (b, j) in pairwise(measured))
    rare = min(int(len(steps) * (1 - _TREND)) + 1, _MOST_OF_A_SORT)  # more breaks than this are a cycle
    found = []
    if steps[rare][0] >= 0:
        found += [step for step in steps[:_MOST_OF_A_SORT] if step[0] < 0]
    if steps[-rare - 1][0] <= 0:
        found += [step for step in steps[-_MOST_OF_A_SORT:] if step[0] > 0]
    fall, next_fall, rise = -steps[0][0], -steps[1][0], steps[-1][0]
    if fall > _FAR_IN_STEPS * max(next_fall, 0) and fall > 2 * rise:
        found.append(steps[0])
    return [position for _, i, j in found for position in (i, j)]


def gist(message: str, longest: int) -> str:
    """The words that tell a record's kind, without its date, level and source."""
    said = _QUOTED_MESSAGE.search(message)
    words = (said[1] or said[2]).split() if said else message.split()
    start = next((i for i, word in enumerate(words) if _is_a_plain_word(word)), 0)
    text = " ".join(words[start:]).replace('"', "")
    return text if len(text) <= longest else text[:longest].rpartition(" ")[0] or text[:longest]


def _is_a_plain_word(word: str) -> bool:
    return word.lstrip('"').isalpha() and not _LEVEL.match(word + " ") and word not in _MONTHS
