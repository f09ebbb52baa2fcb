"""What a search's arguments say about its output, since a line of a file can look like `path:text` too."""

from __future__ import annotations

_LETTERS_WITH_VALUES = {"grep": "ABCDdefm", "git": "ABCefm", "rg": "ABCEMTdefgjmrt"}
_NAMES_WITH_VALUES = (
    *("--regexp", "--file", "--after-context", "--before-context", "--context", "--max-count", "--label"),
    *("--include", "--exclude", "--exclude-dir", "--exclude-from", "--glob", "--iglob", "--ignore-file"),
    *("--type", "--type-not", "--type-add", "--max-depth", "--max-columns", "--max-filesize", "--threads"),
    *("--sort", "--sortr", "--replace", "--encoding", "--engine", "--colors"),
)
_LISTS_FILES = frozenset(("-l", "--files", "--files-with-matches", "--files-without-match", "--name-only"))
_RECURSES = frozenset(("-r", "-R", "--recursive", "--dereference-recursive"))
_UNEXPANDED = frozenset("*?[{$~`")
_CODE = frozenset("\"'<>{}\t;\x1b\r")
_NAMES_WITHOUT_ENDINGS = ("Makefile", "Dockerfile", "LICENSE", "README", "Gemfile", "Justfile", "justfile")
_LONGEST_PATH = 1024
_LONGEST_ENDING = 12


class SearchCommand:
    def __init__(self, argv: list[str]) -> None:
        self.program = argv[0]
        self.native = self.program.startswith("tool:")
        start = argv.index("grep") + 1 if self.program == "git" and "grep" in argv else 1
        self.options, operands = _parsed(argv[start:], self.program)
        self.patterns = self.options.get("-e", []) + self.options.get("--regexp", [])
        if not self.has("-e", "--regexp", "-f", "--file", "--files"):
            self.patterns, operands = operands[:1], operands[1:]
        self.operands = operands
        self.numbered = self.has("-n", "--line-number") and not self.has("-N", "--no-line-number")
        self.may_number = self.numbered or self.program != "grep"  # the others read a configuration
        self.counts = self.has("-c", "--count", "--count-matches")
        # rg's -L follows links.
        self.lists_files = self.has(*_LISTS_FILES) or (self.has("-L") and self.program != "rg")
        self._revisions = tuple(word + ":" for word in operands) if self.program == "git" else ()
        named = len(operands) > 1 or self.has("-H", "--with-filename")
        self._files = tuple(word + ":" for word in operands) if named and not self._revisions else ()
        walks = self.program != "grep" or self.has(*_RECURSES, "-d", "--directories")
        self._folders = tuple(word.rstrip("/") + "/" for word in operands) if walks else ()
        # A line that the shell has yet to expand does not say where its hits are.
        unexpanded = any(not _UNEXPANDED.isdisjoint(word) for word in operands)
        here = walks and (not operands or "./" in self._folders)  # ugrep writes no `./`
        self._anywhere = self.program == "git" or unexpanded or here
        self._may_read_input = self.program == "rg" and not operands

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    @property
    def coloured(self) -> bool:
        """Whether colour was asked for. Otherwise an escape is a file's own."""
        choices = self.options.get("--color", []) + self.options.get("--colour", [])
        return any(
            choice in ("always", "ansi") or (not choice and self.program == "git") for choice in choices
        )

    def hit_path(self, line: str) -> str:
        """The file that a matching line names; nothing if it names none, or can be read in two ways."""
        line = line[:_LONGEST_PATH]
        if line.startswith(self._files):
            return max((file for file in self._files if line.startswith(file)), key=len)[:-1]
        lead = next((word for word in self._revisions + self._folders if line.startswith(word)), "")
        if not lead and (not self._anywhere or has_number(":" + line)):
            return ""
        ends = _colons(line, len(lead))
        numbered = [end for end in ends if has_number(line[end:])]
        if numbered and self._may_read_input and not self.numbered:
            return ""  # another program's report, such as a linter's
        ends = numbered if self.numbered else ends
        if not ends:
            return ""
        path, is_numbered = line[: ends[0]], ends[0] in numbered
        if not _is_file_name(path[len(lead) :], inside=bool(lead), numbered=is_numbered):
            return ""
        additions = [line[ends[0] : end] for end in ends[1:] if _has_ending(line[:end])]
        if _has_ending(path):
            additions = [] if is_numbered else [addition for addition in additions if " " not in addition]
        return "" if additions else path


def has_number(rest: str) -> bool:
    """Whether the text after a path begins with a line number between two of the same separator."""
    digits, separator, _ = rest[1:13].partition(rest[:1] or ":")
    return bool(separator) and digits.isdecimal()


def _colons(line: str, start: int) -> list[int]:
    """The first few, since a name holds few."""
    found: list[int] = []
    while len(found) < 6 and (start := line.find(":", start + 1)) > 0:
        found.append(start)
    return found


def _parsed(words: list[str], program: str) -> tuple[dict[str, list[str]], list[str]]:
    """Each option's values, and the other words."""
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--"):
            name, _, value = word.partition("=")
            takes_next = word in _NAMES_WITH_VALUES or (word, program) == ("--color", "rg")
            options.setdefault(name, []).append(next(remaining, "") if takes_next else value)
        elif word.startswith("-") and word != "-":
            for place, letter in enumerate(word[1:], 2):
                values = options.setdefault("-" + letter, [])
                if letter in _LETTERS_WITH_VALUES.get(program, "e"):
                    values.append(word[place:] or next(remaining, ""))
                    break
        else:
            operands.append(word)
    return options, operands


def _has_ending(path: str) -> bool:
    _stem, dot, ending = path.rpartition(".")
    return bool(dot) and ending.isalnum() and not ending.isdigit() and len(ending) <= _LONGEST_ENDING


def _is_file_name(name: str, inside: bool, numbered: bool) -> bool:
    """`inside` says that the name follows a folder or a revision that was searched."""
    if not _CODE.isdisjoint(name) or name.endswith("/") or ": " in name or name != name.strip():
        return False
    if " " in name:
        return numbered and _has_ending(name)
    return inside or _has_ending(name) or "/" in name or name in _NAMES_WITHOUT_ENDINGS
