"""Replacing the machine's tree in one step, and keeping the one before it.

Readers take `incoming` while it exists, so renaming that folder into place is the moment of the change.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shrink.engine.cache import Watch
from shrink.policy import ownership
from shrink.policy.files import write_through_links
from shrink.policy.reading import trees
from shrink.policy.reading.layer import Layer

PREVIOUS = "previous"
_SCRATCH = ".scratch"

Files = dict[str, bytes]  # by path within the tree


def files_of(tree: list[Layer], folder: str) -> Files:
    """The very bytes that were checked, whatever has happened to the folder since."""
    return {os.path.relpath(layer.source, folder): layer.content for layer in tree}


def why_not_publishable(layer: Layer, folder: str) -> str | None:
    """Root reads a tree and everyone reads the copy, so a link must not draw in a file from elsewhere."""
    real = Path(layer.source).resolve()
    if not real.is_relative_to(Path(folder).resolve()):
        return f"is reached by a link that leaves the tree, to {real}; put a copy in the tree"
    if layer.status is None:
        return None
    if not os.path.samestat(layer.status, real.lstat()):
        return "was replaced while it was being read; try again"
    if layer.status.st_nlink > 1 and layer.status.st_uid != real.parent.stat().st_uid:
        return "is a hard link to another user's file; put a copy in the tree"
    owners = {layer.status.st_uid, *ownership.administrators()}
    for step in filter(os.path.islink, ownership.steps(os.path.abspath(layer.source))):
        if os.lstat(step).st_uid not in owners:
            return f"is reached through {step}, a link of another user's; name the folder itself"
    return None


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Keep two runs apart. The lock is on the folder above, as a refused tree must leave nothing behind."""
    descriptor = os.open(next(each for each in folder.parents if each.is_dir()), os.O_RDONLY)
    umask = os.umask(0o022)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.umask(umask)
        os.close(descriptor)


def present(folder: Path) -> Files:
    """The files that count now."""
    return _read(folder / trees.INCOMING if (folder / trees.INCOMING).is_dir() else folder)


def replace(folder: Path, files: Files, keep_old: bool) -> None:
    """Installing the same files again mends their owner and modes, and leaves the previous tree as it is."""
    _own_folder(folder)
    _settle(folder)  # a run that was killed
    before = _read(folder)
    if keep_old and before != files:
        _publish(folder, PREVIOUS, before)
    _publish(folder, trees.INCOMING, files)
    _settle(folder)


def _read(folder: Path) -> Files:
    drop_ins = trees.toml_files(str(folder / trees.DROP_INS), Watch())
    paths = [folder / trees.MAIN_FILE, *map(Path, drop_ins)]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def _publish(folder: Path, name: str, files: Files) -> None:
    scratch = folder / _SCRATCH
    _remove(scratch)
    _write(scratch, files)
    _remove(folder / name)
    scratch.rename(folder / name)


def _settle(folder: Path) -> None:
    """Make the usual files equal to the incoming ones, and hand back to them."""
    incoming, drop_ins = folder / trees.INCOMING, folder / trees.DROP_INS
    if not incoming.is_dir():
        return
    if drop_ins.is_symlink():  # what it leads to is somebody else's
        drop_ins.unlink()
    for path in (folder / trees.MAIN_FILE, *map(Path, trees.toml_files(str(drop_ins), Watch()))):
        _remove(path)
    _write(folder, _read(incoming))
    _remove(folder / _SCRATCH)
    _remove(incoming.rename(folder / _SCRATCH))


def _write(folder: Path, files: Files) -> None:
    _own_folder(folder)
    _own_folder(folder / trees.DROP_INS)
    for name, content in files.items():
        write_through_links(folder / name, content)


def _own_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    os.chown(folder, os.geteuid(), os.getegid())
    folder.chmod(0o755)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
