"""Droid's shell is found where the parent's environment cannot be read, as on macOS."""

import pytest

from tests.shells.harness import HINT, Machine

SUPERVISOR = 'owner_is_alive() { :; }; "$1" -c "$2"; exit'


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_only_the_supervisors_own_child_is_shrunk(tmp_path, shell):
    box = Machine(tmp_path)
    box.shrink("install", "droid", "zsh", check=True)
    guard = box.functions / "guard.sh"
    hidden = box.program("stand-in-ps", "echo /bin/bash")
    guard.write_text(guard.read_text().replace("/proc/", "/absent/").replace("/bin/ps", str(hidden)))
    env = {"BASH_ENV": str(box.functions / "droid.sh"), "SHRINK_PORTABLE": "1"}

    def run(line):
        return box.run("bash", "-c", SUPERVISOR, "supervisor", shell, line, env=env).stdout

    assert "notes.txt" in run("git status") and HINT not in run("git status")
    assert run("env -u SHRINK_READER bash -c 'git status' | cat") == box.raw_status
