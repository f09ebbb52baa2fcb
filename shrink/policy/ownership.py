"""Whether only an administrator could have written an organisation's file."""

import os
import stat
from collections.abc import Iterator

from shrink.engine.cache import Watch
from shrink.policy.problems import PolicyError

_MOST_LINKS = 40


def administrators() -> set[int]:
    """Root's user id, and the id it shows as in a sandbox whose user namespace leaves root out."""
    try:
        with open("/proc/self/uid_map") as ranges, open("/proc/sys/kernel/overflowuid") as unmapped:
            root_is_mapped = any(line.split()[:2] == ["0", "0"] for line in ranges)
            return {0} if root_is_mapped else {0, int(unmapped.read())}
    except OSError:
        return {0}


def check(path: str, opened: os.stat_result, watch: Watch) -> None:
    """Raise unless the opened file, and every folder and link on the way to it, is root's alone."""
    allowed = administrators()
    _check_one(path, "it", opened, allowed)
    for step in steps(path):
        watch.owner(step)
        found = os.lstat(step)
        # In a sticky folder, such as the Nix store, nobody can replace what root owns.
        modeless = stat.S_ISLNK(found.st_mode) or bool(found.st_mode & stat.S_ISVTX)
        _check_one(path, step, found, allowed, modeless)


def _check_one(
    path: str, name: str, found: os.stat_result, allowed: set[int], modeless: bool = False
) -> None:
    if found.st_uid not in allowed:
        raise PolicyError(path, f"unsafe ownership: {name} belongs to user {found.st_uid}; `chown root` it")
    if found.st_mode & 0o022 and not modeless:
        raise PolicyError(path, f"unsafe ownership: {name} is writable by others; `chmod go-w` it")


def steps(path: str) -> Iterator[str]:
    """Every folder, link and file that the system passes through to open `path`."""
    here, pending, links = "/", path.split("/"), 0
    while pending and links <= _MOST_LINKS:
        step = os.path.normpath(os.path.join(here, pending.pop(0)))
        if step not in (here, "/"):
            yield step
        if os.path.islink(step):
            target = os.readlink(step)
            here, pending, links = (
                "/" if os.path.isabs(target) else here,
                target.split("/") + pending,
                links + 1,
            )
        else:
            here = step
