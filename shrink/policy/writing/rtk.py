"""RTK's exclusions and custom filters as policy. Its files are only read, and RTK is never run."""

import glob
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from shrink.policy import files, keys
from shrink.policy.keys import Key
from shrink.policy.merging.ledger import EXCLUDE
from shrink.policy.model import Table
from shrink.policy.problems import PolicyError, line_of, suggestion
from shrink.policy.reading import syntax
from shrink.policy.reading.layer import validate
from shrink.policy.values import Many
from shrink.policy.writing import rtk_patterns

PROJECT_FOLDER = ".rtk"
_FILES = ("config.toml", "filters.toml", "pipeline.toml", "pipelines/*.toml")
_NO_VERDICT = "shrink never writes a verdict in place of output"
_NOT_CARRIED = {
    "match_output": _NO_VERDICT,
    "on_empty": _NO_VERDICT,
    "truncate_lines_at": "custom filters keep a line whole",
}
_NEEDLESS = ("description", "strip_ansi", "filter_stderr")  # colour goes, and stderr is filtered, anyway
_COUNTERPARTS = {"tracking": "history", "retriever": "recall", "tee": "recall", "telemetry": "telemetry"}


class _Theirs(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow", defer_build=True)


class _Hooks(_Theirs):
    exclude_commands: Many[str] = []
    transparent_prefixes: Many[str] = []


class _Config(_Theirs):
    hooks: _Hooks = _Hooks()


class _Replace(_Theirs):
    pattern: str
    replacement: str


class _Filter(_Theirs):
    match_command: str
    replace: Many[_Replace] = []
    strip_lines_matching: Many[str] = []
    keep_lines_matching: Many[str] = []
    head_lines: NonNegativeInt = 0
    tail_lines: NonNegativeInt = 0
    max_lines: NonNegativeInt = 0


class _Filters(_Theirs):
    schema_version: int = 1
    filters: dict[str, _Filter] = {}
    tests: Table = {}


class _PipelineRule(_Theirs):
    name: str = "unnamed"
    action: str = ""
    enabled: bool = True
    when: Table = {}


class _About(_Theirs):
    enabled: bool = True
    extends: Many[str] = []


class _Pipeline(_Theirs):
    pipeline: _About = _About()
    hook: dict[str, dict[str, list[_PipelineRule]]] = {}


_File = TypeVar("_File", bound=_Theirs)


@dataclass
class Translation:
    read: list[str] = field(default_factory=list)
    parts: dict[str, dict[Key, Any]] = field(default_factory=dict)  # by a name for people
    differences: list[str] = field(default_factory=list)  # what was left out, or behaves otherwise

    def add(self, name: str, values: Table) -> None:
        sound, faults = validate(values)
        self.differences += [f"{name}: {message}" for _, message in faults]
        if not faults:
            self.parts[name] = dict(keys.flatten(sound))


def user_folders() -> list[str]:
    """Where RTK keeps its settings on Linux, and on macOS."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [
        os.path.join(each, "rtk") for each in (config, os.path.expanduser("~/Library/Application Support"))
    ]


def files_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for pattern in _FILES for name in sorted(glob.glob(pattern, root_dir=folder))]


def translate(folder: str, is_project: bool = False) -> Translation:
    found, filters_file = Translation(), f"{folder}/filters.toml"
    if not is_project and (config := _load(f"{folder}/config.toml", _Config, found)):
        _add_config(config, found)
    if filters := _load(filters_file, _Filters, found):
        if filters.schema_version != 1:
            raise PolicyError(filters_file, "only format 1 can be imported", "schema_version")
        for name, each in sorted(filters.filters.items()):
            _add_filter(name, each, found)
        found.differences += [f"tests.{name}: they expect RTK's exact output" for name in filters.tests]
        found.differences += _unknown(filters, "")
    for path in files_in(folder):
        if path.startswith(f"{folder}/pipeline") and (pipeline := _load(path, _Pipeline, found)):
            _add_pipeline(pipeline, found)
    return found


def _load(path: str, model: type[_File], found: Translation) -> _File | None:
    if (file := files.read_policy(path)) is None:
        return None
    found.read.append(path)
    text = syntax.decode(file[0], path)
    try:
        return model.model_validate(syntax.parse(text, path))
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = f"{error['msg'].lower()}; correct it, as RTK cannot read this file either"
        raise PolicyError(path, cause, keys.dotted(error["loc"]), line_of(text, error["loc"])) from None


def _unknown(table: _Theirs, prefix: str, ignored: tuple[str, ...] = ()) -> list[str]:
    known = list(type(table).model_fields)
    return [
        f"{prefix}{name}: {_NOT_CARRIED.get(name) or suggestion(name, known, 'shrink has no such setting')}"
        for name in table.model_extra or ()
        if name not in ignored
    ]


def _add_exclusion(name: str, commands: list[tuple[str, bool]], found: Translation) -> None:
    """Leaving more commands raw is the safe mistake."""
    if not all(command for command, _ in commands):
        found.differences.append(f"{name}: it names no program; add the commands to `commands.exclude`")
    found.differences += [
        f"{name}: widened to all of `{each}`" for each, exact in commands if each and not exact
    ]
    if named := [*dict.fromkeys(command for command, _ in commands if command)]:
        found.add(name, keys.nest({EXCLUDE: named}))


def _add_pipeline(theirs: _Pipeline, found: Translation) -> None:
    if not theirs.pipeline.enabled:
        return
    for subjects in theirs.hook.values():
        for subject, rule in (
            (key, rule) for key, rules in subjects.items() for rule in rules if rule.enabled
        ):
            name, pattern = f"pipeline rule {rule.name!r}", rule.when.get("command_matches")
            if rule.action == "passthrough" and subject in ("shell", "any"):
                is_anchored = isinstance(pattern, str) and pattern.startswith("^")
                commands = rtk_patterns.commands(str(pattern)) if is_anchored else [("", False)]
                _add_exclusion(
                    name, [(each, exact and len(rule.when) == 1) for each, exact in commands], found
                )
            elif rule.action == "deny":
                found.differences.append(
                    f"{name}: shrink blocks nothing; move it to your agent's permissions"
                )
            elif rule.action != "rewrite":
                found.differences.append(f"{name}: shrink has no such step")
    found.differences += [
        f"extends {each}: shrink has its own defaults"
        for each in theirs.pipeline.extends
        if each != "rtk:default"
    ]
    found.differences += _unknown(theirs, "", ("schema_version",))


def _add_config(config: _Config, found: Translation) -> None:
    for pattern in config.hooks.exclude_commands:
        # Only what begins with ^ is an expression.
        commands = rtk_patterns.commands(pattern) if pattern.startswith("^") else [(pattern, True)]
        _add_exclusion(f"exclusion {pattern!r}", commands, found)
    for prefix in config.hooks.transparent_prefixes:
        found.add(f"prefix {prefix!r}", {"launchers": {_own_name(prefix): {"commands": [prefix]}}})
    found.differences += _unknown(config.hooks, "hooks.", ("suppress_hook_warning", "wrap_fish_scripts"))
    others = list(config.model_extra or ())
    found.differences += [
        f"[{name}]: see shrink's own [{_COUNTERPARTS[name]}]" for name in others if name in _COUNTERPARTS
    ]
    found.differences += _unknown(config, "", tuple(_COUNTERPARTS))


def _own_name(name: str) -> str:
    """The prefix keeps it from replacing a built-in rule or filter."""
    return "-".join(["rtk", *re.findall(r"[a-z0-9_]+", name.lower())])


def _add_filter(their_name: str, theirs: _Filter, found: Translation) -> None:
    label, name = f"filters.{their_name}", _own_name(their_name)
    while any(("rules", name, "filter") in part for part in found.parts.values()):
        name += "-2"
    commands = rtk_patterns.commands(theirs.match_command)
    exact = [command for command, is_exact in commands if is_exact]
    if len(exact) < len(commands):
        extent = f"only {', '.join(exact)} can" if exact else "it cannot"
        cause = f"{theirs.match_command!r} is more than plain words, so {extent} be carried over"
        found.differences.append(f"{label}.match_command: {cause}")
    if exact:
        steps = _steps(theirs, lambda key, cause: found.differences.append(f"{label}.{key}: {cause}"))
        found.differences += _unknown(theirs, f"{label}.", _NEEDLESS)
        found.add(label, {"rules": {name: {"commands": exact, "filter": name}}, "filters": {name: steps}})


def _steps(theirs: _Filter, differs: Callable[[str, str], None]) -> Table:
    def converted(key: str, patterns: list[str]) -> list[str]:
        """All or none: the patterns of one step may depend on each other."""
        try:
            return [rtk_patterns.expression(pattern) for pattern in patterns]
        except ValueError as error:
            differs(key, str(error).partition("; put")[0])
            return []

    drop = converted("strip_lines_matching", theirs.strip_lines_matching)
    wanted = converted("keep_lines_matching", theirs.keep_lines_matching)
    patterns = converted("replace", [each.pattern for each in theirs.replace])
    if theirs.replace and wanted:
        differs("keep_lines_matching", "shrink drops lines before it replaces, so wanted ones could be lost")
    elif wanted:
        drop.append(f"^(?!.*(?:{'|'.join(wanted)}))")
    elif theirs.replace and drop:
        differs("strip_lines_matching", "carried over, but it now sees each line before `replace` does")
    has_ends = bool(theirs.head_lines or theirs.tail_lines)
    if has_ends and 0 < theirs.max_lines < theirs.head_lines + theirs.tail_lines:
        differs("max_lines", "`head` and `tail` set the size")
    steps = {
        "replace": [
            {"pattern": pattern, "to": rtk_patterns.replacement(each.replacement, pattern)}
            for pattern, each in zip(patterns, theirs.replace, strict=False)
        ],
        "head": theirs.head_lines if has_ends else theirs.max_lines,
        "tail": theirs.tail_lines,
    }
    return {"drop": drop, **{name: value for name, value in steps.items() if value}}
