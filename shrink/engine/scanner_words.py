"""Reading one shell word: where it ends, and what it says without its quotes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

WORD_ENDS = frozenset(" \t\n;&|<>()")
_SPECIAL = WORD_ENDS | frozenset("\\'\"$`")
_SPECIAL_IN_QUOTES = frozenset('\\"$`')
_GLOB_SIGNS = frozenset("*?[")
_STARTS_PARAMETER = "_@*#?$!-"
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


class Unsure(Exception):
    """The line is malformed, or uses syntax that the scanner does not follow."""


class Word:
    """The word at `start`, which is empty where an operator stands. Expansions are kept as written.

    `skip_commands` takes the offset after a `$(` and gives the offset after its `)`.
    """

    def __init__(self, line: str, start: int, skip_commands: Callable[[int], int]) -> None:
        self._line, self._skip_commands = line, skip_commands
        self._parts: list[str] = []
        self.start = self.end = start
        self.expands = self.substitutes = self.globs = False
        while self._read_part():
            pass
        self.text = "".join(self._parts)
        self.source = line[start : self.end]

    def _read_part(self) -> bool:
        self._keep_until(_SPECIAL)
        self.globs |= not _GLOB_SIGNS.isdisjoint(self._parts[-1])
        pair = self._line[self.end : self.end + 2]
        if pair in ("<(", ">("):
            self._keep_expansion(self._skip_commands(self.end + 2), runs=True)
        elif not pair or pair[0] in WORD_ENDS:
            return False
        elif pair == "\\\n":
            if self._line[self.end + 2 : self.end + 3] not in (" ", "\t"):
                raise Unsure  # it could join two halves of a keyword or an operator
            return False
        elif pair[0] == "\\":
            self._keep(pair[-1], self.end + len(pair))
        elif pair[0] == "'":
            close = self._find("'", self.end + 1)
            self._keep(self._line[self.end + 1 : close], close + 1)
        elif pair == "$'":
            self._read_escaped_string()
        elif pair[0] == '"':
            self._read_double_quotes()
        else:
            self._read_expansion()
        return True

    def _read_double_quotes(self) -> None:
        self.end += 1
        while True:
            self._keep_until(_SPECIAL_IN_QUOTES)
            pair = self._line[self.end : self.end + 2]
            if pair in ("", "\\"):
                raise Unsure
            if pair[0] == '"':
                self.end += 1
                return
            if pair == "\\\n":
                self.end += 2
            elif pair[0] == "\\":
                self._keep(pair[1] if pair[1] in _SPECIAL_IN_QUOTES else pair, self.end + 2)
            else:
                self._read_expansion()

    def _read_escaped_string(self) -> None:
        close = self._find_unescaped("'", self.end + 2)
        characters = iter(self._line[self.end + 2 : close])
        for character in characters:
            escape = next(characters) if character == "\\" else None
            self.expands |= escape is not None and escape not in _ESCAPES
            self._parts.append(character if escape is None else _ESCAPES.get(escape, "\\" + escape))
        self.end = close + 1

    def _read_expansion(self) -> None:
        line, start = self._line, self.end
        following = line[start + 1 : start + 2]
        if line[start] == "`":
            self._keep_expansion(self._find_unescaped("`", start + 1) + 1, runs=True)
        elif line.startswith("$((", start):
            self._keep_expansion(self._find_plain("))", start + 3, "("))
        elif following == "(":
            self._keep_expansion(self._skip_commands(start + 2), runs=True)
        elif following == "{":
            self._keep_expansion(self._find_plain("}", start + 2, "{("))
        elif line.startswith(("$[", "$\\\n", "$$(", "$${", "$$["), start):
            raise Unsure
        elif following and (following.isalnum() or following in _STARTS_PARAMETER):
            self._keep_expansion(start + 2)
        else:
            self.expands |= following == '"'  # a string to translate, unless this quote closes one
            self._keep("$", start + 1)

    def _find(self, text: str, start: int) -> int:
        found = self._line.find(text, start)
        if found < 0:
            raise Unsure
        return found

    def _find_unescaped(self, quote: str, position: int) -> int:
        while position < len(self._line):
            if self._line[position] == quote:
                return position
            position += 2 if self._line[position] == "\\" else 1
        raise Unsure

    def _find_plain(self, closer: str, start: int, openers: str) -> int:
        """The offset after `closer`, provided that nothing before it is quoted or nested."""
        close = self._find(closer, start)
        inside = self._line[start:close]
        if any(character in inside for character in f"\\'\"`\n{openers}{closer}"):
            raise Unsure
        if closer == "}" and (inside[:1] in " \t|" or "$[" in inside):
            raise Unsure  # `${ command; }` runs a command in recent shells
        return close + len(closer)

    def _keep_until(self, stops: frozenset[str]) -> None:
        line, end, size = self._line, self.end, len(self._line)
        while end < size and line[end] not in stops:
            end += 1
        self._keep(line[self.end : end], end)

    def _keep_expansion(self, end: int, runs: bool = False) -> None:
        self.expands = True
        self.substitutes |= runs
        self._keep(self._line[self.end : end], end)

    def _keep(self, text: str, end: int) -> None:
        self._parts.append(text)
        self.end = end
