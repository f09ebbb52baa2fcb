"""gcc and clang: diagnostics in their order, with labels and fix-its, less the standard library's insides."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters import marks
from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import MESSAGE, PLACE, Diagnostic, Item, only_diagnostics, read
from shrink.filters.formats.excerpts import is_all_excerpt, tighten
from shrink.filters.job import Job
from shrink.filters.marks import counted

_FILE = (
    r"[^\s:]{1,500}\.(?:[chm]|cc|[ch]pp|[ch]xx|hh|tcc|inl|ipp|inc|def|mm|cu)|/[^\s:]{0,500}/c\+\+/[\w/]{1,80}"
)
SIGNATURE = rf"^(?:{_FILE}):\d{{1,9}}:\d{{1,9}}: "
_HEAD = rf"(?P<path>{_FILE}):{PLACE}: {MESSAGE}"
# Before version 17 clang draws no gutter: the source, a line that points into it, and perhaps a fix-it.
_BARE_EXCERPT = r"(?m)^([^\s:]{1,500}:(\d{1,9}):\d{1,9}: .*\n)(.*)\n([ ~]*\^[ ~]*)\n(?:( +\S.*)\n)?"
_REMINDER = "note: each undeclared identifier is reported only once for each function it appears in"


_INCLUDED = "In file included from "
_INCLUDE_CHAIN = r"(?m)^In file included from \S+[,:]\n(?:(?:In file included| {16}) from \S+[,:]\n)*"
_LIBRARY_FOLDERS = ("/usr/include/", "/usr/lib/", "/include/c++/", ".sdk/", "/lib/gcc/")
_SOURCE_FILES = (".c", ".cc", ".cpp", ".cxx", ".m", ".mm")
_CANDIDATES_SHOWN, _MANY_USES = 3, 4
_NAMES_SOMETHING = re.compile(r"error: .*[‘']\w")
_ILL_FORMED = " is implicitly deleted because the default definition would be ill-formed:"
_LIBRARY = "library template line"
_REPEAT = "repeated header line"
COMMAND = "gcc a.c"


def reduce(text: str, job: Job) -> Filtered:
    if not re.search(r":\d{1,9}: ", text):
        return text
    if "^" in text and " | " not in text.partition("^")[0].rpartition("\n")[2]:
        text = re.sub(_BARE_EXCERPT, _with_gutter, text)
    items = read(_shorten_includes(text), job, _HEAD)
    for each in only_diagnostics(items):
        each.movable = False  # notes follow what they explain, and a first error may cause the rest
        each.body = tighten(each.body, each.line) if each.body else each.body
    items = _cut_bulk([item for item in items if not _is_reminder(item)], job)
    return write(_once_for_each_name(items) if job.may_cut else items, job)


def _once_for_each_name(items: list[Item]) -> list[Item]:
    """One missing name gives the same error wherever it is used. The first shows it, and lists the places."""
    reports = _reports(items)
    alike: dict[object, list[list[Diagnostic]]] = {}
    for report in reports:
        own = only_diagnostics(report)
        is_plain = all(is_all_excerpt(each.body) and not _leads_up(each) for each in own)
        if own and is_plain and _NAMES_SOMETHING.match(own[0].message):
            alike.setdefault((own[0].message, *(note.head for note in own[1:])), []).append(own)
    gone: set[Item] = set()
    for first, *others in (group for group in alike.values() if len(group) >= _MANY_USES):
        files = groupby((other[0] for other in others), lambda each: each.path)
        places = " ".join(f"{path}:{','.join(each.place for each in same)}" for path, same in files)
        first[0].body = [*first[0].body, marks.gap(0, f"the same error at {places}")]
        first[0].size += sum(each.size for other in others for each in other)
        gone.update(each for other in others for each in other)
    kept: list[Item] = []
    is_emptied = False
    for item in reversed(items):
        if item in gone:
            is_emptied = not (kept and isinstance(kept[-1], Diagnostic))
        elif not (is_emptied and _leads_up(item)):  # such as "In function", with nothing left under it
            kept.append(item)
            is_emptied = False
    return kept[::-1]


def _is_reminder(item: Item) -> bool:
    return not isinstance(item, str) and item.message == _REMINDER and is_all_excerpt(item.body)


def _with_gutter(excerpt: re.Match[str]) -> str:
    head, number, source, pointer, fix = excerpt.groups()
    return f"{head} {number} | {source}\n  | {pointer}\n" + (f"  | {fix}\n" if fix else "")


def _shorten_includes(text: str) -> str:
    """Keep the project's own files in each chain of includes, on one line."""
    return re.sub(_INCLUDE_CHAIN, _own_includes, text) if _INCLUDED in text else text


