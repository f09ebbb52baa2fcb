"""JSON in a command's output. A document is shown whole or cut whole, so that what is shown stays valid."""

from __future__ import annotations

from shrink.filters.blocks import Block
from shrink.filters.text import split


def is_json(text: str) -> bool:
    """Whether the text looks like one JSON document, or lines of them."""
    return starts_json(text) and text[-20:].rstrip().endswith(("}", "]"))


def is_one(text: str) -> bool:
    return is_json(text) and "\n{" not in text


def starts_json(text: str) -> bool:
    start = "".join(text[:200].split())
    if start.startswith(('{"', '[{"', '["', "[[", "[{}")):
        return True
    first, comma, _ = start[1:].partition(",")
    is_value = first in ("true", "false", "null") or (
        first[-1:].isdigit() and not first.strip("0123456789.eE+-")
    )
    return start[:1] == "[" and bool(comma) and is_value


def is_open_after(text: str, was_open: bool) -> bool:
    """Whether the text ends inside a document of several lines."""
    text = "\n" + text
    opened, closed = (max(text.rfind(mark) for mark in pair) for pair in (("\n{\n", "\n[\n"), ("\n}", "\n]")))
    if opened <= closed:
        return was_open and closed < 0
    return text[opened + 3 : opened + 4] in ("", " ", "\t")


def protect(text: str) -> list[Block]:
    """The text as blocks, in which each document of several lines counts as one line."""
    blocks, position = [], 0
    for start, end in _spans(text):
        blocks += [Block(split(text[position:start])), Block([text[start:end]], gist=text[start])]
        position = end + 1
    return [block for block in (*blocks, Block(split(text[position:]))) if block.lines]


def are_most_of(text: str, blocks: list[Block]) -> bool:
    """Given what `protect` made of the text. Cutting it would leave the reader little but a banner."""
    documents = (line for block in blocks for line in block.lines if len(line) > 200 and is_json(line))
    return 2 * sum(map(len, documents)) > len(text)


def _spans(text: str) -> list[tuple[int, int]]:
    """Where each document of several lines starts and ends. It has its first and last lines to itself."""
    # A search for one character is many times faster than a search for several.
    if not any(mark in text and (f"\n{mark}\n" in text or text.startswith(mark + "\n")) for mark in "{["):
        return []
    import json
    import re

    found = []
    for block in re.finditer(r"(?m)^[{\[]\n(?:[ \t].*+\n)++[}\]]$", text):
        try:
            json.loads(block[0])
        except (ValueError, RecursionError):
            continue
        found.append(block.span())
    return found
