"""The shell functions: a few settings, followed by the shell's file from `shells/`."""

from __future__ import annotations

import os
import sys

import shrink
from shrink.engine.snapshot import ORG_FOLDER
from shrink.shells import SHELLS
from shrink.store import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.snapshot import Snapshot

# A function by one of these names would replace the shell's own command with a program.
_SHELL_WORDS = (
    "alias and argparse begin bg bind break builtin case cd command contains continue coproc count declare "
    "disown do done echo elif else emulate end esac eval exec exit export false fc fg fi for function "
    "functions getopts hash help history if in jobs kill let local math noglob not or path popd print printf "
    "pushd pwd read readonly repeat return select set setopt shift shopt shrink source status string switch "
    "test then time times trap true type typeset ulimit umask unalias unset until wait whence which while "
    "zmodload zstat"
)


def launcher() -> list[str]:
    """The command line that starts shrink fastest, untouched by PYTHON* variables and the directory."""
    installed_in = os.path.dirname(os.path.dirname(shrink.__file__))
    return [sys.executable, "-IS", os.path.join(installed_in, "shrink_launch.py")]


def names(snapshot: Snapshot) -> list[str]:
    """The policy's programs that can be functions. Others still work through `run` and the hooks."""
    return [name for name in snapshot.names if can_be_function(name)]


def can_be_function(name: str) -> bool:
    return name[:1].isalnum() and is_plain(name) and f" {name} " not in f" {_SHELL_WORDS} "


def marked_names(snapshot: Snapshot) -> list[str]:
    """What stands for programs that no policy lists: `+own` for a project's scripts, and `+others` for any
    program at all, apart from each `-NAME`.

    If there is any `+NAME+WORD`, a call of NAME matches no rule unless an argument is such a WORD or names
    another program. A `-c` shell then defines no function. `+NAME+` marks a program that can run a script,
    for which a persistent shell asks the same at each call.
    """
    return [name for name in snapshot.names if name[0] in "+-" and is_plain(name)]


def all_names(snapshot: Snapshot) -> str:
    return " ".join([*names(snapshot), *marked_names(snapshot)])


def is_plain(word: str, also: str = "") -> bool:
    return word.isascii() and all(letter.isalnum() or letter in "._+-" + also for letter in word)


def render(shell: str, snapshot: Snapshot, path: str = "") -> str:
    """The script for `eval`, which claims this shell's output; or, given a `path`, the one to store there."""
    python, _, script = launcher()
    command = os.path.join(os.path.dirname(python), "shrink")
    spelled_in = snapshot.settings.get("shell", {}).get("folders", [])
    settings: dict[str, str | list[str]] = {
        "python": python,
        "launcher": script,
        "command": command if os.path.exists(command) else python,
        "names": f" {all_names(snapshot)} ",
        "folders": [
            folder.rstrip("/") for folder in spelled_in if is_plain(folder, "/") and folder[0] != "-"
        ],
        "file": path,
        "org": ORG_FOLDER,
    }
    if not path:
        settings["claim"] = "always"
    body: list[str] = []
    for name in SHELLS[shell].SCRIPTS:
        with open(os.path.join(folders.shipped("shells"), name), encoding="utf-8") as file:
            # Every shell that an agent starts reads this, so it is spared the comments.
            body += [line for line in file if not line.lstrip().startswith("#")]
    assignments = [SHELLS[shell].assignment(f"__shrink_{name}", value) for name, value in settings.items()]
    return "".join([*assignments, *body])


def _policy_files(snapshot: Snapshot) -> list[str]:
    """Those that the shells' `__shrink_update_names` reads, in its order."""
    kinds = ("/shrink/policy.toml", "/shrink/trusted.json")
    found = [path for path in snapshot.sources if path.startswith(ORG_FOLDER) or path.endswith(kinds)]
    return sorted(filter(os.path.isfile, set(found)), key=_reading_order)


def _reading_order(path: str) -> tuple[bool, bool, bool, str]:
    return path.endswith(".json"), not path.startswith(ORG_FOLDER), "/policy.d/" in path, path


def policy_text(snapshot: Snapshot) -> bytes:
    """What the stored names came from. Time stamps would miss a file that was copied with its own."""
    pieces = []
    for path in _policy_files(snapshot):
        with open(path, "rb") as file:
            pieces.append(file.read())
    return b"".join(pieces)


def write(snapshot: Snapshot, folder: str, mode: int = 0o644) -> None:
    """Store the script for each shell, so that starting a shell need not start Python."""
    os.makedirs(folder, exist_ok=True)
    for shell in SHELLS:
        path = os.path.join(folder, f"functions.{shell}")
        folders.replace_file(path, os.fsencode(render(shell, snapshot, path)), mode)
    # Readable by others only if it holds nothing of one user's.
    is_org_only = all(source.startswith(ORG_FOLDER) for source in _policy_files(snapshot))
    folders.replace_file(
        os.path.join(folder, "policies"), policy_text(snapshot), mode if is_org_only else 0o600
    )
    # The start-up guards look for this file, since they cannot read the policy.
    always = os.path.join(folder, "always")
    if snapshot.settings.get("shell", {}).get("activate") == "always":
        folders.replace_file(always, b"", mode)
    else:
        folders.remove(always)


def refresh_installed(shared_policy: Callable[[], Snapshot | None]) -> None:
    """Bring the stored scripts up to date, if there are any and this is a place that may write to them."""
    folder = folders.home_folder("DATA")
    try:
        if folder and os.path.exists(os.path.join(folder, "functions.bash")) and folders.is_private(folder):
            snapshot = shared_policy()
            if snapshot and not snapshot.error:
                write(snapshot, folder)
    except OSError:
        pass
