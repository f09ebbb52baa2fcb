"""Finding the commands of a shell line, and whether each one's output goes to the reader.

The scanner follows bash's lists, pipelines, groups, conditionals and loops. At anything else (`case`,
functions, arrays, `[[`, `exec`, a syntax error) it gives up on the whole line.
"""

from __future__ import annotations

from shrink.engine.outcomes import BACKGROUND, PIPED, REDIRECTED, UNDER
from shrink.engine.patterns import is_assignment
from shrink.engine.scanner_tokens import REDIRECTIONS, Tokens
from shrink.engine.scanner_words import Unsure, Word

LONGEST_LINE = 1_000_000
_MOST_COMMANDS = 2000
_DEEPEST = 24
_BYPASSES = ("sudo", "doas", "command", "builtin")
_HARMLESS_REDIRECTIONS = (("2", ">&", "1"), ("2", ">", "/dev/null"), ("2", ">>", "/dev/null"))
_CLOSERS = ("", ")", "}", "then", "elif", "else", "fi", "do", "done")
_NOT_FOLLOWED = ("case", "esac", "select", "function", "coproc", "in", "[[", "]]", "!", "{", *_CLOSERS)


class Command:
    """A simple command. Those inside a substitution are not listed."""

    def __init__(self, words: list[Word], assignments: int) -> None:
        self.argv = [word.text for word in words]  # unquoted, with leading assignments; nothing is expanded
        self.assignments = assignments  # how many of those words are assignments
        self.start, self.end = words[0].start, words[-1].end
        program = words[assignments] if assignments < len(words) else None
        self.program = program.text if program else ""
        self.program_start = program.start if program else self.end
        # Empty when its output goes to the reader; else PIPED, REDIRECTED, BACKGROUND or "under sudo".
        self.obstacle = UNDER + self.program if self.program in _BYPASSES else ""
        self.fed = ""  # PIPED when its input is a pipe; REDIRECTED when a file or a heredoc
        self.pipeline = [self]  # the simple commands that lead into it through pipes, and itself
        # Empty when it runs once; "&&" when only after a success; "other" after `||`, `!` or `time`, in an
        # `if` or a loop, or under two conditions.
        self.condition = ""
        self.expands = any(word.expands for word in words)  # the program may get other words than `argv`
        self.substitutes = any(word.substitutes for word in words)  # a word runs a command
        self.globs = any(word.globs for word in words[assignments:])
        self.looped = False


def scan(line: str) -> list[Command] | None:
    """The line's commands in order, obstructed ones too, or None when unsure of any part of it."""
    if len(line) > LONGEST_LINE or "\0" in line:
        return None
    try:
        parser = _Parser(line, 0, 0)
        parser.read_to("")
    except Unsure:
        return None
    return parser.commands


