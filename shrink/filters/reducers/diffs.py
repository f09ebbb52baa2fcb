"""Git's diffs: one line of header for each file, and every line of a source hunk exactly as it was."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers import generated
from shrink.filters.reducers.paths import under_folders

_HUNK = re.compile(r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_STAT = r" (\S[^|]{0,1000}+)\| +(\d+(?: [+-]+)? ?|Bin(?: \d+ -> \d+ bytes)?|Unmerged)"
_COMBINED = ("diff --cc ", "diff --combined ")
_FILE_STARTS = ("diff --git ", *_COMBINED)
_SIDES = ("a/b/", "b/a/", "i/w/", "c/w/", "c/i/")  # the last three under diff.mnemonicPrefix
_REMARKS = {
    "new file mode 100644": "new file",
    "deleted file mode 100644": "deleted",
    "similarity index 100%": "",
}
_KEPT_AS_REMARKS = ("new file mode ", "deleted file mode ", "old mode ", "new mode ", "similarity index ")
_MOVES = ("rename from ", "rename to ", "copy from ", "copy to ")


def uncoloured(text: str) -> str:
    """Remove git's colours. A file's own escapes never begin a line, so alone they change nothing."""
    if "\x1b" not in text or not re.search(r"(?m)^\x1b\[|\| {1,9}\d{1,9} \x1b\[3[12]m[+-]", text):
        return text
    return re.sub(r"\x1b\[[0-9;]{0,32}m", "", text)


def tighten(lines: list[str], job: Job) -> list[str]:
    """Shorten the diffs and diffstats among `lines`. Whatever lies between them stays."""
    shown: list[str] = []
    starts = [i for i, line in enumerate(lines) if line.startswith(_FILE_STARTS)]
    before = lines[: starts[0]] if starts else lines
    shown += stats(before) if job.first else before
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        shown += _file(lines[start:end], job)
    return shown


def stats(lines: list[str]) -> list[str]:
    """Take the padding out of a diffstat, and write each folder once."""
    if not any(line[:1] == " " and " | " in line for line in lines):
        return lines
    shown: list[str] = []
    pattern = re.compile(_STAT)
    for is_stat, run in groupby(
        ((pattern.fullmatch(line), line) for line in lines), lambda row: bool(row[0])
    ):
        if not is_stat:
            shown += [line for _match, line in run]
            continue
        rows = [(match[1].rstrip(" "), match[2].rstrip(" ")) for match, _line in run if match]
        shown += under_folders(
            [("" if " => " in path else path, [f"{path} | {size}"]) for path, size in rows]
        )
    return shown


def _file(lines: list[str], job: Job) -> list[str]:
    title, path, used = _header(lines)
    pieces = _pieces(lines[used:])
    if generated.is_bulk(path, lines, job):
        hunks = [line for is_hunk, piece in pieces if is_hunk for line in piece]
        summary = generated.summarise(hunks, job)
        if summary is not hunks:
            return [*title, *summary, *(line for is_hunk, piece in pieces if not is_hunk for line in piece)]
    combined = lines[0].startswith(_COMBINED)
    for is_hunk, piece in pieces:
        title += _hunk(piece, job) if is_hunk else piece if combined else stats(piece)
    return title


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
            remarks += ["symlink"] * line.endswith(" 120000")
        elif not line.startswith(("--- ", "+++ ")):
            break
        used += 1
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
    if line.startswith(_COMBINED):
        return line.removeprefix("diff ")
    names = line.removeprefix("diff --git ")
    old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
    if old == new:
        return new
    quote = '"' * old.startswith('"')
    old, new = old.removeprefix(quote), new.removeprefix(quote)
    return quote + new[2:] if old[:2] + new[:2] in _SIDES and old[2:] == new[2:] else ""


def _pieces(lines: list[str]) -> list[tuple[bool, list[str]]]:
    """Runs of lines, and whether each is in a hunk. A hunk's own counts say where it ends."""
    pieces: list[tuple[bool, list[str]]] = []
    old = new = 0
    for line in lines:
        mark = line[:1]
        if mark == "@" and (header := _HUNK.match(line)):
            old, new = int(header[2] or 1), int(header[4] or 1)
            pieces.append((True, [line]))
            continue
        inside = mark == "\\" or (mark in " +-" and (old > 0 or new > 0))
        if inside:
            old -= mark in " -"
            new -= mark in " +"
        if pieces and pieces[-1][0] == inside:
            pieces[-1][1].append(line)
        else:
            pieces.append((inside, [line]))
    return pieces


def _hunk(lines: list[str], job: Job) -> list[str]:
    if header := _HUNK.match(lines[0]):
        place = header[3] if header[1] == header[3] else f"-{header[1]} +{header[3]}"
        lines = [f"@@ {place} @@{lines[0][header.end() :]}", *lines[1:]]
    if not job.aggressive:
        return lines
    shown: list[str] = []
    for is_context, run in groupby(lines, lambda line: line[:1] in " "):
        group = list(run)
        shown += job.cut(group, f"{len(group)} unchanged") if is_context else group
    return shown
