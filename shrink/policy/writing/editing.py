"""Changing one key of a policy file, unless it is locked or the result would be unsound."""

import fcntl
import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, get_origin

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from shrink.policy import files, keys
from shrink.policy.build import Resolution
from shrink.policy.keys import Key
from shrink.policy.merging.ledger import SHARED
from shrink.policy.model import FORMAT_VERSION
from shrink.policy.problems import PolicyError
from shrink.policy.proposals import in_place, likely_kind
from shrink.policy.reading import syntax
from shrink.policy.reading.layer import Kind, Layer, from_bytes, key_advice, validate

_NEW_FILE = f"version = {FORMAT_VERSION}\n".encode()


def parse_key(name: str, path: str) -> Key:
    key = keys.split(name)
    for size in range(1, len(key) + 1):
        if keys.kind_of(key[:size]) is None:
            raise PolicyError(path, f"unknown key; {key_advice(key[:size])}", keys.dotted(key[:size]))
    if key[0] in ("tests", "overrides") or len(key) > 3:
        raise PolicyError(path, "is part of a list of tables; edit the file itself", name)
    return key


def parse_value(key: Key, words: list[str], path: str) -> Any:
    """Words from a command line as `key`'s type, in its usual spelling. Lists and tables may be TOML."""
    value = _typed(key, words, path)
    data, faults = validate(keys.nest({key: value}), from_text=isinstance(value, str))
    for location, message in faults:
        raise PolicyError(path, message, keys.dotted(location).removesuffix(".[key]"))
    return dict(keys.flatten(data)).get(key, value)


def _typed(key: Key, words: list[str], path: str) -> Any:
    kind, text = keys.kind_of(key), words[0].strip()
    is_list = get_origin(kind) is list
    is_table = get_origin(kind) is dict or bool(keys.children(key))
    if len(words) > 1 and not is_list:
        raise PolicyError(path, "takes one value; quote it if it has spaces", keys.dotted(key))
    as_toml = is_table or (is_list and "".join(text.split()).startswith(('["', "['", "[]", "[{", "{")))
    if not as_toml or len(words) > 1:
        return words if is_list else text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        example = '["a", "b"]' if is_list else '{ key = "value" }'
        raise PolicyError(path, f"needs a TOML value, such as '{example}'", keys.dotted(key)) from None


def set_key(path: str, kind: Kind | None, key: Key, value: Any, add: bool = False) -> bool:
    """Set a key, or with `add` extend its list, if the policy stays sound. Says whether the file changed."""
    if add and not isinstance(value, list):
        raise PolicyError(path, "is not a list, so nothing can be added to it", keys.dotted(key))
    with _exclusive(path):
        found = files.read_policy(path)
        before = found[0] if found else _NEW_FILE
        layer = from_bytes(kind or "user", path, before)
        layer.kind = kind or likely_kind(layer)
        changes = {key: _extended(layer, key, value) if add else value}
        after = edited(before, path, dict(keys.flatten(keys.nest(changes))))
        _refuse_unsound(from_bytes(layer.kind, path, after), key)
        if found and after == before:
            return False
        files.write_through_links(path, after)
        return True


def _extended(layer: Layer, key: Key, items: list[Any]) -> list[Any]:
    """A list replaces an earlier layer's, so adding to one that the file lacks starts from that one."""
    stated = dict(keys.flatten(syntax.parse(layer.text, layer.source))).get(key)
    if stated is None and key not in SHARED:
        layers = in_place(layer)
        stated = Resolution(layers[: layers.index(layer)]).ledger.value(*key)
    present = stated if isinstance(stated, list) else [stated] if stated else []
    return present + [item for item in items if item not in present]


