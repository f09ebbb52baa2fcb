"""Standing aside where another output filter is active."""

from __future__ import annotations

import os

from shrink.engine import cache, outcomes
from shrink.engine.decide import Decision, is_set
from shrink.engine.patterns import glob, is_assignment
from shrink.engine.process import find_program
from shrink.engine.snapshot import working_folder
from shrink.roster import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.snapshot import Snapshot

    Rival = tuple[str, str, str]  # name, file, entry
    Find = Callable[[Snapshot, str, str, cache.Watch], list[Rival]]

_LONGEST_SHIM = 2048
_BEFORE_A_PROGRAM = ("exec", "command", "env", "npx", "then", "else")
_ENDS = str.maketrans(dict.fromkeys("&|(){}`", ";"))  # of one command
# These move the hosts' settings, or the rivals' programs.
_VARIABLES = ["HOME", "PATH", "XDG_CONFIG_HOME", "ZDOTDIR"]
_VARIABLES += [name for agent in AGENTS.values() for name in agent.variables]
# An agent may be started below the top of a repository, and then reads settings from there.
_PROJECT_SIGNS = [".git", *(agent.project_folder for agent in AGENTS.values() if agent.project_folder)]


def consider(
    snapshot: Snapshot, decision: Decision, host: str, find: Find, folder: str | None = None
) -> Decision:
    """The decision for a wrapped command, once `[conflicts]` has had its say."""
    action = snapshot.settings["conflicts"]["action"]
    if action == "ignore":
        return decision
    rivals = (
        in_environment(snapshot)
        or in_front_of(snapshot, decision.argv[0])
        or _in_settings(snapshot, host, find, folder or working_folder())
    )
    if not rivals:
        return decision
    name, file, entry = rivals[0]
    if action == "defer":
        aside = Decision(outcomes.CONFLICT, f"{name} is active: {entry}", file)
        aside.argv, aside.rule, aside.notes = decision.argv, decision.rule, decision.notes
        return aside
    decision.rival = name
    decision.notes.append(f"{name} is also active ({file}); see `shrink doctor`")
    return decision


def allowed(snapshot: Snapshot, name: str, file: str, entry: str) -> bool:
    """Whether `conflicts.allow` covers a rival's name, an entry, its program or its file."""
    program = entry.partition(" ")[0]
    spellings = [each for each in (name, file, entry, program, os.path.basename(program)) if each]
    return any(
        glob(pattern, each) for pattern in snapshot.settings["conflicts"]["allow"] for each in spellings
    )


def in_environment(snapshot: Snapshot) -> list[Rival]:
    """Rivals that have set their variable, or put a folder of shims on the PATH."""
    found: list[Rival] = []
    for name, signature in snapshot.settings["rivals"].items():
        for variable in signature["variables"]:
            if is_set(os.environ.get(variable, "")):
                found.append((name, "the environment", variable))
        for ending in signature["shim_folders"]:
            for folder in os.environ.get("PATH", "").split(os.pathsep):
                if folder.rstrip("/").endswith(f"/{ending}"):
                    found.append((name, "PATH", folder))
    return [rival for rival in found if not allowed(snapshot, *rival)]


def in_front_of(snapshot: Snapshot, program: str) -> list[Rival]:
    """The rival that the PATH gives in place of a program: a link to it, or a short script that runs it."""
    path = find_program(program) or ""
    try:
        lines = [os.readlink(path)] if os.path.islink(path) else []
        if os.stat(path).st_size <= _LONGEST_SHIM:
            with open(path, "rb") as file:
                lines += file.read().decode(errors="replace").splitlines()
    except OSError:
        return []
    for line in lines:
        name = called_by(snapshot, line)
        if name and not allowed(snapshot, name, path, line.strip()):
            return [(name, path, line.strip())]
    return []


def called_by(snapshot: Snapshot, line: str) -> str:
    """The rival whose program a line of shell runs, also inside quotes or a substitution, or ""."""
    if line.lstrip().startswith("#"):
        return ""
    for old, new in (("${", "$"), ("}/", "/"), (" -c ", ";"), (" -lc ", ";")):
        line = line.replace(old, new)
    programs = [
        os.path.basename(word) for part in line.translate(_ENDS).split(";") for word in _program(part)
    ]
    rivals = snapshot.settings["rivals"]
    return next((name for each in programs for name in rivals if each in rivals[name]["programs"]), "")


def _program(command: str) -> list[str]:
    """Its first word, read both ways where it is quoted: as a path with spaces, and as a line of its own."""
    words = command.split()
    for number, word in enumerate(words):
        bare = word.strip("\"'")
        if os.path.basename(bare) not in _BEFORE_A_PROGRAM and not is_assignment(bare):
            return [bare, " ".join(words[number:]).split(word[0])[1]] if word[0] in "\"'" else [bare]
    return []


def _in_settings(snapshot: Snapshot, host: str, find: Find, folder: str) -> list[Rival]:
    if not host:
        return []  # asked for by name, and not on behalf of any agent
    root = project_folder(folder)
    key = ("rivals", host, root, snapshot.digest, [os.environ.get(name) for name in _VARIABLES])
    rivals: list[Rival] = cache.load(key, lambda watch: find(snapshot, host, root, watch))
    return rivals


def project_folder(folder: str) -> str:
    """The nearest folder upwards with a repository or an agent's settings; "" outside any project."""
    home = os.environ.get("HOME", "").rstrip("/")
    while folder not in ("", "/", home):
        if any(os.access(f"{folder}/{sign}", os.F_OK) for sign in _PROJECT_SIGNS):
            return folder
        folder = os.path.dirname(folder)
    return ""
