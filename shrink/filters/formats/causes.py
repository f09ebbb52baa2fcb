"""Many failures, by cause: a table of counts, one whole example of each, what differs, then names."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby

from shrink.filters import blocks, errors, marks
from shrink.filters.blocks import EXAMPLE, NAME, VERDICT, Block, lines_of
from shrink.filters.formats.failures import DETAIL, OWN, Failure, Part, names, report
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.text import size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Quoted text, and words with a digit or a slash: values, ids, paths and URLs.
_VALUE = re.compile(r"""'[^'\n]{0,500}'|"[^"\n]{0,500}"|`[^`\n]{0,500}`|(?<![^\s(=])[^\s\d/]*+[\d/]\S*+""")
_ASSERTION = re.compile(r"assert|expect", re.IGNORECASE)
_TABLE_FROM = 10  # failures
_TABLE_ROWS = 12
_WIDESPREAD = 3  # failures with one error, which make it one cause wherever it was raised
_VARIANT_BYTES = 1500  # for each cause, on reports that differ from one above only in values
_TERSE_FROM = 8000  # bytes of reports, past which one example stands for each cause
_SHORT_MESSAGE = 100


def fold(failures: list[Failure], job: Job) -> list[Block]:
    """The reports, by cause where there are several."""
    if len(failures) < 2 or not job.may_cut:
        return [block for failure in failures for block in failure.blocks()]
    if job.status is None:  # the last report may be incomplete, so it cannot be called the same
        return _write(failures[:-1], job) + failures[-1].blocks()
    return _write(failures, job)


def fold_reports(
    lines: list[str],
    job: Job,
    title_size: Callable[[list[str], int], int],
    ends: Callable[[list[str], int], object],
    parse: Callable[[list[str], list[str], Job], Failure],
    between: Callable[[list[str], Job], list[str]],
) -> list[Block]:
    """Fold each run of reports. A report runs from its title to the next title, or to a line that `ends` it.

    `title_size` gives the number of title lines at a position, 0 for none. Other text goes through `between`,
    and a run goes on where that leaves nothing.
    """
    folded: list[Block] = []
    run: list[Failure] = []
    title: list[str] = []
    start = i = 0
    while i <= len(lines):
        is_last = i == len(lines)
        size = 0 if is_last else title_size(lines, i)
        if size or is_last or (title and ends(lines, i)):
            other = [] if title or start == i else between(lines[start:i], job)
            if title:
                run.append(parse(title, lines[start:i], job))
            if other or is_last:
                folded += [*fold(run, job), Block(other)]
                run = []
            title, start = lines[i : i + size], i + size
        i += size or 1
    return folded


def _write(failures: list[Failure], job: Job) -> list[Block]:
    groups, table = _by_cause(failures), _table(_by_wording(failures))
    if table:
        groups.sort(key=len, reverse=True)
    shown = [block for group in groups for block in _group(group, job)]
    if table and size_of(lines_of(shown)) > _TERSE_FROM:
        groups = sorted(_by_cause(failures, terse=True), key=len, reverse=True)
        shown = [block for group in groups for block in _group(group, job, terse=True)]
    _say_each_message_once(shown)
    whole = sum(size_of(failure.lines()) for failure in failures) if table else 0
    return [Block(table, worth=VERDICT), *shown] if size_of(table + lines_of(shown)) < whole else shown


def _say_each_message_once(shown: list[Block]) -> None:
    """Where room is short, a report that would only repeat a message gives way to more names."""
    said: set[str] = set()
    for block in shown:
        if block.short and block.short[0] in said:
            block.short, block.worth = None, blocks.DETAIL
        said.update(block.short or ())


def _shape(text: str) -> str:
    return _VALUE.sub("", text)


def _by_cause(failures: list[Failure], terse: bool = False) -> list[list[Failure]]:
    """Two assertions may well say the same for different reasons, so only `terse` joins those."""
    places: dict[str, list[str]] = {}
    for failure in failures:
        places.setdefault(failure.message, []).append(failure.place)
    widespread = {
        message
        for message, found in places.items()
        if message and len(found) >= _WIDESPREAD and len(set(found)) > 1
        if terse or not _ASSERTION.search(message)
    }
    groups: dict[object, list[Failure]] = {}
    for failure in failures:
        key: object = failure
        if failure.message in widespread:
            key = failure.message
        elif failure.place:
            key = (failure.place, _shape(failure.headline).strip().partition(" ")[0])
        elif failure.parts:
            key = ("", _shape(failure.headline) or failure.essence())
        groups.setdefault(key, []).append(failure)
    return list(groups.values())


