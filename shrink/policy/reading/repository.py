"""What a git repository says about itself. Its files are read, since no policy may run a program."""

import os
import re

from shrink.engine.cache import Watch
from shrink.engine.situation import repository
from shrink.policy import files
from shrink.policy.problems import PolicyError

_REMOTE_SECTION = re.compile(r"(?im)^\s*\[remote\b[^\n]*((?:\n(?![ \t]*\[)[^\n]*)*)")
_URL = re.compile(r'(?im)^[ \t]*url[ \t]*=[ \t]*"?([^\s"#;]+)')
_ADDRESS = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?/?|(?:[^/]*@)?([^/:]+):)?(.*?)(?:\.git)?/*")


def remotes(folder: str, watch: Watch) -> list[str]:
    top = repository(folder)
    config = _text(os.path.join(_shared_folder(top, watch), "config"), watch) if top else ""
    return [url for section in _REMOTE_SECTION.findall(config) for url in _URL.findall(section)]


def address(url: str) -> str:
    """`git.example.com/acme/web`, however the remote is spelled."""
    found = _ADDRESS.fullmatch(url.lower())
    return "/".join(filter(None, found.groups())) if found else url


def are_twins(first: str, second: str, watch: Watch) -> bool:
    """Whether two paths name the same file in work trees of one repository."""
    position = _position(first, watch)
    return position is not None and position == _position(second, watch)


def _position(path: str, watch: Watch) -> tuple[str, str] | None:
    top = repository(os.path.dirname(path))
    if top is None:
        return None
    own, shared = _git_folder(top, watch), _shared_folder(top, watch)
    marker = os.path.join(top, ".git")
    # Any folder can claim to be a work tree. Only for a real one does the repository point back.
    is_real = own == shared == marker or (
        own.startswith(shared + os.sep) and _followed(own, "gitdir", watch) == marker
    )
    return (shared, os.path.relpath(path, top)) if is_real else None


def _git_folder(top: str, watch: Watch) -> str:
    usual = os.path.join(top, ".git")
    watch.owner(usual)
    return usual if os.path.isdir(usual) else _followed(top, ".git", watch)


def _shared_folder(top: str, watch: Watch) -> str:
    return _followed(_git_folder(top, watch), "commondir", watch)


def _followed(folder: str, name: str, watch: Watch) -> str:
    """The path that a one-line file gives, or without that file, its folder."""
    target = _text(os.path.join(folder, name), watch).removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(folder, target))


def _text(path: str, watch: Watch) -> str:
    watch.content(path)
    try:
        found = files.read_policy(path)
    except PolicyError:
        return ""
    return os.fsdecode(found[0]).replace("\0", "") if found else ""
