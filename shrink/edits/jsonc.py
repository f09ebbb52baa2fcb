"""JSON with comments and trailing commas, edited in place so that every other byte stays."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from shrink.edits.base import Refusal

_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*", re.DOTALL)
_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)
_CLOSERS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()


@dataclass
class Node:
    """A value and where it stands. A member of an object starts at its key."""

    start: int
    opening: int
    end: int = 0
    value: Any = None
    key: str | None = None
    comma: int | None = None  # the one that follows it
    children: list[Node] = field(default_factory=list)

    def child(self, key: str) -> Node | None:
        return next((each for each in reversed(self.children) if each.key == key), None)


def loads(text: str) -> Any:
    return parse(text).value


def parse(text: str) -> Node:
    try:
        root = _value(text, _skip(text, 0))
        if (rest := _skip(text, root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, rest)
    except json.JSONDecodeError as error:
        raise Refusal(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (RecursionError, ValueError):
        raise Refusal("it is JSON that is too deep or too large to read") from None
    return root


def parse_object(text: str) -> Node:
    root = parse(text)
    if not isinstance(root.value, dict):
        raise Refusal("it is not a JSON object")
    return root


def _skip(text: str, position: int, pattern: re.Pattern[str] = _GAP) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _value(text: str, start: int) -> Node:
    node = Node(start, start)
    closer = _CLOSERS.get(text[start : start + 1])
    if closer is None:
        node.value, node.end = _DECODER.raw_decode(text, start)
        return node
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        if node.children and node.children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
        child = _member(text, position) if closer == "}" else _value(text, position)
        node.children.append(child)
        position = _skip(text, child.end)
        if text.startswith(",", position):
            child.comma, position = position, _skip(text, position + 1)
    node.end = position + 1
    values = [child.value for child in node.children]
    node.value = values if closer == "]" else {child.key: child.value for child in node.children}
    return node


def _member(text: str, start: int) -> Node:
    key, position = _DECODER.raw_decode(text, start)
    position = _skip(text, position)
    if not isinstance(key, str) or not text.startswith(":", position):
        raise json.JSONDecodeError("Expecting a key and ':'", text, start)
    node = _value(text, _skip(text, position + 1))
    node.start, node.key = start, key
    return node


def append(text: str, parent: Node, value: Any, key: str | None = None) -> str:
    """Add a last item or member, laid out like its neighbours."""
    label = "" if key is None else f"{json.dumps(key)}: "
    if not parent.children:
        outer = _indent_at(text, parent.start)
        inside = _newline(text) + outer + _unit(text)
        closing = "" if "\n" in text[parent.opening : parent.end] else _newline(text) + outer
        point = _skip(text, parent.opening + 1, _REST_OF_LINE)
        return text[:point] + inside + label + _dump(text, value, inside) + closing + text[point:]
    last = parent.children[-1]
    own_line = "\n" in text[parent.opening : last.start] or "\n" in text[last.end : parent.end]
    lead = _newline(text) + _indent_at(text, last.start) if own_line else " "
    after = last.end if last.comma is None else last.comma + 1
    point = _skip(text, after, _REST_OF_LINE)  # a comment on that line stays with its own entry
    before, trailing = (",", "") if last.comma is None else ("", ",")
    added = lead + label + _dump(text, value, lead) + trailing
    return text[:after] + before + text[after:point] + added + text[point:]


def replace(text: str, node: Node, value: Any) -> str:
    lead = _newline(text) + _indent_at(text, node.start) if "\n" in text[node.opening : node.end] else " "
    return text[: node.opening] + _dump(text, value, lead) + text[node.end :]


def delete(text: str, parent: Node, node: Node) -> str:
    """Take out an item or member, with the space before it and one comma."""
    index = parent.children.index(node)
    start = len(text[: node.start].rstrip())
    rest = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    if "//" in text[text.rfind("\n", 0, start) + 1 : start] and not rest.lstrip(" \t").startswith(
        ("\r", "\n")
    ):
        start = node.start  # what follows must not move up into a comment
    head = text[:start]
    if node.comma is None and index and (comma := parent.children[index - 1].comma) is not None:
        head = head[:comma] + head[comma + 1 :]
    if len(parent.children) == 1 and start == parent.opening + 1 and rest.lstrip()[0] in "]}":
        rest = rest.lstrip()
    return head + rest


def _dump(text: str, value: Any, lead: str) -> str:
    if lead == " ":
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=_unit(text)).replace("\n", lead)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _unit(text: str) -> str:
    found = _INDENT.search(text)
    return found[0] if found else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def holds_only(text: str, parent: Node, node: Node) -> bool:
    """Whether the parent would be left with no entry and no comment."""
    return not (text[parent.opening + 1 : node.start] + text[node.end : parent.end - 1]).strip(", \t\r\n")
