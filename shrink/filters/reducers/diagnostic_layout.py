"""Writing diagnostics with each path and each message once, and every place.

src/cart.ts: error:                  a file, and the severity when all share it
 4:56,9:3 TS2339: No such property
  | total += item.cents              the source at that place
Missing semicolon                    a message that many files have
 src/a.ts:1:13,3:22
 .../b.ts:7:2                        a long path that is given in full above, if no other has that name
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby
from operator import attrgetter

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
_LONG_FOLDER = 12
_PATH = attrgetter("path")


def write(items: list[Item], job: Job) -> str:
    end = max((i + 1 for i, item in enumerate(items) if isinstance(item, Diagnostic)), default=0)
    report, summary = items[:end], [item for item in items[end:] if isinstance(item, str)]
    marker = _trim(only_diagnostics(report), job) if job.may_cut else []
    return join(_layout(report) + marker + summary)


def _trim(diagnostics: list[Diagnostic], job: Job) -> list[str]:
    """Take out the lines that this level cuts, if that pays, and return the marker."""
    detailed = [each for each in diagnostics if each.body]
    quoting = [each for each in detailed if Excerpt in map(type, each.body)]
    bulk = set(quoting) if job.aggressive else _many_alike(quoting)
    bodies: list[list[str]] = []
    removed: list[str] = []
    for each in detailed:
        unwanted = Excerpt if each in bulk else Context
        notes = ("  note: ",) if job.aggressive and each.message.startswith("warning") else ()
        bodies.append([])
        for line in each.body:
            (removed if isinstance(line, unwanted) or line.startswith(notes) else bodies[-1]).append(line)
    distinct = list(set(removed))  # the layout might not have repeated the others
    marker = job.cut(distinct, counted(len(removed), "detail line" if job.aggressive else "source line"))
    if marker is distinct:
        return []
    for each, body in zip(detailed, bodies, strict=True):
        each.body = body
    return marker


def _many_alike(diagnostics: list[Diagnostic]) -> set[Diagnostic]:
    kinds: dict[str, list[Diagnostic]] = {}
    if len(diagnostics) <= _MANY_OTHERS:
        return set()
    kind_of = {text: re.sub(_NAMES_AND_NUMBERS, "", text[:200]) for text in {d.message for d in diagnostics}}
    for each in diagnostics:
        kinds.setdefault(kind_of[each.message], []).append(each)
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
            by_file, by_message = _by_file(run, above), _by_message(run, above)
            lines += by_message if 0 < sum(map(len, by_message)) < sum(map(len, by_file)) else by_file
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
    rest = [each for each in run if each not in moved and each not in last]
    lines = _by_file(rest, above)
    short = _short_names({each.path for each in run})
    named = {each.path for each in rest}
    for group in shared:
        lines.append(group[0].message)
        for path, same in groupby(group, _PATH):
            lines.append(f" {short.get(path, path) if path in named else path}:{_places(list(same))}")
            named.add(path)
        lines += group[0].body
    return lines + _by_file(last, "")


def _short_names(paths: set[str]) -> dict[str, str]:
    names = {path: path.rpartition("/")[2] for path in paths}
    counts = Counter(names.values())
    return {
        path: ".../" + name
        for path, name in names.items()
        if counts[name] == 1 and len(path) - len(name) > _LONG_FOLDER
    }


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
    places = [each.place for each in group]
    if len(set(places)) < len(places):
        places = [place if n == 1 else f"{place} ({n} times)" for place, n in Counter(places).items()]
    return ("," if ":" in places[0] else ", ").join(places)  # bare "1,204" would read as one number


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
