"""A harmless command whose output shows whether shrink handled it."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from shrink import roster
from shrink.engine.decide import decide
from shrink.engine.snapshot import Snapshot
from shrink.hostkit.finding import Finding
from shrink.shells import SHELLS, functions
from shrink.store.masking import masked

_SECONDS = 20
_MOST_BYTES = 1 << 20
_WORDS = "a probe from doctor"
_COLOUR = "\x1b[1m\x1b[32m" * 30  # removed at every level, and long enough to be worth removing
_CLAIMS = ("SHRINK_READER", "SHRINK_OUT_", "SHRINK_AGENT", "SHRINK_TERMINAL")
_MARKERS = tuple(agent.marker for agent in roster.AGENTS.values() if agent.marker)
_SETTINGS = {
    "SHRINK_RECALL__ENABLED": "false",
    "SHRINK_HISTORY__ENABLED": "false",
    "SHRINK_CONFLICTS__ACTION": "ignore",
}


def wrapped_command(snapshot: Snapshot, taken: Container[str]) -> list[str] | None:
    """Any command that the policy wraps, apart from the programs that something else has `taken`."""
    candidates = [["git", "status"]]
    for name in functions.names(snapshot):
        program = snapshot.program(name)
        candidates += [[name, *rule["commands"]] for rule in (program["rules"] if program else [])]
    return next(
        (argv for argv in candidates if argv[0] not in taken and decide(snapshot, argv).wrapped), None
    )


class Trial:
    """`command` would print `output`. It runs a stand-in, never the real program."""

    def __init__(self, argv: list[str], folder: Path, snapshot: Snapshot) -> None:
        self.folder = folder  # scratch space
        self.command = shlex.join(argv)
        program = snapshot.program(snapshot.usual_name(argv[0]))
        floors = [rule["min_bytes"] or 0 for rule in (program["rules"] if program else [])]
        floor = min(max([snapshot.settings["limits"]["min_bytes"], *floors]), _MOST_BYTES)
        self.output = f"{_COLOUR * (floor // len(_COLOUR) + 1)}{_WORDS}\x1b[0m\n"
        self._settings = dict(_SETTINGS)
        if {"history", "history.enabled"} & snapshot.locks.keys():  # a probe must not count as real use
            self._settings["XDG_STATE_HOME"] = str(folder / ".state")
        stand_in = folder / argv[0]
        stand_in.write_text(f"#!/bin/sh\nprintf %s {shlex.quote(self.output)}\n")
        stand_in.chmod(0o700)

    def run(self, argv: list[str], variables: Mapping[str, str] | None = None, stdin: str = "") -> str:
        """What a program prints, with the stand-in first on its PATH and no claim or marker inherited."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_CLAIMS + _MARKERS)}
        path = f"{self.folder}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        source = self.folder / ".input"
        source.write_text(stdin)
        # A go-between adds the variables, as an agent does: the guards look at the parent's own.
        parent = self.folder / ".agent"
        assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in (variables or {}).items())
        parent.write_bytes(os.fsencode(f'{assignments}"$@" <{shlex.quote(str(source))}\nexit\n'))
        return _output(["/bin/sh", str(parent), *argv], {**kept, **self._settings, "PATH": path})

    def shell(self, argv: list[str], variables: Mapping[str, str], first: str = "") -> Iterator[Finding]:
        """Check the command in a shell, given as far as its `-c`. `first` is run before it."""
        # Start-up files may have put the real program first again.
        path = SHELLS.get(argv[0], SHELLS["bash"]).first_on_path(str(self.folder))
        printed = self.run([*argv, f"{first}\n{path}\n{self.command}"], variables)
        yield from self.judge(printed, f"`{shlex.join(argv)}`")

    def judge(self, printed: str, route: str) -> Iterator[Finding]:
        """Nothing if `printed` holds the output shrunk, and a finding otherwise."""
        if _WORDS not in printed or _COLOUR in printed:
            outcome = "stayed raw" if _WORDS in printed else f"gave {masked(printed).strip()[-200:]!r}"
            fix = "settle the other findings; then look for a function or alias of that name"
            yield Finding(f"the probe `{self.command}` {outcome} through {route}", fix)


def _output(command: list[str], variables: dict[str, str]) -> str:
    """Start-up files may leave a daemon on the pipe, so it is read after the exit, as far as it goes."""
    reader, writer = os.pipe()
    with open(reader, "rb") as printed, open(writer, "wb") as sink:
        # Its own session keeps an interactive shell off the terminal.
        process = subprocess.Popen(command, env=variables, stdout=sink, stderr=sink, start_new_session=True)
        try:
            process.wait(_SECONDS)
        except subprocess.TimeoutExpired:
            return f"no answer in {_SECONDS} s"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        os.set_blocking(reader, False)
        return (printed.read() or b"").decode(errors="replace")
