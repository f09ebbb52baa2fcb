"""One layer: a file or a variable, read and validated alone."""

import hashlib
import os
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from pydantic import ValidationError
from pydantic_core import ErrorDetails

import shrink
from shrink.engine.cache import Watch
from shrink.policy import files, keys, ownership
from shrink.policy.model import FORMAT_VERSION, PolicyFile, Table
from shrink.policy.problems import Location, PolicyError, Problem, line_of, suggestion
from shrink.policy.reading import syntax
from shrink.policy.values import is_this_version

Kind = Literal["built-in", "org", "override", "user", "project", "extra", "environment"]

DROP_INS = "policy.d"
_READ_WHEN_UNTRUSTED = ("version", "requires", "enabled", "level", "commands")
_NOT_FOR_OVERRIDES = ("version", "requires", "locked", "trust", "overrides", "tests")

Fault = tuple[Location, str]

_MOST_SUGGESTIONS = 200
_EXPECTED = {
    "bool_type": "true or false, without quotes",
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "bool_parsing": "true or false",
    "int_parsing": "a whole number",
    "float_parsing": "a number",
    "date_type": "a day, such as 2027-03-01",
    "string_type": "text in quotes",
    "list_type": 'a list, such as ["a", "b"]',
    "dict_type": "a table",
    "model_type": "a table",
}


@dataclass(eq=False)
class Layer:
    kind: Kind
    source: str
    data: Table = field(default_factory=dict)  # only what is valid
    problems: list[Problem] = field(default_factory=list)  # any of these breaks the whole policy
    text: str = ""
    content: bytes = b""
    sha256: str = ""
    status: os.stat_result | None = None
    trusted: bool = True
    trusted_by: str = ""  # what stands in for the user's approval of this very file
    unread: list[str] = field(default_factory=list)  # an untrusted file's tables, never looked into
    in_tree: bool = False  # one of the files of a folder that SHRINK_POLICY names
    overrides: "list[Override]" = field(default_factory=list)

    @property
    def governs(self) -> bool:
        """Whether it has an organisation's powers: locks, overrides and `trust.paths`."""
        return self.kind == "org" or self.in_tree

    @property
    def is_drop_in(self) -> bool:
        return is_drop_in(self.source)

    def problem(self, location: Location, message: str) -> Problem:
        key = keys.dotted(location).removesuffix(".[key]")
        return Problem(self.source, message, key, line_of(self.text, location))

    def take(self, data: Table) -> None:
        if not self.trusted:
            self.unread = [name for name in data if name not in _READ_WHEN_UNTRUSTED]
            data = {name: data[name] for name in _READ_WHEN_UNTRUSTED if name in data}
        self.data, faults = validate(data, from_text=self.kind == "environment")
        self.problems += sorted((self.problem(*fault) for fault in faults), key=lambda each: each.line or 0)
        for index, stated in enumerate(self.data.get("overrides", ())):
            self.overrides.append(Override(self, index, stated, as_list(data["overrides"])[index]))
            self.problems += self.overrides[-1].problems


class Override(Layer):
    """One of a file's `[[overrides]]`. What it sets is a layer of its own."""

    def __init__(self, file: Layer, index: int, stated: Table, as_written: Table) -> None:
        super().__init__("override", f"{file.source} (override: {stated['reason']})")
        self.file, self.index = file, index
        self.as_written = as_written  # the same for every version of shrink, whatever it can read
        self.reason: str = stated["reason"]
        self.expires: date | None = stated.get("expires")
        self.when: Table = stated.get("when", {})
        barred = [name for name in stated["set"] if name in _NOT_FOR_OVERRIDES]
        for name in barred:
            self.problems.append(self.problem((name,), "cannot be set by an override; move it out of `set`"))
        self.take({name: value for name, value in stated["set"].items() if name not in barred})

    def problem(self, location: Location, message: str) -> Problem:
        return self.file.problem(("overrides", self.index, "set", *location), message)


def is_drop_in(path: str) -> bool:
    return os.path.basename(os.path.dirname(os.path.abspath(path))) == DROP_INS


def from_bytes(kind: Kind, source: str, content: bytes, approved: str | None = None) -> Layer:
    """`approved` is the hash that the content must have to be trusted; None when no trust is needed."""
    layer = Layer(kind, source, content=content, sha256=hashlib.sha256(content).hexdigest())
    layer.trusted = approved in (None, layer.sha256)
    try:
        layer.text = syntax.decode(content, source)
        layer.take(syntax.parse(layer.text, source))
    except PolicyError as error:
        layer.problems.append(error.problem)
    return layer


