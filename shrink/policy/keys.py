"""Keys as paths into a policy, and what the model says about each."""

from collections.abc import Iterator
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel

from shrink.policy.model import PolicyFile, Table

Key = tuple[str, ...]
Values = dict[Key, Any]


def dotted(key: tuple[str | int, ...]) -> str:
    return ".".join(part for part in key if isinstance(part, str))


def split(name: str) -> Key:
    """The key for a dotted name. Only a program's name can itself hold a dot."""
    parts = [part.strip().strip("\"'") for part in name.split(".")]
    if parts[0] == "programs" and len(parts) > 2:
        last = parts[-1:] if parts[-1] in children(("programs", "any")) else []
        return ("programs", ".".join(parts[1 : len(parts) - len(last)]), *last)
    return tuple(parts)


def covers(table: Key, key: Key) -> bool:
    """Whether `key` is `table` or lies under it. A `*` in `table` stands for any name."""
    return len(table) <= len(key) and all(a in ("*", b) for a, b in zip(table, key, strict=False))


def flatten(table: Table, prefix: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from flatten(value, (*prefix, name))
        else:
            yield (*prefix, name), value


def nest(values: dict[Key, Any]) -> Table:
    root: Table = {}
    for key, value in values.items():
        table = root
        for name in key[:-1]:
            table = table.setdefault(name, {})
        table[key[-1]] = value
    return root


def kind_of(key: tuple[str | int, ...]) -> Any:
    """The type that the model gives a key, or None when there is no such key."""
    kind: Any = PolicyFile
    for part in key:
        if get_origin(kind) is list and isinstance(part, str):
            kind = get_args(kind)[0]
        if get_origin(kind) in (dict, list):
            kind = get_args(kind)[-1]
        elif _is_table(kind) and part in kind.model_fields:
            kind = kind.model_fields[part].annotation
        else:
            return None
        while get_origin(kind) is Annotated:
            kind = get_args(kind)[0]
    return kind


def children(key: tuple[str | int, ...]) -> list[str]:
    """The fixed keys of a table."""
    kind = kind_of(key)
    return list(kind.model_fields) if _is_table(kind) else []


def every_key(prefix: Key = ()) -> Iterator[Key]:
    """Each key that holds a value, with NAME for an entry's name."""
    kind = kind_of(prefix)
    if get_origin(kind) is dict and len(prefix) == 1:
        yield from every_key((*prefix, "NAME"))
    elif names := children(prefix) or children((*prefix, 0)):
        for name in names:
            yield from every_key((*prefix, name))
    else:
        yield prefix


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
