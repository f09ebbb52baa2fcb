"""The edit that registers a hook in an agent's JSON settings."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from shrink.edits import jsonc
from shrink.edits.base import MARK, Refusal, dig


def marked(command: str) -> str:
    """A hook's command line that cannot fail, and that can be recognised later."""
    return f"{command} || true # added by {MARK}"


class _Found(NamedTuple):
    """One of our hooks, and what holds it. Outside a group, the item is the hook."""

    root: jsonc.Node
    hooks: jsonc.Node
    event: jsonc.Node
    item: jsonc.Node
    hook: jsonc.Node


@dataclass(frozen=True)
class JsonHook:
    """One item of the list `hooks.EVENT`: a hook, or a group of one hook."""

    path: Path
    event: str
    item: str  # as JSON
    empty: str = "{}\n"  # what a new file starts from

    @property
    def snippet(self) -> str:
        whole = {**json.loads(self.empty), "hooks": {self.event: [json.loads(self.item)]}}
        return json.dumps(whole, indent=2, ensure_ascii=False)

    def add(self, text: str | None) -> str:
        text = text if text and text.strip() else self.empty
        item = json.loads(self.item)
        hook = item.get("hooks", [item])[0]
        ours = self._ours(text)
        if len(ours) == 1 and ours[0].item.value.get("matcher") == item.get("matcher"):
            return text if ours[0].hook.value == hook else jsonc.replace(text, ours[0].hook, hook)
        text = self._without(text, None)
        root, hooks, event = self._containers(text)
        if event:
            return jsonc.append(text, event, item)
        if hooks:
            return jsonc.append(text, hooks, [item], self.event)
        return jsonc.append(text, root, {self.event: [item]}, "hooks")

    def remove(self, text: str, original: str | None) -> str:
        if MARK not in text:
            return text
        before = jsonc.loads(original) if original and original.strip() else None
        left = self._without(text, before)
        bare = "".join(left.split()) == "".join(self.empty.split())
        return "" if left != text and bare and before is None else left

    def on_other_events(self, text: str) -> list[JsonHook]:
        """shrink's other hooks in the same text, whichever release or policy wrote them."""
        hooks = dig(jsonc.loads(text), "hooks") if MARK in text else None
        if not isinstance(hooks, dict):
            return []
        lists = (replace(self, event=event) for event in hooks if isinstance(hooks[event], list))
        return [each for each in lists if each != self and each._ours(text)]

    def _without(self, text: str, before: Any) -> str:
        """Take out each of our hooks, and what held nothing else and was not there before."""
        while ours := self._ours(text):
            root, hooks, event, item, hook = ours[0]
            group = item.child("hooks")
            if group and not jsonc.holds_only(text, group, hook):
                text = jsonc.delete(text, group, hook)
            elif not jsonc.holds_only(text, event, item) or dig(before, "hooks", self.event) is not None:
                text = jsonc.delete(text, event, item)
            elif not jsonc.holds_only(text, hooks, event) or dig(before, "hooks") is not None:
                text = jsonc.delete(text, hooks, event)
            else:
                text = jsonc.delete(text, root, hooks)
        return text

    def _containers(self, text: str) -> tuple[jsonc.Node, jsonc.Node | None, jsonc.Node | None]:
        root = jsonc.parse_object(text)
        hooks = root.child("hooks")
        event = hooks.child(self.event) if hooks else None
        for node, kind, name in ((hooks, dict, "`hooks`"), (event, list, f"`{self.event}`")):
            if node and not isinstance(node.value, kind):
                raise Refusal(f"{name} is not a JSON {'object' if kind is dict else 'array'}")
        return root, hooks, event

    def _ours(self, text: str) -> list[_Found]:
        root, hooks, event = self._containers(text)
        if not hooks or not event:
            return []
        return [
            _Found(root, hooks, event, item, hook)
            for item in event.children
            for hook in _hooks_of(item)
            if any(MARK in str(dig(hook.value, key)) for key in ("command", "bash"))
        ]


def _hooks_of(item: jsonc.Node) -> list[jsonc.Node]:
    group = item.child("hooks")
    return group.children if group else [item]
