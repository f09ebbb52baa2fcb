"""The edit that adds a string to a list at the top of an agent's JSON settings."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from shrink.edits import jsonc
from shrink.edits.base import Refusal, dig


@dataclass(frozen=True)
class JsonItem:
    path: Path
    key: str
    item: str

    @property
    def snippet(self) -> str:
        return json.dumps({self.key: [self.item]}, ensure_ascii=False)

    def add(self, text: str | None) -> str:
        text = text if text and text.strip() else "{}\n"
        root, listed = self._containers(text)
        if not listed:
            return jsonc.append(text, root, [self.item], self.key)
        return text if self.item in listed.value else jsonc.append(text, listed, self.item)

    def remove(self, text: str, original: str | None) -> str:
        if json.dumps(self.item, ensure_ascii=False) not in text:
            return text
        root, listed = self._containers(text)
        if not listed or self.item not in listed.value:
            return text
        before = jsonc.loads(original) if original and original.strip() else None
        ours = listed.children[listed.value.index(self.item)]
        if not jsonc.holds_only(text, listed, ours) or dig(before, self.key) is not None:
            return jsonc.delete(text, listed, ours)
        left = jsonc.delete(text, root, listed)
        return "" if before is None and "".join(left.split()) == "{}" else left

    def _containers(self, text: str) -> tuple[jsonc.Node, jsonc.Node | None]:
        root = jsonc.parse_object(text)
        listed = root.child(self.key)
        if listed and not isinstance(listed.value, list):
            raise Refusal(f"`{self.key}` is not a JSON array")
        return root, listed