@contextmanager
def _exclusive(path: str) -> Iterator[None]:
    """Two edits at once must both survive. The file is replaced, so the lock is on its folder."""
    folder = os.path.dirname(os.path.realpath(path))
    os.makedirs(folder, 0o755, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _refuse_unsound(edited: Layer, key: Key) -> None:
    layers, name = in_place(edited), keys.dotted(key)
    resolution = Resolution(layers)
    for each, value in keys.flatten(edited.data):
        held = resolution.locks.refusing(edited, each, value) if keys.covers(key, each) else None
        if held and (lock := held.on(each)):
            raise PolicyError(edited.source, f"{lock}; ask for a change there", name)
    refused = [
        each
        for each in resolution.ignored
        if each.source == edited.source and keys.covers(key, keys.split(each.key))
    ]
    later = {layer.source for layer in layers[layers.index(edited) + 1 :]}  # their faults can wait
    for problem in (each for each in (*resolution.problems, *refused) if each.source not in later):
        is_new = problem.source == edited.source and problem.key.startswith(name)
        raise PolicyError(problem.source, problem.message, problem.key, None if is_new else problem.line)


@dataclass(frozen=True)
class Addition:
    before: str
    after: str
    refused: dict[str, str]  # the cause, by part


def add_parts(path: str, kind: Kind, parts: dict[str, dict[Key, Any]], dry_run: bool) -> Addition:
    """Add each group of keys whole, or not at all. What the file already sets is never replaced."""
    with nullcontext() if dry_run else _exclusive(path):
        found = files.read_policy(path)
        old = from_bytes(kind, path, found[0] if found else _NEW_FILE)
        for problem in Resolution(in_place(old)).problems:
            raise PolicyError(problem.source, problem.message, problem.key, problem.line)
        stated, refused = dict(keys.flatten(old.data)), {}
        for name, part in parts.items():
            for key in (key for key in part if key not in SHARED and stated.get(key, part[key]) != part[key]):
                refused[name] = f"{path} sets {keys.dotted(key)} otherwise, and that stays"
        new = _with_parts(old, [part for name, part in parts.items() if name not in refused])
        resolution = Resolution(in_place(new))
        for problem in (*resolution.problems, *resolution.ignored):
            for name, part in parts.items():
                if problem.source == path and keys.split(problem.key) in part:
                    refused.setdefault(name, problem.message.removeprefix("ignored: ").partition(";")[0])
        new = _with_parts(old, [part for name, part in parts.items() if name not in refused])
        if new.content != old.content and not dry_run:
            files.write_through_links(path, new.content)
    return Addition(old.text, new.text, refused)


def _with_parts(layer: Layer, parts: list[dict[Key, Any]]) -> Layer:
    stated = dict(keys.flatten(layer.data))
    changes: dict[Key, Any] = {}
    for key, value in (item for part in parts for item in part.items()):
        listed = changes.get(key, stated.get(key, []))
        changes[key] = [*listed, *(each for each in value if each not in listed)] if key in SHARED else value
    changes = {key: value for key, value in changes.items() if value != stated.get(key)}
    return from_bytes(layer.kind, layer.source, edited(layer.content, layer.source, changes))


def edited(content: bytes, path: str, changes: dict[Key, Any]) -> bytes:
    """A file's bytes with some keys set."""
    text = syntax.decode(content, path)
    stated = dict(keys.flatten(syntax.parse(text, path)))
    if all(repr(stated.get(key)) == repr(value) for key, value in changes.items()):
        return content
    ended = text if text.endswith("\n") or not text else text + "\n"
    result = next((each for each in _attempts(ended, changes) if _holds(each, stated | changes)), None)
    if result is None:
        raise PolicyError(path, "cannot be changed without disturbing its other keys; edit the file itself")
    encoding = json.detect_encoding(content)
    after = _as_saved(content.decode(encoding), result).encode(encoding)
    if len(after) > files.MOST_BYTES:
        raise PolicyError(path, "would grow past 1 MB, the limit for a policy; make it smaller")
    return after


def _attempts(text: str, changes: dict[Key, Any]) -> Iterator[str]:
    with suppress(TOMLKitError, ValueError, TypeError, AttributeError):
        document = tomlkit.parse(text)
        for key, value in changes.items():
            _assign(document, key, value)
        yield tomlkit.dumps(document)
    # Among dotted keys, tomlkit puts a new table where it would swallow the keys that follow.
    yield f"{text}\n{tomlkit.dumps(keys.nest(changes))}"


def _holds(text: str, values: dict[Key, Any]) -> bool:
    try:
        return dict(keys.flatten(tomllib.loads(text))) == values
    except tomllib.TOMLDecodeError:
        return False


def _assign(table: Any, key: Key, value: Any) -> None:
    for depth, name in enumerate(key[:-1], start=2):
        if name not in table:
            inline = isinstance(table, InlineTable)
            table[name] = tomlkit.inline_table() if inline else tomlkit.table(is_super_table=depth < len(key))
        table = table[name]
    present = table.get(key[-1])
    if isinstance(value, list) and isinstance(present, list) and present == value[: len(present)]:
        present.extend(value[len(present) :])  # keeps the comments among its items
    else:
        table[key[-1]] = value


def _as_saved(body: str, result: str) -> str:
    """`result`, with each untouched line's own ending."""
    old, new = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", body), result.removesuffix("\n").split("\n")
    ending = max(
        ("\n", "\r\n", "\r"), key=Counter(line[len(line.rstrip("\r\n")) :] for line in old).__getitem__
    )
    first = _shared(old, new)
    last = _shared(old[first:][::-1], new[first:][::-1])
    lines = [*old[:first], *new[first : len(new) - last], *old[len(old) - last :]]
    ended = [line if line.endswith(("\r", "\n")) else line + ending for line in lines]
    text = "".join(ended)
    return text if not body or body.endswith(("\r", "\n")) else text.removesuffix(ending)


def _shared(old: list[str], new: list[str]) -> int:
    return len([*takewhile(lambda pair: pair[0].rstrip("\r\n") == pair[1], zip(old, new, strict=False))])
