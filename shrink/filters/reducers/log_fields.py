"""Ids that are not numbers, such as user names and URLs: fields that take many values in one kind of line."""

from __future__ import annotations

import re

from shrink.filters.reducers.log_records import VALUE

_MOST_STATES = 12
_WORD = re.compile(r"[^ ,]+")
_LABEL = re.compile(r'\{?"?([\w.-]{1,40})"?[=:]')
_DATA = re.compile(rf"[/@\d{VALUE}]")
_TELLING = ("msg", "message", "event", "action", "state", "status", "result", "outcome", "reason", "level")


def generalise(wordings: list[str]) -> dict[str, tuple[str, list[int]]]:
    """For each wording, itself without such fields, and the places of the values that it still has."""
    outlines: dict[str, str] = {}
    kinds: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for wording in wordings:
        words = _WORD.findall(wording)
        outlines.update((word, _outline(word)) for word in words if word not in outlines)
        kinds.setdefault(tuple(map(outlines.__getitem__, words)), {})[wording] = words
    general: dict[str, tuple[str, list[int]]] = {}
    for outline, kind in kinds.items():
        varied = [len(set(column)) > _MOST_STATES for column in zip(*kind.values(), strict=True)]
        if any(varied):
            general.update((wording, _without(words, outline, varied)) for wording, words in kind.items())
    return general


def _outline(word: str) -> str:
    """What lines of one kind have in common at this word. Plain words are never fields."""
    if label := _LABEL.match(word):
        return word if label[1].lower() in _TELLING else label[0]
    return "*" if _DATA.search(word) else word


def _without(words: list[str], outline: tuple[str, ...], varied: list[bool]) -> tuple[str, list[int]]:
    kept: list[str] = []
    places: list[int] = []
    place = 0
    for word, common, is_id in zip(words, outline, varied, strict=True):
        count = word.count(VALUE)
        kept.append(common if is_id else word)
        if count and not is_id:
            places += range(place, place + count)
        place += count
    return " ".join(kept), places
