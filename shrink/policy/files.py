"""Reading and writing files that people own."""

import errno
import os
import stat
import tempfile
from os import PathLike

from shrink.policy.problems import PolicyError

MOST_BYTES = 1024 * 1024


def read_policy(path: str) -> tuple[bytes, os.stat_result] | None:
    """A policy's bytes and the status of the very file they came from. None means that it is absent."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)  # a FIFO must not block
        try:
            return _read_open(descriptor, path)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise PolicyError(path, "is a link to a missing file; restore it or remove the link") from None
        return None
    except OSError as error:
        raise PolicyError(path, f"cannot be read ({error.strerror}); check it and its folders") from None


def _read_open(descriptor: int, path: str) -> tuple[bytes, os.stat_result]:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode) and os.path.realpath(path) != os.devnull:
        raise PolicyError(path, "is not a regular file; name a TOML file")
    with open(descriptor, "rb", closefd=False) as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise PolicyError(path, "is larger than 1 MB, the limit for a policy; make it smaller")
    return content, status


def write_through_links(path: str | PathLike[str], content: bytes, mode: int = 0o644) -> None:
    """Replace a file atomically, keeping links to it, its mode and its owner. `mode` is for a new file.

    Missing folders are made. A read-only file raises PermissionError, even for root.
    """
    target = os.path.realpath(path)
    try:
        before = os.stat(target)
    except FileNotFoundError:
        before = None
    if before and not stat.S_ISREG(before.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", target)
    if before and not (before.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is read-only", target)
    os.makedirs(os.path.dirname(target), 0o755, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".shrink-", suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            _copy_access(descriptor, before, mode)
            os.fsync(descriptor)
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def _copy_access(descriptor: int, before: os.stat_result | None, mode: int) -> None:
    created = os.fstat(descriptor)
    if before and (before.st_uid, before.st_gid) != (created.st_uid, created.st_gid):
        os.fchown(descriptor, before.st_uid, before.st_gid)
    os.fchmod(descriptor, stat.S_IMODE(before.st_mode) if before else mode)
