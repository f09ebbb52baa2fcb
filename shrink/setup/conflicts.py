"""Other tools that rewrite commands or replace their output: found, and named where a signature fits."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from shrink.edits.base import MARK
from shrink.engine import rivals
from shrink.engine.cache import Watch
from shrink.engine.patterns import glob
from shrink.engine.snapshot import Snapshot, working_folder
from shrink.hostkit import places
from shrink.hostkit.survey import Sighting, Survey
from shrink.setup.hosts import HOSTS
from shrink.store.masking import masked

EVERY_HOST = "any host"
_OWN = re.compile(rf"{MARK}|\bshrink['\"]? hook \w")
_PROJECT_VARIABLES = re.compile(r"\$\{?[A-Z]+_PROJECT_DIR\}?")
_PLUGIN_VARIABLES = re.compile(r"\$\{?(?:[A-Z_]*PLUGIN_ROOT|extensionPath)\}?")
_MOST_WORDS = 16


@dataclass(frozen=True)
class Conflict:
    host: str
    rival: str  # "" when no signature fits
    file: str
    entry: str
    kind: str
    program: str = ""  # the one command that it affects; empty for all
    allowed: bool = False  # by `conflicts.allow`
    gone: bool = False  # a hook whose program is no longer there

    @property
    def is_active_rival(self) -> bool:
        return bool(self.rival) and not (self.allowed or self.gone)


def find(snapshot: Snapshot, folder: str | None = None) -> list[Conflict]:
    """Everything in every host's settings, in the shells' start-up files and on the PATH."""
    if snapshot.error:
        return []
    root = rivals.project_folder(folder or working_folder())
    found = [conflict for host in HOSTS for conflict in _in_host(snapshot, host, root, Watch())]
    return [_masked(snapshot, each) for each in (*found, *_in_environment(snapshot))]


def for_run(snapshot: Snapshot, host: str, folder: str, watch: Watch) -> list[tuple[str, str, str]]:
    """The known rivals that are active in one host.

    An alias or a function takes its command away from shrink by itself, so it does not count here.
    """
    conflicts = _in_host(snapshot, host, folder, watch) if host in HOSTS else []
    active = [each for each in conflicts if each.is_active_rival and not each.program]
    return [(each.rival, each.file, _masked(snapshot, each).entry) for each in active]


def _masked(snapshot: Snapshot, conflict: Conflict) -> Conflict:
    """Hooks and aliases often carry tokens, and reports of them leave the machine whatever `recall` does."""
    recall = snapshot.settings["recall"].copy()
    recall["mask_secrets"] = True
    return replace(conflict, entry=masked(conflict.entry, recall))


def _in_host(snapshot: Snapshot, host: str, folder: str, watch: Watch) -> list[Conflict]:
    if not os.path.isabs(os.environ.get("HOME", "")):
        return []
    start = Path(folder or "/")
    found = []
    for root in dict.fromkeys([start, places.project_root(start)]):
        survey = Survey(root, watch)
        for entry in HOSTS[host].others(survey):
            if _OWN.search(entry.text):
                continue
            rival = _identify(snapshot, entry, survey)
            if rival or _worth_listing(snapshot, entry):
                allowed = rivals.allowed(snapshot, rival, str(entry.file), entry.text)
                gone = bool(rival) and entry.kind == "hook" and _is_gone(snapshot, rival, entry, survey)
                found.append(
                    Conflict(
                        host, rival, str(entry.file), entry.text, entry.kind, entry.program, allowed, gone
                    )
                )
    return list(dict.fromkeys(found))


def _is_gone(snapshot: Snapshot, rival: str, entry: Sighting, survey: Survey) -> bool:
    """Whether the hook calls the rival's program and no copy of that is left."""
    programs = snapshot.settings["rivals"][rival]["programs"]
    called = [word for word in _words(entry.text) if os.path.basename(word) in programs]
    folders = [Path(folder) for folder in os.get_exec_path()]
    paths = [
        path for word in called for path in _paths(word, entry, survey) or [each / word for each in folders]
    ]
    for path in paths:
        survey.watch.owner(str(path))
    return bool(paths) and not any(path.exists() for path in paths)


def _worth_listing(snapshot: Snapshot, entry: Sighting) -> bool:
    return entry.program in snapshot.names if entry.program else entry.kind != "start-up line"


def _identify(snapshot: Snapshot, entry: Sighting, survey: Survey) -> str:
    if entry.kind == "extension":  # a file of its own, or a package that the settings name
        source = "" if entry.file.suffix in (".json", ".jsonc") else survey.text(entry.file)
        return _by_name(snapshot, entry.text) or _by_marker(snapshot, source)
    if entry.kind == "start-up line":
        commented_out = entry.text.startswith("#") and not entry.text.startswith(_markers(snapshot))
        return "" if commented_out else _by_marker(snapshot, entry.text)
    if entry.program:
        return rivals.called_by(snapshot, entry.text.partition(entry.program)[2].lstrip("= "))
    words = _words(entry.text)
    named = (_by_name(snapshot, word) for word in words)
    scripts = (
        _by_script(snapshot, survey.text(path)) for word in words for path in _paths(word, entry, survey)
    )
    return (
        rivals.called_by(snapshot, entry.text)
        or next(filter(None, named), "")
        or next(filter(None, scripts), "")
    )


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)[:_MOST_WORDS]
    except ValueError:
        return line.split()[:_MOST_WORDS]


def _by_script(snapshot: Snapshot, text: str) -> str:
    if "\0" in text:
        return ""  # a compiled program
    lines = text.splitlines()[:200]
    return next(filter(None, (rivals.called_by(snapshot, line[:500]) for line in lines)), "")


def _by_name(snapshot: Snapshot, word: str) -> str:
    for name, signature in snapshot.settings["rivals"].items():
        if any(glob(each, word) or glob(each, os.path.basename(word)) for each in signature["files"]):
            return str(name)
    return ""


def _markers(snapshot: Snapshot) -> tuple[str, ...]:
    return tuple(
        marker for signature in snapshot.settings["rivals"].values() for marker in signature["markers"]
    )


def _by_marker(snapshot: Snapshot, text: str) -> str:
    for name, signature in snapshot.settings["rivals"].items():
        if any(marker in text for marker in signature["markers"]):
            return str(name)
    return ""


def _paths(word: str, entry: Sighting, survey: Survey) -> list[Path]:
    """Where the script that a word of a hook's command names could be."""
    word = _PROJECT_VARIABLES.sub(lambda _: str(survey.root), word)
    word = _PLUGIN_VARIABLES.sub(lambda _: str(entry.file.parent.parent), word)
    word = os.path.expanduser(os.path.expandvars(word.replace("\0", "")))
    return list(dict.fromkeys([survey.root / word, entry.file.parent / word])) if "/" in word else []


def _in_environment(snapshot: Snapshot) -> Iterator[Conflict]:
    for name, file, entry in rivals.in_environment(snapshot):
        yield Conflict(EVERY_HOST, name, file, entry, "shim" if file == "PATH" else "variable")
    shimmed: dict[str, list[str]] = {}
    for program in snapshot.names:
        known = rivals.in_front_of(snapshot, program)
        yield from (Conflict(EVERY_HOST, *rival, "shim", program) for rival in known)
        folder = os.path.dirname(shutil.which(program) or "")
        if not known and os.path.basename(folder) == "shims":
            shimmed.setdefault(folder, []).append(program)
    for folder, programs in shimmed.items():
        allowed = rivals.allowed(snapshot, "", folder, "")
        yield Conflict(EVERY_HOST, "", folder, " ".join(programs), "shim", allowed=allowed)
