"""`ls`: a folder's names on one line, and in the long format the usual mode, owner and time given once."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from shrink.filters.blocks import Block, Filtered
from shrink.filters.formats import listings
from shrink.filters.formats.paths import quoted, spaced
from shrink.filters.job import TAIL, Job
from shrink.filters.text import split, strip_colour

EXACT = True
QUOTES_FILES = True

_LONG = (
    r"([-dl][-rwxsStT]{9}[.+@]?) +(\d+) (\S+) +(\S+) +([\d.,]+[BKMGTPk]?) "
    r"((?:[A-Z][a-z]{2} [ \d]\d|[ \d]\d [A-Z][a-z]{2}) [ \d]\d[:\d]\d\d"
    r"|\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+ [+-]\d{4})?) (.+)"
)
_FEWEST_ENTRIES = 3
_END_ROWS = 15
_MOST_SPACES = 4
_LINK_MODES = ("lrwxrwxrwx", "lrwxr-xr-x")


class _Entry:
    __slots__ = ("mode", "name", "owner", "size", "time")

    def __init__(self, mode: str, links: str, user: str, group: str, size: str, time: str, name: str) -> None:
        self.mode, self.owner, self.time = mode, f"{user}:{group}", " ".join(time.split())
        self.name = name + "/" if mode[0] == "d" and not name.endswith("/") else name
        # A folder's size and link count, and a link's size, tell nothing that the rest does not.
        self.size = "" if mode[0] != "-" else size if links == "1" else f"{links} links {size}"

    def line(self, known: list[str]) -> str:
        """The entry without the details that are `known`."""
        details = [detail for detail in (self.mode, self.owner, self.time) if detail not in known]
        name = self.name if self.mode[0] == "l" else quoted(self.name)
        return " ".join(filter(None, [*details, self.size, name]))


def reduce(text: str, job: Job) -> Filtered:
    text = strip_colour(text)
    if not job.standard:
        return text
    lines = split(text)
    entries = _entries(lines)
    if entries:
        shown = _long_format(lines, entries, job)
    elif any("/" in line for line in lines) and not any(line.endswith(":") for line in lines):
        return listings.regroup(lines, job, ordered=True)  # the paths that a glob gave
    else:
        shown = _short_format(lines)
    shown = listings.if_worthwhile(shown, lines)

    def summarised(space: int) -> list[Block]:
        paths, others = _paths(lines, entries, "" if job.first and job.view != TAIL else ".../")
        if entries:  # a listing sorted by time or size has its answer at one end
            last = [line for line in shown[-_END_ROWS:] if line not in others]
            others = [*shown[:_END_ROWS], "...", *last, *others]
        return listings.summarised(paths, others, space) if paths else [Block(shown)]

    return [listings.offered(shown, summarised, job)]


def _entries(lines: list[str]) -> dict[str, _Entry]:
    if not any(line.startswith(("-r", "dr", "lr")) for line in lines):
        return {}
    import re

    matches = map(re.compile(_LONG).fullmatch, lines)
    return {match[0]: _Entry(*match.groups()) for match in matches if match}


def _long_format(lines: list[str], entries: dict[str, _Entry], job: Job) -> list[str]:
    listed = [entries[line] for line in lines if line in entries]
    if len(listed) < _FEWEST_ENTRIES:
        return lines
    timed = _has_option(job, "tuc", ("--time", "--full-time", "--sort=time"))
    usual = _usual(listed, timed)
    legend = ["size before name"] if any(entry.size for entry in listed) else []
    if usual:
        legend.append(f"unless shown: {', '.join(usual)}")
    shown = [f"[{'; '.join(legend)}]"] if legend else []
    known = [*usual, *_LINK_MODES]
    rows = [
        line
        for line, following in zip(lines, [*lines[1:], ""], strict=True)
        if line and not (_is_total(line) and following in entries)
    ]
    for time, run in groupby(rows, lambda line: entries[line].time if line in entries else ""):
        group = list(run)
        if not time:
            shown += group
        elif timed and len(group) > 1:
            shown += [time, *(" " + entries[line].line([*known, time]) for line in group)]
        else:
            shown += (entries[line].line(known) for line in group)
    idle = () if _has_option(job, "d", ("--directory",)) else ("./", "../")
    return [line for line in shown if line.lstrip(" ") not in idle]


def _usual(listed: list[_Entry], timed: bool) -> list[str]:
    """Files and folders each have a usual mode; the slash after a name says which applies."""
    columns = [[entry.mode for entry in listed if entry.mode[0] == kind] for kind in "-d"]
    columns += [[entry.owner for entry in listed], [] if timed else [entry.time for entry in listed]]
    return [
        value
        for column in columns
        for value, count in Counter(column).most_common(1)
        if count > max(1, len(column) // 4)
    ]


def _has_option(job: Job, letters: str, names: tuple[str, ...]) -> bool:
    short = "".join(word for word in job.argv if word[:1] == "-" and word[1:2] != "-")
    return any(letter in short for letter in letters) or any(word.startswith(names) for word in job.argv)


def _is_total(line: str) -> bool:
    return line.startswith("total ") and line[6:7].isdigit() and " " not in line[6:]


def _short_format(lines: list[str]) -> list[str]:
    """The names under each heading, on its line."""
    shown: list[str] = []
    parents: list[str] = []
    for filled, run in groupby(lines, bool):
        heading, *names = run
        if heading.endswith(":") and ": " not in heading and _are_names(names):
            shown.append(f"{_nested(heading[:-1], parents)}: {spaced(names)}".rstrip())
        elif filled:
            if shown and shown[-1]:
                shown.append("")
            shown += [heading, *names, ""]
            parents.clear()
    return shown[:-1] if shown[-1:] == [""] else shown


def _are_names(lines: list[str]) -> bool:
    """Whether the lines are bare names, and not messages or a long format that was not understood."""
    return not any(": " in line or line.count(" ") > _MOST_SPACES or line.endswith(":") for line in lines)


def _nested(folder: str, parents: list[str]) -> str:
    """The folder's name, indented below the nearest of `parents` that holds it. It becomes one of them."""
    while parents and not (folder.startswith(parents[-1]) and folder != parents[-1]):
        parents.pop()
    name = "  " * len(parents) + quoted(folder[len(parents[-1]) :] if parents else folder)
    parents.append(folder.removesuffix("/") + "/")
    return name


def _paths(lines: list[str], entries: dict[str, _Entry], folder: str) -> tuple[list[str], list[str]]:
    """The paths, and the other lines. `folder` holds the names that come before any heading."""
    paths: list[str] = []
    others: list[str] = []
    previous = ""
    for line in lines:
        if line.endswith(":") and not previous:
            folder = line[:-1].rstrip("/") + "/"
        elif line in entries:
            name = entries[line].name.partition(" -> ")[0]
            if name not in ("./", "../"):
                paths.append(folder + name)
        elif listings.is_path(line):
            paths.append(folder + line)
        elif line and not _is_total(line):
            others.append(line if ": " in line else folder + line)
        previous = line
    return paths, others
