"""gcc and clang: diagnostics in their order, with labels and fix-its, less the standard library's insides."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers import floods
from shrink.filters.reducers.c_reports import cut_bulk, shorten_includes
from shrink.filters.reducers.diagnostic_layout import write
from shrink.filters.reducers.diagnostics import MESSAGE, PLACE, Item, only_diagnostics, read
from shrink.filters.reducers.excerpts import is_all_excerpt, tighten

_FILE = (
    r"[^\s:]{1,500}\.(?:[chm]|cc|[ch]pp|[ch]xx|hh|tcc|inl|ipp|inc|def|mm|cu)|/[^\s:]{0,500}/c\+\+/[\w/]{1,80}"
)
SIGNATURE = rf"^(?:{_FILE}):\d{{1,9}}:\d{{1,9}}: "
_HEAD = rf"(?P<path>{_FILE}):{PLACE}: {MESSAGE}"
# Before version 17 clang draws no gutter: the source, a line that points into it, and perhaps a fix-it.
_BARE_EXCERPT = r"(?m)^([^\s:]{1,500}:(\d{1,9}):\d{1,9}: .*\n)(.*)\n([ ~]*\^[ ~]*)\n(?:( +\S.*)\n)?"
_REMINDER = "note: each undeclared identifier is reported only once for each function it appears in"


def reduce(text: str, job: Job) -> str:
    if not re.search(r":\d{1,9}: ", text):
        return text
    if floods.is_flood(text, job) and "/c++/" not in text:  # the library's bulk is always worth cutting
        return floods.thin(text)
    if "^" in text and " | " not in text.partition("^")[0].rpartition("\n")[2]:
        text = re.sub(_BARE_EXCERPT, _with_gutter, text)
    items = read(shorten_includes(text), job, _HEAD)
    for each in only_diagnostics(items):
        each.movable = False  # notes follow what they explain, and a first error may cause the rest
        each.body = tighten(each.body, each.line) if each.body else each.body
    return write(cut_bulk([item for item in items if not _is_reminder(item)], job), job)


def _is_reminder(item: Item) -> bool:
    return not isinstance(item, str) and item.message == _REMINDER and is_all_excerpt(item.body)


def _with_gutter(excerpt: re.Match[str]) -> str:
    head, number, source, pointer, fix = excerpt.groups()
    return f"{head} {number} | {source}\n  | {pointer}\n" + (f"  | {fix}\n" if fix else "")
