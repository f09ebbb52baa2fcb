"""The edit that sets one number at the top of an agent's JSON or TOML settings."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from shrink.edits import jsonc, toml_values
from shrink.edits.base import Refusal
from shrink.edits.lines import COMMENT


@dataclass(frozen=True)
class Setting:
    """It carries no mark of shrink's, so only the record of installs can take it back."""

    path: Path
    key: str
    value: int
    earlier: str = ""  # the user's own value, as it was spelled

    @property
    def snippet(self) -> str:
        return f"{self.key} = {self.value}" if self._is_toml else f'"{self.key}": {self.value}'

    def spelled(self, text: str) -> str:
        """The value that the text gives the key, or ""."""
        span = self._span(text)
        return text[slice(*span)] if span else ""

    def add(self, text: str | None) -> str:
        text = text if text and (text.strip() or self._is_toml) else "" if self._is_toml else "{}\n"
        if span := self._span(text):
            return text[: span[0]] + str(self.value) + text[span[1] :]
        if not self._is_toml:
            return jsonc.append(text, jsonc.parse(text), self.value, self.key)
        # Anywhere lower it could fall inside a table. An editor's `#:schema` line must stay first.
        line = f"{self.snippet} {COMMENT}" + ("\r\n" if "\r\n" in text else "\n")
        return re.sub(r"\A\ufeff?(#:.*\n)?", lambda start: start[0] + line, text, count=1)

    def remove(self, text: str, original: str | None) -> str:
        span = self._span(text) if self.key in text else None
        if not span or text[slice(*span)] != str(self.value):
            return text  # the user has chosen another value since
        if self.earlier:
            return text[: span[0]] + self.earlier + text[span[1] :]
        if self._is_toml:
            return self._line.sub("", text, count=1)
        root = jsonc.parse(text)
        left = jsonc.delete(text, root, next(each for each in root.children if each.opening == span[0]))
        return "" if original is None and "".join(left.split()) == "{}" else left

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    @property
    def _line(self) -> re.Pattern[str]:
        return re.compile(
            rf"""(?:^|(?<=\ufeff))[ \t]*["']?{self.key}["']?[ \t]*=[ \t]*([^\s#]+).*\n?""", re.M
        )

    def _span(self, text: str) -> tuple[int, int] | None:
        if not self._is_toml:
            node = jsonc.parse_object(text).child(self.key) if text.strip() else None
            return (node.opening, node.end) if node else None
        settings = toml_values.loads(text)
        if self.key not in settings:
            return None
        found = self._line.search(text)
        others = {key: value for key, value in settings.items() if key != self.key}
        if not found or not toml_values.means(self._line.sub("", text, count=1), others):
            raise Refusal(f"its `{self.key}` is not a plain value on a line of its own")
        return found.span(1)
