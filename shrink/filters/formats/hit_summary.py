"""A search that is too long to read: every file, then every line number, then as much text as fits."""

from __future__ import annotations

import re
import warnings
from collections import Counter, deque

from shrink.filters.formats import listings
from shrink.filters.formats.hits import GAP, Row, heading, under_paths
from shrink.filters.formats.paths import folder_of, quoted
from shrink.filters.formats.search_command import SearchCommand
from shrink.filters.text import size_of

# For each file, its hits' line numbers. A search without numbers has an empty string for each hit.
Places = dict[str, list[str]]

_START = re.compile(r"([-:=])(?:(\d{1,11})\1)?")
_WORD = re.compile(r"[\w./-]{4,}")
_LABEL = "[also lines ]\n"


_WIDEST = 400
_AROUND = 100
_MOST_MATCHES = 3
_REACH = 500
_MOST_REPEATS = 3
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,\d*\}|.", re.DOTALL)
_CLASSES = {
    "[:alpha:]": "a-zA-Z",
    "[:alnum:]": "a-zA-Z0-9",
    "[:digit:]": "0-9",
    "[:xdigit:]": "0-9a-fA-F",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:space:]": r"\s",
    "[:blank:]": r" \t",
    r"\<": r"\b",
    r"\>": r"\b",
}


