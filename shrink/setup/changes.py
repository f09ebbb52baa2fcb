"""Working out, in memory, what a set of edits does to each file."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from shrink.edits.base import Edit, Refusal, decode
from shrink.edits.outline import Outline
from shrink.setup.record import InstallRecord


@dataclass
class Change:
    """What is to happen to one file. None stands for its absence."""

    path: Path  # as the host knows it
    target: Path  # with links followed
    hosts: list[str] = field(default_factory=list)
    adding: list[Edit] = field(default_factory=list)
    removing: list[Edit] = field(default_factory=list)
    before: str | None = None
    after: str | None = None
    refusal: str = ""
    mended: bool = False  # an ordinary user could change it, and now cannot

    @property
    def needed(self) -> bool:
        return not self.refusal and self.before != self.after

    def diff(self) -> str:
        """Without context lines: a neighbour in these files is often a key."""
        sides = [(text or "").splitlines(keepends=True) for text in (self.before, self.after)]
        names = [os.devnull if text is None else str(self.path) for text in (self.before, self.after)]
        lines = difflib.unified_diff(sides[0], sides[1], names[0], names[1], n=0)
        return "".join(line if line.endswith("\n") else f"{line}\n" for line in lines)


def read(path: Path) -> str | None:
    try:
        if path.exists() and not path.is_file():
            raise Refusal("it is a folder" if path.is_dir() else "it is not a regular file")
        return decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Refusal(f"it cannot be read ({error.strerror})") from None


def present(edit: Edit) -> bool:
    """Whether the entry is in its file, in any state."""
    try:
        text = read(edit.path)
        return text is not None and edit.remove(text, None) != text
    except Refusal:
        return False


def fault(edit: Edit) -> str:
    """Why the entry is not just as shrink would write it, or ""."""
    try:
        text = read(edit.path)
        if edit.add(text) == text:
            return ""
    except Refusal as refusal:
        return f"cannot be put right: {refusal}"
    return "is out of date or has been changed" if present(edit) else "is missing"


def is_left_over(edit: Edit, wanted: list[Edit]) -> bool:
    """Whether an earlier entry is still in its file, and is none of those that are wanted now."""
    try:
        text = read(edit.path)
        left = text and edit.remove(text, "")
        return left != text and _added(left, [each for each in wanted if each.path == edit.path]) == left
    except Refusal:
        return False


def work_out(
    adding: Iterable[tuple[str, Edit]], removing: Iterable[tuple[str, Edit]], record: InstallRecord
) -> list[Change]:
    """One change for each file, however many hosts and links lead to it."""
    found: dict[Path, Change] = {}
    for host, edit in adding:
        _change_for(found, host, edit).adding.append(edit)
    for host, edit in removing:
        _change_for(found, host, edit).removing.append(edit)
    for change in found.values():
        try:
            _fill_in(change, record.original(change.target))
        except Refusal as refusal:
            change.refusal = str(refusal)
    return list(found.values())


def _change_for(found: dict[Path, Change], host: str, edit: Edit) -> Change:
    target = Path(os.path.realpath(edit.path))
    change = found.setdefault(target, Change(edit.path, target))
    if host not in change.hosts:
        change.hosts.append(host)
    return change


def _fill_in(change: Change, original: Outline | None) -> None:
    text = change.before = change.after = read(change.path)
    if text is not None and change.removing:
        text = _removed(text, change, original)
    change.after = _added(text, change.adding)
    if change.needed:
        _check_writable(change.target)


def _added(text: str | None, edits: list[Edit]) -> str | None:
    for edit in edits:
        text = edit.add(text)
    return text


def _removed(text: str, change: Change, original: Outline | None) -> str | None:
    left = text
    for edit in reversed(change.removing):
        left = edit.remove(left, original.containers if original else None)
    if left == text:
        return text
    exact = original.restored(left) if original else None
    # White space that the user has changed since is theirs too.
    if exact is not None and (left.rstrip("\r\n") == exact or _leads_to(text, exact, change.removing)):
        return exact
    if left or original:
        return left
    if change.path.is_symlink():  # deleting its target would leave it dangling
        return "{}\n" if change.path.suffix == ".json" else ""
    return None


def _leads_to(text: str, original: str, edits: list[Edit]) -> bool:
    try:
        return _added(original, edits) == text
    except Refusal:
        return False


def _check_writable(target: Path) -> None:
    if os.path.exists(target) and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise Refusal("it is read-only")
    folder = next(parent for parent in target.parents if os.path.lexists(parent))
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder")
    if not os.access(folder, os.W_OK):
        raise Refusal(f"{folder} is read-only")
