"""Enough of a file to restore its exact bytes once shrink's entries are gone, and none of its content.

A copy would keep the tokens in a `.bashrc` or a `.env` long after they were changed.
"""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

import tomlkit

from shrink.edits import jsonc, toml_values
from shrink.edits.base import Refusal, encode

_LETTER = re.compile(r"\S")
_DEEPEST = 2  # no edit adds a list or table below `hooks.EVENT`


@dataclass(frozen=True)
class Outline:
    sha256: str
    layout: str  # the file, with an x for all but white space
    containers: str  # its lists and tables, emptied: what an edit's `remove` is given as the original

    @classmethod
    def of(cls, name: str, text: str) -> Outline:
        try:
            is_toml = name.endswith(".toml")
            emptied = _emptied(toml_values.loads(text) if is_toml else jsonc.parse_object(text).value)
            containers = tomlkit.dumps(emptied) if is_toml else json.dumps(emptied)
        except Refusal:
            containers = ""  # a file of lines
        return cls(_digest(text), _LETTER.sub("x", text), containers)

    def restored(self, text: str) -> str | None:
        """The file as it was, if the text differs from that only in white space."""
        letters = iter(_LETTER.findall(text))
        candidate = _LETTER.sub(lambda _: next(letters, ""), self.layout)
        return candidate if next(letters, None) is None and _digest(candidate) == self.sha256 else None


def _emptied(table: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    return {
        key: _emptied(value, depth + 1) if isinstance(value, dict) and depth < _DEEPEST else type(value)()
        for key, value in table.items()
        if isinstance(value, dict | list)
    }


def _digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()
