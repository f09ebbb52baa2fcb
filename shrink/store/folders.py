"""Where shrink keeps things, and how it makes sure that they are private."""

from __future__ import annotations

import os

_DEFAULTS = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}


def home_folder(kind: str) -> str | None:
    """shrink's folder under `$XDG_<kind>_HOME`, or None when there is no home to put it in."""
    base = os.environ.get(f"XDG_{kind}_HOME", "")
    if os.path.isabs(base):
        return os.path.join(base, "shrink")
    home = os.environ.get("HOME", "")
    return os.path.join(home, _DEFAULTS[kind], "shrink") if os.path.isabs(home) else None


def candidates(kind: str) -> list[str]:
    """The usual folder for "STATE" or "CACHE", then the one for sandboxes that forbid it."""
    temporary = os.environ.get("TMPDIR", "")
    fallback = os.path.join(
        temporary if os.path.isabs(temporary) else "/tmp", f"shrink-{os.geteuid()}-{kind.lower()}"
    )
    usual = home_folder(kind)
    return [usual, fallback] if usual else [fallback]


def everywhere(kind: str) -> list[str]:
    """The candidates, and the fallback of each sandbox that has its own folder inside the temporary one."""
    found = candidates(kind)
    if kind != "STATE":
        return found  # a cache is looked for on every run, and is of no use elsewhere
    temporary, name = os.path.split(found[-1])
    try:
        inner = sorted(f"{entry.path}/{name}" for entry in os.scandir(temporary) if entry.is_dir())
    except OSError:
        return found
    return found + [folder for folder in inner if os.path.isdir(folder) and folder not in found]


def existing(kind: str) -> list[str]:
    """The folders that exist and can be trusted. Readers look in all of them."""
    return [folder for folder in everywhere(kind) if is_private(folder)]


def writable(kind: str, name: str = "") -> str | None:
    """The first candidate (or its subfolder `name`) that can be written to, created if need be."""
    for folder in candidates(kind):
        if in_anothers_home(folder):
            continue
        target = os.path.join(folder, name) if name else folder
        try:
            _make(folder)
            if is_private(folder):
                _make(target)
                if os.access(target, os.W_OK):
                    return target
        except OSError:
            continue
    return None


def in_anothers_home(folder: str) -> bool:
    """Whether root would make this in a user's folder, as under `sudo -E`, and so lock that user out."""
    while os.geteuid() == 0 and folder != "/":
        try:
            found = os.stat(folder)
            return found.st_uid != 0 and not found.st_mode & 0o1000  # a sticky folder is everyone's
        except OSError:
            folder = os.path.dirname(folder)
    return False


def is_private(folder: str) -> bool:
    """Whether the folder, and the link to it if it is one, is ours and nobody else can write to it."""
    try:
        link, target = os.lstat(folder), os.stat(folder)
    except OSError:
        return False
    return link.st_uid == target.st_uid == os.geteuid() and not target.st_mode & 0o022


def _make(folder: str) -> None:
    if not os.path.isdir(folder):
        os.makedirs(folder, 0o700, exist_ok=True)


def without_waiting(path: str, flags: int) -> int:
    """An `opener` for shrink's own files, so that a FIFO in the place of one cannot block a command."""
    return os.open(path, flags | os.O_NONBLOCK, 0o600)


def replace_file(path: str, content: bytes, mode: int = 0o600) -> None:
    """Write one of shrink's own files, so that a reader sees the old content or the new, never a part."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
        os.replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def remove(path: str) -> None:
    """Delete a file if that is possible; another run may have been there first."""
    try:
        os.unlink(path)
    except OSError:
        pass


def shipped(name: str) -> str:
    """The `policies` or `shells` folder: inside the package when installed, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(__file__))
    # A checkout has a `shells` inside the package too, but without the scripts.
    installed = os.path.isdir(os.path.join(package, "policies"))
    return os.path.join(package if installed else os.path.dirname(package), name)