def _by_wording(failures: list[Failure]) -> list[list[Failure]]:
    rows: dict[str, list[Failure]] = {}
    for failure in failures:
        if failure.message:
            rows.setdefault(_shape(failure.headline), []).append(failure)
    return sorted(rows.values(), key=len, reverse=True)


def _table(rows: list[list[Failure]]) -> list[str]:
    total = sum(map(len, rows))
    shared = [row for row in rows[:_TABLE_ROWS] if len(row) > 1]
    if total < _TABLE_FROM or not shared:
        return []
    table = [f"[{total} failure reports, by message]"]
    for row in shared:
        is_same = all(failure.headline == row[0].headline for failure in row)
        places = Counter(failure.place for failure in row)
        where = f" ({len(places)} places)" if len(places) > 1 else ""
        table.append(f"  {len(row)} {'times' if is_same else 'like'}{where}: {row[0].headline}")
    others = total - sum(map(len, shared))
    return [*table, f"  {counted(others, 'other')}"] if others else table


def _group(group: list[Failure], job: Job, terse: bool = False) -> list[Block]:
    """Tests with the same report are named together above one copy of it.

    In `terse` form, a later report is shown only if it has a new message or a new line of trouble.
    """
    first, *others = group
    if not others:
        return first.blocks()
    alike = {first.essence(): [first]}
    for other in others:
        alike.setdefault(other.essence(), []).append(other)
    shown: list[Block] = []
    unshown: list[Failure] = []
    seen: set[Part] = set()
    wordings: set[object] = set()
    previous: list[Part] = []
    spent = 0
    for same in alike.values():
        wording = _wordings(same[0], terse)
        is_known = bool(seen) and wording <= wordings
        if is_known and (terse or spent > _VARIANT_BYTES):
            unshown += same
            continue
        body = _variant(same[0].parts, seen, previous) if seen else first.lines()[len(first.title) :]
        spent += size_of(body) if is_known else 0
        titles = [line for failure in same for line in failure.title]
        shown += report(titles, body, blocks.DETAIL if is_known else EXAMPLE, same[0].headline)
        previous = same[0].parts
        seen.update(previous)
        wordings |= wording
    whole = [line for failure in group for line in failure.lines()]
    named = [line for failure in unshown for line in _name(failure, first.place)]
    named = _under_prefixes(named) if terse else named
    what = (
        f"{counted(len(unshown), 'report')} like that, of:"
        if unshown
        else f"repeats in these {len(group)} failures"
    )
    folded = job.cut(whole, what, lines_of(shown) + named)
    if folded is whole:
        return [block for failure in group for block in failure.blocks()]
    return [*shown, Block(folded[-1:], shown[-1].heading, NAME if unshown else ""), *names(named)]


def _wordings(failure: Failure, terse: bool) -> set[object]:
    own = [line for kind, part in failure.parts if kind == OWN for line in part]
    if terse:
        return {
            _shape(failure.message),
            *(_shape(own[i]) for i, level in errors.severities(own).items() if level >= errors.TROUBLE),
        }
    return {(failure.place, _shape("\n".join(own)))}


def _name(failure: Failure, known_place: str) -> list[str]:
    return failure.title if failure.place == known_place else [*failure.title, f"  at {failure.place}"]


def _under_prefixes(ids: list[str]) -> list[str]:
    """Many ids of the form `file::Class::test` stand under what they share."""
    lines: list[str] = []
    for prefix, group in groupby(ids, lambda name: name.partition("[")[0].rpartition("::")[0]):
        run = list(group)
        is_many = prefix and len(run) >= _TABLE_FROM
        lines += [f"{prefix}::", *(" " + name[len(prefix) + 2 :] for name in run)] if is_many else run
    return lines


def _variant(parts: list[Part], seen: set[Part], previous: list[Part]) -> list[str]:
    """What is new in a report. A gap inside is marked, or it would read as a call that never happened."""
    lines: list[str] = []
    gap: list[str] = []
    hides_message = False
    for part in (*parts, (OWN, ())):
        kind, text = part
        if kind == OWN:
            is_needless = part in previous and size_of(list(text)) > _SHORT_MESSAGE
        else:
            is_needless = part in seen or kind == DETAIL
        if is_needless:
            gap += text
            hides_message = hides_message or kind == OWN
            continue
        if hides_message or (lines and text):
            lines += min(gap, [marks.gap(marks.lines_behind(gap))], key=size_of)
        lines += text
        gap, hides_message = [], False
    return lines