def from_file(
    kind: Kind, path: str, watch: Watch, *, approved: str | None = None, managed: bool = False
) -> Layer | None:
    """The layer in a file, or None when there is no file. A `managed` file must be root's alone."""
    watch.content(path)
    try:
        found = files.read_policy(path)
        if found and managed:
            ownership.check(path, found[1], watch)
    except PolicyError as error:
        return Layer(kind, path, problems=[error.problem], trusted=approved is None)
    if found is None:
        return None
    layer = from_bytes(kind, path, found[0], approved)
    layer.status = found[1]
    return layer


def from_named_file(kind: Kind, path: str, watch: Watch, fix: str = "check the path") -> Layer:
    """The layer in a file that somebody asked for, and that must therefore exist."""
    return from_file(kind, path, watch) or Layer(kind, path, problems=[Problem(path, f"no such file; {fix}")])


def validate(data: Table, from_text: bool = False) -> tuple[Table, list[Fault]]:
    """The sound part of `data`, normalised, and every fault in the rest.

    A variable or a command line can give only text, so `from_text` reads numbers and booleans from it.
    """
    if unmet := list(_unmet_versions(data)):
        return {}, unmet
    if "overrides" in data:
        data = {**data, "overrides": [_for_this_version(each) for each in as_list(data["overrides"])]}
    faults: list[Fault] = []
    while True:
        try:
            return PolicyFile.model_validate(data, strict=not from_text).model_dump(
                exclude_unset=True
            ), faults
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        faults = faults or [(error["loc"], _message(error, count)) for count, error in enumerate(errors)]
        data = deepcopy(data)
        for error in errors:
            _remove(data, error["loc"][:-1] if error["type"] == "missing" else error["loc"])


def _unmet_versions(data: Table) -> Iterator[Fault]:
    """A file for a newer shrink may hold any key, so nothing else about it is worth saying."""
    version, wanted = data.get("version"), data.get("requires")
    if isinstance(wanted, str):
        try:
            if not is_this_version(wanted):
                yield ("requires",), f"needs shrink {wanted}, and this is {shrink.__version__}; install that"
        except ValueError as error:
            yield ("requires",), str(error)
    if isinstance(version, int) and version > FORMAT_VERSION:
        yield ("version",), f"format {version} is newer than this shrink reads ({FORMAT_VERSION}); upgrade it"


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _for_this_version(override: Any) -> Any:
    """An override for other versions may hold any key, so only what names it is read."""
    try:
        version = override["when"]["version"]
        if not isinstance(version, str) or is_this_version(version):
            return override
    except (TypeError, KeyError, ValueError):
        return override
    naming = {name: override[name] for name in ("reason", "expires") if name in override}
    return {**naming, "when": {"version": version}, "set": {}}


def _remove(data: Table, location: Location) -> None:
    """Delete the key at `location`, or the whole list that it lies in."""
    table: Any = data
    for part, following in zip(location, [*location[1:], None], strict=True):
        if part not in table:
            return
        if not (isinstance(table[part], dict) and following in table[part]):
            del table[part]
            return
        table = table[part]


def _message(error: ErrorDetails, count: int) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return f"unknown key; {key_advice(error['loc'])}" if count < _MOST_SUGGESTIONS else "unknown key"
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return "is missing; add it"
    if kind == "too_short":
        return "is empty, so nobody would match; fill it in or remove it"
    if kind == "literal_error":
        choices = context["expected"].split("'")[1::2]
        advice = suggestion(str(given), choices, "")
        return f"must be one of {', '.join(choices)}, not {_shown(given)}" + (advice and f"; {advice}")
    expected = _EXPECTED.get(kind) or error["msg"].removeprefix("Input should be ")
    return f"must be {expected}, not {_shown(given)}"


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def key_advice(location: Location) -> str:
    """What the author of an unknown key probably meant."""
    name, siblings = str(location[-1]), keys.children(location[:-1])
    if close := suggestion(name, siblings, ""):
        return close
    if len(location) > 1 and name in keys.children(()):
        return "move it above the first [table]"
    homes = [keys.dotted(key) for key in keys.every_key() if key[-1] == name]
    return f"did you mean `{homes[0]}`?" if homes else f"the keys here are {', '.join(siblings)}"
