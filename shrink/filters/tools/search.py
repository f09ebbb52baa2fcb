"""grep, rg, `git grep` and their kind. The matching text stays exactly as the file has it."""

from __future__ import annotations

from itertools import takewhile

from shrink.filters.job import Job
from shrink.filters.reducers import hits, listings
from shrink.filters.reducers.paths import labelled
from shrink.filters.reducers.text import join, split, strip_colour

EXACT = True

_LISTS_FILES = ("--files", "--files-with-matches", "--files-without-match", "--name-only")
_RECURSES = ("--recursive", "--dereference-recursive", "--directories=recurse")
_FEWEST_BINARIES = 3
_CODE = frozenset("\"'<>{}\t;")
_NAMES_WITHOUT_ENDINGS = ("Makefile", "Dockerfile", "LICENSE", "README", "Gemfile", "Justfile", "justfile")


def reduce(text: str, job: Job) -> str:
    if any(word.startswith(("--color", "--colour")) for word in job.argv):  # else the escapes are a file's
        text = strip_colour(text)
    if not job.standard:
        return text
    lines, binaries = _without_binaries(split(text)) if "inary file " in text else (split(text), [])
    return join(_regrouped(lines, job) + binaries)


def _without_binaries(lines: list[str]) -> tuple[list[str], list[str]]:
    """The other lines, and a list in place of grep's sentence for each binary file, such as every .pyc."""
    paths = [_binary_path(line) for line in lines]
    found = list(filter(None, paths))
    if len(found) < _FEWEST_BINARIES:
        return lines, []
    others = [line for line, path in zip(lines, paths, strict=True) if not path]
    return others, labelled("binary file matches:", found)


def _binary_path(line: str) -> str:
    for start, end in (("grep: ", ": binary file matches"), ("Binary file ", " matches")):
        if line.startswith(start) and line.endswith(end):
            return line[len(start) : -len(end)]
    return ""


def _regrouped(lines: list[str], job: Job) -> list[str]:
    command = _Command(job.argv)
    rows = hits.parse(lines, command.hit_path)
    if any(path for path, _rest in rows):
        return hits.regroup(rows, job)
    if command.lists_files or (command.native and not any(":" in line.replace(": ", "") for line in lines)):
        return listings.regroup(lines, job)
    if listings.too_long(lines, job) and any(word.endswith(".log") for word in job.argv):
        from shrink.filters.reducers import logs

        return split(logs.fold(join(lines), job))
    return lines


class _Command:
    """What the arguments say about the output, since a line of a file can look like `path:text` too."""

    def __init__(self, argv: list[str]) -> None:
        letters = _letters(argv)
        words = [word for word in argv[1:] if word[:1] != "-"]
        self.native = argv[0].startswith("tool:")
        inverse = "L" in letters and argv[0] != "rg"  # rg's -L follows links
        self.lists_files = "l" in letters or inverse or any(word in _LISTS_FILES for word in argv)
        self._words = {word.rstrip("/") for word in words}
        self._roots = tuple(word + "/" for word in self._words)
        self._revisions = self._words if argv[0] == "git" else set()
        self._walks = argv[0] != "grep" or "r" in letters.lower() or any(word in _RECURSES for word in argv)
        # Once a file is named, no other can appear unless its folder is named too.
        self._only_named = (
            argv[0] != "git" and len(words) > 1 and _has_ending(words[-1]) and "*" not in words[-1]
        )

    def hit_path(self, line: str) -> str:
        """The file that a matching line names, or nothing."""
        path, colon, rest = line[:4096].partition(":")
        revision = ""
        if path in self._revisions:
            revision = path + ":"
            path, colon, rest = rest.partition(":")
        if not colon or not path or path.endswith("/"):
            return ""
        number, after_number, _ = rest[:12].partition(":")
        numbered = bool(after_number) and number.isdecimal()
        named = path.startswith(self._roots) or (path in self._words and _is_file_name(path))
        if named and " " not in path:
            return revision + path
        if self._only_named and not named:
            return ""
        if " " in path:
            sure = numbered and (named or listings.is_path(path)) and _is_file_name(path)
        else:
            sure = _is_file_name(path) and (numbered or self._walks)
        return revision + path if sure else ""


def _letters(argv: list[str]) -> str:
    """The short options, without the values joined to them as in `-thtml`."""
    clusters = (word[1:] for word in takewhile("--".__ne__, argv) if word[:1] == "-" and word[1:].isalnum())
    return "".join("".join(takewhile(lambda letter: letter not in "efgtT", each)) for each in clusters)


def _has_ending(path: str) -> bool:
    _stem, dot, ending = path.rpartition(".")
    return bool(dot) and ending.isalnum() and not ending.isdigit()


def _is_file_name(path: str) -> bool:
    return (_has_ending(path) or "/" in path or path in _NAMES_WITHOUT_ENDINGS) and _CODE.isdisjoint(path)