def summarised(rows: list[Row], command: SearchCommand, room: int) -> tuple[list[str], str]:
    """The lines to show, and what they leave out."""
    pattern = _matcher(command)
    clipped = [(path, _clipped_row(rest, pattern) if path else rest) for path, rest in rows]
    found = [row for row in clipped if row[0] or row == GAP]
    places: Places = {}
    for path, rest in filter(_is_hit, found):
        places.setdefault(path, []).append(_number(rest))
    if size_of(whole := under_paths(clipped)) <= room or not places:
        count = sum(before != after for before, after in zip(rows, clipped, strict=True))
        return whole, f"text far from the match, in {count} long lines" if count else ""
    messages = [rest for path, rest in rows if not path and (path, rest) != GAP]
    lines, kept = _fitted(found, places, max(room - size_of(messages), room // 2))
    return lines + messages, _note(found, kept, len(places)) or "text far from the match"


def _clipped_row(rest: str, pattern: re.Pattern[str] | None) -> str:
    start = _START.match(rest)
    return start[0] + _clipped(rest[start.end() :], pattern) if start else rest


def _is_hit(row: Row) -> bool:
    return bool(row[0]) and row[1][0] == ":"


def _number(rest: str) -> str:
    start = _START.match(rest)
    return (start and start[2]) or ""


def _note(rows: list[Row], kept: set[int], files: int) -> str:
    lost = Counter(_is_hit(row) for i, row in enumerate(rows) if row[0] and i not in kept)
    parts = (
        [f"the text of {lost[True]} of {sum(map(_is_hit, rows))} hits in {files} files"] if lost[True] else []
    )
    if lost[False]:
        parts.append(f"{lost[False]} lines of context")
    return " and ".join(parts)


def _fitted(rows: list[Row], places: Places, room: int) -> tuple[list[str], set[int]]:
    """The lines to show, and which rows they give in full."""
    paths = size_of([heading(path) for path in places]) + len(_LABEL) * len(places)
    numbers = sum(size_of(numbers) if numbers[0] else 0 for numbers in places.values())
    if paths + numbers <= room:
        kept = _chosen(rows, room - paths - numbers, paid=set(places))
        return _with_places(rows, kept), kept
    index = _index(places, room)
    kept = _chosen(rows, room - size_of(index), paid=set())
    return [*index, *under_paths([rows[i] for i in sorted(kept) if _is_hit(rows[i])])], kept


def _chosen(rows: list[Row], room: int, paid: set[str]) -> set[int]:
    """The rows whose text fits in `room`. The path and the numbers of the `paid` files cost nothing more."""
    kept: set[int] = set()
    named = set(paid)
    for i in _hits_by_worth(rows):
        path, rest = rows[i]
        cost = size_of([rest]) - (len(_number(rest)) + 2 if paid and _number(rest) else 0)
        cost += 0 if path in named else size_of([heading(path)])
        cost += size_of([GAP[1]]) if _neighbours_context(rows, i) else 0
        if cost <= room:
            room -= cost
            kept.add(i)
            named.add(path)
    return _with_context(rows, kept, room) if paid else kept


def _with_context(rows: list[Row], hits: set[int], room: int) -> set[int]:
    """Context grows outwards from every hit at the same pace."""
    kept = set(hits)
    steps = deque((i, i + way) for i in sorted(hits) for way in (1, -1))
    while steps:
        last, i = steps.popleft()
        is_context = 0 <= i < len(rows) and rows[i][0] == rows[last][0] and not _is_hit(rows[i])
        if is_context and i not in kept and (cost := size_of([rows[i][1]])) <= room:
            room -= cost
            kept.add(i)
            steps.append((i, 2 * i - last))
    return kept


def _neighbours_context(rows: list[Row], i: int) -> bool:
    return not all(map(_is_hit, rows[max(i - 1, 0) : i + 2]))


def _hits_by_worth(rows: list[Row]) -> list[int]:
    """Each file's first hit, then each one's second, and so on. Those that add no new word go last."""
    seen: Counter[str] = Counter()
    turns: list[tuple[int, int]] = []
    for i, row in enumerate(rows):
        if _is_hit(row):
            seen[row[0]] += 1
            turns.append((seen[row[0]], i))
    known: set[str] = set()
    fresh: list[int] = []
    stale: list[int] = []
    for _turn, i in sorted(turns):
        before = len(known)
        known.update(_WORD.findall(rows[i][1][:2000].lstrip(":0123456789")))
        (fresh if len(known) > before else stale).append(i)
    return fresh + stale


def _with_places(rows: list[Row], kept: set[int]) -> list[str]:
    """Each file's kept rows, then where its other hits are."""
    files: dict[str, list[int]] = {}
    for i, (path, _rest) in enumerate(rows):
        if path:
            files.setdefault(path, []).append(i)
    lines: list[str] = []
    for path, indexes in files.items():
        own: list[Row] = []
        last = -1
        for i in filter(kept.__contains__, indexes):
            if own and i != last + 1 and (_neighbours_context(rows, last) or _neighbours_context(rows, i)):
                own.append(GAP)
            own.append(rows[i])
            last = i
        lines += under_paths(own) or [heading(path)]
        if others := [_number(rows[i][1]) for i in indexes if i not in kept and _is_hit(rows[i])]:
            where = f"lines {' '.join(others)}" if others[0] else _count(others)
            lines.append(f"[also {where}]" if own else f"[{where}]")
    return lines


def _count(hits: list[str]) -> str:
    return "1 hit" if len(hits) == 1 else f"{len(hits)} hits"


def _index(places: Places, room: int) -> list[str]:
    """Files by folder, as `name:3,9`. Those with most hits are the first to get only a count."""
    labels = {path: f"({_count(numbers)})" for path, numbers in places.items()}
    numbered = {path: ":" + ",".join(numbers) for path, numbers in places.items() if numbers[0]}
    labels.update((path, label) for path, label in numbered.items() if len(label) <= len(labels[path]))
    spare = room - size_of(_by_folder(labels))
    if spare < 0:
        return listings.by_folder_within(list(places), room)
    for path in sorted(numbered, key=lambda path: len(numbered[path])):
        spare -= len(numbered[path]) - len(labels[path])
        if spare < 0:
            break
        labels[path] = numbered[path]
    return _by_folder(labels)


def _by_folder(labels: dict[str, str]) -> list[str]:
    folders: dict[str, list[str]] = {}
    for path, label in labels.items():
        folder = folder_of(path)
        folders.setdefault(folder, []).append(quoted(path[len(folder) :]) + label)
    return [f"{folder or './'}: {' '.join(names)}" for folder, names in folders.items()]


def _matcher(command: SearchCommand) -> re.Pattern[str] | None:
    """The search's patterns as Python reads them, if it can."""
    if not command.patterns or command.has("-v", "--invert-match"):
        return None
    patterns = [line for pattern in command.patterns for line in pattern.split("\n")]
    source = "|".join(_translated(pattern, command) for pattern in patterns)
    if not (source := _bounded(source)):
        return None
    smart = command.has("-S", "--smart-case") and source.islower()
    flags = re.IGNORECASE if smart or command.has("-i", "--ignore-case") else re.NOFLAG
    if command.has("-w", "--word-regexp"):
        source = rf"(?<!\w)(?:{source})(?!\w)"
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(source, flags)
    except (re.error, OverflowError):
        return None


def _translated(pattern: str, command: SearchCommand) -> str:
    if command.has("-F", "--fixed-strings"):
        return re.escape(pattern)
    if command.program in ("grep", "git") and not command.has(
        "-E", "--extended-regexp", "-P", "--perl-regexp"
    ):
        # In a basic expression these are operators with a backslash, and plain characters without.
        pattern = re.sub(r"\\([|(){}+?])|(\\.)|([|(){}+?])", lambda m: m[1] or m[2] or "\\" + m[3], pattern)
    for name, members in _CLASSES.items():
        pattern = pattern.replace(name, members)
    return re.sub(r"^\^?\.\*(?![?+])|(?<!\\)\.\*\$?$", "", pattern)


def _bounded(source: str) -> str:
    """The pattern with a limit on each repeat, or nothing if it could still take very long.

    Python backtracks where grep does not, and a minified line can have a million characters.
    """
    tokens = _TOKEN.findall(source)
    repeats = 0  # in this alternative
    depth = 0
    for i, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            repeats = 0
        elif token in ("*", "+") or (token[0] == "{" and "," in token):
            repeats += 1
            if repeats > _MOST_REPEATS or tokens[i - 1] == ")":
                return ""
            tokens[i] = {"*": "{0,}", "+": "{1,}"}.get(token, token).replace(",}", f",{_REACH}}}")
    return "".join(tokens)


def _clipped(text: str, pattern: re.Pattern[str] | None) -> str:
    """The text around its first matches. It stays whole when no match can be found in it."""
    if len(text) <= _WIDEST or pattern is None:
        return text
    spans: list[list[int]] = []
    for _, match in zip(range(_MOST_MATCHES), filter(lambda m: m[0], pattern.finditer(text)), strict=False):
        for edge in match.span():  # a long match shows both of its ends
            start, end = max(edge - _AROUND, 0), min(edge + _AROUND, len(text))
            if spans and start <= spans[-1][1] + _AROUND // 2:
                spans[-1][1] = end
            else:
                spans.append([start, end])
    if not spans:
        return text
    shown, done = "", 0
    for start, end in [*spans, [len(text), len(text)]]:
        mark = f"[+{start - done} characters]"
        shown += min(text[done:start], mark, key=len) + text[start:end]
        done = end
    return shown
