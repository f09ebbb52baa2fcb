"""What each piece of a result is worth, judged against the rest of it. `fit` then spends the room."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import islice

from shrink.filters import errors, marks
from shrink.filters.blocks import DETAIL, NAME, VERDICT, Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    Offer = tuple[int, bool]  # a piece's index, and whether it is offered whole rather than as its stand-in

# The worths that are found here, beside those that a filter gives.
ERROR, TROUBLE, WARNING = "error", "trouble", "warning"  # the first line of each wording
CONTEXT = "context"  # the rest of an error's report
END = "end"
VARIANT = "variant"  # an error like an earlier one, with another id or place
RARE = "rare"
REPEAT = "repeat"
ROUTINE = "routine"

_FIRSTS = {errors.ERROR: ERROR, errors.TROUBLE: TROUBLE, errors.WARNING: WARNING}
_VERDICT_LINES, _END_LINES, _START_LINES = 3, 40, 4
_SURROUNDED, _LATER_SURROUNDED = 12, 200  # errors; spread over more, no report would be whole
_BEFORE, _AFTER, _ALWAYS_NEAR = 8, 40, 2
_RARE, _COMMON = 2, 30  # lines
_READ = 240  # characters of a line that tell its kind
_WORD = re.compile(r"[A-Za-z]{2,}|[^\W\x00-\x7f]+")
_TIME = re.compile(r"\d\d:\d\d:\d\d(?:[.,]\d+)?")
_NO_DIGITS = str.maketrans("", "", "0123456789")


class Ranking:
    """`offers` has, for each worth, the pieces in the order in which they should get room."""

    def __init__(self, pieces: list[Block]) -> None:
        self._pieces = pieces
        self._gists = ["" if piece.worth else piece.gist or piece.lines[0] for piece in pieces]
        self.levels = errors.severities(self._gists)
        self._kinds = list(map(_kind, self._gists))
        self._counts = Counter(self._kinds)
        self.offers: dict[str, list[Offer]] = defaultdict(list)
        self._add_given()
        self._add_ends()
        self._add_errors()
        self._add_others()

    def _offer(self, worth: str, indexes: Iterable[int], whole: bool = False) -> None:
        self.offers[worth] += ((index, whole) for index in indexes)

    def _add_given(self) -> None:
        for index, piece in enumerate(self._pieces):
            if piece.worth:
                self._offer(piece.worth, [index], whole=True)
            if piece.worth and piece.short:
                self._offer(NAME, [index])
        self.offers[NAME].sort()

    def _add_ends(self) -> None:
        """The end of the output, and of each step that failed, says how it went."""
        steps: dict[Block | None, Block | None] = {None: None}
        ends: dict[Block | None, int] = {None: len(self._pieces) - 1}
        for index, piece in enumerate(self._pieces):
            step = steps[piece] = piece if piece.worth == VERDICT else steps[piece.heading]
            if step and step is not piece:
                ends[step] = index
        for worth, count in ((VERDICT, _VERDICT_LINES), (END, _END_LINES)):
            tails = (range(end, max(end - count, -1), -1) for end in ends.values())
            self._offer(worth, filter(self._is_rated, _in_turn(tails)))
        self._offer(END, filter(self._is_rated, range(min(len(self._pieces), _START_LINES))))

    def _is_rated(self, index: int) -> bool:
        return bool(self._gists[index]) and not marks.is_mark(self._gists[index])

    def _add_errors(self) -> None:
        groups: dict[int, dict[str, list[int]]] = {level: {} for level in _FIRSTS}
        wordings: dict[str, str] = {}
        for index, level in self.levels.items():
            shape = self._gists[index].translate(_NO_DIGITS)
            if shape not in wordings:
                wordings[shape] = errors.wording(self._gists[index])
            groups[level].setdefault(wordings[shape], []).append(index)
        firsts: list[int] = []
        for level, worth in _FIRSTS.items():
            ordered = [groups[level][wording] for wording in _unfamiliar_first(list(groups[level]))]
            self._offer(worth, (group[0] for group in ordered))
            self._offer(
                REPEAT if level == errors.WARNING else VARIANT, _in_turn(map(self._variants, ordered))
            )
            firsts += (group[0] for group in ordered if level != errors.WARNING)
        self._offer(CONTEXT, firsts[:_SURROUNDED], whole=True)
        self._offer(CONTEXT, _in_turn(map(self._around, firsts[:_SURROUNDED])))
        self._offer(DETAIL, _in_turn(map(self._around, firsts[_SURROUNDED:_LATER_SURROUNDED])))

    def _variants(self, group: list[int]) -> Iterator[int]:
        """The lines that differ from the earlier ones in more than their time."""
        seen = set()
        for index in group:
            if (said := _TIME.sub("", self._gists[index])) not in seen:
                seen.add(said)
                yield from [index] if index != group[0] else []

    def _around(self, error: int) -> Iterator[int]:
        """The lines of an error's report, nearest first, and three after it for each one before."""
        after = self._report(error, range(error + 1, min(error + 1 + _AFTER, len(self._pieces))))
        before = self._report(error, range(error - 1, max(error - 1 - _BEFORE, -1), -1))
        while turn := [*islice(after, 3), *islice(before, 1)]:
            yield from turn

    def _report(self, error: int, indexes: range) -> Iterator[int]:
        """A report ends where routine lines resume, unless they are indented under the error."""
        own = depth(self._gists[error])
        for index in indexes:
            gist = self._gists[index]
            is_near = abs(index - error) <= _ALWAYS_NEAR or (index > error and depth(gist) > own)
            if not is_near and gist.strip() and self._counts[self._kinds[index]] > _COMMON:
                return
            if self._is_rated(index):
                yield index

    def _add_others(self) -> None:
        """A line is rare when few others are made of its words. Of two, the later is nearer the outcome."""
        uses: Counter[str] = Counter()
        for kind, count in self._counts.items():
            for word in kind.split():
                uses[word] += count
        rare = []
        rated = list(filter(self._is_rated, range(len(self._pieces))))
        for index in rated:
            if self._counts[self._kinds[index]] <= _RARE and index not in self.levels:
                common = sorted(map(uses.__getitem__, self._kinds[index].split())) or [_COMMON]
                if common[0] <= _RARE or _median(common) <= _COMMON:
                    rare.append((_median(common), -index))
        self._offer(RARE, (-index for _, index in sorted(rare)))
        self._offer(ROUTINE, map(rated.__getitem__, _from_both_ends(len(rated))))


def depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _kind(line: str) -> str:
    """As in the Drain log parser, only plain words tell kinds of line apart."""
    words = line[:_READ].split()
    return " ".join(filter(str.isalpha, words)) or "".join(words).translate(_NO_DIGITS)[:8]


def _unfamiliar_first(wordings: list[str]) -> list[str]:
    """One of each kind before a second of any. A wording is familiar when most of its words have been met.

    The first errors name causes and the last give the verdict, so both ends come before the middle.
    """
    met: Counter[str] = Counter()
    familiarity: dict[str, int] = {}
    for index in _from_both_ends(len(wordings)):
        words = set(_WORD.findall(wordings[index]))
        familiarity[wordings[index]] = _median(sorted(map(met.__getitem__, words)) or [0])
        met.update(words)
    return sorted(familiarity, key=familiarity.__getitem__)


def _median(ordered: Sequence[int]) -> int:
    return ordered[(len(ordered) - 1) // 2]


def _from_both_ends(count: int) -> Iterator[int]:
    return (step // 2 if step % 2 else count - 1 - step // 2 for step in range(count))


def _in_turn(sources: Iterable[Iterable[int]]) -> Iterator[int]:
    """The first of each source, then the second of each, and so on."""
    turns = [iter(source) for source in sources]
    while turns:
        found = [(index, turn) for turn in turns if (index := next(turn, None)) is not None]
        yield from (index for index, _ in found)
        turns = [turn for _, turn in found]
