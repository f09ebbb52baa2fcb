"""Judging a script of Codex's code mode: does it do nothing with a command's output but print it?

This reads the small part of JavaScript that such scripts use, and follows where each tool's result goes.
A script with anything else in it counts as computing. Nothing is run, and `re` is not loaded.
"""

from __future__ import annotations

from shrink.engine.fast_imports import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MOST_CHARACTERS = 100_000
_PRAGMA = "// @exec:"
_BINARY = ("===", "!==", "==", "!=", "<=", ">=", "&&", "||", "??", "+", "-", "*", "<", ">")
_JOINING = ("+", "||", "??")  # these pass a text on whole
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_SAME_EITHER_WAY = ("exit_code", "session_id", "chunk_id", "wall_time_seconds", "status", "reason")

# An expression's value is a literal, or `_PLAIN` if it is unknown but owes nothing to a command's output,
# or one of the three that hold output: a tool's result, a list of them, or text that may only be printed.
_PLAIN, _RESULT, _RESULTS, _TEXT = object(), object(), object(), object()
_CONSTANTS = dict.fromkeys(("true", "false", "null", "undefined"), _PLAIN)


class Script:
    """`calls` has each tool's name, with those of its arguments that the script spells out.

    It is complete only if the script `only_prints`. `options` are those of its `// @exec:` line.
    """

    def __init__(self, source: str) -> None:
        self.calls: list[tuple[str, dict[str, Any]]] = []
        self.options: dict[str, Any] = {}
        try:
            if source.lstrip().startswith(_PRAGMA):
                self.options = dict(parse_json(source.lstrip().partition("\n")[0][len(_PRAGMA) :].strip()))
            _require(len(source) <= _MOST_CHARACTERS)
            _Reader(source, self.calls).statements("\0")
            self.only_prints = True
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            self.only_prints = False


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the script may compute on a command's output")


def _has_output(*values: object) -> bool:
    return any(value in (_RESULT, _RESULTS, _TEXT) for value in values)


def _joined(*values: object) -> object:
    return _TEXT if _has_output(*values) else _PLAIN


def _list_of(*items: object) -> object:
    return _RESULTS if items and all(item is _RESULT for item in items) else _joined(*items)


def _item_of(value: object) -> object:
    """One of a list. Of a text, that would be a character."""
    _require(value is _RESULTS or not _has_output(value))
    return _RESULT if value is _RESULTS else _PLAIN


def _field(value: object, name: str) -> object:
    if not _has_output(value) or (value is _RESULT and name in _SAME_EITHER_WAY):
        return _PLAIN
    _require(value is _RESULT)
    return {"output": _TEXT, "value": _RESULT}[name]  # `Promise.allSettled` puts a result in `value`


