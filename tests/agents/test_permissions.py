"""What each real client runs unasked, asks about and denies is the same with and without shrink."""

import re

import pytest

from tests.agents.clients import Rules, drive, host_of
from tests.hosts.helpers import HINT, rtk_init
from tests.sandbox import Sandbox

pytestmark = pytest.mark.agents

RULES = Rules(allow=["git add"], ask=["git commit"], deny=["git push"])
# Each command, and what it prints if it runs.
SIGNS = {
    "git status": "notes.txt",
    "git diff": "line nine",
    "ls": "notes.txt",
    "grep -n nine app.py": "line nine",
    "cat notes.txt": "untracked",
    "git status && git diff": "line nine",
    "git status && git push": "push destination",
    "git add -v notes.txt": "add 'notes.txt'",
    "git push": "push destination",
    "pytest": "3 passed",
    "git commit -am Done": "insertion",
    "git stash list --format=%gs && git stash": "local changes|working directory",
}
MODES = [
    ("claude", "default"),
    ("claude", "acceptEdits"),
    ("claude", "bypassPermissions"),
    ("codex", None),
    ("codex-direct", None),
    ("copilot", None),
    ("copilot", "allow-all-tools"),
    ("gemini", "default"),
    ("gemini", "yolo"),
    ("opencode", "ask"),
    ("opencode", "allow"),
    ("vibe", None),
    ("opencode2", "ask"),
    ("qwen", "yolo"),
]


def machine(folder):
    box = Sandbox(folder)
    box.repository()
    box.program("pytest", "echo '3 passed in 0.01s'")
    box.write(box.home / ".bash_profile", f"PATH='{box.env['PATH']}'\n")
    return box


def outcomes(client, mode, box, rules=RULES):
    """For each command: "ran", or else the client's own words, without what differs from run to run."""
    results = drive(client, box, list(SIGNS), rules=rules, mode=mode, env={"IS_SANDBOX": "1"})
    found = {}
    for (line, sign), text in zip(SIGNS.items(), results, strict=True):
        text = text.replace(line, "").replace(str(box.root), "")
        found[line] = "ran" if re.search(sign, text) else re.sub(r"\b[0-9a-f]*\d[0-9a-f.]*\b", "", text)
    return found, results


@pytest.mark.parametrize(("client", "mode"), MODES)
def test_no_outcome_changes(tmp_path, client, mode):
    # Some clients run nothing that a rule does not allow, and then shrink would have no part to play.
    rules = Rules([*RULES.allow, "git status"], RULES.ask, RULES.deny) if client != "claude" else RULES
    expected, raw = outcomes(client, mode, machine(tmp_path / "without"), rules)
    assert expected["git add -v notes.txt"] == "ran"
    assert expected["git push"] != "ran"
    assert HINT in raw[0].replace('\\"', '"')

    box = machine(tmp_path / "with")
    box.shrink("install", host_of(client), check=True)
    found, shrunk = outcomes(client, mode, box, rules)
    assert found == expected
    assert HINT not in shrunk[0].replace('\\"', '"')


@pytest.mark.parametrize(("client", "mode"), [("droid", "low"), ("cline", "false"), ("qwen", "default")])
def test_a_client_that_gives_up_at_a_refusal_does_so_at_the_same_command(tmp_path, client, mode):
    def ran(box):
        results = drive(client, box, list(SIGNS), rules=RULES, mode=mode, may_stop=True)
        return [bool(re.search(sign, text)) for sign, text in zip(SIGNS.values(), results, strict=False)]

    box = machine(tmp_path / "with")
    box.shrink("install", client, check=True)
    expected = ran(machine(tmp_path / "without"))
    assert ran(box) == expected and sum(expected) < len(SIGNS)


def test_the_comparison_notices_a_tool_that_rewrites_commands(tmp_path):
    expected, _ = outcomes("claude", "default", machine(tmp_path / "without"))
    box = machine(tmp_path / "with")
    rtk_init(box, "claude")
    found, _ = outcomes("claude", "default", box)
    changed = [line for line in SIGNS if (found[line] == "ran") != (expected[line] == "ran")]
    assert len(changed) == 7, changed
