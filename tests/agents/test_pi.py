"""The extension in the real Pi."""

import json

import pytest

from tests.agents.clients import drive
from tests.hooks.events import HINT
from tests.sandbox import REPO

pytestmark = pytest.mark.agents

EXTENSION = REPO / "shrink/agents/pi/shrink.ts"
MIXED = "git status; git status"  # only a rewrite can shrink this, since the two outputs run together
GATE = """export default (pi) => pi.on("tool_call", (event) =>
  event.input.command?.startsWith("git commit") ? { block: true, reason: "the gate refuses" } : undefined)"""


@pytest.fixture
def project(box):
    box.repository()
    return box


@pytest.fixture
def installed(project):
    project.policy("limits.min_bytes = 0")
    project.shrink("install", "pi", check=True)
    return project


def is_shrunk(text):
    assert "app.py" in text
    return HINT not in text


def test_only_what_goes_to_the_model_is_shrunk(installed):
    shrunk = ["git status", "cd . &&\ngit status 2>&1", MIXED]
    raw = [
        "git status | cat",
        "git status >../f; cat ../f",
        'echo "$(git status)"',
        "SHRINK_DISABLED=1 git status",
    ]
    *results, failed = drive("pi", installed, [*shrunk, *raw, "git commit -m x"])
    assert [is_shrunk(text) for text in results] == [True] * len(shrunk) + [False] * len(raw)
    assert failed.endswith("Command exited with code 1")
    assert [each["host"] for each in installed.history()] == ["pi"] * 5


def test_loads_directly(project):
    assert is_shrunk(*drive("pi", project, [MIXED], arguments=["-e", EXTENSION]))


def test_disabled(installed):
    assert not is_shrunk(*drive("pi", installed, ["git status"], env={"SHRINK_DISABLED": "1"}))
    assert installed.history() == []


@pytest.mark.parametrize("place", ["a-before.ts", "z-after.ts", "z/index.ts", "flag", "setting", "project"])
def test_a_gate_still_sees_the_command_as_written(installed, place):
    user = installed.home / ".pi/agent"
    outside = installed.root / "gate.ts"
    paths = {"flag": outside, "setting": outside, "project": ".pi/extensions/gate.ts"}
    gate = installed.write(paths.get(place, user / "extensions" / place), GATE)
    if place == "setting":
        installed.write(user / "settings.json", json.dumps({"extensions": [str(gate)]}))
    calls = [f"rm {gate}", "git commit -am x", "git status", "git -C . commit -m x"]
    arguments = ["-e", gate] if place == "flag" else ["--approve"]
    _, refused, status, failed = drive("pi", installed, calls, arguments=arguments)
    assert refused == "the gate refuses"
    assert is_shrunk(status)
    assert is_shrunk(failed)
    assert failed.endswith("\n\nCommand exited with code 1")


@pytest.mark.parametrize("gated", [False, True])
def test_two_copies_filter_once(installed, gated):
    installed.shrink("install", "pi", "--project", check=True)
    if gated:
        installed.write(".pi/extensions/gate.ts", GATE)
    assert is_shrunk(*drive("pi", installed, ["git status"], arguments=["--approve"]))
    assert len(installed.history()) == 1


def test_a_script_gets_raw_output(installed):
    script = (
        f'text((await tools.bash({{command: "git status"}})).output.includes("{HINT}") ? "raw" : "changed")'
    )
    (result,) = drive(
        "pi", installed, [("codemode", {"code": script})], arguments=["--tools", "bash,codemode"]
    )
    assert result.rstrip().endswith("raw")


@pytest.mark.parametrize(("script", "warning"), [(None, "missing"), ("echo shrink 0.1.0", "older than")])
def test_the_version_guard(project, script, warning):
    (project.bin / "shrink").unlink()
    if script:
        project.program("shrink", script)
    results = drive("pi", project, ["git status", "git status"], arguments=["-e", EXTENSION])
    assert not any(map(is_shrunk, results))
    assert (project.root / "client.log").read_text().count(warning) == 1


@pytest.mark.parametrize(
    ("rewrite", "printed"),
    [
        ("echo echo rewritten; exit 3", "rewritten"),
        ("echo echo rewritten; exit 2", "original"),
        ("exit 0", "original"),
        ("echo echo rewritten; kill -9 $$", "original"),
        ("echo echo rewritten; sleep 100", "original"),
    ],
)
def test_only_a_clean_answer_changes_the_command(project, rewrite, printed):
    (project.bin / "shrink").unlink()
    answers = f"--version) echo 1.0.0;; hook) echo '{{\"rewrite\": true}}';; rewrite) {rewrite};;"
    project.program("shrink", f"case $1 in {answers} esac")
    assert drive("pi", project, ["echo original"], arguments=["-e", EXTENSION]) == [printed + "\n"]
