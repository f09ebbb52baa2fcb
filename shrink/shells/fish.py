"""Fish, 3.4 and later."""

from __future__ import annotations

import os

from shrink.engine.outcomes import PIPED
from shrink.engine.patterns import is_setting
from shrink.shells.startup_files import StartupFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.scanner import Command

SCRIPTS: tuple[str, ...] = ("shrink.fish",)
GUARD, STAGE = "guard.fish", "fish"


def quote(word: str) -> str:
    return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"


def assignment(name: str, value: str | list[str]) -> str:
    words = [value] if isinstance(value, str) else value
    return f"set -g {name} {' '.join(map(quote, words))}\n"


def out_of_reach(command: Command, line: list[Command]) -> str:
    name = command.program
    if "/" in name or "/" in command.pipeline[0].program:
        return "fish allows no slash in a function's name"
    if any(map(is_setting, command.argv[: command.assignments])):
        return "its variables would reach shrink too"
    if name in ("ls", "grep", "diff"):
        return f"fish has a function of its own for {name}"
    if any(each.program == name and each.obstacle == PIPED for each in line):
        return f"a fish function cannot stream, and the line also pipes {name}"
    if name not in ("head", "tail", "sed", "rg", "sort", "uniq") and any(
        each.program == name and each.fed == PIPED for each in line
    ):
        return f"a fish function for {name} could hold up the pipe that it reads"
    return ""


def first_on_path(folder: str) -> str:
    return f"set PATH {quote(folder)} $PATH"


def guard_line(guard: str, stage: str, hosts: list[str]) -> str:
    return f"if test -r {guard}; source {guard} {' '.join(hosts)}; end"


def startup_files(root: str, system: bool) -> StartupFiles:
    settings = f"{root}/etc" if system else os.environ.get("XDG_CONFIG_HOME") or f"{root}/.config"
    folder = os.path.abspath(os.path.expanduser(f"{settings}/fish"))
    others = [f"{folder}/{name}" for name in ("config.fish", "conf.d/*.fish", "functions/*.fish")]
    return StartupFiles([], [f"{folder}/conf.d/shrink.fish"], others)
