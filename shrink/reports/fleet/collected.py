"""Reading reports in the forms that people collect them in. Whatever is not understood is named."""

import base64
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError

LARGEST_FILE = 1 << 30
_MOST_FAULTS = 100  # in one file
_FOREIGN = "not a report of shrink's audit or gain"
_BETWEEN = re.compile(r"(?:[\s,\[\]\x1e\ufeff]|non-zero return code|Shared connection to \S+ closed\.)*+")
_ANSIBLE_HEADING = re.compile(r"(\S+) \| [A-Z]+!?(?: \| rc=-?\d+)? (?:>>|=>)")
_DECODER = json.JSONDecoder()


def _moment(text: str) -> str:
    """In one form, so that times can be compared as text. Empty if it is no time."""
    try:
        found = datetime.fromisoformat(text)
        utc = found.astimezone(UTC) if found.tzinfo else found
    except (ValueError, OverflowError):
        return ""
    return utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


Time = Annotated[str, AfterValidator(_moment)]
Count = Annotated[int, Field(gt=-(1 << 63), lt=1 << 63)]


class Report(BaseModel):
    """Release 0.1 wrote no host, user or time, and 0.2 no machine id."""

    version: Literal[1]
    host: str = ""
    machine_id: str = ""
    user: str = ""
    time: Time = ""
    shrink: str = ""


class _Check(BaseModel):
    name: str
    ok: bool
    detail: str = ""


class _Active(BaseModel):
    reasons: list[str]


class _Policy(BaseModel):
    error: str | None = None
    org_values: dict[str, Any] | None = None


class Audit(Report):
    checks: list[_Check]
    org_digest: str | None = None
    policy: _Policy = _Policy()
    active: _Active = _Active(reasons=["its report does not say"])
    last_used: dict[str, Time | None] = {}


class _Rule(BaseModel):
    rule: str
    runs: Count
    recalls: Count
    baseline_bytes: Count
    saved_bytes: Count


class Gain(Report):
    rules: list[_Rule]
    total: dict[str, Any]


class Found(NamedTuple):
    """A report, or why there is none. `label` is Ansible's name for the machine, if it gave one."""

    file: str
    label: str
    content: Audit | Gain | str


def read(paths: Iterable[str]) -> Iterator[Found]:
    for path in paths:
        if os.path.isdir(path):
            yield from _in_folder(path, set())
        else:
            yield from _in_file(path)


def _in_folder(folder: str, seen: set[str]) -> Iterator[Found]:
    """Every file that is not hidden, whatever its name."""
    seen.add(os.path.realpath(folder))
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        yield Found(folder, "", error.strerror or str(error))
        return
    for path in (os.path.join(folder, name) for name in names):
        if os.path.isfile(path):
            yield from _in_file(path)
        elif not os.path.isdir(path):  # a named pipe would block
            yield Found(path, "", "not a regular file")
        elif os.path.realpath(path) not in seen:
            yield from _in_folder(path, seen)


def text_of(path: str) -> str:
    """A file, a pipe, or stdin for `-`. Raises OSError or UnicodeError."""
    too_large = OSError(f"larger than {LARGEST_FILE >> 30} GB; split it")
    if path != "-" and os.path.getsize(path) > LARGEST_FILE:
        raise too_large
    with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
        data = file.read() if os.path.isfile(path) else file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise too_large
    return data.decode(json.detect_encoding(data), "replace")


def _in_file(path: str) -> Iterator[Found]:
    name = "stdin" if path == "-" else path
    try:
        found = [Found(name, *each) for each in _in_text(text_of(path), "")]
    except OSError as error:
        found = [Found(name, "", error.strerror or str(error))]
    yield from found or [Found(name, "", "it is empty")]


_Item = tuple[str, Audit | Gain | str]


