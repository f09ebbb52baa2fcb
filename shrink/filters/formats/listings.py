"""Lists of paths: regrouped, or summarised across every folder once they are too long to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import groupby

from shrink.filters import marks
from shrink.filters.blocks import VERDICT, Block, Summary
from shrink.filters.formats.paths import by_folder, folder_of, gathered, spaced
from shrink.filters.job import WHOLE, Job
from shrink.filters.text import size_of

READABLE_BYTES = 16384
_MARKS_BYTES = 150
_LEAST_GAIN = 0.03
_MOST_FOLDERS = 80
_MOST_TOP_FOLDERS = 300
_DEEPEST = 64
_ORDERING = ("--sort", "-depth")


def if_worthwhile(shown: list[str], lines: list[str]) -> list[str]:
    """A familiar layout is worth more than a handful of bytes."""
    before = size_of(lines)
    return shown if before - size_of(shown) >= before * _LEAST_GAIN else lines


def is_path(line: str) -> bool:
    """A message has a space before any slash, or a colon and a space. A path seldom has either."""
    first = line.partition("/")[0]
    return bool(line) and " " not in first and ": " not in line and "\t" not in line and len(line) <= 4096


def _is_ordered(job: Job) -> bool:
    """Whether the order of paths may mean something. Otherwise it is the disk's, or the alphabet's."""
    is_sorted = job.argv[0].startswith("tool:") or any(word.startswith(_ORDERING) for word in job.argv)
    return is_sorted or job.view != WHOLE


def offered(
    lines: list[str], write: Callable[[int], list[Block]], job: Job, readable: int = READABLE_BYTES
) -> Block:
    """The lines, and what `write` makes of them in so many bytes should they be too long to read."""
    # After `head` or `tail`, the command has already said how much is wanted.
    readable = readable if job.view == WHOLE else 0
    return Block(
        lines, summary=Summary(lambda space: write(max(space - _MARKS_BYTES, _MARKS_BYTES)), readable)
    )


def regroup(lines: list[str], job: Job, ordered: bool = False) -> list[Block]:
    ordered = ordered or _is_ordered(job)
    local = [as_asked(line, job) if is_path(line) else line for line in lines]
    shown: list[str] = []
    for are_paths, run in groupby(local, is_path):
        group = list(run)
        shown += by_folder(group if ordered else gathered(group)) if are_paths else group
    paths, others = list(filter(is_path, local)), [line for line in local if not is_path(line)]
    shown = if_worthwhile(shown, lines)
    return [offered(shown, lambda space: summarised(paths, others, space), job) if paths else Block(shown)]


def as_asked(path: str, job: Job) -> str:
    """A search prints absolute paths only on request, but an agent's own tool always does."""
    return job.local(path) if job.argv[0].startswith("tool:") else path


def summarised(paths: list[str], others: list[str], space: int) -> list[Block]:
    """The count and some names for each folder of `paths`, then the `others` lines."""
    lines = by_folder_within(paths, max(space - size_of(others), space // 2))
    mark = marks.gap(max(len(paths) - len(lines), 0), f"{len(paths)} paths summarised by folder")
    return [Block([*lines, *others]), Block([mark], worth=VERDICT)]


def by_folder_within(paths: list[str], space: int) -> list[str]:
    """Every path if they fit in `space`, or else every branch, with all the names of the small ones."""
    # Where folders are listed too, their own lines below say that they exist.
    parents = {folder_of(path) for path in paths}
    leaves = [path for path in paths if path.removesuffix("/") + "/" not in parents] or paths
    if size_of(lines := by_folder(gathered(leaves))) <= space:
        return lines
    folders = _branches(leaves)
    space -= size_of(list(folders)) + 2 * len(folders)
    written: dict[str, str] = {}
    # The room that small folders leave goes to large ones.
    for folder in sorted(folders, key=lambda folder: size_of(folders[folder])):
        written[folder] = _folder_line(folder, folders[folder], space // (len(folders) - len(written)))
        space -= size_of([written[folder]]) - size_of([folder]) - 2
    return [written[folder] for folder in folders]


def _branches(paths: list[str]) -> dict[str, list[str]]:
    """Every path under one of a readable number of folders. Small branches are opened before large ones."""
    found: dict[str, list[str]] = {"": paths}
    for _depth in range(_DEEPEST):
        opened = False
        for folder, names in sorted(found.items(), key=lambda item: len(item[1])):
            children = _children(folder, names)
            most = _MOST_TOP_FOLDERS if len(found) == 1 else _MOST_FOLDERS
            if list(children) != [folder] and len(found) + len(children) <= most:
                del found[folder]
                found.update(children)
                opened = True
        if not opened or len(found) >= _MOST_FOLDERS:
            break
    return dict(sorted(found.items()))


def _children(folder: str, names: list[str]) -> dict[str, list[str]]:
    children: dict[str, list[str]] = {}
    for name in names:
        end = name.find("/", 0, len(name) - 1) + 1
        children.setdefault(folder + name[:end], []).append(name[end:])
    return children


def _folder_line(folder: str, names: list[str], space: int) -> str:
    label = f"{folder or './'}:"
    if size_of(names) <= space or len(names) == 1:
        return f"{label} {spaced(names)}"
    endings = Counter(name.rpartition(".")[2] for name in names if "." in name.rpartition("/")[2][1:])
    kinds = ", ".join(f"{count} .{ending}" for ending, count in endings.most_common(3) if count > 1)
    total = f"[{len(names)} in all: {kinds}]" if kinds else f"[{len(names)} in all]"
    children = _children("", names)
    items = [f"{name}[{len(below)}]" for name, below in children.items() if name] + children.get("", [])
    count = max(2, (space - len(total) - len(" ... ")) * len(items) // size_of(items))
    if count >= len(items):
        return f"{label} {spaced(items)} {total}"
    # Both ends, because a listing sorted by time or size has its answer at one of them.
    return f"{label} {spaced(items[: count - count // 2])} ... {spaced(items[-(count // 2) :])} {total}"
