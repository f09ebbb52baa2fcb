"""grep, rg, `git grep` and their kind. The matching text stays exactly as the file has it."""

from __future__ import annotations

from itertools import groupby

from shrink.filters import marks
from shrink.filters.blocks import VERDICT, Block, Filtered
from shrink.filters.formats import hits, listings
from shrink.filters.formats.hits import Row
from shrink.filters.formats.paths import labelled
from shrink.filters.formats.search_command import SearchCommand, has_number
from shrink.filters.job import SELECTION, WHOLE, Job
from shrink.filters.text import split, strip_colour

EXACT = True
QUOTES_FILES = True
KEEPS_SELECTIONS = True
LOSSLESS = True

_FEWEST_BINARIES = 3


def reduce(text: str, job: Job) -> Filtered:
    command = SearchCommand(job.argv)
    if command.coloured:
        text = strip_colour(text)
    if not job.standard:
        return text
    lines = split(text)
    if command.lists_files or (command.native and not any(":" in line.replace(": ", "") for line in lines)):
        return listings.regroup(lines, job)
    if command.counts:
        return _counts(lines, job)
    rows = hits.parse(lines, command)
    if not any(path for path, _rest in rows):
        return _one_file(lines, command, job)
    if "inary file " in text and job.view != SELECTION:
        rows = _with_binaries_listed(rows)
    return regroup(lines, rows, command, job)


def _counts(lines: list[str], job: Job) -> list[Block]:
    shown = listings.if_worthwhile([listings.as_asked(line, job) for line in lines], lines)
    found = [line for line in shown if not line.endswith(":0")]
    what = f"{len(shown) - len(found)} files with a count of 0"
    return [listings.offered(shown, lambda _: [Block(job.cut(shown, what, found or shown[-1:]))], job)]


def _one_file(lines: list[str], command: SearchCommand, job: Job) -> list[Block]:
    """Lines that name no file stay as they are, while the reader takes them whole."""
    if len(command.operands) != 1:
        return [Block(lines)]
    if job.view == WHOLE and command.operands[0].endswith(".log"):
        return [listings.offered(lines, lambda _: _folded(lines, job), job)]

    def summarised(space: int) -> list[Block]:
        return _summarised([_own_row(line, command) for line in lines], command, space, [])

    return [listings.offered(lines, summarised, job, readable=0)]


def _folded(lines: list[str], job: Job) -> list[Block]:
    from shrink.filters.formats import logs

    return [Block(logs.fold(lines, job))]


def _own_row(line: str, command: SearchCommand) -> Row:
    for separator in ":-" if command.numbered else "":
        if has_number(separator + line):
            return command.operands[0], separator + line
    is_text = not command.numbered and not command.has("-A", "-B", "-C", "--context")
    return (command.operands[0], ":" + line) if is_text else ("", line)


def _with_binaries_listed(rows: list[Row]) -> list[Row]:
    """A list in place of each run of grep's sentences about binary files, such as every .pyc."""
    shown: list[Row] = []
    for are_binary, run in groupby(rows, lambda row: bool(_binary_path(row))):
        group = list(run)
        if are_binary and len(group) >= _FEWEST_BINARIES:
            group = [("", line) for line in labelled("binary file matches:", list(map(_binary_path, group)))]
        shown += group
    return shown


def _binary_path(row: Row) -> str:
    path, line = row
    for start, end in (("grep: ", ": binary file matches"), ("Binary file ", " matches")):
        if not path and line.startswith(start) and line.endswith(end):
            return line[len(start) : -len(end)]
    return ""


def regroup(lines: list[str], rows: list[Row], command: SearchCommand, job: Job) -> list[Block]:
    """The `rows` under their paths, or else the `lines` that they were read from."""
    if _would_mislead(rows):
        return [Block(lines)]
    rows = [(listings.as_asked(path, job), rest) for path, rest in rows]
    # The next command's lines would read as the last file's.
    closing = [marks.END_OF_HITS] if job.followed else []
    shown = listings.if_worthwhile(hits.under_paths(rows) + closing, lines)
    block = listings.offered(shown, lambda space: _summarised(rows, command, space, closing), job)
    block.is_title = None if shown is lines else hits.is_heading
    return [block]


def _summarised(rows: list[Row], command: SearchCommand, space: int, closing: list[str]) -> list[Block]:
    from shrink.filters.formats import hit_summary

    lines, what = hit_summary.summarised(rows, command, space)
    mark = [marks.gap(max(len(rows) - len(lines), 0), what)] if what else closing
    return [Block(lines, is_title=hits.is_heading), Block(mark, worth=VERDICT)]


def _would_mislead(rows: list[Row]) -> bool:
    """Whether a line that names no file would read as one of the file above it, or context as a gap."""
    numbered = {has_number(rest) for path, rest in rows if path}
    for path, line in rows:
        if path and line == hits.GAP[1]:
            return True
        text = line.lstrip("0123456789")
        if not path and line != "--" and text[:1] in (":", "-") and (text != line) in numbered:
            return True
    return False
