"""What `install` has done, so that `uninstall` can find it and put back what was there.

It is saved before any other file is changed. Losing it costs little, since entries carry their own marks:
only `compact_at` would stay in an agent's settings.
"""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from shrink.edits.base import Edit, OwnFile, Refusal, decode
from shrink.edits.json_hook import JsonHook
from shrink.edits.json_item import JsonItem
from shrink.edits.lines import EnvLine
from shrink.edits.outline import Outline
from shrink.edits.setting import Setting
from shrink.edits.toml_values import TomlValues
from shrink.hostkit.guard_line import GuardLine
from shrink.hostkit.places import Place
from shrink.store import folders

VERSION = 1
NAME, BACKUPS = "installed.json", "backups"
# The file stores these names, and each class's fields.
_KINDS: dict[str, Any] = {
    "OwnFile": OwnFile,
    "GuardLine": GuardLine,
    "EnvLine": EnvLine,
    "JsonHook": JsonHook,
    "JsonItem": JsonItem,
    "TomlValues": TomlValues,
    "Setting": Setting,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


@dataclass
class InstallRecord:
    folder: Path
    edits: dict[tuple[str, Place], list[Edit]] = field(default_factory=dict)  # by host and place
    new_folders: list[str] = field(default_factory=list)
    shrink: str = ""  # the version that wrote the support files

    @classmethod
    def load(cls, folder: Path) -> InstallRecord:
        try:
            data = json.loads((folder / NAME).read_bytes())
            if data["version"] > VERSION:
                raise Refusal(f"{folder / NAME} was written by a newer shrink; upgrade, and try again")
            edits = {
                (each["host"], Place(each["scope"], Path(each["root"]))): list(map(_edit, each["edits"]))
                for each in data["hosts"]
            }
            return cls(folder, edits, [os.fspath(path) for path in data["new_folders"]], str(data["shrink"]))
        except (OSError, ValueError, KeyError, TypeError):
            return cls(folder)

    def save(self) -> None:
        hosts = [
            {
                "host": host,
                **asdict(place),
                "edits": [{"kind": _NAMES[type(edit)], **vars(edit)} for edit in edits],
            }
            for (host, place), edits in self.edits.items()
        ]
        data = {"version": VERSION, "shrink": self.shrink, "hosts": hosts, "new_folders": self.new_folders}
        content = json.dumps(data, indent=1, default=str).encode()
        path = self.folder / NAME
        if not path.is_file() or path.read_bytes() != content:
            folders.replace_file(str(path), content, 0o644)

    def original(self, path: Path) -> Outline | None:
        """A file as it was before shrink changed it; None if it was absent, or is not known."""
        outline = self._outline_of(path)
        try:
            for copy in outline.parent.glob(f"{outline.stem}-*"):
                return Outline.of(copy.name, decode(copy.read_bytes()))
            return Outline(**json.loads(outline.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def keep_original(self, path: Path, text: str | None) -> None:
        if text is None:
            folders.remove(str(self._outline_of(path)))
        else:
            _write_outline(self._outline_of(path), path.name, text)

    def replace_copies(self) -> None:
        """Releases up to 0.2.0 kept whole copies, named DIGEST-NAME, with any tokens in them."""
        for copy in (self.folder / BACKUPS).glob("*-*"):
            _write_outline(copy.with_name(f"{copy.name[:12]}.json"), copy.name, decode(copy.read_bytes()))
            copy.unlink()

    def _outline_of(self, path: Path) -> Path:
        return self.folder / BACKUPS / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}.json"


def _write_outline(target: Path, name: str, text: str) -> None:
    target.parent.mkdir(0o700, exist_ok=True)
    folders.replace_file(str(target), json.dumps(asdict(Outline.of(name, text))).encode())


def _edit(fields: dict[str, Any]) -> Edit:
    name, path = fields.pop("kind"), Path(fields["path"])
    try:
        edit: Edit = _KINDS[name](**{**fields, "path": path})
    except (KeyError, TypeError):
        raise Refusal(
            f"{NAME} records an edit of {path} ({name}) that this shrink does not know, so nothing was "
            "changed; use the version that wrote it, or a newer one"
        ) from None
    return edit