def _own_includes(chain: re.Match[str]) -> str:
    places = [line.rpartition(" ")[2][:-1] for line in chain[0].splitlines()]
    own = [place for place in places if not _in_library(place)]
    return f"{_INCLUDED}{', '.join(own)}:\n" if own else ""


def _cut_bulk(items: list[Item], job: Job) -> list[Item]:
    kept: list[Item] = []
    for reason, group in groupby(_judged(_reports(items), job), lambda pair: pair[1]):
        run = [item for item, _ in group]
        lines = _lines(run) if reason else []
        replacement = job.cut(lines, counted(len(lines), reason)) if reason else lines
        kept += run if replacement is lines else replacement
    return kept


def _reports(items: list[Item]) -> list[list[Item]]:
    """Each error or warning with the lines that lead up to it and its notes. An unknown line stands alone."""
    reports: list[list[Item]] = []
    leading: list[Item] = []
    for item in items:
        if _leads_up(item):
            leading.append(item)
            continue
        if isinstance(item, str):
            reports += [leading, [item]] if leading else [[item]]
        elif item.message.startswith("note: ") and reports and isinstance(reports[-1][-1], Diagnostic):
            reports[-1] += [*leading, item]
        else:
            reports.append([*leading, item])
        leading = []
    return [*reports, leading] if leading else reports


def _leads_up(item: Item) -> bool:
    if isinstance(item, Diagnostic):
        return item.message.startswith("  ")  # "  required from ..."
    return item.endswith(":") and (item.startswith(_INCLUDED) or ": In " in item)


def _judged(reports: list[list[Item]], job: Job) -> list[tuple[Item, str]]:
    """Every item, with the reason to cut it if there is one."""
    judged: list[tuple[Item, str]] = []
    seen: set[object] = set()
    repeated_from = None  # where in `judged` the latest repeats began
    for report in reports:
        main = next((item for item in report if isinstance(item, Diagnostic) and not _leads_up(item)), None)
        if main is None:
            judged += [(item, "") for item in report]
            repeated_from = None
            continue
        content = tuple(_lines([item for item in report if isinstance(item, Diagnostic)]))
        complete = job.status is not None or report is not reports[-1]
        if content in seen and complete and _in_header(main):
            repeated_from = len(judged) if repeated_from is None or report[0] is not main else repeated_from
            judged += [(item, _REPEAT) for item in report]
            continue
        if repeated_from is not None and report[0] is main and _in_header(main):
            # This one is new, and relies on the "In function" line of those before it.
            judged[repeated_from:] = [(item, "") for item, _ in judged[repeated_from:]]
        judged += zip(report, _library_parts(report, main, main.message in seen), strict=True)
        seen.update((content, main.message))
        repeated_from = None
    return judged


def _library_parts(report: list[Item], main: Diagnostic, said_before: bool) -> list[str]:
    # The library has dozens of each operator, none of them for the project's types.
    about_operator = "no match for " in main.message or "invalid operands" in main.message
    allowed = 0 if about_operator else _CANDIDATES_SHOWN
    cuts: list[bool] = []
    in_cut_candidate = False
    for item in report:
        if isinstance(item, str):
            cuts.append(said_before and _in_library(item.partition(": ")[0]))
        elif item.message.startswith("note: candidate"):
            allowed -= _in_library(item.path)
            in_cut_candidate = _in_library(item.path) and allowed < 0
            if in_cut_candidate and cuts and str(report[len(cuts) - 1]).startswith(_INCLUDED):
                cuts[-1] = True
            cuts.append(in_cut_candidate)
        elif item.message.startswith(("note:  ", "note: constraints not")):  # why the candidate failed
            cuts.append(in_cut_candidate)
        elif _restates(item, main):
            cuts.append(_in_library(item.path))
        else:
            cuts.append(item.message.startswith(("  ", "note: in instantiation")) and _in_library(item.path))
    known = (isinstance(item, str) or is_all_excerpt(item.body) for item in report)
    return [_LIBRARY if cut and is_known else "" for cut, is_known in zip(cuts, known, strict=True)]


def _restates(note: Diagnostic, main: Diagnostic) -> bool:
    """Whether the note spells a deleted function out again only to introduce the next error."""
    signature, said, _ = note.message.removeprefix("note: ").rpartition(_ILL_FORMED)
    return bool(said) and main.message.endswith(signature)


def _in_header(diagnostic: Diagnostic) -> bool:
    return diagnostic.message.startswith(("error: ", "warning: ")) and not diagnostic.path.endswith(
        _SOURCE_FILES
    )


def _in_library(path: str) -> bool:
    return any(folder in path for folder in _LIBRARY_FOLDERS)


def _lines(items: list[Item]) -> list[str]:
    return [line for item in items for line in ([item] if isinstance(item, str) else item.lines())]
