"""The only code that spends the reader's bytes: it chooses which blocks stay, and marks each gap."""

from __future__ import annotations

import re
from bisect import bisect, insort
from itertools import accumulate

from shrink.filters import documents, errors, marks, ranking
from shrink.filters.blocks import (
    ASIDE,
    DETAIL,
    EXAMPLE,
    NAME,
    QUOTED,
    VERDICT,
    Block,
    is_exact,
    lines_behind,
    lines_of,
)
from shrink.filters.room import Room
from shrink.filters.text import size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# Each worth first gets up to this share of the room, so that no kind of line crowds out all others.
# What is left then goes to them in the same order.
_SHARES = {
    VERDICT: 0.1,
    ranking.ERROR: 0.3,
    NAME: 0.25,
    EXAMPLE: 0.2,
    ranking.CONTEXT: 0.2,
    ranking.TROUBLE: 0.1,
    ranking.WARNING: 0.1,
    ranking.END: 0.05,
    ranking.VARIANT: 0.1,
    ranking.RARE: 0.1,
    DETAIL: 0,
    QUOTED: 0,
    ASIDE: 0.05,
    ranking.REPEAT: 0,
}
_PAST_THE_BUDGET = (VERDICT, ranking.ERROR)  # at `aggressive`, these may use all that the reader takes
_OPTIONAL = (ranking.CONTEXT, ranking.RARE, ranking.REPEAT)  # where there are more than the room could hold
_LARGEST_SHARE = 0.25  # of the room; a larger block is divided into its lines
_MARK_BYTES = 16
_MOST_MISSES = 40  # pieces in a row that do not fit, after which the room counts as full
_WIDEST, _LINE_START, _LINE_MIDDLE, _LINE_END = 600, 100, 240, 100  # characters
# A title's first characters tell its rank: it lasts until the next title that is drawn like it.
_TITLE = re.compile(
    r"(={1,3}|-{2,3}|#{1,3}|_{3}|\*{3}|[>▶⎯]|@@|diff)[=\-_*⎯]*>? +\S|(\[)[\w .:/-]+\]$"
    r"|g?make\S*: (Entering) |[^\s\0].{0,200}(:)$|[\w.@-]*(/)\S+$"
)
_LESSER_TITLES = (":", "/")  # a label and a path, which any other title ends
_PHRASE = re.compile(r"(?:\b[^\W\d_]{2,20}[,:;]? ){3,}")


def fit(blocks: list[Block], room: Room) -> list[Block]:
    """The blocks, or as much of them as the room holds."""
    if is_exact(blocks):
        return blocks
    blocks = _summarised(blocks, room)
    if room.holds(lines_of(blocks)):
        return blocks
    choice = _Choice(_pieces(blocks, int(room.aim * _LARGEST_SHARE)), room)
    offers = choice.ranking.offers
    for worth, share in _SHARES.items():
        choice.take(offers[worth], share)
    # Output just over the limit fills it. Of a flood, a little of what is optional gives the idea.
    optional = room.part_of(lines_of(blocks))
    for worth in _SHARES:
        if worth == QUOTED:
            choice.take_whole_files()
        is_optional = worth in _OPTIONAL and not choice.has_room_for(offers[worth])
        choice.take(offers[worth], optional if is_optional else 1, worth in _PAST_THE_BUDGET)
    choice.take(((index, True) for index in choice.shortened()), optional)
    choice.take(offers[ranking.ROUTINE], optional)
    return choice.blocks()


def keep_only(blocks: list[Block], most: dict[str, int]) -> list[Block]:
    """The first few pieces of each of these worths, whatever the limit. Many rare lines are not rare."""
    if not lines_of(blocks):
        return []
    choice = _Choice(_pieces(blocks, 0), Room())
    for worth, count in most.items():
        offers = choice.ranking.offers[worth]
        choice.take([] if worth == ranking.RARE and len(offers) > count else offers[:count])
    return choice.blocks()


def _summarised(blocks: list[Block], room: Room) -> list[Block]:
    summary = next((block.summary for block in blocks if block.summary), None)
    if summary is None:
        return blocks
    space = min(filter(None, (room.aim, summary.readable)), default=0)
    least = sum(size_of(min(block.short or block.lines, block.lines, key=size_of)) for block in blocks)
    return summary.write(space) if 0 < space < least else blocks


