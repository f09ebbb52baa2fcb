"""Whether anything in Pi could judge a command by its text, and so be misled by a rewrite.

Pi does not list its extensions, and one can import its checks, so every other extension counts.
"""

from __future__ import annotations

import json
import os

from shrink import roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shrink.routes.results import Table

TITLES = ("pi", "pi-rpc")  # of its own process
_OWN_FIRST_LINE = "// shrink's extension for Pi."
_SOURCES = (".ts", ".js", ".mjs", ".cjs", ".mts", ".cts")
_SHELL_SETTINGS = ("shellCommandPrefix", "shellPath")


def obstacle(folder: str, title: str, argv: list[str]) -> str:
    """The first thing that rules out rewriting, or "". `title` and `argv` are those of Pi's process."""
    if title not in TITLES:
        return "Pi runs inside another program, which may have checks of its own"
    if os.environ.get("BASH_ENV"):
        return "BASH_ENV"
    found = [*foreign(folder, named(argv)), *(each for root in _roots(folder) for each in _configured(root))]
    return found[0] if found else ""


def named(argv: list[str]) -> list[str]:
    """The extensions on Pi's command line."""
    names = [argv[index + 1] for index, word in enumerate(argv[:-1]) if word in ("-e", "--extension")]
    return names + [word.partition("=")[2] for word in argv if word.startswith("--extension=")]


def loads_functions(folder: str) -> bool:
    """Whether Pi's shell is set up with shrink's functions, which have then filtered the output."""
    prefixes = [(_settings(root) or {}).get("shellCommandPrefix", "") for root in _roots(folder)]
    return any("shrink init" in prefix or "/shrink/" in prefix for prefix in prefixes)


def _roots(folder: str) -> list[str]:
    agent = roster.AGENTS["pi"]
    user = os.path.expanduser(os.environ.get(agent.variables[0]) or f"~/{agent.folder}")
    return [os.path.join(folder, user), os.path.join(folder, ".pi")]


def _configured(root: str) -> Iterator[str]:
    settings = _settings(root)
    if settings is None:
        yield f"{root}/settings.json cannot be read"
        return
    yield from (
        f"{key} in {root}/settings.json" for key in ("packages", *_SHELL_SETTINGS) if settings.get(key)
    )
    yield from extensions(root, settings.get("extensions", []))


def extensions(root: str, listed: list[str]) -> Iterator[str]:
    """The paths of other extensions in one scope: those that its settings list, and those in its folder."""
    yield from foreign(root, listed)
    folder = os.path.join(root, "extensions")
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        if name.endswith(_SOURCES) or os.path.isdir(os.path.join(folder, name)):
            yield from foreign(folder, [name])


def _settings(root: str) -> Table | None:
    path = os.path.join(root, "settings.json")
    try:
        settings = json.loads(_read(path) or "{}") if os.path.lexists(path) else {}
    except (OSError, ValueError):
        return None
    return settings if isinstance(settings, dict) else None


def foreign(folder: str, names: list[str]) -> Iterator[str]:
    for name in names:
        path = os.path.join(folder, os.path.expanduser(name))
        if not name.lstrip("+-!").startswith("builtin:") and not _is_own(path):
            yield path


def _is_own(path: str) -> bool:
    try:
        return _read(path).startswith(_OWN_FIRST_LINE)
    except (OSError, ValueError):
        return False


def _read(path: str) -> str:
    if not os.path.isfile(path):  # a named pipe would block
        raise FileNotFoundError(path)
    with open(path, encoding="utf-8-sig") as file:
        return file.read()
