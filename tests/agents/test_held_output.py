"""What shrink holds reaches the model, however the command ends."""

import re

import pytest

from tests.agents.clients import drive, script

pytestmark = pytest.mark.agents

each_client = pytest.mark.parametrize("client", ["claude", "codex", "pi"])
PASSING = 'for n in $(seq 99); do echo "tests/test_a.py::test_$n PASSED [ $n%]"; sleep 0.4; done'


def received(client, box, line, seconds):
    """Codex has no time-out, and gives what has come by then."""
    line = f"{box.bin}/{line}"  # a login shell resets the PATH
    call = {
        "claude": ("Bash", {"command": line, "timeout": seconds * 1000}),
        "codex": script(line, yield_time_ms=seconds * 1000),
        "pi": ("bash", {"command": line, "timeout": seconds}),
    }[client]
    box.shrink("install", client, check=True)
    return drive(client, box, [call], env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})[0]


@each_client
def test_output_arrives_when_the_command_ends_its_own_group(box, client):
    box.program("make", "trap 'kill 0' EXIT; yes 'check passed' | head -n 60; echo 'FAILED: check 7'")
    text = received(client, box, "make e2e; echo after", 20)
    assert "[line above: 60 times]" in text and "FAILED: check 7" in text


@each_client
def test_a_time_out_shows_how_far_a_run_got(box, client):
    box.program("pytest", PASSING)
    text = received(client, box, "pytest -v", 12)
    assert "[early] " in text or "[cut: " in text, text
    assert max(map(int, re.findall(r"(?:::test_|cut: )(\d+)", text))) >= 10, text


@each_client
def test_a_servers_new_line_comes_however_much_it_has_printed(box, client):
    routes = "for n in $(seq 300); do echo route $n is /shop/$((n * 7919)); done"
    box.program("make", f"{routes}; sleep 3; echo 'order 17 was placed'; sleep 60")
    assert "order 17 was placed" in received(client, box, "make run", 7)
