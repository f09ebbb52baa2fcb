"""Writing a folder once for the paths in it. `git status` uses this, so it does without `re`."""

from __future__ import annotations

from itertools import groupby

_MOST_IN_A_ROW = 8


def folder_of(path: str) -> str:
    """The folder with its slash, or nothing. The path of a folder may itself end in a slash."""
    return path[: path.rfind("/", 0, len(path) - 1) + 1]


def quoted(name: str) -> str:
    """The name, in quotes where a space or a quote would blur its edges. Git adds quotes of its own."""
    is_clear = name.split() == [name] and name[0] != "'"
    return name if is_clear or (len(name) > 1 and name[0] == name[-1] == '"') else repr(name)


def spaced(names: list[str]) -> str:
    """Names on one line."""
    line = " ".join(names)
    return line if "'" not in line and line.split() == names else " ".join(map(quoted, names))


def gathered(paths: list[str]) -> list[str]:
    """Each folder's paths together, where the first of them was."""
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(folder_of(path), []).append(path)
    return [path for group in folders.values() for path in group]


def by_folder(paths: list[str]) -> list[str]:
    """Neighbours in one folder become `folder/: a b c`."""
    lines: list[str] = []
    for folder, run in groupby(paths, folder_of):
        group = list(run)
        if folder and len(group) > 1 and folder[0] != '"':
            lines.append(f"{folder}: {spaced([path[len(folder) :] for path in group])}")
        else:
            lines += group
    return lines


def labelled(label: str, paths: list[str]) -> list[str]:
    """A few paths whole, after their label. More go below it, by folder."""
    if len(paths) <= _MOST_IN_A_ROW:
        return [f"{label} {spaced(paths)}"]
    return [*filter(None, [label]), *(f"  {line}" for line in by_folder(gathered(paths)))]
