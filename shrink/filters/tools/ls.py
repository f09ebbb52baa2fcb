"""`ls`: a folder's names on one line, and in the long format the usual mode, owner and time given once."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers import listings
from shrink.filters.reducers.text import join, split, strip_colour

EXACT = True

_LONG = (
    r"([-dl][-rwxsStT]{9}[.+@]?) +(\d+) (\S+) +(\S+) +([\d.,]+[BKMGTPk]?) "
    r"([A-Z][a-z]{2} [ \d]\d [ \d]\d[:\d]\d\d|\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+ [+-]\d{4})?) (.+)"
)
_FEWEST_ENTRIES = 3
_END_ROWS = 15


class _Entry:
    def __init__(self, mode: str, links: str, user: str, group: str, size: str, time: str, name: str) -> None:
        self.is_folder = mode[0] == "d"
        self.details = [mode, f"{user}:{group}", " ".join(time.split())]
        self.name = name + "/" if self.is_folder and not name.endswith("/") else name
        # A folder's size and link count, and a link's size, tell nothing that the rest does not.
        self._sizes = [f"{links} links"] * (links != "1") + [size] if mode[0] == "-" else []

    def line(self, usual: list[str]) -> str:
        return " ".join(
            [*(detail for detail in self.details if detail not in usual), *self._sizes, self.name]
        )


def reduce(text: str, job: Job) -> str:
    text = strip_colour(text)
    if not job.standard:
        return text
    lines = split(text)
    entries = _entries(lines)
    shown = _long_format(lines, entries) if entries else _short_format(lines)
    if listings.too_long(shown, job):
        paths, others = _paths(lines, entries, "" if job.first else ".../")
        if entries:  # a listing sorted by time or size has its answer at one end
            others = [
                *shown[:_END_ROWS],
                "...",
                *filter(lambda line: line not in others, shown[-_END_ROWS:]),
                *others,
            ]
        shown = listings.summarised(shown, paths, others, job)
    return join(shown)


def _entries(lines: list[str]) -> dict[str, _Entry]:
    if not any(line.startswith(("-r", "dr", "lr")) for line in lines):
        return {}
    import re

    matches = map(re.compile(_LONG).fullmatch, lines)
    return {match[0]: _Entry(*match.groups()) for match in matches if match}


def _long_format(lines: list[str], entries: dict[str, _Entry]) -> list[str]:
    listed = [entries[line] for line in lines if line in entries]
    if len(listed) < _FEWEST_ENTRIES:
        return lines
    # Files and folders each have a usual mode; the slash after a name says which applies.
    columns = [[entry.details[0] for entry in listed if entry.details[0][0] == kind] for kind in "-d"]
    columns += [[entry.details[place] for entry in listed] for place in (1, 2)]
    usual = [value for column in columns for value, count in Counter(column).most_common(1) if count > 1]
    shown = [f"[where not shown: {', '.join(usual)}]"] if usual else []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line in entries:
            shown.append(entries[line].line(usual))
        elif line and not (_is_total(line) and following in entries):
            shown.append(line)
    return shown


def _is_total(line: str) -> bool:
    return line.startswith("total ") and line[6:7].isdigit() and " " not in line[6:]


def _short_format(lines: list[str]) -> list[str]:
    """Join the names under a heading, unless a space in any line would blur where each one ends."""
    shown: list[str] = []
    parents: list[str] = []
    for filled, run in groupby(lines, bool):
        heading, *names = run
        if heading.endswith(":") and all(line.split() == [line] for line in (heading, *names)):
            shown.append(" ".join([_nested(heading[:-1], parents) + ":", *names]))
        elif filled:
            shown += [""] * bool(shown and shown[-1]) + [heading, *names, ""]
            parents.clear()
    return shown[:-1] if shown[-1:] == [""] else shown


def _nested(folder: str, parents: list[str]) -> str:
    """The folder's name, indented below the nearest of `parents` that holds it. It becomes one of them."""
    while parents and not (folder.startswith(parents[-1]) and folder != parents[-1]):
        parents.pop()
    name = "  " * len(parents) + folder[len(parents[-1]) :] if parents else folder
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
            paths += [folder + name] * (name not in ("./", "../"))
        elif listings.is_path(line):
            paths.append(folder + line)
        elif line and not _is_total(line):
            others.append(line if ": " in line else folder + line)
        previous = line
    return paths, others
