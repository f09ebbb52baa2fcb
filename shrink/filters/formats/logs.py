"""Folding a log: records of one wording are counted, and those that differ in what matters stay."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import groupby

from shrink.filters import errors, marks
from shrink.filters.formats import log_records
from shrink.filters.formats.log_records import VALUE, Column, Record
from shrink.filters.job import Job
from shrink.filters.text import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


_FEWEST_ALIKE = 6
_LAST_RECORDS = 3
_AFTER_AN_ERROR = 2
_FEWEST_QUOTED, _LONGEST_QUOTE = 2, 50  # records, and characters
_MOST_STATES = 8  # a field with no more values than this is a state, such as an exit code, and not an id
_READABLE_SIZE = 8000

_COUNTED = re.compile(r"(\D{8,200} )(\d{1,9})(\b.{0,200})$")
_REFUSED_REQUEST = re.compile(r" status=4\d\d$")


_MOST_WORDS = 12
_WORD = re.compile(r"[^ ,]+")
_LABEL = re.compile(r'\{?"?([\w.-]{1,40})"?[=:]')
_DATA = re.compile(rf"[/@\d{VALUE}]")
_TELLING = ("msg", "message", "event", "action", "state", "status", "result", "outcome", "reason", "level")


class _Group:
    """Records of one wording, in order, and a column for each mark in the wording."""

    def __init__(self, wording: str, records: list[Record], columns: list[list[str]]) -> None:
        self.wording, self.records = wording, records
        around = wording.split(VALUE)
        self.columns = list(map(Column, columns, around, around[1:]))
        self.severity = max(record.severity for record in records)


class _Choice:
    """By first line: the records to hide, and how many the first of each group stands for."""

    def __init__(self) -> None:
        self.groups: dict[int, tuple[int, int]] = {}  # the first line of a record's group, and its severity
        self.hidden: set[int] = set()
        self.totals: dict[int, int] = {}

    def fold(self, group: _Group, every_warning: bool) -> None:
        shown = _telling(group, every_warning)
        own = (group.records[0].start, group.severity)
        self.groups.update((record.start, own) for record in group.records)
        self.hidden.update(record.start for i, record in enumerate(group.records) if i not in shown)
        if len(shown) < len(group.records):
            self.totals[own[0]] = len(group.records)


def fold(lines: list[str], job: Job, surely_a_log: bool = True) -> list[str]:
    if not job.may_cut:
        return lines
    return _fold_log(lines, job) if surely_a_log else _fold_chatter(lines, job)


def fold_counting(lines: list[str], job: Job) -> list[str]:
    """Cut the middle of each run of lines that differ only in a number that goes up by one."""
    shown: list[str] = []
    for _, each in groupby(enumerate(lines), lambda pair: _counter_of(*pair)):
        run = [line for _, line in each]
        is_long = len(run) >= _FEWEST_ALIKE and errors.severity(run[0]) < errors.TROUBLE
        shown += [run[0], *job.cut(run[1:-1], f"{len(run) - 2} similar"), run[-1]] if is_long else run
    return shown


def _counter_of(place: int, line: str) -> object:
    """The same for the lines of one run."""
    found = _COUNTED.match(line)
    return (found[1], int(found[2]) - place, found[3]) if found and not marks.is_mark(line) else place


def _fold_log(lines: list[str], job: Job) -> list[str]:
    records = log_records.read(lines, surely_a_log=True)
    by_wording = log_records.by_wording(records, lines)
    few = sum(len(lines[alike[0].start]) * min(len(alike), _FEWEST_ALIKE) for alike in by_wording.values())
    choice = _Choice()
    for group in _merged(by_wording) if few > _READABLE_SIZE else _groups(by_wording):
        for part in _by_state(group):
            choice.fold(part, every_warning=False)
    choice.hidden -= _after_errors(by_wording, records)
    return _without(lines, records, choice, job)


def _fold_chatter(lines: list[str], job: Job) -> list[str]:
    """Fold the progress and routine log lines in any output. Lines with results in them need `aggressive`."""
    text = join(lines)
    if not any(clue in text for clue in ("\n[", "\n(", *log_records.ROUTINE_LEVELS)):
        return lines
    records = log_records.read(lines, surely_a_log=False)
    choice = _Choice()
    for group in _groups(log_records.by_wording(records, lines)):
        for part in _by_state(group):
            if job.aggressive or not any(column.is_data() for column in part.columns):
                choice.fold(part, every_warning=True)
    return _without(lines, records, choice, job)


def _groups(by_wording: dict[str, list[Record]]) -> Iterator[_Group]:
    """One at a time, since the values take more memory than the log."""
    for wording, records in by_wording.items():
        if len(records) >= _FEWEST_ALIKE:
            yield _Group(wording, records, _columns(log_records.values(each.message) for each in records))


def _columns(rows: Iterable[list[str]]) -> list[list[str]]:
    """Equal values share one string."""
    shared: dict[str, str] = {}
    return list(map(list, zip(*(tuple(map(shared.setdefault, row, row)) for row in rows), strict=True)))


def _merged(by_wording: dict[str, list[Record]]) -> Iterator[_Group]:
    """The groups, with routine records that differ in ids of other kinds as one."""

    general = _generalise([wording for wording, alike in by_wording.items() if _is_routine(wording, alike)])
    yield from _groups({wording: each for wording, each in by_wording.items() if wording not in general})
    members: dict[str, list[tuple[Record, list[int]]]] = defaultdict(list)
    for wording, (common, places) in general.items():
        members[common] += [(record, places) for record in by_wording[wording]]
    for common, alike in members.items():
        alike.sort(key=lambda member: member[0].start)
        rows = (list(map(log_records.values(record.message).__getitem__, places)) for record, places in alike)
        yield _Group(common, [record for record, _ in alike], _columns(rows))


def _is_routine(wording: str, alike: list[Record]) -> bool:
    return "\n" not in wording and alike[0].severity == errors.FINE and not _REFUSED_REQUEST.search(wording)


def _by_state(group: _Group) -> Iterator[_Group]:
    """The parts of a group that agree in every state and are large enough to fold."""
    most = min(_MOST_STATES, len(group.records) // 3)
    columns = [column.values for column in group.columns]
    states = [values for values in columns if values[0].isdigit() and 1 < len(set(values)) <= most]
    if not states:
        yield from [group] if len(group.records) >= _FEWEST_ALIKE else []
        return
    parts: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for i, state in enumerate(zip(*states, strict=True)):
        parts[state].append(i)
    for part in parts.values():
        if len(part) >= _FEWEST_ALIKE:
            records = [group.records[i] for i in part]
            yield _Group(group.wording, records, [[values[i] for i in part] for values in columns])


def _telling(group: _Group, every_warning: bool) -> set[int]:
    """The positions of the records that stand for a group: its ends, odd values and distinct errors."""
    shown = {0, len(group.records) - 1}
    for column in group.columns:
        shown |= column.telling(with_largest=group.severity == errors.WARNING)
    if group.severity >= (errors.WARNING if every_warning else errors.TROUBLE):
        shown.update(_firsts([column for column in group.columns if not column.is_duration()]))
    return shown


def _firsts(columns: list[Column]) -> list[int]:
    """Where each distinct row of the columns first appears."""
    firsts: dict[tuple[str, ...], int] = {}
    for i, row in enumerate(zip(*(column.values for column in columns), strict=True)):
        firsts.setdefault(row, i)
    return list(firsts.values())


def _after_errors(by_wording: dict[str, list[Record]], records: list[Record]) -> set[int]:
    """The records just after a rare error, which may be the rest of its report."""
    rare = {
        each[0].start for each in by_wording.values() if len(each) == 1 and each[0].severity >= errors.TROUBLE
    }
    following = (
        records[i + 1 : i + 1 + _AFTER_AN_ERROR] for i, each in enumerate(records) if each.start in rare
    )
    return {record.start for run in following for record in run}


def _without(lines: list[str], records: list[Record], choice: _Choice, job: Job) -> list[str]:
    choice.hidden.difference_update(record.start for record in records[-_LAST_RECORDS:])
    if not choice.hidden:
        return lines
    shown: list[str] = []
    done, previous = 0, -1
    for hidden, each in groupby(records, lambda record: record.start in choice.hidden):
        run = list(each)
        if hidden:
            start, end = run[0].start, run[-1].end
            groups = Counter(choice.groups[record.start] for record in run)
            what = _described(run, list(groups) == [choice.groups.get(previous)], groups, choice, lines)
            has_errors = len(groups) > 1 and any(severity == errors.ERROR for _, severity in groups)
            pays = len(run) > _FEWEST_QUOTED or what.endswith(" similar")
            shown += (
                lines[done:start] + job.cut(lines[start:end], what, errors=has_errors)
                if pays
                else lines[done:end]
            )
            previous = -1
            done = end
            continue
        previous = run[-1].start
        for start in (record.start for record in run if record.start in choice.totals):
            if not lines[start].startswith("{"):  # JSON stays valid
                shown += [*lines[done:start], lines[start] + marks.first_of(choice.totals[start])]
                done = start + 1
    return shown + lines[done:]


def _described(
    run: list[Record],
    like_the_last: bool,
    groups: Counter[tuple[int, int]],
    choice: _Choice,
    lines: list[str],
) -> str:
    """ "Similar" is said only of records like the one above. Otherwise the most common is quoted."""
    count = marks.lines_behind(lines[run[0].start : run[-1].end])
    if like_the_last:
        return f"{count} similar"
    commonest = groups.most_common(1)[0][0]
    message = next(record.message for record in run if choice.groups[record.start] == commonest)
    quote = log_records.gist(message, _LONGEST_QUOTE)
    others = f" and {marks.counted(len(groups) - 1, 'other kind')}" if len(groups) > 1 else ""
    return f'{count} like "{quote}"{others}'


def _generalise(wordings: list[str]) -> dict[str, tuple[str, list[int]]]:
    """For each wording, itself without such fields, and the places of the values that it still has."""
    outlines: dict[str, str] = {}
    kinds: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for wording in wordings:
        words = _WORD.findall(wording)
        outlines.update((word, _outline(word)) for word in words if word not in outlines)
        kinds.setdefault(tuple(map(outlines.__getitem__, words)), {})[wording] = words
    general: dict[str, tuple[str, list[int]]] = {}
    for outline, kind in kinds.items():
        varied = [len(set(column)) > _MOST_WORDS for column in zip(*kind.values(), strict=True)]
        if any(varied):
            general.update((wording, _without_ids(words, outline, varied)) for wording, words in kind.items())
    return general


def _outline(word: str) -> str:
    """What lines of one kind have in common at this word. Plain words are never fields."""
    if label := _LABEL.match(word):
        return word if label[1].lower() in _TELLING else label[0]
    return "*" if _DATA.search(word) else word


def _without_ids(words: list[str], outline: tuple[str, ...], varied: list[bool]) -> tuple[str, list[int]]:
    kept: list[str] = []
    places: list[int] = []
    place = 0
    for word, common, is_id in zip(words, outline, varied, strict=True):
        count = word.count(VALUE)
        kept.append(common if is_id else word)
        if count and not is_id:
            places += range(place, place + count)
        place += count
    return " ".join(kept), places