class _Reader:
    """Recursive descent, straight from the characters."""

    def __init__(self, source: str, calls: list[tuple[str, dict[str, Any]]]) -> None:
        self._source, self._at, self._calls = source + "\0", 0, calls
        self._names: dict[str, object] = dict(_CONSTANTS)
        _require("\0" not in source)

    def statements(self, end: str) -> None:
        while not self._take(end):
            self._statement()

    def _statement(self) -> None:
        if self._take("const") or self._take("let"):
            bind = self._pattern()
            self._expect("=")
            bind(self._expression())
        elif self._take("if"):
            self._expect("(")
            _require(not _has_output(*self._list(")", self._expression)))
            self._statement()
            if self._take("else"):
                self._statement()
        elif self._take("for"):
            outer = dict(self._names)
            _require(self._take("(") and (self._take("const") or self._take("let")))
            bind = self._pattern()
            self._expect("of")
            bind(_item_of(*self._list(")", self._expression)))
            self._statement()
            self._names = outer
        elif self._take("{"):
            outer = dict(self._names)
            self.statements("}")
            self._names = outer
        elif not self._sees(";"):
            self._expression()
        self._take(";")

    def _pattern(self) -> Callable[[object], None]:
        """Read a name, `[a, b]` or `{a, b}`. The function that is returned gives them a value."""
        if self._take("["):
            names = self._list("]", self._word)
            return lambda value: self._names.update(dict.fromkeys(names, _item_of(value)))
        if self._take("{"):
            names = self._list("}", self._word)
            return lambda value: self._names.update({name: _field(value, name) for name in names})
        name = self._word()
        return lambda value: self._names.update({name: value})

    def _expression(self) -> object:
        value, only_joins = self._operand(), True
        while operator := next(filter(self._take, _BINARY), ""):
            value, only_joins = _joined(value, self._operand()), only_joins and operator in _JOINING
            _require(only_joins or not _has_output(value))
        if self._take("?"):
            _require(not _has_output(value))
            first = self._expression()
            self._expect(":")
            return _joined(first, self._expression())
        return value

    def _operand(self) -> object:
        if self._take("!") or self._take("-"):
            _require(not _has_output(self._operand()))
            return _PLAIN
        self._take("await")
        value = self._primary()
        while True:
            if self._take(".") or self._take("?."):
                name = self._word()
                value = self._method(value, name) if self._take("(") else _field(value, name)
            elif self._take("["):
                _require(not _has_output(*self._list("]", self._expression)))
                value = _item_of(value)
            else:
                _require(not self._sees("(") and not self._sees("`"))
                return value

    def _primary(self) -> object:
        if any(map(self._sees, "\"'`")):
            return self._string()
        if self._take("("):
            (value,) = self._list(")", self._expression)
            return value
        if self._take("["):
            return _list_of(*self._list("]", self._expression))
        if self._take("{"):
            fields = dict(self._list("}", self._property))
            return _TEXT if _has_output(*fields.values()) else fields
        name = self._word()
        if name[0].isdigit():
            return int(name)
        return self._names[name] if name in self._names else self._global_call(name)

    def _property(self) -> tuple[object, object]:
        if any(map(self._sees, "\"'")):
            name = self._string()
        elif self._take("..."):
            return self._at, _joined(self._operand())
        else:
            name = self._word()
        return name, self._expression() if self._take(":") else self._names[str(name)]

    def _global_call(self, name: str) -> object:
        name += f".{self._word()}" if self._take(".") else ""
        self._expect("(")
        given = self._list(")", self._expression)
        if name.startswith("tools."):
            _require(not _has_output(*given))
            fields = given[0] if given and isinstance(given[0], dict) else {}
            known = {key: value for key, value in fields.items() if isinstance(value, str | int)}
            self._calls.append((name.removeprefix("tools."), known))
            return _RESULT
        if name in ("Promise.all", "Promise.allSettled"):
            return given[0]
        _require(name in ("text", "String", "JSON.stringify") and not _has_output(*given[1:]))
        return _PLAIN if name == "text" else _joined(*given)

    def _method(self, value: object, name: str) -> object:
        if name in ("map", "forEach"):
            return _list_of(self._arrow(_item_of(value)))
        _require(not _has_output(*self._list(")", self._expression)))
        _require(not _has_output(value) or (value is _TEXT and name in ("join", "trim", "trimEnd")))
        return _joined(value)

    def _arrow(self, item: object) -> object:
        """What the function that is given to `map` or `forEach` returns for an item."""
        outer = dict(self._names)
        self._take("async")
        parameters = self._list(")", self._pattern) if self._take("(") else [self._pattern()]
        for bind, value in zip(parameters, (item, _PLAIN)[: len(parameters)], strict=True):
            bind(value)
        self._expect("=>")
        returned = _PLAIN
        if self._take("{"):
            self.statements("}")
        else:
            returned = self._expression()
        self._expect(")")
        self._names = outer
        return returned

    def _list(self, end: str, read: Callable[[], Any]) -> list[Any]:
        items = []
        while not self._take(end):
            items.append(read())
            _require(self._take(",") or self._sees(end))
        return items

    def _string(self) -> object:
        source, quote = self._source, self._source[self._at]
        characters, inserted = [], []
        self._at += 1
        while (character := source[self._at]) != quote:
            self._at += 1
            if character == "\\":
                characters.append(self._escaped())
            elif quote + character + source[self._at] == "`${":
                self._at += 1
                inserted += self._list("}", self._expression)
            else:
                characters.append(character)
        self._at += 1
        return _joined(*inserted) if inserted else "".join(characters)

    def _escaped(self) -> str:
        letter, start = self._source[self._at], self._at + 1
        self._at = start + {"x": 2, "u": 4}.get(letter, 0)
        digits = self._source[start : self._at]
        return chr(int(digits, 16)) if digits else _ESCAPES.get(letter, letter)

    def _word(self) -> str:
        self._sees("")
        start = self._at
        while _is_in_word(self._source[self._at]):
            self._at += 1
        _require(self._at > start)
        return self._source[start : self._at]

    def _sees(self, token: str) -> bool:
        """Whether this comes next, after space and comments."""
        source = self._source
        while source[self._at].isspace() or source.startswith(("//", "/*"), self._at):
            if source[self._at] != "/":
                self._at += 1
            elif source[self._at + 1] == "*":
                self._at = source.index("*/", self._at + 2) + 2
            else:
                self._at = source.find("\n", self._at) % len(source)  # without one, the final NUL
        return source.startswith(token, self._at) and not (
            token.isalpha() and _is_in_word(source[self._at + len(token)])
        )

    def _take(self, token: str) -> bool:
        is_next = self._sees(token)
        self._at += len(token) * is_next
        return is_next

    def _expect(self, token: str) -> None:
        _require(self._take(token))


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character in "_$"
