"""A neighbouring RTK's telemetry setting. Asking RTK itself may make it send a ping, so its file is read."""

import os
import shutil
import tomllib
from typing import Any

from shrink.policy.writing.rtk import user_folders

_KEYS = ("enabled", "consent_given")
_SWITCH = "RTK_TELEMETRY_DISABLED"


def setting() -> dict[str, Any] | None:
    """None when there is no sign of RTK. A key that its file does not set is None."""
    file = next(filter(os.path.isfile, (f"{folder}/config.toml" for folder in user_folders())), None)
    program = shutil.which("rtk")
    if not file and not program:
        return None
    table, problem = _telemetry_table(file) if file else ({}, None)
    return {
        "program": program,
        "file": file,
        "problem": problem,
        **{key: table[key] if isinstance(table.get(key), bool) else None for key in _KEYS},
        "disabled_by_variable": os.environ.get(_SWITCH) == "1",  # RTK takes no other value, nor DO_NOT_TRACK
    }


def _telemetry_table(path: str) -> tuple[dict[str, Any], str | None]:
    try:
        with open(path, "rb") as file:
            table = tomllib.load(file).get("telemetry", {})
    except (OSError, ValueError) as error:
        return {}, str(error)
    return (table, None) if isinstance(table, dict) else ({}, "`telemetry` is not a table")


def describe(found: dict[str, Any]) -> str:
    if found["problem"]:
        state = f"unknown, since {found['file']} cannot be read ({found['problem']})"
    elif not found["file"]:
        state = f"not set: {found['program']} has no configuration file, so its own default applies"
    else:
        words = {True: "true", False: "false", None: "not set"}
        state = f"{', '.join(f'{key} {words[found[key]]}' for key in _KEYS)}, in {found['file']}"
    return state + (f"; {_SWITCH}=1 turns it off here" if found["disabled_by_variable"] else "")
