"""Codex's code mode and its limits, on the real client under its own models' names."""

import pytest

from tests.agents.clients import drive, script
from tests.hooks.events import HINT

pytestmark = pytest.mark.agents

COMPUTES = f"text(r.output.includes('{HINT}') ? 'raw' : 'changed')"
PAUSED = "until [ -e go ]; do sleep 0.1; done; git status"


@pytest.fixture
def project(box):
    box.repository()
    box.write(".git/info/exclude", "go\n")
    box.write(box.home / ".bash_profile", f"PATH='{box.env['PATH']}'\n")
    box.shrink("install", "codex", check=True)
    return box


def is_shrunk(text):
    assert "notes.txt" in text, text
    return HINT not in text


def test_only_a_script_that_just_prints_gets_reduced_output(project):
    calls = [script("git status", then) for then in (COMPUTES, "text(r.output)", "text(JSON.stringify(r))")]
    computed, *printed = drive("codex", project, calls)
    assert computed.endswith("raw") and all(map(is_shrunk, printed))
    assert len(project.history()) == 2


@pytest.mark.parametrize("client", ["codex", "codex-direct"])
def test_without_a_rollout_file_output_is_raw(project, client):
    assert not is_shrunk(*drive(client, project, ["git status"], arguments=["--ephemeral"]))


def test_a_script_that_outlives_its_answer_still_counts(project):
    name, source = script(PAUSED, COMPUTES)
    slow = (name, f'// @exec: {{"yield_time_ms": 300}}\n{source}')
    calls = [slow, "touch go; sleep 2", ("wait", {"cell_id": "1"}), "git status"]
    started, _, waited, after = drive("codex", project, calls)
    assert started.startswith("Script running") and waited.endswith("raw") and is_shrunk(after)


@pytest.mark.parametrize("computes", [False, True])
def test_the_script_that_polls_a_long_command_decides(project, computes):
    status = project.run("git", "status").stdout
    project.program("git", f"until [ -e go ]; do sleep 0.1; done; cat {project.write('../status', status)}")
    start = script("git status", "text(r.output); text(`id=${r.session_id}`)", yield_time_ms=3000)
    then = COMPUTES if computes else "text(r.output)"
    poll = "await tools.exec_command({cmd: 'touch go'});"
    poll += f"const r = await tools.write_stdin({{session_id: LAST_ID}}); {then}"
    _, polled = drive("codex", project, [start, ("exec", poll)])
    assert polled.endswith("raw") if computes else is_shrunk(polled)


@pytest.mark.parametrize("client", ["codex", "codex-direct"])
def test_output_is_fitted_to_the_limit_that_the_call_really_has(project, client):
    rows = [f"value_{number} = compute({number * 7919 % 1009}, scale='fine')" for number in range(1500)]
    project.write("app.py", "\n".join(rows) + "\n")
    settings = project.home / ".codex/config.toml"
    settings.write_text("tool_output_token_limit = 30000\n" + settings.read_text())

    def call(tokens):
        if client == "codex-direct":
            return ("exec_command", {"cmd": "git diff", "max_output_tokens": tokens, "yield_time_ms": 30000})
        return ("exec", f'// @exec: {{"max_output_tokens": {tokens}}}\n{script("git diff")[1]}')

    large, default, small = drive(client, project, [call(30000), "git diff", call(2000)])
    assert len(large) > 50_000 and all(row in large for row in rows)
    assert len(small) < 8_300 < len(default) < 40_300
    assert not any("tokens truncated" in text for text in (large, default, small))
