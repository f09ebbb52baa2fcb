"""Search hits: each path once above its lines, or counts for every file once they are too long to read."""

from __future__ import annotations

from collections import Counter
from itertools import chain, groupby
from operator import itemgetter

from shrink.filters.job import Job
from shrink.filters.reducers import listings
from shrink.filters.reducers.paths import folder_of, spaced, under_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # A path and the rest of its line, from the separator on. A line that names no file has no path.
    Row = tuple[str, str]

_GAP = "[...]"
_WIDEST = 240
_SAMPLES = 20
_COUNTS_SIZE = 8000


def parse(lines: list[str], hit_path: Callable[[str], str]) -> list[Row]:
    """Names contain dashes too, so a line of context is known by the hit before or after it."""
    paths = [hit_path(line) for line in lines]
    for order in (range(len(lines)), range(len(lines) - 1, -1, -1)):
        near = ""
        for i in order:
            if near and _is_context(lines[i], near, paths[i]):
                paths[i] = near
            elif paths[i] and lines[i][len(paths[i])] == ":":
                near = paths[i]
    return [(path, line[len(path) :]) for path, line in zip(paths, lines, strict=True)]


def _is_context(line: str, near: str, own: str) -> bool:
    if not line.startswith((near + "-", near + "=")):
        return False
    # `a.py-3-x:y` looks like a hit in the file `a.py-3-x`, and `a.py-old:3:x` is one in `a.py-old`.
    return not own or _number(line[len(near) :]) or not _number(line[len(own) :])


def _number(rest: str) -> bool:
    """Whether the text after a path begins with a line number."""
    digits, separator, _ = rest[1:13].partition(rest[:1] or ":")
    return bool(separator) and digits.isdecimal()


def regroup(rows: list[Row], job: Job) -> list[str]:
    rows = _without_gaps(rows)
    if not listings.is_ordered(job):
        rows = _gathered(rows)
    shown = _grouped(rows)
    if not listings.too_long(shown, job):
        return shown
    hits = [(path, rest) for path, rest in rows if path and rest[0] == ":"]
    if all(rest[1:].isdecimal() for _path, rest in hits):  # counts, as from `grep -c`, and not hits
        found = [(path, rest) for path, rest in rows if not (path and rest == ":0")]
        return job.cut(shown, f"{len(rows) - len(found)} files with a count of 0", _grouped(found))
    others = [rest for path, rest in rows if not path and rest != "--"]
    clipped = _grouped([(path, _clip(rest)) for path, rest in hits])
    if not listings.too_long(clipped, job):
        wide = sum(len(rest) > _WIDEST for _path, rest in hits)
        context = sum(bool(path) and rest != _GAP for path, rest in rows) - len(hits)
        went = [f"{context} lines of context"] * bool(context) + [f"the ends of {wide} lines"] * bool(wide)
        return job.cut(shown, " and ".join(went), clipped + others) if went else shown
    return _summarised(shown, hits, others, job)


def _gathered(rows: list[Row]) -> list[Row]:
    """Each folder's files together, where the first of them was. No file moves past a message."""
    ordered: list[Row] = []
    folders: dict[str, list[Row]] = {}
    for path, run in groupby(rows, itemgetter(0)):
        if path:
            folders.setdefault(folder_of(path), []).extend(run)
        else:
            ordered += chain(*folders.values(), run)
            folders = {}
    return [*ordered, *chain.from_iterable(folders.values())]


def _summarised(shown: list[str], hits: list[Row], others: list[str], job: Job) -> list[str]:
    counts = Counter(path for path, _rest in hits)
    samples = _samples(hits)
    note = f"{len(hits) - len(samples)} of {len(hits)} hits in {len(counts)} files"
    heading = "Hits, counted:" if job.first else "Further hits, counted:"
    summary = [heading, *_counts(counts), "Some of them:", *_grouped(samples), *others]
    return job.cut(shown, note, summary)


def _grouped(rows: list[Row]) -> list[str]:
    entries: list[tuple[str, list[str]]] = []
    for path, run in groupby(rows, itemgetter(0)):
        rests = [rest for _path, rest in run]
        if not path:
            entries.append(("", rests))
        elif len(rests) == 1:
            entries.append((path, [path + rests[0]]))
        else:
            numbered = all(_number(rest) for rest in rests)
            entries.append((path, [path, *(rest[1:] if numbered else rest for rest in rests)]))
    return under_folders(entries)


def _without_gaps(rows: list[Row]) -> list[Row]:
    """A new path or a jump in line numbers says what `--` says. Otherwise it stays, inside its file."""
    if ("", "--") not in rows:
        return rows
    kept: list[Row] = []
    for row, following in zip(rows, [*rows[1:], ("", "")], strict=False):
        before = kept[-1][0] if kept else ""
        if row != ("", "--") or not (before and following[0]):
            kept.append(row)
        elif before == following[0] and not _number(following[1]):
            kept.append((before, _GAP))
    return kept


def _clip(rest: str) -> str:
    return rest if len(rest) <= _WIDEST else f"{rest[:_WIDEST]}[+{len(rest) - _WIDEST} characters]"


def _samples(hits: list[Row]) -> list[Row]:
    """Hits from evenly spaced files, with different text where there is a choice."""
    files: dict[str, list[str]] = {}
    for path, rest in hits:
        files.setdefault(path, []).append(rest)
    paths = list(files)
    count = min(_SAMPLES, len(paths))
    each = _SAMPLES // count
    seen: set[str] = set()
    samples: list[Row] = []
    for path in (paths[i * len(paths) // count] for i in range(count)):
        fresh = [rest for rest in files[path] if rest.lstrip(":0123456789") not in seen] or files[path]
        chosen = fresh[:: max(1, len(fresh) // each)][:each]
        seen.update(rest.lstrip(":0123456789") for rest in chosen)
        samples += [(path, _clip(rest)) for rest in chosen]
    return samples


def _counts(counts: Counter[str]) -> list[str]:
    by_file = []
    for folder, run in groupby(sorted(counts, key=lambda path: (folder_of(path), path)), folder_of):
        names = " ".join(f"{spaced([path[len(folder) :]])}:{counts[path]}" for path in run)
        by_file.append(f"{folder or './'}: {names}")
    if listings.size(by_file) <= _COUNTS_SIZE:
        return by_file
    lines = []
    for folder, names_below in listings.branches(list(counts)).items():
        most, name = max((counts[folder + name], name) for name in names_below)
        total = sum(counts[folder + name] for name in names_below)
        spread = f"{total} in {len(names_below)} files, most in " * (len(names_below) > 1)
        lines.append(f"{folder or './'}: {spread}{spaced([name])}:{most}")
    return lines
