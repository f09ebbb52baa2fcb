"""Git's diffs: one line of header for each file, and every line of a source hunk exactly as it was."""

from __future__ import annotations

import re
from itertools import groupby
from string import punctuation

from shrink.filters import marks
from shrink.filters.blocks import NAME, QUOTED, VERDICT, Block, Summary, lines_behind, lines_of
from shrink.filters.formats import diffstat, listings, lockfiles
from shrink.filters.job import HEAD, WHOLE, Job
from shrink.filters.marks import counted
from shrink.filters.text import size_of

_HUNK = re.compile(r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_COMBINED_HUNK = re.compile(r"@@@+ -\d")
_EXAMPLES_OF_AN_EDIT = 3
_SHORTEST_EDIT = 20  # a lone brace means nothing without its context


COMBINED = ("diff --cc ", "diff --combined ")
FILE_STARTS = ("diff --git ", *COMBINED)
_SIDES = ("a/b/", "b/a/", "i/w/", "c/w/", "c/i/")  # the last three under diff.mnemonicPrefix
_REMARKS = {
    "new file mode 100644": "new file",
    "deleted file mode 100644": "deleted",
    "similarity index 100%": "",
}
_KEPT_AS_REMARKS = ("new file mode ", "deleted file mode ", "old mode ", "new mode ", "similarity index ")
_MOVES = ("rename from ", "rename to ", "copy from ", "copy to ")


_CODE = r"\x1b\[[0-9;]{0,32}m"
_RESET = r"\x1b\[m"
_STAT_ROW = r" [^|\x1b]{1,1000}\| +(?:\d+ |Bin )\x1b\[3[12]m"
# Git colours the sign, faulty white space at either end, and the text between them.
_OPENING = rf"^(?:{_CODE})?([-+ ]{{1,2}}?{_RESET}(?:[ \t]*\x1b\[41m[ \t]+{_RESET})*[ \t]*(?:{_CODE})?|[-+ ])"
_CLOSING = rf"(?:{_RESET})?(?:\x1b\[41m[ \t\r]+{_RESET})?\r?$"
BREAKS = (b"diff --git ", b"@@ ")
_QUOTES = ('"""', "'''", "`")


class Diff:
    """Reads the diffs of one output into blocks. An edit that many files repeat in like places is folded."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._edits: dict[tuple[object, ...], dict[str, str]] = {}  # where changed lines were shown, by file
        self._paths: dict[str, None] = {}

    def blocks(self, lines: list[str]) -> list[Block]:
        """Whatever lies between the diffs and diffstats of `lines` stays."""
        starts = [i for i, line in enumerate(lines) if line.startswith(FILE_STARTS)]
        from_start = self._job.first and self._job.view in (WHOLE, HEAD)
        blocks = [
            Block(diffstat.tightened(lines[: starts[0]] if starts else lines, from_start and not starts))
        ]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            blocks += self._file(lines[start:end])
        return blocks

    def index(self, blocks: list[Block]) -> list[Block]:
        """Offer the paths by folder, for when there are more files than there is room to give a line each."""
        if len(self._paths) < 2:
            return blocks

        def write(space: int) -> list[Block]:
            others = lines_of([block for block in blocks if block.worth != QUOTED and not block.is_title])
            lines = listings.by_folder_within(
                list(self._paths), max(space - size_of(others), space // 2) - 100
            )
            mark = marks.gap(
                lines_behind(blocks) - len(others), f"the diffs of these {len(self._paths)} files"
            )
            return [Block(others + lines), Block([mark], worth=VERDICT)]

        return [Block([], summary=Summary(write)), *blocks]

    def _file(self, lines: list[str]) -> list[Block]:
        title, path, used = _header(lines)
        self._paths[path or lines[0]] = None
        heading = Block(title, worth=NAME, stands_for=used, is_title=bool)
        pieces = _pieces(lines[used:])
        hunks = [piece for is_hunk, piece in pieces if is_hunk]
        summary = (
            lockfiles.summarise(path, hunks, self._job) if lockfiles.is_bulk(path, lines, self._job) else None
        )
        if summary is not None:
            others = [line for is_hunk, piece in pieces if not is_hunk for line in piece]
            return [heading, _changes(summary, hunks, heading), Block(others)]
        blocks = [heading]
        for is_hunk, run in groupby(pieces, lambda piece: piece[0]):
            group = [piece for _, piece in run]
            if is_hunk:
                blocks.append(_changes(self._hunks(group, path, title != lines[:used]), group, heading))
            else:
                blocks.append(
                    Block(diffstat.tightened(group[0]), heading if group[0][0][:1] in " +-" else None)
                )
        return blocks

    def _hunks(self, hunks: list[list[str]], path: str, is_reshaped: bool) -> list[str]:
        lines: list[str] = []
        above: list[str] = []
        for hunk in hunks:
            body = self._body(hunk, path)
            lines += [_place(hunk[0], above) if is_reshaped else hunk[0], *body]
            above = [hunk[0], *body]
        return lines

    def _body(self, hunk: list[str], path: str) -> list[str]:
        start, body = _HUNK.match(hunk[0]), hunk[1:]
        if not start or not path:
            return body
        edit = tuple(line for line in body if line[:1] != " ")
        examples = self._edits.setdefault((edit, _surroundings(body)), {})
        if len(examples) >= _EXAMPLES_OF_AN_EDIT and sum(map(len, edit)) >= _SHORTEST_EDIT:
            return self._job.cut(body, f"the same edit as in {next(iter(examples.values()))}")
        examples.setdefault(path, f"{path} @@ {start[3]}")
        return _without_context(body, self._job) if self._job.aggressive else body


def reopen(text: str) -> str | None:
    """The header of the file whose diff is still going on at the end of the text."""
    found = re.match(
        r"diff --git .*\n(?:[^@\n].*\n){1,8}(?=@@ )", text[text.rfind("\ndiff --git ") + 1 :][:10_000]
    )
    return found[0] if found else None


def _changes(shown: list[str], hunks: list[list[str]], heading: Block) -> Block:
    lines = [line for hunk in hunks for line in hunk]
    added, removed = (sum(line[:1] == sign for line in lines) for sign in "+-")
    return Block(shown, heading, QUOTED, short=[marks.gap(len(lines), f"+{added} -{removed} lines")])


def _surroundings(body: list[str]) -> tuple[object, ...]:
    """An edit's kind of place: the outline of each line beside it, and any quote or comment left open."""
    changed = {i for i, line in enumerate(body) if line[:1] != " "}
    beside = (
        line for i, line in enumerate(body) if i not in changed and not changed.isdisjoint((i - 1, i + 1))
    )
    above = "".join(body[: min(changed, default=0)])
    left_open = (*(above.count(quote) % 2 for quote in _QUOTES), above.count("/*") - above.count("*/"))
    return (*map(_outline, beside), left_open)


def _outline(line: str) -> str:
    """Its indentation, its first word, and the punctuation at its two ends."""
    found = re.match(r"(\W*)(\w*)", line[:200])
    lead, word = found.groups() if found else ("", "")
    is_keyword = word.islower() and line[len(lead) + len(word) :].startswith(" ") and not lead.strip()
    return f"{lead}{word * is_keyword} {line[-20:][len(line[-20:].rstrip(punctuation)) :]}"


def _pieces(lines: list[str]) -> list[tuple[bool, list[str]]]:
    """Runs of lines, and whether each is a hunk. A hunk's own counts say where it ends."""
    pieces: list[tuple[bool, list[str]]] = []
    old = new = 0
    for line in lines:
        mark = line[:1]
        if mark == "@" and ((start := _HUNK.match(line)) or _COMBINED_HUNK.match(line)):
            old, new = (int(start[2] or 1), int(start[4] or 1)) if start else (len(lines), len(lines))
            pieces.append((True, [line]))
            continue
        in_hunk = bool(pieces) and pieces[-1][0]
        inside = in_hunk and (mark == "\\" or (mark in " +-" and (old > 0 or new > 0)))
        if inside:
            old -= mark in " -"
            new -= mark in " +"
        if pieces and in_hunk == inside:
            pieces[-1][1].append(line)
        else:
            pieces.append((inside, [line]))
    return pieces


def _place(line: str, above: list[str]) -> str:
    """A hunk's first line, without its counts, and without a function that the hunk `above` has named."""
    start = _HUNK.match(line)
    if not start:
        return line
    place = start[3] if start[1] == start[3] else f"-{start[1]} +{start[3]}"
    function = line[start.end() :]
    if above and (above[0].endswith("@@" + function) or function in above):
        function = ""
    return f"@@ {place} @@{function}"


def _without_context(body: list[str], job: Job) -> list[str]:
    shown: list[str] = []
    for is_context, run in groupby(body, lambda line: line[:1] in " "):
        group = list(run)
        shown += job.cut(group, counted(len(group), "unchanged line")) if is_context else group
    return shown


def _header(lines: list[str]) -> tuple[list[str], str, int]:
    """The shortened header, the file's path, and how many lines the header had."""
    remarks: list[str] = []
    moves: list[str] = []
    path = _unmoved_path(lines[0])
    used = 1
    for line in lines[1:]:
        if line.startswith(_MOVES):
            moves.append(line)
        elif line.startswith(_KEPT_AS_REMARKS):
            remarks.append(_REMARKS.get(line, line))
        elif line.startswith("Binary files ") and line.endswith(" differ"):
            remarks.append("binary")
        elif line.startswith("index ") and ".." in line:
            remarks.append("symlink" if line.endswith(" 120000") else "")
        elif not line.startswith(("--- ", "+++ ")):
            break
        used += 1
        if line.startswith("+++ "):
            break
    name = path
    if len(moves) == 2:
        (verb, _, old), (_, _, path) = (move.split(" ", 2) for move in moves)
        name, remarks = f"{old} -> {path}", [verb, *remarks]
    elif moves or not path:
        return lines[:used], "", used
    said = ", ".join(filter(None, remarks))
    return [f"diff {name} ({said})" if said else f"diff {name}"], path, used


def _unmoved_path(line: str) -> str:
    """The path in a `diff` line that names the same file twice, or else nothing."""
    if line.startswith(COMBINED):
        return line.removeprefix("diff ")
    names = line.removeprefix("diff --git ")
    old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
    if old == new:
        return new
    quote = '"' if old.startswith('"') else ""
    old, new = old.removeprefix(quote), new.removeprefix(quote)
    return quote + new[2:] if old[:2] + new[:2] in _SIDES and old[2:] == new[2:] else ""


def uncoloured(text: str) -> str:
    """A file's own escapes never begin a line, so alone they change nothing."""
    if "\x1b" not in text:
        return text
    is_patch = "\n@@" in text
    if not re.search(r"(?m)^\x1b\[" if is_patch else rf"(?m)^(?:\x1b\[|{_STAT_ROW})", text):
        return text
    return "\n".join(_line(line) if "\x1b" in line else line for line in text.split("\n"))


def _line(line: str) -> str:
    opening = re.match(_OPENING, line)
    if not opening or re.match(_STAT_ROW, line):
        return re.sub(_CODE, "", line)
    text = re.sub(_CLOSING, lambda end: re.sub(_CODE, "", end[0]), line[opening.end() :], count=1)
    return re.sub(_CODE, "", opening[0]) + text
