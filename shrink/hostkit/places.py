"""Where hosts keep their settings, and where shrink keeps the files that they load."""

from __future__ import annotations

import os
import shlex
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shrink import roster
from shrink.edits.base import Refusal
from shrink.engine.situation import repository
from shrink.engine.snapshot import Snapshot
from shrink.policy import build
from shrink.store import folders

USER, PROJECT, SYSTEM = "user", "project", "system"
SYSTEM_ROOT = Path("/")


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

    @cached_property
    def policy(self) -> Snapshot:
        """What this scope's files are written from. It owes nothing to the present folder or variables."""
        return build.shared(self.scope == SYSTEM)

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


def home() -> Path:
    folder = os.environ.get("HOME", "")
    if not os.path.isabs(folder):
        raise Refusal("HOME is not set to an absolute path; set it to your home folder")
    return Path(folder)


def is_anothers_home() -> bool:
    """Whether this is root with a user's HOME, as under `sudo -E`."""
    folder = os.environ.get("HOME", "")
    return os.path.isabs(folder) and folders.in_anothers_home(folder)


def agent_folder(name: str) -> Path:
    return Path(roster.agent(name).settings_folder())


def managed(linux: str, macos: str) -> Path:
    """An agent's machine-wide folder."""
    if sys.platform == "darwin":
        return SYSTEM_ROOT / "Library/Application Support" / macos
    return SYSTEM_ROOT / "etc" / linux


def project_root(folder: Path) -> Path:
    """The top of the repository that holds a folder, or else the folder itself."""
    return Path(repository(str(folder)) or folder)
