"""Setting hosts up and taking them down. Each step is atomic, and any prefix of them leaves a sound state."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import shrink
from shrink.edits.base import Edit, Refusal, encode
from shrink.edits.json_hook import JsonHook
from shrink.edits.setting import Setting
from shrink.hostkit import places
from shrink.hostkit.places import SYSTEM, Place
from shrink.policy.files import write_through_links
from shrink.setup import compaction, support, system
from shrink.setup.changes import Change, present, read, work_out
from shrink.setup.hosts import HOSTS
from shrink.setup.record import BACKUPS, InstallRecord


def install(names: list[str], place: Place, dry_run: bool = False) -> list[Change]:
    """A file that cannot be changed has a `refusal`, and does not stop the others."""
    if "\n" in str(place.support):
        raise Refusal(f"{str(place.support)!r} holds a line break; set XDG_DATA_HOME to a plainer folder")
    with _exclusively(place):
        record = InstallRecord.load(place.support)
        wanted = {name: _wanted(name, place, record) for name in names}
        dropped = {name: superseded(record.edits.get((name, place), []), wanted[name]) for name in names}
        mended = _secure(place, record, wanted, dry_run) if place.scope == SYSTEM else []
        changes = work_out(_pairs(wanted), _pairs(dropped), record)
        if dry_run:
            return changes
        for name in names:
            record.edits[name, place] = _joined(record.edits.get((name, place), []), wanted[name])
        _prepare(record, changes)
        support.write(place)
        _apply(changes)
        refused = [edit for change in changes if change.refusal for edit in change.removing]
        for name in names:
            done = [edit for edit in dropped[name] if edit not in refused]
            record.edits[name, place] = [edit for edit in record.edits[name, place] if edit not in done]
        record.shrink = shrink.__version__
        record.save()
    return [*(Change(path, path, mended=True) for path in mended), *changes]


def uninstall(names: list[str], place: Place, dry_run: bool = False) -> list[Change]:
    with _exclusively(place):
        record = InstallRecord.load(place.support)
        edits = {}
        for name in names:
            known = _joined(record.edits.get((name, place), []), current_edits(name, place, record))
            edits[name] = known + superseded([], known)
        changes = work_out([], _pairs(edits), record)
        for change in changes:
            # Hosts share lines, so only the record can tell whose a line was.
            change.hosts = [name for name in change.hosts if (name, place) in record.edits] or change.hosts
            if change.refusal and change.before is None and not _may_hold_an_entry(record, change):
                change.refusal = ""
        if not dry_run:
            record.replace_copies()
            _apply(changes)
            blocked = {host for change in changes if change.refusal for host in change.hosts}
            for name in set(names) - blocked:
                record.edits.pop((name, place), None)
            _tidy(record, place, changes)
    return changes


def _wanted(name: str, place: Place, record: InstallRecord) -> list[Edit]:
    return [*HOSTS[name].edits(place), *compaction.edits(name, place, record.edits.get((name, place), []))]


def current_edits(name: str, place: Place, record: InstallRecord) -> list[Edit]:
    """A host's edits, or none where it could not be installed at all."""
    try:
        return _wanted(name, place, record) if place.scope in HOSTS[name].SCOPES else []
    except Refusal:
        return []


def _pairs(edits: dict[str, list[Edit]]) -> list[tuple[str, Edit]]:
    return [(name, edit) for name in edits for edit in edits[name]]


def _joined(recorded: list[Edit], current: list[Edit]) -> list[Edit]:
    return list(dict.fromkeys([*recorded, *current]))


def superseded(recorded: list[Edit], wanted: list[Edit]) -> list[Edit]:
    """Earlier edits of the same files. Those of other files stay: a variable may choose between folders."""
    paths = {each.path for each in wanted}
    unset = not any(isinstance(each, Setting) for each in wanted)
    earlier = (edit for edit in recorded if edit not in wanted)
    found = [edit for edit in earlier if edit.path in paths or (unset and isinstance(edit, Setting))]
    # A project's file may have been written on another machine, so the record is not all.
    hooks = {(each.path, each.event): each for each in wanted if isinstance(each, JsonHook)}
    for hook in {each.path: each for each in hooks.values()}.values():
        with suppress(Refusal):
            others = hook.on_other_events(read(hook.path) or "")
            found += [each for each in others if (each.path, each.event) not in hooks]
    return found


