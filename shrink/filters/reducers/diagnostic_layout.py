"""Writing diagnostics with each path and each message once, and every place.

src/cart.ts: error:                  a file, and the severity when all share it
 4:56, 9:3 TS2339: No such property
  | total += item.cents              the source at that place
Missing semicolon                    a message that many files have
 src/a.ts:1:13, 3:22
 src/b.ts:7:2
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers.diagnostics import Diagnostic, Item, only_diagnostics
from shrink.filters.reducers.excerpts import OWN_LINE, Context, Excerpt
from shrink.filters.reducers.stacks import counted
from shrink.filters.reducers.text import join

_SEVERITIES = ("error: ", "error ", "warning: ", "warning ")
_NAMES_AND_NUMBERS = r"[`‘'\"][^`’'\"]*[`’'\"]|\d+"
# How many diagnostics of one kind may each show their source. Past that, only the first does.
_MANY_ERRORS = 10
_MANY_OTHERS = 3


def write(items: list[Item], job: Job) -> str:
    end = max((i + 1 for i, item in enumerate(items) if isinstance(item, Diagnostic)), default=0)
    report, summary = items[:end], [item for item in items[end:] if isinstance(item, str)]
    lines = _layout(report)
    if count := _trim(only_diagnostics(report), job):
        lines = job.cut(
            lines, counted(count, "detail line" if job.aggressive else "source line"), _layout(report)
        )
    return join(lines + summary)


def _trim(diagnostics: list[Diagnostic], job: Job) -> int:
    """Take out the lines that this level cuts, and count them."""
    quoting = [
        each for each in diagnostics if each.body and (job.aggressive or Excerpt in map(type, each.body))
    ]
    bulk = set(quoting) if job.aggressive else _many_alike(quoting)
    count = 0
    for each in diagnostics:
        unwanted = Excerpt if each in bulk else Context
        body = [line for line in each.body if not isinstance(line, unwanted)]
        if job.aggressive and each.message.startswith("warning"):
            body = [line for line in body if not line.startswith("  note: ")]
        count += len(each.body) - len(body)
        each.body = body
    return count


def _many_alike(diagnostics: list[Diagnostic]) -> set[Diagnostic]:
    kinds: dict[str, list[Diagnostic]] = {}
    for each in diagnostics if len(diagnostics) > _MANY_OTHERS else ():
        kinds.setdefault(re.sub(_NAMES_AND_NUMBERS, "", each.message[:200]), []).append(each)
    return {
        each
        for kind, alike in kinds.items()
        if len(alike) > (_MANY_ERRORS if kind.startswith("error") else _MANY_OTHERS)
        for each in alike[1:]
    }


def _layout(items: list[Item]) -> list[str]:
    lines: list[str] = []
    run: list[Diagnostic] = []
    for item in (*items, ""):
        if isinstance(item, Diagnostic):
            run.append(item)
            continue
        if run:
            above = lines[-1] if lines else ""
            by_file = _by_file(run, above)
            lines += min(by_file, _by_message(run, above) or by_file, key=lambda each: sum(map(len, each)))
            run = []
        lines.append(item)
    return lines[:-1]


def _by_message(run: list[Diagnostic], above: str) -> list[str]:
    """List the messages that several files share after the rest. Empty when there are none."""
    alike: dict[tuple[str, ...], list[Diagnostic]] = {}
    for each in run:
        if each.movable:
            alike.setdefault((each.message, *each.body), []).append(each)
    shared = [group for group in alike.values() if len(group) > 2 and group[0].path != group[-1].path]
    if not shared:
        return []
    moved = {each for group in shared for each in group}
    last = [] if run[-1].movable else run[-1:]
    lines = _by_file([each for each in run if each not in moved and each not in last], above)
    for group in shared:
        lines.append(group[0].message)
        lines += [f" {path}:{_places(list(same))}" for path, same in groupby(group, lambda each: each.path)]
        lines += group[0].body
    return lines + _by_file(last, "")


def _by_file(run: list[Diagnostic], above: str) -> list[str]:
    alike: dict[object, list[Diagnostic]] = {}
    for each in run:
        alike.setdefault((each.path, each.message, *each.body) if each.movable else each, []).append(each)
    lines: list[str] = []
    shown: set[tuple[str, str, str]] = set()
    for path, in_file in groupby(alike.values(), lambda group: group[0].path):
        groups = list(in_file)
        if len(groups) == 1 and len(groups[0]) == 1:
            lines += [groups[0][0].lines()[0], *_unseen(groups[0][0], shown)]
            continue
        severity = ""
        if lines or not (above.startswith(path + ": ") and above.endswith(":")):  # "a.c: In function f:"
            severity = _shared_severity(groups)
            lines.append(f"{path}: {severity.rstrip(': ')}:" if severity else path)
        for group in groups:
            lines += [f" {_places(group)} {group[0].message[len(severity) :]}", *_unseen(group[0], shown)]
    return lines


def _shared_severity(groups: list[list[Diagnostic]]) -> str:
    severity = next((each for each in _SEVERITIES if groups[0][0].message.startswith(each)), "")
    return (
        severity if len(groups) > 1 and all(group[0].message.startswith(severity) for group in groups) else ""
    )


def _places(group: list[Diagnostic]) -> str:
    if len(group) == 1:
        return group[0].place
    counts = Counter(each.place for each in group)
    return ", ".join(place if count == 1 else f"{place} ({count} times)" for place, count in counts.items())


def _unseen(diagnostic: Diagnostic, shown: set[tuple[str, str, str]]) -> list[str]:
    """The body, less its first line if that is source which an earlier diagnostic has just shown."""
    body = diagnostic.body
    if not body or not body[0].startswith(OWN_LINE):
        return body
    source = (diagnostic.path, diagnostic.line, body[0])
    alone = isinstance(body[0], Excerpt) and not "".join(body[1:2]).startswith(OWN_LINE)
    repeated = alone and source in shown
    shown.add(source)
    return body[1:] if repeated else body
