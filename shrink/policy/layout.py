"""Setting keys in TOML while keeping its comments, order, line ends and encoding."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from shrink.policy import files, keys, syntax
from shrink.policy.keys import Key
from shrink.policy.problems import PolicyError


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
    encoding = syntax.encoding_of(content)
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


def _as_saved(original: str, result: str) -> str:
    """`result`, with the original's byte-order mark and with each untouched line's own ending."""
    body = original.lstrip("\ufeff")
    old, new = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", body), result.removesuffix("\n").split("\n")
    ending = max(
        ("\n", "\r\n", "\r"), key=Counter(line[len(line.rstrip("\r\n")) :] for line in old).__getitem__
    )
    first = _shared(old, new)
    last = _shared(old[first:][::-1], new[first:][::-1])
    lines = [*old[:first], *new[first : len(new) - last], *old[len(old) - last :]]
    ended = [line if line.endswith(("\r", "\n")) else line + ending for line in lines]
    text = original.removesuffix(body) + "".join(ended)
    return text if not body or body.endswith(("\r", "\n")) else text.removesuffix(ending)


def _shared(old: list[str], new: list[str]) -> int:
    return len([*takewhile(lambda pair: pair[0].rstrip("\r\n") == pair[1], zip(old, new, strict=False))])
