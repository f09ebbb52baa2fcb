"""Writing a folder once for the paths in it. Order is kept, and `re` is not needed."""

from __future__ import annotations

from itertools import groupby


def folder_of(path: str) -> str:
    """The folder with its slash, or nothing. The path of a folder may itself end in a slash."""
    return path[: path.rfind("/", 0, len(path) - 1) + 1]


def spaced(names: list[str]) -> str:
    """Names on one line, quoted where a space or a quote would blur their edges."""
    return " ".join(name if name.split() == [name] and name[0] != "'" else repr(name) for name in names)


def by_folder(paths: list[str]) -> list[str]:
    """Neighbours in one folder become `folder/: a b c`."""
    lines: list[str] = []
    for folder, run in groupby(paths, folder_of):
        group = list(run)
        if folder and len(group) > 1:
            lines.append(f"{folder}: {spaced([path[len(folder) :] for path in group])}")
        else:
            lines += group
    return lines


def under_folders(entries: list[tuple[str, list[str]]]) -> list[str]:
    """Each entry is a path and its lines, of which the first begins with that path.

    Neighbours in one folder go under a line that names it, with their own names indented.
    """
    lines: list[str] = []
    for folder, run in groupby(entries, lambda entry: folder_of(entry[0])):
        group = [own for _path, own in run]
        if len(folder) * (len(group) - 1) > 8 + len(group):
            lines.append(folder)
            group = [[" " + first[len(folder) :], *rest] for first, *rest in group]
        for own in group:
            lines += own
    return lines