class _Parser:
    def __init__(self, line: str, start: int, depth: int) -> None:
        if depth > _DEEPEST:
            raise Unsure
        self._line, self._depth = line, depth
        self.commands: list[Command] = []
        self._tokens = Tokens(line, start, self._skip_substitution)

    def read_to(self, closer: str) -> int:
        self._list()
        if self._tokens.source != closer or self._tokens.awaits_heredoc:
            raise Unsure
        return self._tokens.end

    def _skip_substitution(self, start: int) -> int:
        return _Parser(self._line, start, self._depth + 1).read_to(")")

    def _take(self, *sources: str) -> bool:
        found = self._tokens.source in sources
        if found:
            self._tokens.advance()
        return found

    def _skip_newlines(self) -> None:
        while self._take("\n"):
            pass

    def _obstruct(self, first: int, obstacle: str) -> None:
        for command in self.commands[first:]:
            command.obstacle = command.obstacle or obstacle

    def _feed(self, first: int, source: str) -> None:
        for command in self.commands[first:]:
            command.fed = command.fed or source

    def _make_conditional(self, first: int, condition: str) -> None:
        for command in self.commands[first:]:
            command.condition = "other" if command.condition else condition

    def _list(self) -> None:
        self._skip_newlines()
        while self._tokens.source not in _CLOSERS:
            first = len(self.commands)
            self._chain()
            if self._take("&"):
                self._obstruct(first, BACKGROUND)
            elif not self._take(";", "\n"):
                return
            self._skip_newlines()

    def _chain(self) -> None:
        self._pipeline()
        while (operator := self._tokens.operator) in ("&&", "||"):
            first = len(self.commands)
            self._tokens.advance()
            self._skip_newlines()
            self._pipeline()
            self._make_conditional(first, "&&" if operator == "&&" else "other")

    def _pipeline(self) -> None:
        first = start = len(self.commands)
        prefixed = self._take("time") | self._take("!")
        if prefixed and self._tokens.source.startswith(("-", "time")):
            raise Unsure
        earlier = self._command()
        while self._take("|", "|&"):
            self._obstruct(first, PIPED)
            self._skip_newlines()
            first = len(self.commands)
            stage = self._command()
            self._feed(first, PIPED)
            if earlier and stage:
                stage.pipeline = [*earlier.pipeline, stage]
            earlier = stage
        if prefixed:
            self._make_conditional(start, "other")

    def _command(self) -> Command | None:
        """Read one stage of a pipeline, and return it if it is a simple command."""
        first = len(self.commands)
        self._depth += 1
        if self._depth > _DEEPEST or first >= _MOST_COMMANDS:
            raise Unsure
        is_compound = self._compound()
        effects = self._redirections() if is_compound else self._simple()
        self._depth -= 1
        if "output" in effects:
            self._obstruct(first, REDIRECTED)
        if "input" in effects:
            self._feed(first, REDIRECTED)
        return None if is_compound or len(self.commands) == first else self.commands[first]

    def _compound(self) -> bool:
        if self._take("("):
            self._block(")")
        elif self._take("{"):
            self._block("}")
        else:
            return self._control()
        return True

    def _control(self) -> bool:
        first = len(self.commands)
        looped = self._tokens.source != "if"
        if self._take("if"):
            self._conditional()
        elif self._take("while", "until"):
            self._block("do")
            self._block("done")
        elif self._take("for"):
            self._loop_header()
            self._block("done")
        else:
            return False
        self._make_conditional(first, "other")
        for command in self.commands[first:]:
            command.looped |= looped
        return True

    def _block(self, *closers: str) -> str:
        first = len(self.commands)
        self._list()
        closer = self._tokens.source
        if len(self.commands) == first or not self._take(*closers):
            raise Unsure
        return closer

    def _conditional(self) -> None:
        closer = "elif"
        while closer == "elif":
            self._block("then")
            closer = self._block("elif", "else", "fi")
        if closer == "else":
            self._block("fi")

    def _loop_header(self) -> None:
        if not self._tokens.source.isidentifier():
            raise Unsure
        self._tokens.advance()
        if self._take("in"):
            while self._tokens.word:
                self._tokens.advance()
        self._take(";")
        self._skip_newlines()
        if not self._take("do"):
            raise Unsure

    def _simple(self) -> set[str]:
        tokens = self._tokens
        if not tokens.word and tokens.operator not in REDIRECTIONS:
            raise Unsure
        words: list[Word] = []
        effects = self._redirections()
        while tokens.word:
            words.append(tokens.word)
            tokens.advance()
            effects |= self._redirections()
        if words:
            self.commands.append(Command(words, _count_assignments(words)))
            if _is_exec(self.commands[-1]):
                raise Unsure  # it can redirect every later command
        return effects

    def _redirections(self) -> set[str]:
        tokens, effects = self._tokens, set()
        while tokens.operator in REDIRECTIONS:
            descriptor, operator = tokens.descriptor, tokens.operator
            tokens.advance()
            if not tokens.word:
                raise Unsure
            if (descriptor, operator, tokens.source) not in _HARMLESS_REDIRECTIONS:
                effects.add("input" if operator[0] == "<" and descriptor in ("", "0") else "output")
            tokens.advance()
        return effects


def _count_assignments(words: list[Word]) -> int:
    for count, word in enumerate(words):
        if not is_assignment(word.source):
            name, bracket, _ = word.source.partition("[")
            # `a[...]=x` is one word whatever its brackets hold, and `a+=x` or `"a"=x` would mislead `decide`.
            if word.source in _NOT_FOLLOWED or "=" in word.text or (bracket and name.isidentifier()):
                raise Unsure
            return count
    return len(words)


def _is_exec(command: Command) -> bool:
    return command.program == "exec" or (command.program in ("command", "builtin") and "exec" in command.argv)
