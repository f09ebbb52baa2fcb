"""Every user's agent runs what the system scope names, so nobody but root may be able to change any of it."""

from __future__ import annotations

import os
import site
import stat
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import shrink
from shrink.hostkit.finding import Finding
from shrink.policy import ownership
from shrink.shells import functions
from shrink.store import folders

_ADMINISTRATORS_GROUPS = (0, 80) if sys.platform == "darwin" else (0,)
_REINSTALL = (
    "install shrink as root, for instance with `sudo python3 -m venv /opt/shrink` and "
    "`sudo /opt/shrink/bin/pip install WHEEL`, and run `install --system` from that copy"
)


def weakness(path: str | Path) -> str:
    """How an ordinary user could change this very file, folder or link, or ""."""
    try:
        found = os.lstat(path)
    except OSError:
        return ""
    if found.st_uid not in ownership.administrators():
        return f"belongs to user {found.st_uid}"
    writers = 0o002 if found.st_gid in _ADMINISTRATORS_GROUPS else 0o022
    # In a sticky folder, nobody can replace what root owns.
    modeless = stat.S_ISLNK(found.st_mode) or (stat.S_ISDIR(found.st_mode) and found.st_mode & stat.S_ISVTX)
    return "is writable by others" if found.st_mode & writers and not modeless else ""


def exposed(paths: Iterable[str | Path]) -> dict[str, str]:
    """Each weakness of these paths, and of the folders and links that lead to them."""
    steps = dict.fromkeys(step for path in paths for step in ownership.steps(str(path)))
    return {step: why for step in steps if (why := weakness(step))}


def mend(paths: Iterable[Path]) -> list[Path]:
    """Make those that are weak root's alone. A link, or a file with a second name, could be anyone's."""
    mended = []
    for path in sorted(set(paths)):  # a folder before what it holds, so that nothing can be swapped meanwhile
        if weakness(path) and not exposed([path.parent]):
            found = path.lstat()
            if stat.S_ISDIR(found.st_mode) or (stat.S_ISREG(found.st_mode) and found.st_nlink == 1):
                os.chown(path, os.geteuid(), os.getegid(), follow_symlinks=False)
                path.chmod(found.st_mode & 0o755)
                mended.append(path)
    return mended


def unsafe_copy() -> Finding | None:
    """Whether an ordinary user could change this shrink, its Python or its libraries."""
    python, _, script = functions.launcher()
    own = {Path(shrink.__file__).parent, *(Path(folders.shipped(name)) for name in ("policies", "shells"))}
    libraries = [*map(Path, site.getsitepackages()), Path(sysconfig.get_path("stdlib"))]
    found = exposed([python, script, Path(sys.prefix, "pyvenv.cfg"), *own, *libraries])
    inside = [path for top in own for path in top.rglob("*")]
    inside += [path for top in libraries for path in top.glob("*")]
    found = found or exposed(path for path in inside if weakness(path) or path.is_symlink())
    for path, why in found.items():
        problem = f"an ordinary user can change this copy of shrink, which all would run: {path} {why}"
        return Finding(problem, _REINSTALL)
    return None


def closed_to_others() -> Iterator[Finding]:
    """Whether other users can start this copy of shrink."""
    python, _, script = functions.launcher()
    needed = [*Path(python).parents, *Path(python).resolve().parents, *Path(script).parents]
    if closed := next((folder for folder in needed if not folder.stat().st_mode & 0o001), None):
        yield Finding(
            "other users cannot start shrink, so their commands run raw", _REINSTALL, file=str(closed)
        )
