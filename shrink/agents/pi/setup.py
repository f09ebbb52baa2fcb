"""Pi: an extension file that rewrites commands, or reduces results where a rewrite could mislead a gate."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from shrink.agents.pi import gates
from shrink.edits.base import Edit, OwnFile, dig
from shrink.hostkit import extensions, memory
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import PROJECT, USER, Place, agent_folder
from shrink.hostkit.survey import Sighting, Survey, strings
from shrink.hostkit.trial import Trial

NAME = "pi"
SCOPES: tuple[str, ...] = (USER, PROJECT)
_EVENTS = ("tool_call", "tool_result")
_EDITS_CONTEXT = re.compile(
    r"""\(\s*["'`]context["'`]\s*,|context_with_system|context_edit|before_provider_request"""
)


def _folder(place: Place) -> Path:
    return place.root / ".pi" if place.scope == PROJECT else agent_folder(NAME)


def edits(place: Place) -> list[Edit]:
    return [
        OwnFile(
            _folder(place) / "extensions/shrink.ts",
            extensions.render(Path(__file__).with_name("shrink.ts"), place.launcher),
        )
    ]


def _packages(survey: Survey, folder: Path) -> list[str]:
    packages = survey.table(folder / "settings.json").get("packages")
    return strings([dig(each, "source") or each for each in packages]) if isinstance(packages, list) else []


def _package_folder(folder: Path, source: str) -> Path:
    """A package is a folder, or else Pi has installed it from npm or cloned it."""
    if source.startswith("npm:"):
        return folder / "npm/node_modules" / (source[4:5] + source[5:].partition("@")[0])
    cloned = re.sub(r"^(git:)?(\w+://)?(\w+@)?|(\.git)?(@[^/]*)?$", "", source).replace(":", "/")
    local = folder / os.path.expanduser(source)
    return local if os.path.exists(local) else folder / "git" / cloned


def _ours(folder: Path, source: str) -> Path | None:
    """This extension's file in a package."""
    file = _package_folder(folder, source) / "shrink/agents/pi/shrink.ts"
    return file if os.path.isfile(file) else None


def memory_obstacle(survey: Survey, loaded: Iterable[str]) -> str:
    paths, packages = [*gates.foreign(str(survey.root), [*loaded])], []
    for folder in (agent_folder(NAME), survey.root / ".pi"):
        listed = strings(survey.table(folder / "settings.json").get("extensions"))
        paths += gates.extensions(str(folder), [name for name in listed if not name.startswith(("-", "!"))])
        names = [name for name in _packages(survey, folder) if not _ours(folder, name)]
        packages += [(name, _package_folder(folder, name)) for name in names]
    return memory.pruner([*packages, *((path, Path(path)) for path in paths)], _EDITS_CONTEXT)


def plugin(survey: Survey) -> Path | None:
    folders = (agent_folder(NAME), survey.root / ".pi")
    return next(
        filter(None, (_ours(folder, each) for folder in folders for each in _packages(survey, folder))), None
    )


def others(survey: Survey) -> Iterator[Sighting]:
    for folder in (agent_folder(NAME), survey.root / ".pi"):
        yield from survey.extensions(folder / "extensions", *_EVENTS)
        path = folder / "settings.json"
        settings = survey.table(path)
        for name in strings(settings.get("extensions")) + _packages(survey, folder):
            if not name.startswith(("builtin:", "+builtin:", "-", "!")) and not _ours(folder, name):
                yield Sighting(path, name, "extension")
        for prefix in strings([settings.get("shellCommandPrefix")]):
            yield Sighting(path, prefix)


def obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    path = _folder(place) / "settings.json"
    for pattern in strings(survey.table(path).get("extensions")):
        if pattern.startswith(("-", "!")) and pattern.endswith("shrink.ts"):
            problem = f"the `extensions` setting turns shrink's extension off with {pattern!r}"
            yield Finding(problem, "remove that entry", file=str(path))


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    line = trial.run([*place.launcher, "rewrite", "--host", NAME, trial.command])
    # Anything but the rewritten command is an error message, which must not be run.
    printed = trial.run(["bash", "-c", line]) if line.rstrip().endswith(trial.command) else line
    yield from trial.judge(printed or trial.output, "`shrink rewrite`")