def _pieces(blocks: list[Block], largest: int) -> list[Block]:
    """What is kept or cut as one: each line of plain text, and each other block. Each knows its heading."""
    pieces: list[Block] = []
    copies: dict[Block | None, Block] = {}
    outlines: dict[Block | None, _Outline] = {}
    for block in blocks:
        if block.heading not in outlines:
            outlines[block.heading] = _Outline(copies.get(block.heading))
        outline = outlines[block.heading]
        is_divided = block.is_plain or (len(block.lines) > 1 and 0 < largest < size_of(block.lines))
        if is_divided and block.worth == DETAIL and block.short:
            is_divided = False  # its stand-in says what matters
        own = (
            [_line(line, block) for line in block.lines] if is_divided else [_copy(block)] * bool(block.lines)
        )
        for piece in own:
            is_sequel = piece.worth == QUOTED and piece is not own[0]
            piece.heading = pieces[-1] if is_sequel else outline.place(piece, block.is_title)
            pieces.append(piece)
        if own:
            copies[block] = own[0]
    return pieces


def _line(line: str, block: Block) -> Block:
    return Block([line], worth=block.worth if block.worth in (QUOTED, ASIDE) else "", short=_clipped(line))


def _copy(block: Block) -> Block:
    short = block.short or (_clipped(block.lines[0]) if len(block.lines) == 1 else None)
    return Block(block.lines, None, block.worth, gist=block.gist, stands_for=block.stands_for, short=short)


class _Outline:
    """Finds the heading of each line in turn: the less indented line above it, or else the latest title."""

    def __init__(self, root: Block | None) -> None:
        self._root = root
        self._titles: dict[object, Block] = {}
        self._indented: list[tuple[int, Block]] = []

    def place(self, piece: Block, is_title: Callable[[str], object] | None) -> Block | None:
        line = piece.lines[0]
        is_text = bool(line.strip()) and not marks.is_mark(line)
        if is_text:
            depth = ranking.depth(line)
            while self._indented and self._indented[-1][0] >= depth:
                self._indented.pop()
            rank = (bool(is_title(line)) if is_title else _rank_of_title(line)) if piece.is_plain else None
            while rank and (rank in self._titles or not self._titles.keys().isdisjoint(_LESSER_TITLES)):
                self._titles.popitem()
        heading = (
            self._indented[-1][1] if self._indented else next(reversed(self._titles.values()), self._root)
        )
        if is_text and rank:
            self._titles[rank] = piece
            self._indented.clear()
        elif is_text:
            self._indented.append((depth, piece))
        return heading


def _rank_of_title(line: str) -> str:
    found = _TITLE.match(line, 0, _WIDEST)
    return found[found.lastindex or 0] if found else ""


def _clipped(line: str) -> list[str] | None:
    """The stand-in of a long line: its two ends and its message, which is where its words are."""
    if len(line) <= _WIDEST or "\0" in line or "\n" in line or documents.is_json(line):
        return None
    phrase = max(_PHRASE.finditer(line, 0, 20_000), key=lambda found: len(found[0]), default=None)
    places = (max(errors.complaint(line[:20_000]) - _LINE_START, 0), phrase.start() if phrase else 0)
    spans = [
        (0, _LINE_START),
        *((at, at + _LINE_MIDDLE) for at in sorted(places)),
        (len(line) - _LINE_END, len(line)),
    ]
    shown, done = "", 0
    for start, end in sorted(spans):
        if end > done:
            skipped = line[done:start]
            shown += (marks.clip(len(skipped)) if len(skipped) > 40 else skipped) + line[
                max(start, done) : end
            ]
            done = end
    return [shown] if "\0" in shown else None


