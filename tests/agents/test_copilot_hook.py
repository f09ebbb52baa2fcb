"""What the after-tool hook makes of compound lines in the real Copilot CLI."""

import pytest

from tests.agents.clients import drive
from tests.hooks.events import HINT, STATUS

pytestmark = pytest.mark.agents


def test_a_file_beside_a_command_stays_exact(box):
    box.repository()
    box.policy("limits.min_bytes = 0")
    box.write("saved.txt", STATUS)
    box.shrink("install", "copilot", check=True)
    lines = ["cat saved.txt; git status", "cat saved.txt; echo ---; git status", "cd . && git commit -m x"]
    mixed, separated, failed = drive("copilot", box, lines)
    assert mixed.count(HINT) == 2
    assert separated.startswith(STATUS + "---\n")
    assert separated.count(HINT) == 1
    assert HINT not in failed
    assert failed.endswith(" completed with exit code 1>")
