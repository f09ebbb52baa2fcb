"""OpenCode: a plugin that sets BASH_ENV for its shell tool and serves its search tools."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from shrink.edits.base import Edit, OwnFile
from shrink.edits.json_item import JsonItem
from shrink.hostkit import bash_env, extensions, memory, places, startup
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import PROJECT, SYSTEM, USER, Place, agent_folder
from shrink.hostkit.survey import Sighting, Survey, strings
from shrink.hostkit.trial import Trial
from shrink.shells import SHELLS

NAME = "opencode"
SCOPES: tuple[str, ...] = (USER, PROJECT, SYSTEM)
_EDITS_CONTEXT = re.compile(r"chat\.messages\.transform")


def _managed_folder() -> Path:
    return places.managed("opencode", "opencode")


def edits(place: Place) -> list[Edit]:
    source = Path(__file__).with_name("opencode.js")
    kinds = memory.wanted(place, NAME)
    tools = "bash read" if "files" in kinds else "bash" if kinds else ""
    texts = {"BASH_ENV": bash_env.value(place), "SCOPE": place.scope, "MEMORY_TOOLS": tools}
    plugin = extensions.render(source, place.launcher, **texts)
    if place.scope == PROJECT:
        return [OwnFile(place.root / ".opencode/plugins/shrink.js", plugin)]
    if place.scope == SYSTEM:
        # Version 2 looks in this folder's `plugins`; version 1 loads only what its settings list.
        path = _managed_folder() / "plugins/shrink.js"
        listed = JsonItem(_managed_folder() / "opencode.json", "plugin", path.as_uri())
        return [*startup.zshenv_lines(place, NAME), OwnFile(path, plugin), listed]
    existing = bash_env.inherited()
    return [
        *startup.zshenv_lines(place, NAME),
        *([bash_env.chained(place, NAME, existing)] if existing else []),
        OwnFile(agent_folder(NAME) / "plugins/shrink.js", plugin),
    ]


def _folders(survey: Survey) -> list[Path]:
    extra = [Path(folder)] if (folder := os.environ.get("OPENCODE_CONFIG_DIR")) else []
    return [agent_folder(NAME), survey.root / ".opencode", *extra, _managed_folder()]


def _settings(survey: Survey) -> list[Path]:
    """Weakest first."""
    user, *rest = _folders(survey)
    files = [
        folder / name for folder in (user, survey.root, *rest) for name in ("opencode.json", "opencode.jsonc")
    ]
    return [*([Path(path)] if (path := os.environ.get("OPENCODE_CONFIG")) else []), *files]


def _shell(survey: Survey) -> tuple[str, str]:
    """The name of the shell that it starts, and the file that chose it."""
    for path in reversed(_settings(survey)):
        for shell in strings([survey.table(path).get("shell")]):
            return Path(shell).name, str(path)
    return Path(os.environ.get("SHELL") or "bash").name, ""


def obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    shell, file = _shell(survey)
    if shell not in ("bash", "zsh"):
        fix = 'set "shell" to bash or zsh in opencode.json'
        yield Finding(f"OpenCode's shell is {shell}, which does not load the functions", fix, file=file)
    elif (
        place.scope != USER
        and (bash_env.inherited() or (shell == "zsh" and place.scope == PROJECT))
        and not (agent_folder(NAME) / "plugins/shrink.js").exists()
    ):
        problem = "zsh, or a BASH_ENV of your own, needs a line that this scope cannot hold"
        yield Finding(problem, "run `shrink install opencode` as well")


def _listed(survey: Survey, path: Path) -> list[str]:
    """The other plugins that a settings file names. An entry can be a pair of a name and its options."""
    lists = [found for key in ("plugin", "plugins") if isinstance(found := survey.table(path).get(key), list)]
    names = strings(
        [each[0] if each and isinstance(each, list) else each for found in lists for each in found]
    )
    return [name for name in names if not name.endswith("/plugins/shrink.js")]


def memory_obstacle(survey: Survey, loaded: Iterable[str]) -> str:
    named = [(name, path.parent) for path in _settings(survey) for name in _listed(survey, path)]
    named += [(name, survey.root) for name in loaded if not name.endswith("/plugins/shrink.js")]
    folders = [folder / name for folder in _folders(survey) for name in ("plugins", "plugin")]
    files = [(str(path), path) for folder in folders for path in survey.files(folder, ".js", ".ts")]
    return memory.pruner(
        [*((name, _code_of(name, folder)) for name, folder in named), *files], _EDITS_CONTEXT
    )


def _code_of(name: str, folder: Path) -> Path:
    """A plugin is a path, or a package that OpenCode has put in its cache."""
    if name.startswith(("file://", ".", "/")):
        return folder / unquote(name.removeprefix("file://"))
    package = name[:1] + name[1:].partition("@")[0]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or places.home() / ".cache", "opencode")
    tops = (cache / "packages" / name, cache / "packages" / f"{name}@latest", cache)
    return next(filter(os.path.isdir, (top / "node_modules" / package for top in tops)), cache / name)


def others(survey: Survey) -> Iterator[Sighting]:
    for folder in _folders(survey):
        for name in ("plugins", "plugin"):
            yield from survey.extensions(folder / name, "tool.execute.", "execute.before", "execute.after")
    for path in _settings(survey):
        table = survey.table(path)
        yield from (Sighting(path, name, "extension") for name in _listed(survey, path))
        for shell in strings([table.get("shell")]):
            if Path(shell).name not in SHELLS:
                yield Sighting(path, shell, "command prefix")


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    variables = {"SHRINK_AGENT": NAME, bash_env.NAME: bash_env.inherited() or bash_env.value(place)}
    return bash_env.probe(trial, variables, _shell(Survey(places.project_root(Path.cwd())))[0])