class _Choice:
    """The pieces chosen so far, and exactly what they and the marks between them take."""

    def __init__(self, pieces: list[Block], room: Room) -> None:
        self._pieces, self._room = pieces, room
        self.ranking = ranking.Ranking(pieces)
        self._places = {piece: index for index, piece in enumerate(pieces)}
        self._shown: dict[int, list[str]] = {}
        self._order = [-1, len(pieces)]
        grave = (
            self.ranking.levels.get(index) == errors.ERROR or marks.holds_errors(piece.lines[0])
            for index, piece in enumerate(pieces)
        )
        # Running totals, so that any gap is measured at once.
        self._sizes = [0, *accumulate(size_of(piece.lines) for piece in pieces)]
        self._counts = [0, *accumulate(lines_behind([piece]) for piece in pieces)]
        self._errors = [0, *accumulate(grave)]
        self._size, self._length = _cost(self._gap(0, len(pieces)))

    def take(self, offers: Iterable[ranking.Offer], share: float = 1, past_the_budget: bool = False) -> None:
        """Add pieces in that order, each with its headings, until they have used that share of the room."""
        size, length = self._room.size if past_the_budget else self._room.aim, self._room.lines
        most_size = min(size, self._size + size * share) if size else float("inf")
        most_length = min(length, self._length + length * share) if length else float("inf")
        misses = 0
        for index, whole in offers if share else ():
            before = self._size, self._length, self._shown.get(index)
            added = self._add(index, whole)
            if self._size <= most_size and self._length <= most_length:
                misses = 0 if added else misses
                continue
            for each in added:
                del self._shown[each]
                self._order.remove(each)
            self._size, self._length, earlier = before
            self._shown.update({index: earlier} if earlier else {})
            misses += 1
            if misses > _MOST_MISSES:
                return

    def take_whole_files(self) -> None:
        """Quoted files that fit whole come before the start of one that does not."""
        files: list[list[ranking.Offer]] = []
        for offer in self.ranking.offers[QUOTED]:
            heading = self._pieces[offer[0]].heading
            files += [] if files and heading and heading.worth == QUOTED else [[]]
            files[-1].append(offer)
        for file in files:
            if self._size + self._sizes[file[-1][0] + 1] - self._sizes[file[0][0]] <= self._room.aim:
                self.take(file)

    def _add(self, index: int, whole: bool) -> list[int]:
        """Show a piece and its headings, and return those that were not shown before."""
        piece: Block | None = self._pieces[index]
        if piece and whole and index in self._shown:
            self._change([self._shown[index]], [piece.lines])
            self._shown[index] = piece.lines
        added = []
        while piece and (index := self._places[piece]) not in self._shown:
            lines = piece.lines if whole else min(piece.short or piece.lines, piece.lines, key=size_of)
            at = bisect(self._order, index)
            start, end = self._order[at - 1] + 1, self._order[at]
            self._change([self._gap(start, end)], [self._gap(start, index), lines, self._gap(index + 1, end)])
            insort(self._order, index)
            self._shown[index] = lines
            added.append(index)
            piece, whole = piece.heading, False
        return added

    def _change(self, old: list[list[str]], new: list[list[str]]) -> None:
        for sign, parts in ((-1, old), (1, new)):
            for size, length in map(_cost, parts):
                self._size, self._length = self._size + sign * size, self._length + sign * length

    def _gap(self, start: int, end: int) -> list[str]:
        """The mark for these pieces. One that is there already says more, and a few bytes are just shown."""
        if start >= end:
            return []
        mark = marks.gap(
            self._counts[end] - self._counts[start], errors=self._errors[end] > self._errors[start]
        )
        first = self._pieces[start].lines
        is_marked = end == start + 1 and len(first) == 1 and marks.is_mark(first[0])
        is_marked |= self._counts[end] == self._counts[start]
        if is_marked or self._sizes[end] - self._sizes[start] <= size_of([mark]):
            return lines_of(self._pieces[start:end])
        return [mark]

    def has_room_for(self, offers: list[ranking.Offer]) -> bool:
        """Whether what is left holds all of these, each with a mark beside it."""
        wanted = {index for index, _ in offers if index not in self._shown}
        size = sum(self._sizes[index + 1] - self._sizes[index] + _MARK_BYTES for index in wanted)
        return not self._room.aim or self._size + size <= self._room.aim

    def shortened(self) -> list[int]:
        return [index for index, lines in self._shown.items() if lines is not self._pieces[index].lines]

    def blocks(self) -> list[Block]:
        """They keep their headings and counts, so they can be fitted again."""
        result: list[Block] = []
        for previous, index in zip(self._order, self._order[1:], strict=False):
            if gap := self._gap(previous + 1, index):
                result.append(Block(gap))
            if index in self._shown:
                piece = self._pieces[index]
                piece.lines, piece.short = self._shown[index], None
                result.append(piece)
        return result


def _cost(lines: list[str]) -> tuple[int, int]:
    return size_of(lines), sum(line.count("\n") + 1 for line in lines)
