"""What setting up memory depends on: whether a policy asks for it, and whether a plugin rules it out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from shrink.engine.cache import Watch
from shrink.engine.snapshot import Snapshot, Where
from shrink.hostkit.places import SYSTEM, Place
from shrink.hostkit.survey import Survey
from shrink.policy import sources
from shrink.policy.build import shared
from shrink.policy.merging import overrides
from shrink.policy.reading.layer import Layer, from_file

_SOURCES = (".js", ".ts", ".mjs", ".cjs", ".mts", ".cts")
_MOST_FILES = 500
_MOST_BYTES = 16 << 20
_PRUNERS_NAME = re.compile(r"(?<![a-z])(dcp(?![a-z])|prun)", re.IGNORECASE)
_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["']([^"'\n]{1,200})["']""")


def wanted(place: Place, agent: str) -> set[str]:
    """Which of memory's keys, "output" and "files", are on anywhere that this place's hooks would serve."""
    where, watch = Where(shared=True), Watch()
    user = from_file("user", where.user_file, watch) if where.user_file else None
    layers = [*sources.organisation(watch), *filter(None, [user])]
    projects = [] if place.scope == SYSTEM else sources.trusted_projects(where, watch)
    if not any(map(_turned_on, [*layers, *overrides.of(layers), *projects])):
        return set()  # the usual answer, without the work of merging them with the built-in files
    snapshot = shared(place.scope == SYSTEM).for_agent(agent)
    if snapshot.error:
        return set()
    found = {kind for kind, is_on in snapshot.settings["memory"].items() if is_on}
    found |= {kind for each in projects for kind in _turned_on(each) if not _is_locked(kind, snapshot)}
    for each in overrides.of(layers):
        is_for_some = each.when.keys() & {"paths", "remotes"} or place.scope == SYSTEM
        if is_for_some and agent in each.when.get("agents", [agent]):
            found |= _turned_on(each)
    return found


def _turned_on(layer: Layer) -> set[str]:
    return {kind for kind, is_on in layer.data.get("memory", {}).items() if is_on}


def _is_locked(kind: str, snapshot: Snapshot) -> bool:
    return "memory" in snapshot.locks or f"memory.{kind}" in snapshot.locks


def obstacle(host: object, survey: Survey, loaded: Iterable[str] = ()) -> str:
    """Why an agent cannot vouch for its context here, if its set-up defines `memory_obstacle` and it says so.

    `loaded` names the plugins that the running agent reports, which its settings may not list.
    """
    return str(getattr(host, "memory_obstacle", lambda *_: "")(survey, loaded))


def pruner(plugins: Iterable[tuple[str, Path]], edits_context: re.Pattern[str]) -> str:
    """Why one of these plugins rules memory out, or "". Each is a name, and its file or folder."""
    for name, path in plugins:
        if _PRUNERS_NAME.search(os.path.basename(name)):
            return f"the plugin {name} prunes the context"
        try:
            if any(edits_context.search(text) or _imports_pruner(text) for text in _code(path)):
                return f"the plugin {name} can prune the context"
        except (OSError, ValueError):
            return f"the plugin {name} could not be read, and may prune the context"
    return ""


def _imports_pruner(code: str) -> bool:
    return any(map(_PRUNERS_NAME.search, _IMPORT.findall(code)))


def _code(path: Path) -> Iterator[str]:
    """The source files of a package, or one file and all that it imports by a relative path."""
    files = [] if path.is_dir() else [path]
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if name != "node_modules" and not name.startswith(".")]
        files += [Path(folder, name) for name in names if name.endswith(_SOURCES)]
    for file in files:  # it grows
        if len(files) > _MOST_FILES or not file.is_file() or file.stat().st_size > _MOST_BYTES:
            raise ValueError(file)
        text = file.read_text("utf-8", errors="replace")
        yield text
        for name in _IMPORT.findall(text):
            stem = os.path.normpath(file.parent / name.removesuffix(".js"))
            spellings = [f"{stem}{index}{end}" for index in ("", "/index") for end in ("", *_SOURCES)]
            found = map(Path, filter(os.path.isfile, spellings)) if name.startswith((".", "/")) else ()
            files += [each for each in found if each not in files]
