"""mypy: errors by file, each with its notes."""

from __future__ import annotations

import re
from itertools import pairwise

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import PATH, PLACE, Diagnostic, Item, read
from shrink.filters.formats.excerpts import OWN_LINE, Excerpt
from shrink.filters.job import Job
from shrink.filters.noise import Noise

SIGNATURE = r"^[^\s:]{1,500}\.pyi?(?::\d{1,9}){1,4}: (?:error|note): "
_HEAD = rf"{PATH}(?:(?<=\.py)|(?<=\.pyi)):{PLACE}: (?P<message>(?:error|warning|note): .*)"
# --pretty wraps a message up to its code, then quotes the source and underlines it.
_WRAPPED = (
    r"(?m)^[^\s:][^:\n]{0,500}:\d[\d:]{0,40} error:.*+(?:\n(?!\S{0,500}:\d)\S.*+){1,40}(?=\n    .*\n +\^)"
)
_UNDERLINED = r"\n    (.*)\n {4,}\^~*(?:\.\.\.)?(?=\n)"
_CODE = r"(?:^| )\[[a-z-]+\]$"
_NARROWEST_WRAP = 70
_LINK = Noise(r"[^\s:][^:\n]{0,500}:[\d:]{2,40} note: See https://mypy\.(?:readthedocs|rtfd)\.io/\S+")


def reduce(text: str, job: Job) -> Filtered:
    if "    ^" in text:
        text = re.sub(_UNDERLINED, rf"\n{OWN_LINE}\1", re.sub(_WRAPPED, _unwrapped, text))
    if "note: See https:" in text:
        text = _LINK.drop(text)
    items: list[Item] = []
    for item in read(text, job, _HEAD, endings=("Found ",)):
        previous = items[-1] if items else ""
        if isinstance(item, Diagnostic):
            if item.message.endswith("]"):
                item.message = " [".join(item.message.rsplit("  [", 1))
            if item.body and item.body[0].startswith(OWN_LINE):
                item.body[0] = Excerpt(item.body[0])
            if item.message[0] == "n" and isinstance(previous, Diagnostic) and _attach(item, previous):
                continue
        items.append(item)
    return write(items, job)


def _unwrapped(found: re.Match[str]) -> str:
    lines = found[0].split("\n")
    wrapped = all(
        len(line) + len(following) > _NARROWEST_WRAP and not re.search(_CODE, line[-60:])
        for line, following in pairwise(lines)
    )
    return " ".join(lines) if wrapped else found[0]


def _attach(note: Diagnostic, previous: Diagnostic) -> bool:
    if (note.path, note.place) != (previous.path, previous.place):
        previous.movable = note.movable = False  # a note elsewhere may explain the error before it
        return False
    indented = note.message.startswith("note:  ")  # it continues the line above
    previous.body += [note.message.removeprefix("note:") if indented else "  " + note.message, *note.body]
    previous.movable &= note.movable
    return True
