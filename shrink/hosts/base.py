"""What a host is: a shell or an agent that shrink can be set up in."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from shrink.store import folders

if TYPE_CHECKING:
    from shrink.hosts.edits import Edit
    from shrink.hosts.survey import Entry, Survey
    from shrink.hosts.trial import Trial

USER, PROJECT, SYSTEM = "user", "project", "system"
SYSTEM_ROOT = Path("/")


class Refusal(Exception):
    """A change that cannot be made safely. The message gives the cause."""


@dataclass(frozen=True)
class Finding:
    problem: str
    fix: str
    host: str = ""
    file: str = ""


@dataclass(frozen=True)
class Place:
    """A scope, and its root: the home folder, the top of the project, or `/`."""

    scope: str
    root: Path

    @classmethod
    def of(cls, scope: str, folder: str | None = None) -> Place:
        if scope == PROJECT:
            return cls(scope, project_root(Path(folder or os.getcwd())))
        return cls(scope, SYSTEM_ROOT if scope == SYSTEM else home())

    @property
    def support(self) -> Path:
        """The folder of files that hosts load: guards, functions and the launcher."""
        if self.scope == SYSTEM:
            return self.root / "etc/shrink/hosts"
        return Path(folders.home_folder("DATA") or home() / ".local/share/shrink")

    @property
    def launcher(self) -> list[str]:
        """How a host's file starts shrink. A project's files get committed, so they rely on the PATH."""
        return ["shrink"] if self.scope == PROJECT else [str(self.support / "launch")]

    def hook_command(self, agent: str) -> str:
        """`shrink hook AGENT` as shell text, silent when shrink is gone."""
        return f"{'shrink' if self.scope == PROJECT else self.word('launch')} hook {agent} 2>/dev/null"

    def word(self, name: str) -> str:
        """A support file as a shell word, without the home folder's name where that is possible."""
        if self.scope == PROJECT:
            return f'"${{XDG_DATA_HOME:-$HOME/.local/share}}/shrink/{name}"'
        path = self.support / name
        if self.scope == USER and path.is_relative_to(self.root):
            return f"~/{shlex.quote(str(path.relative_to(self.root)))}"
        return shlex.quote(str(path))


class Host(Protocol):
    """Each host is a module with these names, listed in `table.HOSTS`."""

    NAME: str
    SCOPES: tuple[str, ...]

    def detected(self) -> bool:
        """Whether this user appears to have it."""

    def edits(self, place: Place) -> list[Edit]:
        """What sets it up. Nothing is written here."""

    def others(self, survey: Survey) -> Iterator[Entry]:
        """Every hook or wrapper, in any scope, that could rewrite its commands or replace their output."""

    def obstacles(self, place: Place) -> Iterator[Finding]:
        """Settings under which the host would ignore shrink. `install` and `doctor` report them."""

    def probe(self, place: Place, trial: Trial) -> Iterator[Finding]:
        """Send the trial's command down the installed route, as the host would."""


def home() -> Path:
    folder = os.environ.get("HOME", "")
    if not os.path.isabs(folder):
        raise Refusal("HOME is not set to an absolute path; set it to your home folder")
    return Path(folder)


def moved(variable: str, usual: str) -> Path:
    """The folder that a variable names, or else the usual one in the home folder."""
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else home() / usual


def managed(linux: str, macos: str) -> Path:
    """An agent's machine-wide folder."""
    if sys.platform == "darwin":
        return SYSTEM_ROOT / "Library/Application Support" / macos
    return SYSTEM_ROOT / "etc" / linux


def project_root(folder: Path) -> Path:
    """The top of the repository that holds a folder, or else the folder itself."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), folder)


def present(program: str, folder: Path) -> bool:
    """Whether an agent is on the PATH, or has left its settings folder."""
    return shutil.which(program) is not None or folder.is_dir()


def no_obstacles(place: Place) -> Iterator[Finding]:
    return iter(())
