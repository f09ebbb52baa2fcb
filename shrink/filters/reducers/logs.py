"""Logs: records that differ only in times and ids are counted. Rare ones, errors and the end stay."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from shrink.filters.job import Job
from shrink.filters.reducers.log_records import REQUEST, ROUTINE_LEVELS, STATUS, VALUE, Records
from shrink.filters.reducers.text import join, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # The first line of each record, and the values in it.
    Group = tuple[list[int], list[tuple[str, ...]]]

_FEWEST_ALIKE = 6
_LAST_RECORDS = 3
_MOST_ERRORS_ALIKE = 20
_MOST_STATES = 8  # a field with no more values than this is a state, such as an exit code, and not an id
_MOST_OUTLIERS = 5
_OUTLIER_FACTOR = 10
_READABLE_SIZE = 8000

_ERROR = re.compile(
    r"(?<![a-z])err|error|fail|fatal|panic|exception|crit|severe|denied|refused|abort|killed|timed out|cannot"
    r'|unable|^[ef]\d{4} |"level":[56]0'
)
_FAILED_REQUEST = re.compile(rf"(?:{REQUEST}|{STATUS})([45]\d\d)\b")
_TIMING = re.compile(r'(?:_ms|duration|latency|elapsed|took|time)"?[=: ] ?$', re.IGNORECASE)


def fold(text: str, job: Job, surely_a_log: bool = True) -> str:
    """Unless it is `surely_a_log`, a line with a time might be data: it also needs a routine level."""
    if not job.may_cut or not text or not (surely_a_log or _may_be_a_log(text)):
        return text
    records = Records(text, split(text), surely_a_log)
    groups = {wording: (starts, records.values(starts)) for wording, starts in records.by_wording().items()}
    kept, totals = _choose(groups, records, surely_a_log)
    if surely_a_log and sum(len(records.lines[start]) for start in kept) > _READABLE_SIZE:
        kept, totals = _choose(_merged(groups), records, surely_a_log)
    return join(_without(records, kept, totals, job)) if totals else text


def _may_be_a_log(text: str) -> bool:
    return "\n[" in text or "\n(" in text or any(level in text for level in ROUTINE_LEVELS)


def _choose(
    groups: dict[str, Group], records: Records, surely_a_log: bool
) -> tuple[set[int], dict[int, int]]:
    """The records to show, and how many the first of each folded group stands for."""
    kept = set(records.starts)
    totals: dict[int, int] = {}
    for wording, group in groups.items():
        for starts, columns in _by_state(group):
            kept.difference_update(starts)
            kept.update(starts[i] for i in _telling(wording, columns, surely_a_log))
            totals[starts[0]] = len(starts)
    kept.update(records.starts[-_LAST_RECORDS:])
    return kept, totals


def _merged(groups: dict[str, Group]) -> dict[str, Group]:
    """Routine records that differ in ids of other kinds, as one group."""
    from shrink.filters.reducers.log_fields import generalise

    general = generalise([wording for wording in groups if _is_routine(wording)])
    merged: dict[str, Group] = defaultdict(lambda: ([], []))
    for wording, (starts, rows) in groups.items():
        if wording in general:
            wording, places = general[wording]
            wording, rows = wording + "\n", [(*map(row.__getitem__, places), "") for row in rows]
        merged[wording][0].extend(starts)
        merged[wording][1].extend(rows)
    return merged


def _is_routine(wording: str) -> bool:
    lowered = wording.lower()
    return not (
        "\n" in wording or _is_warning(lowered) or _ERROR.search(lowered) or _FAILED_REQUEST.search(wording)
    )


def _is_warning(lowered: str) -> bool:
    return "warn" in lowered or '"level":40' in lowered


def _by_state(group: Group) -> Iterator[tuple[list[int], list[tuple[str, ...]]]]:
    """The parts of a group that share states and are worth folding: in order, with columns of values."""
    starts, rows = group
    if len(starts) < _FEWEST_ALIKE:
        return
    if starts != sorted(starts):
        rows = [row for _, row in sorted(zip(starts, rows, strict=True))]
        starts = sorted(starts)
    columns = list(zip(*rows, strict=True))
    most = min(_MOST_STATES, len(starts) // 3)
    states = [column for column in columns if column[0].isdigit() and 1 < len(set(column)) <= most]
    if not states:
        yield starts, columns
        return
    parts: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for i, state in enumerate(zip(*states, strict=True)):
        parts[state].append(i)
    for part in parts.values():
        if len(part) >= _FEWEST_ALIKE:
            yield [starts[i] for i in part], list(zip(*(rows[i] for i in part), strict=True))


def _telling(wording: str, columns: list[tuple[str, ...]], surely_a_log: bool) -> set[int]:
    """The places of the records that stand for their group: its ends, its outliers, each distinct error."""
    kept = {0, len(columns[0]) - 1}
    lowered = wording.lower()
    warning = _is_warning(lowered)
    failed = _FAILED_REQUEST.search(wording)
    if _ERROR.search(lowered) or (failed and failed[1] >= "500") or (warning and not surely_a_log):
        earliest: dict[tuple[str, ...], int] = {}
        for i, row in enumerate(zip(*columns, strict=True)):
            earliest.setdefault(row, i)
        kept.update(list(earliest.values())[: _MOST_ERRORS_ALIKE if surely_a_log else None])
    words = wording.split(VALUE)
    for column, before, after in zip(columns, words, words[1:], strict=False):
        has_unit = not column[0].isdigit() or after.startswith(" ms") or _TIMING.search(before[-12:])
        if has_unit and _amount(column[0]) is not None:
            kept.update(map(column.index, _largest(column, 1 if warning else _OUTLIER_FACTOR)))
    return kept


def _amount(value: str) -> float | None:
    """The number in a measurement such as `43ms`; None for an id."""
    number = value.rstrip("%µsmnuhkKMGiBb")
    return float(number) if number.replace(".", "", 1).isdecimal() else None


def _largest(column: tuple[str, ...], factor: int) -> list[str]:
    """The measurements that are far above the median, or in a rare unit."""
    by_unit: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for value, count in Counter(column).items():
        if (amount := _amount(value)) is not None:
            by_unit[value.lstrip("0123456789.")] += [(amount, value)] * count
    found = []
    most = 1 if factor == 1 else _MOST_OUTLIERS
    for amounts in by_unit.values():
        amounts.sort()
        limit = amounts[len(amounts) // 2][0] * factor if len(amounts) > _MOST_OUTLIERS else -1
        found += [value for amount, value in amounts[-most:] if amount > limit]
    return found


def _without(records: Records, kept: set[int], totals: dict[int, int], job: Job) -> list[str]:
    ends = dict(zip(records.starts, records.ends, strict=True))
    lines = records.lines
    shown: list[str] = []
    done = 0
    for start in sorted(kept):
        if start > done:
            shown += job.cut(lines[done:start], f"{start - done} similar")
        done = ends[start]
        count = f" [1st of {totals[start]} alike]" if start in totals else ""
        shown += [lines[start] + count, *lines[start + 1 : done]]
    return shown