def _secure(place: Place, record: InstallRecord, wanted: dict[str, list[Edit]], dry_run: bool) -> list[Path]:
    """Mend what shrink has set up before, and refuse all else that an ordinary user controls."""
    if unsafe := system.unsafe_copy():
        raise Refusal(f"{unsafe.problem}. Nothing was set up; {unsafe.fix}.")
    files = [edit.path for _, edit in _pairs(wanted)]
    known = {edit.path for edits in record.edits.values() for edit in edits}
    made = [
        folder
        for path in (*files, place.support)
        for folder in path.parents
        if str(folder) in record.new_folders
    ]
    own = [*made, place.support, place.support / BACKUPS, *known.intersection(files)]
    mended = [] if dry_run else system.mend(own)
    for path, why in system.exposed([place.support / BACKUPS, *files]).items():
        if not (dry_run and Path(path) in own):
            fix = "make it root's alone with `chown -h root` and `chmod go-w`, or remove it"
            raise Refusal(f"{path} {why}, and every user's agent would obey it. Nothing was set up; {fix}.")
    return mended + ([] if dry_run else support.discard_weak(place.support))


def _may_hold_an_entry(record: InstallRecord, change: Change) -> bool:
    """For a path that could not be read."""
    if os.path.exists(change.target) and not os.path.isfile(change.target):
        return False
    return any(edit in edits for edits in record.edits.values() for edit in change.removing)


def _prepare(record: InstallRecord, changes: list[Change]) -> None:
    """Note everything that is about to change, before it does."""
    needed = [change for change in changes if change.needed]
    for path in (record.folder / "_", *(change.target for change in needed)):
        new = [str(folder) for folder in path.parents if not os.path.lexists(folder)]
        record.new_folders += [folder for folder in new if folder not in record.new_folders]
    record.folder.mkdir(0o755, parents=True, exist_ok=True)
    record.save()
    record.replace_copies()
    known = [edit for edits in record.edits.values() for edit in edits]
    for change in needed:
        if not any(present(edit) for edit in known if Path(os.path.realpath(edit.path)) == change.target):
            record.keep_original(change.target, change.before)


def _apply(changes: list[Change]) -> None:
    for change in changes:
        if change.needed:
            try:
                _write(change)
            except Refusal as refusal:
                change.refusal = str(refusal)
            except OSError as error:
                change.refusal = f"it cannot be written ({error.strerror})"


def _write(change: Change) -> None:
    if read(change.path) != change.before:
        raise Refusal("another program changed it just now; try again")
    if change.after is None:
        change.target.unlink()
    else:
        # Keys tend to end up in a `.env`.
        write_through_links(change.path, encode(change.after), 0o600 if change.path.name == ".env" else 0o644)


def _tidy(record: InstallRecord, place: Place, changes: list[Change]) -> None:
    """Drop the backups, folders and support files that nothing needs any more."""
    if not support.exists(place.support):
        return
    record.edits = {key: edits for key, edits in record.edits.items() if key[1].root.exists()}
    in_use = {Path(os.path.realpath(edit.path)) for edits in record.edits.values() for edit in edits}
    for change in changes:
        if change.target not in in_use:
            record.keep_original(change.target, None)
        for leftover in change.target.parent.glob(".shrink-*.tmp") if change.before is not None else []:
            leftover.unlink()  # of a run that was killed
    widest = Place.of(SYSTEM if place.scope == SYSTEM else places.USER)
    unrecorded = (
        edit for name in HOSTS for edit in current_edits(name, widest, record) if edit.path not in in_use
    )
    finished = not record.edits and not any(map(present, unrecorded))
    if finished:
        support.remove(place.support)
    for folder in sorted(record.new_folders, key=len, reverse=True):
        with suppress(OSError):  # it is not empty
            os.rmdir(folder)
    if finished:
        with suppress(OSError):
            place.support.rmdir()
    else:
        record.new_folders = list(filter(os.path.isdir, record.new_folders))
        record.save()


@contextmanager
def _exclusively(place: Place) -> Iterator[None]:
    """Keep two runs apart without making a file, and keep machine-wide files readable by everyone."""
    if place.scope != SYSTEM and places.is_anothers_home():
        raise Refusal(
            f"{places.home()} is another user's, and root's files there would lock that user out; "
            "run this as that user, or give --system"
        )
    folder = place.root if place.scope == SYSTEM else places.home()
    descriptor = os.open(next(each for each in (folder, *folder.parents) if each.is_dir()), os.O_RDONLY)
    umask = os.umask(0o022)
    if place.scope != SYSTEM:
        os.umask(umask)
    try:
        with suppress(OSError):  # some network file systems cannot lock
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.umask(umask)
        os.close(descriptor)
