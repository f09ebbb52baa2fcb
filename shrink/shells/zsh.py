"""Zsh, which quotes and assigns as bash does."""

from __future__ import annotations

import os

from shrink.engine.outcomes import PIPED
from shrink.shells import bash
from shrink.shells.startup_files import StartupFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.scanner import Command

SCRIPTS: tuple[str, ...] = ("line.sh", "shrink.zsh")
GUARD, STAGE = bash.GUARD, bash.STAGE
quote = bash.quote
assignment = bash.assignment
first_on_path = bash.first_on_path
guard_line = bash.guard_line


def out_of_reach(command: Command, line: list[Command]) -> str:
    namesakes = [each for each in line if each.program == command.program]
    ends_line = namesakes == line[-1:] and not command.looped
    if not ends_line and any(each.globs and each.obstacle != PIPED for each in namesakes):
        return "zsh would abandon the line if a function's glob matched nothing"
    return ""


def startup_files(root: str, system: bool) -> StartupFiles:
    if system:
        folder = f"{root}/etc/zsh" if os.path.isdir(f"{root}/etc/zsh") else f"{root}/etc"
        return StartupFiles([f"{folder}/zshenv"], [f"{folder}/zshrc"], [])
    folder = os.path.abspath(os.path.expanduser(os.environ.get("ZDOTDIR") or root))
    # ZDOTDIR is often set by the usual file, and a zsh that does not inherit it reads only that one.
    usual = [f"{root}/.zshenv"] if os.path.exists(f"{root}/.zshenv") else []
    early = list(dict.fromkeys([*usual, f"{folder}/.zshenv"]))
    return StartupFiles(early, [f"{folder}/.zshrc"], [f"{folder}/.zprofile", f"{root}/.zshrc.d/*"])
