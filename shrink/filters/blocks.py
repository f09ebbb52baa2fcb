"""What a filter returns: lines that belong together, what they stand under, and what they are worth."""

from __future__ import annotations

from shrink.filters import marks
from shrink.filters.text import join, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# What a block is worth when not all can be shown. A filter may give these; `ranking` finds the others.
EXACT = "exact"  # nothing may go from a result that holds one
VERDICT = "verdict"
NAME = "name"  # of a failing test, a changed file or a step
EXAMPLE = "example"  # the first report of one cause
DETAIL = "detail"
HEADING = "heading"  # shown only for the sake of what stands under it
QUOTED = "quoted"  # a file's lines, which are shown from the start and without holes
ASIDE = "aside"  # from work that went well, beside work that did not

_PLACEHOLDER = "\ue000"  # a private-use character, which no filter recognises


class Block:
    """With no `worth` and no `gist` it is plain text, whose lines are rated and cut one by one."""

    __slots__ = ("gist", "heading", "is_title", "lines", "short", "stands_for", "summary", "worth")

    def __init__(
        self,
        lines: list[str],
        heading: Block | None = None,
        worth: str = "",
        *,
        gist: str = "",
        stands_for: int = 0,
        short: list[str] | None = None,
        is_title: Callable[[str], object] | None = None,
        summary: Summary | None = None,
    ) -> None:
        self.lines = lines
        self.heading = heading  # an earlier block, without which this one is never shown
        self.worth = worth
        self.gist = gist  # the line that it is rated by, as its tool wrote it
        self.stands_for = stands_for  # lines of the original, where regrouping has changed their number
        self.short = short  # a stand-in, which carries its own mark
        self.is_title = is_title  # which of its lines head those below, where their shape does not say
        self.summary = summary

    @property
    def is_plain(self) -> bool:
        return not (self.worth or self.gist)


Filtered = str | list[Block]  # what a filter returns; text is short for one plain block


class Summary:
    """Another layout for a whole result, for formats that are summed up better than they are cut.

    `write` is given the bytes that it may take. It is used when the names alone do not fit the reader,
    or pass `readable` bytes.
    """

    def __init__(self, write: Callable[[int], list[Block]], readable: int = 0) -> None:
        self.write, self.readable = write, readable


def exact(text: str) -> list[Block]:
    return [Block(split(text), worth=EXACT)]


def is_exact(blocks: list[Block]) -> bool:
    return any(block.worth == EXACT for block in blocks)


def blocks_of(filtered: Filtered) -> list[Block]:
    return ([Block(split(filtered))] if filtered else []) if isinstance(filtered, str) else filtered


def lines_of(blocks: list[Block]) -> list[str]:
    return [line for block in blocks for line in block.lines]


def text_of(filtered: Filtered) -> str:
    return filtered if isinstance(filtered, str) else join(lines_of(filtered))


def under(heading: Block, blocks: list[Block]) -> list[Block]:
    """The heading, then the blocks. Those that have no heading of their own stand under it."""
    heading.worth = HEADING if heading.is_plain else heading.worth
    for block in blocks:
        block.heading = block.heading or heading
    return [heading, *blocks]


def refilter(blocks: list[Block], reduce: Callable[[str], Filtered]) -> list[Block]:
    """Give the text that no filter has recognised yet to another, in one piece.

    Each run of other blocks goes through as one line, and is put back wherever that line is kept.
    """
    runs: list[list[Block]] = []
    for block in (block for block in blocks if block.lines):
        if runs and _is_open(block) == _is_open(runs[-1][0]):
            runs[-1].append(block)
        else:
            runs.append([block])
    tag, given = _PLACEHOLDER, text_of(blocks)
    while tag in given:  # this call is inside another
        tag += _PLACEHOLDER
    lines: list[str] = []
    hidden: dict[str, list[Block]] = {}
    for run in runs:
        if _is_open(run[0]):
            lines += lines_of(run)
        else:
            lines.append(marks.standing_for(lines_behind(run), f"{tag}{len(hidden)}"))
            hidden[lines[-1]] = run
    result = blocks_of(reduce(join(lines)))
    return [each for block in result for each in _put_back(block, hidden, tag)] if hidden else result


def lines_behind(blocks: list[Block]) -> int:
    return sum(block.stands_for or marks.lines_behind(block.lines) for block in blocks)


def _is_open(block: Block) -> bool:
    return block.is_plain and block.heading is None and block.is_title is None


def _put_back(block: Block, hidden: dict[str, list[Block]], tag: str) -> list[Block]:
    if not any(tag in line for line in block.lines):
        return [block]
    if any(line not in hidden and f"\0{tag}" in line for line in block.lines):
        raise ValueError("a filter changed a line that stood for another's blocks")
    if not block.is_plain:
        block.lines = [each for line in block.lines for each in lines_of(hidden.get(line, [])) or [line]]
        block.short = None
        return [block]
    parts = [Block([], block.heading)]
    for line in block.lines:
        if line in hidden:
            for each in hidden[line]:
                each.heading = each.heading or block.heading
            parts += [*hidden[line], Block([], block.heading)]
        else:
            parts[-1].lines.append(line)
    return [part for part in parts if part.lines]
