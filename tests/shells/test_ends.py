"""A command that crashes, cannot start, or ends its own shell."""

import os
import re
import signal

import pytest

from tests.processes import wait_for
from tests.sandbox import REPO
from tests.shells.harness import Machine

posix_shells = pytest.mark.parametrize("machine", ["bash", "zsh"], indirect=True)
REPORT = "for i in 1 2 3; do echo check $i; done; echo FAILED: check 7"


def at_exit(machine, line, stdin=False, then=lambda shell: None):
    """The status, and what has been written when the shell ends, which is what an agent takes."""
    machine.hook_start_up()
    script = machine.write("line.tmp", f"{line}\n")
    with open(machine.root / "out", "w+") as out, open(script) as lines:
        argv = [machine.shell] if stdin else [machine.shell, "-c", line]
        streams = {"stdout": out, "stderr": out, **({"stdin": lines} if stdin else {})}
        with machine.start(*argv, start_new_session=True, **streams) as shell:
            then(shell)
            shell.wait(60)
            return shell.returncode, (machine.root / "out").read_text()


@posix_shells
@pytest.mark.parametrize(
    ("line", "stdin"),
    [("make; echo on", False), ("make; echo on", True), ("(cd . && make; :); echo on", False)],
)
def test_output_arrives_before_a_signal_to_the_group_ends_the_shell(machine, line, stdin):
    machine.program("make", f"trap 'kill 0' EXIT; {REPORT}")
    status, seen = at_exit(machine, line, stdin)
    assert "FAILED: check 7" in seen and "on\n" not in seen
    assert status == -signal.SIGTERM
    wait_for(machine.history)


@posix_shells
def test_a_command_that_outlives_the_signal_neither_keeps_its_output_nor_the_shell(machine):
    machine.program("make", f"trap '' TERM; {REPORT}; touch up.tmp; exec sleep 600")

    def terminate(shell):
        wait_for((machine.project / "up.tmp").exists)
        os.killpg(shell.pid, signal.SIGTERM)
        shell.wait(60)
        seen.append((machine.root / "out").read_text())
        os.killpg(shell.pid, signal.SIGKILL)

    seen = []
    assert at_exit(machine, "make; echo on", then=terminate)[0] == -signal.SIGTERM
    assert "FAILED: check 7" in seen[0]


@posix_shells
def test_the_lines_own_traps_still_run(machine):
    machine.program("make", f"{REPORT}; kill 0")
    _, seen = at_exit(machine, "trap 'echo bye' EXIT; trap 'echo term' TERM; make; exit")
    assert re.search(r"FAILED: check 7\n(.*\n)*term\nbye\n", seen)


@pytest.mark.parametrize("redirection", ["", " 2>/dev/null"])
def test_bash_reports_a_crash_by_the_commands_name(tmp_path, redirection):
    machine = Machine(tmp_path)
    machine.program("pytest", "ulimit -c 0; kill -SEGV $$")
    _, seen = at_exit(machine, f"true\npytest -k 'a b'{redirection}; echo $?")
    assert re.fullmatch(r"\S*bash: line \d: +\d+ Segmentation fault +pytest -k 'a b'\n139\n", seen)
    assert len(machine.history()) == 1


@pytest.mark.parametrize("text", ["#!/bin/sh\r\necho hello\r\n", "echo {1..3}\n"])
def test_a_script_that_the_system_cannot_start_is_left_to_the_shell(machine, text):
    machine.write(machine.bin / "pytest", text).chmod(0o755)
    plain = machine.run(machine.shell, "-c", "pytest")
    done = machine.hook_start_up().run(machine.shell, "-c", "pytest")
    assert (done.stdout, done.returncode) == (plain.stdout, plain.returncode)
    assert ("interpreter" in done.stderr) == ("interpreter" in plain.stderr)
    assert "shrink" not in done.stderr.replace(str(machine.root), "")
    assert len(machine.history()) == 1


def test_a_commands_own_variables_reach_it_and_not_shrink(machine):
    machine.program("pytest", 'echo "$HOME $XDG_STATE_HOME"')
    own = machine.project / "own"
    own.mkdir()
    done = machine.hook_start_up().run(machine.shell, "-c", f"HOME={own} XDG_STATE_HOME={own} pytest")
    assert done.stdout == f"{own} {own}\n"
    assert not list(own.iterdir())
    assert len(machine.history()) == (machine.shell != "fish")


@posix_shells
def test_no_read_only_name_stops_a_command(machine):
    scripts = "".join((REPO / "shells" / name).read_text() for name in ("line.sh", f"shrink.{machine.shell}"))
    declared = " ".join(re.findall(r"\blocal (.*)", re.sub(r"\$?'[^'\n]*'|\"[^\"\n]*\"", "", scripts)))
    names = sorted(set(re.findall(r"(?<!\S)([a-zA-Z]\w*)(?=[= ]|$)", declared)))
    assert {"IFS", "claim", "word"} <= set(names)
    calls = "for i in 1; do HOME=/ ls -d / | head -1; done; hash -r"
    done = machine.persistent("\n".join(f"(readonly {name}; {calls}; echo {name})" for name in names))
    assert (done.stdout, done.stderr) == ("".join(f"/\n{name}\n" for name in names), "")
