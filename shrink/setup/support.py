"""The files that hosts load: guards, functions and the launcher. Only these know where shrink itself is."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

import shrink
from shrink import bytecode, roster
from shrink.engine.snapshot import Snapshot
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import SYSTEM, Place
from shrink.setup import record, system
from shrink.shells import SHELLS, functions
from shrink.store import folders

_SHIPPED = Path(folders.shipped("shells"))
_SCRIPTS = [
    *_SHIPPED.glob("guard.*"),
    _SHIPPED / "env.sh",
    *Path(shrink.__file__).parent.glob("agents/*/*.sh"),
]
_COPIED = {path.name: path for path in sorted(_SCRIPTS)}
_FUNCTIONS = tuple(f"functions.{shell}" for shell in SHELLS)
_LAUNCH = "launch"
_ALL = (*_COPIED, *_FUNCTIONS, _LAUNCH, "always", "policies", record.NAME)
_SETTINGS = re.compile(rb"^(set -g )?__shrink_(names|folders)[= ]\(?('[\w ./+-]*' ?)*\)?$", re.MULTILINE)
_NOTHING = re.compile(b"")


def _contents() -> dict[str, bytes]:
    launcher = os.fsencode(shlex.join(functions.launcher()))
    launch = (_SHIPPED / "launch.sh").read_bytes().replace(b"@LAUNCHER@", launcher)
    return {_LAUNCH: launch, **{name: _filled_in(path.read_bytes()) for name, path in _COPIED.items()}}


def _filled_in(script: bytes) -> bytes:
    """The guards know agents only from the roster."""
    agents = {name: row for name, row in roster.AGENTS.items() if row.route == roster.FUNCTIONS}
    marked = {name: row.marker for name, row in agents.items() if row.marker}
    words = {
        "MARKERS": "".join(f"${{{marker}:+\n{name}:{marker}=${marker}}}" for name, marker in marked.items()),
        "AGENTS": " ".join(agents),
        "LAUNCHED": " ".join(name for name, row in agents.items() if row.launched),
        "EDITORS": " ".join(name for name, row in agents.items() if row.own_shell),
    }
    for name, text in words.items():
        script = script.replace(f"@{name}@".encode(), text.encode())
    return script


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def outdated(place: Place) -> list[str]:
    """The files that are missing, or that this shrink would write differently."""
    folder, snapshot = place.support, place.policy
    names = [name for name, content in _contents().items() if _read(folder / name) != content]
    if _LAUNCH not in names and not os.access(folder / _LAUNCH, os.X_OK):
        names.append(_LAUNCH)
    # After a change of policy, shells ask for these settings and no longer use the stored ones.
    ignored = _NOTHING if _read(folder / "policies") == functions.policy_text(snapshot) else _SETTINGS
    for shell, name in zip(SHELLS, _FUNCTIONS, strict=True):
        if ignored.sub(b"", _read(folder / name)) != ignored.sub(b"", _rendered(folder, shell, snapshot)):
            names.append(name)
    return names


def write(place: Place) -> None:
    folder, snapshot = place.support, place.policy
    folder.mkdir(parents=True, exist_ok=True)
    # shrink refreshes only a folder that nobody else can write to.
    folder.chmod(folder.stat().st_mode & ~0o022)
    before = {name: _read(folder / name) for name in _FUNCTIONS}
    current = all(before[f"functions.{shell}"] == _rendered(folder, shell, snapshot) for shell in SHELLS)
    current &= _read(folder / "policies") == functions.policy_text(snapshot)
    if not current or _always_differs(folder, snapshot):
        functions.write(snapshot, str(folder))
    for name, content in _contents().items():
        executable = name == _LAUNCH
        if _read(folder / name) != content or (executable and not os.access(folder / name, os.X_OK)):
            folders.replace_file(str(folder / name), content, 0o755 if executable else 0o644)
    bytecode.ensure()


def _rendered(folder: Path, shell: str, snapshot: Snapshot) -> bytes:
    return os.fsencode(functions.render(shell, snapshot, str(folder / f"functions.{shell}")))


def _always_differs(folder: Path, snapshot: Snapshot) -> bool:
    return bool((folder / "always").exists() != (snapshot.settings["shell"]["activate"] == "always"))


def exists(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (*_COPIED, *_FUNCTIONS, _LAUNCH, record.NAME))


def remove(folder: Path) -> None:
    """The record goes last, so that an interrupted removal can be finished."""
    shutil.rmtree(folder / record.BACKUPS, ignore_errors=True)
    for name in _ALL:
        for path in (*folder.glob(f"{name}.*.tmp"), folder / name):
            path.unlink(missing_ok=True)


def _weak(folder: Path) -> dict[Path, str]:
    """The machine-wide files that an ordinary user could change, or cannot read."""
    found = {}
    for path in (folder / name for name in _ALL):
        if path.is_symlink():
            found[path] = "is a link"
        elif why := system.weakness(path):
            found[path] = why
        elif os.path.exists(path) and path.name != "policies" and not path.stat().st_mode & 0o004:
            found[path] = "cannot be read by other users"
    return found


def discard_weak(folder: Path) -> list[Path]:
    """They are then written anew: whoever has one open could go on writing to it after a `chmod`."""
    weak = list(_weak(folder))
    for path in weak:
        path.unlink()
    return weak


def problems(place: Place, fix: str) -> Iterator[Finding]:
    folder = place.support
    if place.scope == SYSTEM:
        weak = {**system.exposed([folder]), **{str(path): why for path, why in _weak(folder).items()}}
        yield from (Finding(f"it {why}", fix, file=path) for path, why in weak.items())
        yield from filter(None, [system.unsafe_copy()])
    version = record.InstallRecord.load(folder).shrink
    installed = _installed_launcher(folder)
    gone = [word for word in installed if os.path.isabs(word) and not os.path.exists(word)]
    if gone:
        yield Finding(f"stale path: {gone[0]} no longer exists, so commands run raw", fix, file=str(folder))
    elif installed and _resolved(installed) != _resolved(functions.launcher()):
        yield Finding(f"hosts use another copy of shrink, {installed[-1]}", fix, file=str(folder))
    elif version and version != shrink.__version__:
        yield Finding(f"set up by version {version}, and this is {shrink.__version__}", fix, file=str(folder))
    elif names := outdated(place):
        yield Finding(f"missing or out of date: {', '.join(names)}", fix, file=str(folder))
    elif place.scope == SYSTEM and not place.policy.error and _always_differs(folder, place.policy):
        yield Finding("`shell.activate` has changed since the functions were written", fix, file=str(folder))


def _installed_launcher(folder: Path) -> list[str]:
    for line in os.fsdecode(_read(folder / _LAUNCH)).splitlines():
        if line.startswith("set -- "):
            try:
                return shlex.split(line)[2:-1]
            except ValueError:
                break
    return []


def _resolved(launcher: list[str]) -> list[str]:
    return [os.path.realpath(os.path.dirname(word)) for word in launcher if os.path.isabs(word)]
