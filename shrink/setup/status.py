"""Which hosts are set up, and whether their entries are still as shrink would write them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from shrink.edits.base import Edit, Refusal
from shrink.engine.snapshot import working_folder
from shrink.hostkit.host import plugin_file
from shrink.hostkit.places import PROJECT, SYSTEM, USER, Place
from shrink.hostkit.survey import Survey
from shrink.setup import system
from shrink.setup.changes import fault, is_left_over, present
from shrink.setup.hosts import HOSTS
from shrink.setup.install import current_edits, superseded
from shrink.setup.record import InstallRecord

PLUGIN = "plugin"  # in the place of a scope


@dataclass(frozen=True)
class FileState:
    path: str
    unmodified: bool
    fault: str = ""  # completes "shrink's entry ..."


@dataclass(frozen=True)
class Installed:
    host: str
    scope: str
    root: str
    files: list[FileState]

    @property
    def unmodified(self) -> bool:
        return all(file.unmodified for file in self.files)

    @property
    def place(self) -> Place:
        """A plugin, like a project's files, finds shrink on the PATH."""
        return Place(PROJECT if self.scope == PLUGIN else self.scope, Path(self.root))


def installed(folder: str | None = None) -> list[Installed]:
    """For this machine, this user, and the project that holds a folder."""
    if not os.path.isabs(os.environ.get("HOME", "")):
        return []
    places = [Place.of(SYSTEM), Place.of(USER), Place.of(PROJECT, folder or working_folder() or "/")]
    survey = Survey(places[2].root)
    plugins = [
        Installed(name, PLUGIN, str(survey.root), [FileState(str(path), True)])
        for name, host in HOSTS.items()
        if (path := plugin_file(host, survey))
    ]
    if places[2].root == places[1].root:
        places.pop()
    return [found for place in places for found in _installed_in(place)] + plugins


def _installed_in(place: Place) -> list[Installed]:
    try:
        record = InstallRecord.load(place.support)
    except Refusal:
        record = InstallRecord(place.support)
    found = []
    for name in HOSTS:
        edits = current_edits(name, place, record)
        # A project's files come and go with its branches, so there only the files count.
        if ((name, place) in record.edits and place.scope != PROJECT) or any(map(present, edits)):
            faults = _faults(edits, record.edits.get((name, place), []), place)
            files = [FileState(str(path), not fault, fault) for path, fault in faults.items()]
            found.append(Installed(name, place.scope, str(place.root), files))
    return found


def _faults(edits: list[Edit], recorded: list[Edit], place: Place) -> dict[Path, str]:
    faults: dict[Path, str] = {}
    for edit in edits:
        faults[edit.path] = faults.get(edit.path) or fault(edit)
    for edit in superseded(recorded, edits):
        if not faults.get(edit.path) and is_left_over(edit, edits):
            faults[edit.path] = "holds something that the policy no longer asks for"
    for path in faults if place.scope == SYSTEM else ():
        for step, why in system.exposed([path]).items():
            faults[path] = f"is not root's alone: {step} {why}"
    return faults
