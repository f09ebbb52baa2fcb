"""Every note that shrink adds to a result is written and counted here.

On its way to the reader, a mark begins with a hidden count of the original's lines that it stands for.
The count lies between two NULs, which no filtered text holds, so a program's own words never pass for a mark.
"""

from __future__ import annotations

MARK = "[cut: "
EARLY = "[early] "
RESTORED = "[also in the original:]"
END_OF_HITS = "[end of hits]"
HOW_TO_RECALL = "[see more with recall --grep RE -C N, --lines A:B, --file PATH or --test NAME]\n"
_EDGE, _HOLDS_ERRORS = "\0", "!"
_WITH_ERRORS = ", with errors"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def cut(what: str) -> str:
    """A mark as the reader sees it."""
    return f"{MARK}{what}]"


def standing_for(lines: int, text: str, errors: bool = False) -> str:
    return f"{_EDGE}{lines}{_HOLDS_ERRORS * errors}{_EDGE}{text}"


def gap(lines: int, what: str = "", errors: bool = False) -> str:
    """The mark for that many lines. `what` says how much of what they were."""
    return standing_for(lines, cut((what or counted(lines, "line")) + _WITH_ERRORS * errors), errors)


def clip(characters: int) -> str:
    """The mark for part of a line."""
    return gap(0, counted(characters, "character"))


def repeats(times: int) -> str:
    return standing_for(times - 1, f"[line above: {times} times]")


def first_of(count: int) -> str:
    return f" [1st of {count} alike]"


def stopped(program: str, lines: int) -> str:
    """What a count of lines told the reader before they were regrouped."""
    return f"[head stopped at {lines} lines]" if program == "head" else f"[tail kept the last {lines} lines]"


def recall_line(original: str) -> str:
    return f"[original: shrink recall {original}]\n"


def is_mark(line: str) -> bool:
    return line.startswith(_EDGE)


def holds_errors(mark: str) -> bool:
    return _HOLDS_ERRORS + _EDGE in mark


def lines_behind(lines: list[str]) -> int:
    """How many lines of the original these lines show or stand for."""
    total = len(lines)
    for line in lines:
        if line.startswith(_EDGE):
            total += int(line[1 : line.index(_EDGE, 1)].rstrip(_HOLDS_ERRORS)) - 1
        elif "\n" in line:  # a JSON document
            total += line.count("\n")
    return total


def adopt(text: str) -> str:
    """A finished text into which `cut` has been written, as one that is known to have a cut."""
    return text.replace(MARK, standing_for(0, MARK), 1)


def has_cut(text: str) -> bool:
    return _EDGE + MARK in text


def render(text: str) -> str:
    """The text without its hidden counts."""
    return "".join(text.split(_EDGE)[::2]) if _EDGE in text else text
