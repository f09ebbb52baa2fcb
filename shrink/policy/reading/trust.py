"""The record of project files that the user has approved, by path and content."""

import fcntl
import json
import os

from shrink.engine.cache import Watch
from shrink.policy.problems import PolicyError
from shrink.store import folders

_RECORD = "trusted.json"
_RECORD_VERSION = 1


def identity(path: str) -> str:
    """A link to a trusted file, from another project, is another file."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def trusted(state_folder: str | None, watch: Watch) -> dict[str, str]:
    """Each trusted file's SHA-256. A record that is damaged, or that others could write, trusts nothing."""
    if state_folder is None:
        return {}
    path = os.path.join(state_folder, _RECORD)
    watch.content(path)
    if not os.path.isfile(path):
        return {}
    watch.owner(state_folder)
    try:
        with open(path, "rb") as file:
            record = json.load(file)
        usable = folders.is_private(state_folder) and record["version"] == _RECORD_VERSION
        return dict(record["projects"].items()) if usable else {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def record(state_folder: str | None, path: str, sha256: str | None) -> bool:
    """Trust the content with this hash at `path`, or with None, nothing there. Says if that is a change."""
    if state_folder is None or folders.writable("STATE") != state_folder:
        raise PolicyError(
            state_folder or "$HOME",
            "trust cannot be recorded here; it needs a folder that only you can write",
        )
    lock = os.open(state_folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        projects = trusted(state_folder, Watch())
        before = projects.pop(identity(path), None)
        if sha256:
            projects[identity(path)] = sha256
        content = json.dumps({"version": _RECORD_VERSION, "projects": projects}, indent=2, sort_keys=True)
        folders.replace_file(os.path.join(state_folder, _RECORD), content.encode())
        return before != sha256
    finally:
        os.close(lock)
