"""Splitting a shell line into words and operators, past comments, continuations and heredoc bodies."""

from __future__ import annotations

from shrink.engine.scanner_words import Unsure, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">")
_OPERATORS = (*REDIRECTIONS, "&&", "||", "|&", ";;", ";&", "((", "&", "|", ";", "(", ")", "\n")


class Tokens:
    """The current token is a `word` or an `operator`; at the end of the line it is neither.

    `descriptor` is the number written before a redirection.
    """

    def __init__(self, line: str, start: int, skip_commands: Callable[[int], int]) -> None:
        self._line, self._skip_commands = line, skip_commands
        self._heredocs: list[tuple[Word, bool]] = []
        self.word: Word | None = None
        self.operator = self.descriptor = ""
        self.end = start
        self.advance()

    @property
    def source(self) -> str:
        return self.word.source if self.word else self.operator

    @property
    def awaits_heredoc(self) -> bool:
        return bool(self._heredocs)

    def advance(self) -> None:
        opener = self.operator
        self._skip_space()
        word = Word(self._line, self.end, self._skip_commands)
        self.end = word.end
        numbered = word.source.isascii() and word.source.isdigit() and self._at(("<", ">"))
        if word.source and not numbered:
            self.word, self.operator, self.descriptor = word, "", ""
            if self._heredocs and word.substitutes and "\n" in word.source:
                raise Unsure  # shells differ on where the body then starts
            if opener in ("<<", "<<-"):
                self._heredocs.append((word, opener == "<<-"))
            return
        self.word, self.descriptor = None, word.source
        self.operator = next(filter(self._at, _OPERATORS), "")
        self.end += len(self.operator)
        if self.operator == "\n":
            for delimiter, strips_tabs in self._heredocs:
                self._skip_heredoc(delimiter, strips_tabs)
            self._heredocs.clear()

    def _at(self, text: str | tuple[str, ...]) -> bool:
        return self._line.startswith(text, self.end)

    def _skip_space(self) -> None:
        line = self._line
        if self.operator and self._at("\\\n") and line[self.end + 2 : self.end + 3] in "&|<>;()-\\":
            raise Unsure  # it could join two halves of an operator
        while self._at((" ", "\t", "\\\n")):
            self.end += 2 if self._at("\\") else 1
        if self._at("#"):
            self.end = self._line_end()

    def _line_end(self) -> int:
        found = self._line.find("\n", self.end)
        return len(self._line) if found < 0 else found

    def _skip_heredoc(self, delimiter: Word, strips_tabs: bool) -> None:
        if delimiter.expands or "$" in delimiter.source or not delimiter.text.strip():
            raise Unsure
        joins_lines = delimiter.text == delimiter.source
        while self.end < len(self._line):
            end = self._line_end()
            row = self._line[self.end : end]
            self.end = min(end + 1, len(self._line))
            if delimiter.text in (row, row.lstrip("\t") if strips_tabs else row):
                return
            if joins_lines and row.endswith("\\"):
                break
            if row.lstrip("\t").startswith(delimiter.text) and ")" in row:
                break  # inside a substitution, bash takes `END)` as the end
        raise Unsure
