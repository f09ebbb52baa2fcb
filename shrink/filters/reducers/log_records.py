"""Splitting a log into records, and each record's first line into its wording and its values.

A record is a line with a time, a level or a progress counter, plus the lines up to the next such line.
Patterns run once for each *shape*, which is a line with its digits and ids written as zeros. A log has
few shapes, so most lines cost only a look-up and some slicing.
"""

from __future__ import annotations

import re
from collections import defaultdict
from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Slicer = Callable[[str], tuple[str, ...]]

VALUE = "\0"  # stands for a value in a wording; a batch that holds one is never filtered
ROUTINE_LEVELS = ("INFO", "DEBUG", "TRACE", "=info", "=debug", "[info]", "[debug]")
REQUEST = r"(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S{1,500}(?: HTTP/\S{1,5})? "
STATUS = r'(?:status|status_code|statusCode|level)"?[=:] ?'

_LONGEST_COMPARED = 2000
_TIME = re.compile(r'00:00:00(?:[.,]0{1,9})?|(?<=":)0{10,19}(?:\.0+)?(?=[,}])')
_COUNTER = re.compile(r"[\[(](?:[A-Za-z]{1,12} )? {0,6}0{1,9} ?/ ?0{1,9}[\])]")
_LEVEL = re.compile(r"\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)[\]: ]")
_VALUE = re.compile(r"0(?<![^\W_]0)0*(?:\.0+)?[a-zA-Zµ%]{0,3}")
_CODE = re.compile(rf"(?:{REQUEST}|{STATUS})(0{{2,3}})\b")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_HEX = bytes.maketrans(b"123456789abcdefABCDEF", b"0" * 21)
_NOTHING = slice(0, 0)


class Records:
    """Records are known by the number of their first line."""

    def __init__(self, text: str, lines: list[str], surely_a_log: bool) -> None:
        self.lines = lines
        shapes = _shapes(text)[: len(lines)]
        layouts = {shape: _layout(shape, surely_a_log) for shape in set(shapes)}
        self._layouts = list(map(layouts.__getitem__, shapes))
        self.starts = [i for i, layout in enumerate(self._layouts) if layout is not _CONTINUES or not i]
        self.ends = [*self.starts[1:], len(lines)]

    def by_wording(self) -> dict[str, list[int]]:
        """Further lines, a stack trace for instance, are part of the wording, so none is ever folded away."""
        lines, layouts = self.lines, self._layouts
        exact: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for start, end in zip(self.starts, self.ends, strict=True):
            if layout := layouts[start]:
                parts = layout[0](lines[start])
                exact[
                    parts if end == start + 1 else (*parts, "\n".join(["", *lines[start + 1 : end]]))
                ].append(start)
        found: dict[str, list[int]] = defaultdict(list)
        for parts, starts in exact.items():
            further = parts[-1] if parts[-1].startswith("\n") else ""
            first = VALUE.join(parts[:-1] if further else parts)
            found[" ".join(first.split()) + further] += starts
        return found

    def values(self, starts: list[int]) -> list[tuple[str, ...]]:
        """For each record, one value for each mark in its wording. The time is left empty."""
        lines, layouts = self.lines, self._layouts
        return [layouts[start][1](lines[start]) for start in starts]


# A layout is the slicers of the wording and of the values. A line that must stay as it is has none.
_CONTINUES: list[Slicer] = []


def _shapes(text: str) -> list[str]:
    data = text.encode("latin-1", "replace")  # one byte for each character, so positions hold
    shapes = bytearray(data.translate(_ZEROS))
    for found in re.finditer(rb"00000000+(?:-0{4,12}){0,4}", data.translate(_HEX)):
        start, end = found.span()
        shapes[start:end] = b"0" * (end - start)
    return shapes.decode("latin-1").split("\n")


def _layout(shape: str, surely_a_log: bool) -> list[Slicer]:
    time = _TIME.search(shape, 0, _LONGEST_COMPARED if shape.startswith('{"') else 80)
    if time:
        is_record = surely_a_log or any(level in shape[:100] for level in ROUTINE_LEVELS)
    elif _COUNTER.match(shape) or (surely_a_log and _LEVEL.match(shape)):
        is_record = True
    else:
        return _CONTINUES
    if not is_record or len(shape) > _LONGEST_COMPARED:
        return []
    start, end = time.span() if time else (0, 0)
    codes = {code.start(1) for code in _CODE.finditer(shape)}  # these are wording, however many there are
    before, after = _VALUE.finditer(shape, 0, start), _VALUE.finditer(shape, end)
    spans = [*(value.span() for value in before), (start, end), *(value.span() for value in after)]
    spans = [span for span in spans if span[0] not in codes]
    edges = [0, *(edge for span in spans for edge in span), len(shape)]
    values = [_NOTHING if span == (start, end) else slice(*span) for span in spans]
    # With one slice, a getter would not give a tuple.
    return [itemgetter(*map(slice, edges[::2], edges[1::2])), itemgetter(*values, _NOTHING)]
