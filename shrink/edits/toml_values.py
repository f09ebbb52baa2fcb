"""The edit that sets keys in one table of a TOML file."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from shrink.edits.base import Refusal, dig

_AWKWARD = "its layout cannot be changed without changing something else"


@dataclass(frozen=True)
class TomlValues:
    path: Path
    table: str  # dotted
    values: str  # as JSON

    @property
    def snippet(self) -> str:
        return f"[{self.table}]\n{tomlkit.dumps(json.loads(self.values))}".rstrip()

    def add(self, text: str | None) -> str:
        text = text or ""
        wanted = loads(text)
        self._reach(wanted, dict).update(json.loads(self.values))
        if wanted == loads(text):
            return text
        appended = text + self._block(text)
        if means(appended, wanted):
            return appended
        document = _document(text)
        self._reach(document, tomlkit.inline_table).update(json.loads(self.values))
        return _checked(tomlkit.dumps(document), wanted)

    def remove(self, text: str, original: str | None) -> str:
        if not any(name in text for name in json.loads(self.values)):
            return text
        wanted, before = loads(text), loads(original or "")
        if not self._take_out(wanted, before):
            return text
        for block in (self._block(text), self._block(text).lstrip()):
            if means(cut := text.replace(block, "", 1), wanted):
                return cut
        document = _document(text)
        self._take_out(document, before)
        return _checked(tomlkit.dumps(document), wanted)

    def _block(self, text: str) -> str:
        """The table, as it would be appended to a text."""
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return f"{gap}{self.snippet}\n".replace("\n", "\r\n" if "\r\n" in text else "\n")

    def _reach(self, table: Any, new: Callable[[], Any]) -> Any:
        for key in self.table.split("."):
            if key not in table:
                table[key] = new()
            table = table[key]
            if not isinstance(table, dict):
                raise Refusal(f"`{key}` is not a table")
        return table

    def _take_out(self, root: Any, before: dict[str, Any]) -> bool:
        """Delete our keys, and the tables that only they filled. False if there were none."""
        keys = self.table.split(".")
        ours = [name for name, value in json.loads(self.values).items() if dig(root, *keys, name) == value]
        for name in ours:
            del dig(root, *keys)[name]
        while ours and keys and dig(root, *keys) == {} and dig(before, *keys) is None:
            last = keys.pop()
            del dig(root, *keys)[last]
        return bool(ours)


def loads(text: str) -> dict[str, Any]:
    """TOML 1.1, which agents accept and `tomllib` does not before Python 3.15."""
    try:
        return tomlkit.parse(text.removeprefix("\ufeff")).unwrap()
    except (TOMLKitError, ValueError, RecursionError) as error:
        raise Refusal(f"it is not valid TOML ({error})") from None


def _document(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError:
        raise Refusal(_AWKWARD) from None


def means(text: str, wanted: dict[str, Any]) -> bool:
    try:
        return loads(text) == wanted
    except Refusal:
        return False


def _checked(text: str, wanted: dict[str, Any]) -> str:
    if not means(text, wanted):
        raise Refusal(_AWKWARD)
    return text