def _in_text(text: str, label: str) -> Iterator[_Item]:
    """Objects are taken one at a time, so a torn one costs no other, and a long array needs little memory."""
    place = faults = 0
    while (between := _BETWEEN.match(text, place)) and (place := between.end()) < len(text):
        if heading := _ANSIBLE_HEADING.match(text, place):
            label, place = heading[1], heading.end()
            continue
        try:
            value, place = _DECODER.raw_decode(text, place)
            yield from list(_in_value(value, label)) or [(label, _FOREIGN)]
        except (ValueError, RecursionError):
            line, faults = text.count("\n", 0, place) + 1, faults + 1
            problem = (
                "is not valid JSON; it may be torn" if text[place] == "{" else "starts text that is not JSON"
            )
            rest = ", and the rest was not read" if faults == _MOST_FAULTS else ""
            yield label, f"line {line:,} {problem}{rest}"
            place = len(text) if rest else _next_start(text, place)


def _next_start(text: str, place: int) -> int:
    """The next line that opens an object no deeper than the one at `place`, or that is Ansible's."""
    before = text[text.rfind("\n", 0, place) + 1 : place]
    depth = len(before) if before.isspace() else 0
    found = re.compile(rf"\n(?=[ \t]{{0,{depth}}}[{{\[]|{_ANSIBLE_HEADING.pattern})").search(text, place)
    return found.end() if found else len(text)


def _in_value(value: Any, label: str) -> Iterator[_Item]:
    if isinstance(value, list):
        for each in value:
            yield from _in_value(each, label)
    elif not isinstance(value, dict):
        return
    elif "version" in value and value.keys() & {"users", "checks", "rules", "error"}:
        yield from _in_report(value, label)
    elif value.keys() & {"stdout", "unreachable", "failed", "content"} and not isinstance(
        value.get("failed"), dict
    ):
        yield from _in_result(value, label)
    else:
        for key, each in value.items():
            named = each.items() if key == "hosts" and isinstance(each, dict) else [(label, each)]
            for name, inner in named if key != "stats" else ():
                yield from _in_value(inner, name)


def _in_report(value: dict[str, Any], label: str) -> Iterator[_Item]:
    """One account's, or those of all a machine's `users`."""
    reports = value["users"] if isinstance(value.get("users"), list) else [value]
    for each in reports or [{**value, "error": "it has no account"}]:
        try:
            if "error" in each and "checks" not in each:
                yield label, f"no report for {each.get('user')}@{each.get('host')}: {each['error']}"
            else:
                yield label, (Gain if "rules" in each else Audit).model_validate(each)
            if "gain" in each:  # from `audit --gain`
                yield label, Gain.model_validate(each | each["gain"])
        except (ValidationError, TypeError, AttributeError):
            is_later = isinstance(value["version"], int) and value["version"] > 1
            yield label, "from a later version of shrink; upgrade this one" if is_later else _FOREIGN


def _in_result(result: dict[str, Any], label: str) -> Iterator[_Item]:
    """One of Ansible's tasks. Those that went well and hold no report are other tasks of the same play."""
    output = result.get("stdout", result.get("content"))
    if result.get("encoding") == "base64" and isinstance(output, str):  # from `slurp`
        output = base64.b64decode(output).decode(errors="replace")
    found = list(_in_text(output, label) if isinstance(output, str) else _in_value(output, label))
    if any(isinstance(content, Report) for _, content in found):
        yield from found
    elif result.get("unreachable") or result.get("failed") or result.get("rc"):
        yield (
            label,
            f"Ansible got no report: {str(result.get('stderr') or result.get('msg') or 'no reason')[:200]}",
        )


def expected(text: str) -> list[str]:
    """The first word of each line, so a plain list, Ansible's INI inventory and a CSV file all serve."""
    names, is_listing = [], True
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            is_listing = not line.rstrip("]").endswith((":vars", ":children"))
        elif is_listing and (word := re.match(r"""(?:- +)?["']?([^\s,;#"'][^\s,;"']*)""", line)):
            names.append(word[1])
    has_heading = names and names[0].lower() in ("host", "hosts", "hostname", "machine", "name")
    return list(dict.fromkeys(names[1:] if has_heading else names))
