"""After an upgrade, all that an earlier release left on a machine still opens and still runs."""

import json
import shlex

import pytest

from shrink.memory import store as memory
from tests.release.record import DATA, OWN_FILES, SUPPORT, restore

HINT = '(use "git'
PATHS = [f"src/package/module_{number}.py" for number in range(30)]
BASH_ENV = {"BASH_ENV": "~/.local/share/shrink/env.sh"}
slow = pytest.mark.slow


@pytest.fixture(params=sorted(DATA.glob("*.json")), ids=lambda path: path.stem)
def old(request, box):
    restore(box, request.param)
    (box.home / ".cache/fish/generated_completions").mkdir(parents=True)  # or fish builds them
    return box


def report(box, *arguments):
    return json.loads(box.shrink(*arguments, "--json").stdout)


def is_shrunk(status):
    assert "notes.txt" in status
    return HINT not in status


def launch(box, *arguments, event):
    text = event if isinstance(event, str) else json.dumps({**event, "cwd": str(box.project)})
    return box.run(box.root / SUPPORT / "launch", *arguments, input=text).stdout


def test_history_totals_and_saved_output(old):
    runs = report(old, "gain", "--history")["history"]
    assert [(each["kind"], each["rule"]) for each in runs] == [
        ("run", "git-status"),
        ("recall", "git-status"),
    ]
    assert runs[0]["host"] == "claude"
    assert runs[0]["saved_bytes"] > 200
    assert 'shrink_runs_total{rule="git-status",store="home"} 2' in old.shrink("telemetry", "show").stdout
    assert not is_shrunk(old.shrink("recall").stdout)


def test_the_audit_knows_every_file_and_reads_the_change_log(old):
    audit = report(old, "audit", "--changes")
    assert [store["files"] for store in audit["stored"] if store["name"] == "unrecognised"] in ([], [[]])
    assert len(audit["changes"]) == len((old.state / "changes.jsonl").read_text().splitlines()) > 3


def test_the_policy_applies_and_the_project_is_still_trusted(old):
    old.replay("deploy", "waiting for the database to come up\n" * 5 + "done\n")
    assert "waiting" not in old.shrink("run", "--", "deploy").stdout
    assert "excluded" in old.shrink("explain", "git blame app.py").stdout


@pytest.mark.parametrize(
    ("shell", "variables", "host"),
    [
        ("bash -c", {**BASH_ENV, "SHRINK_AGENT": "codex"}, "codex"),
        ("bash -c", {**BASH_ENV, "GEMINI_CLI_IN_SHELL": "1"}, "gemini"),
        ("bash -ic", {"COPILOT_AGENT": "1"}, "vscode"),
        pytest.param("zsh -c", {**BASH_ENV, "SHRINK_AGENT": "opencode"}, "opencode", marks=slow),
        pytest.param("zsh -c", {**BASH_ENV, "SHRINK_AGENT": "vibe", "NO_TTY": "1"}, "vibe", marks=slow),
        pytest.param("fish -c", {"CURSOR_AGENT": "1"}, "cursor", marks=slow),
    ],
)
def test_start_up_files_guards_and_functions(old, shell, variables, host):
    """The first shell has the release's functions; the second, those that the first run stored."""
    raw = old.run("git", "status").stdout
    for _ in range(2):
        line = "git status; git status >../status.txt"
        assert is_shrunk(old.run(*shell.split(), line, env=variables, start_new_session=True).stdout)
        assert (old.root / "status.txt").read_text() == raw
        assert old.history()[-1]["host"] == host


def hook_commands(path, event):
    entries = json.loads(path.read_text())["hooks"][event]
    return [hook.get("command") or hook["bash"] for entry in entries for hook in entry.get("hooks", [entry])]


@pytest.mark.parametrize("scope", ["home", "project"])
def test_claude_codes_hook_lines(old, scope):
    settings, env_file = old.root / scope / ".claude/settings.json", old.root / "env-file"
    (start,), (after,) = (hook_commands(settings, event) for event in ("SessionStart", "PostToolUse"))
    old.run("sh", "-c", start, env={"CLAUDE_ENV_FILE": str(env_file)}, check=True)
    for _ in range(2):
        assert is_shrunk(old.run("bash", "-c", f"{env_file.read_text()}\neval 'git status'").stdout)
    event = {"hook_event_name": "PostToolUse", "tool_name": "Glob", "tool_input": {}}
    reply = old.run("sh", "-c", after, input=json.dumps({**event, "tool_response": {"filenames": PATHS}}))
    shown = json.loads(reply.stdout)["hookSpecificOutput"]["updatedToolOutput"]["filenames"]
    assert "module_29.py" in "".join(shown) and len(shown) < len(PATHS)


def test_copilots_hook_line(old):
    (after,) = hook_commands(old.home / ".copilot/hooks/shrink.json", "postToolUse")
    text = old.run("git", "status").stdout + "<shellId: 0 completed with exit code 0>"
    result = {"resultType": "success", "textResultForLlm": text}
    event = {"toolName": "bash", "toolArgs": {"command": "git status"}, "toolResult": result}
    reply = json.loads(old.run("bash", "-c", after, input=json.dumps(event)).stdout)
    assert is_shrunk(reply["modifiedResult"]["textResultForLlm"])


def test_what_opencodes_plugin_asks(old):
    event = {"input": {"tool": "glob"}, "output": {"output": "\n".join(PATHS)}}
    shown = json.loads(launch(old, "hook", "opencode", event=event))["output"]
    assert "module_29.py" in shown and len(shown) < len("\n".join(PATHS))


def test_what_pis_extension_asks(old):
    assert launch(old, "--version", event="").startswith("shrink ")
    setup = {"type": "setup", "title": "pi", "argv": ["node", "pi"]}
    assert json.loads(launch(old, "hook", "pi", event=setup))["rewrite"] is True
    line = launch(old, "rewrite", "--host", "pi", "-", event="git status")
    assert shlex.split(line)[-2:] == ["git", "status"]
    assert is_shrunk(old.run("bash", "-c", line).stdout)
    content = [{"type": "text", "text": old.run("git", "status").stdout}]
    result = {
        "type": "tool_result",
        "toolName": "bash",
        "input": {"command": "git status"},
        "content": content,
    }
    assert is_shrunk(json.loads(launch(old, "hook", "pi", event=result))["content"][0]["text"])


def left_by_shrink(box):
    kept = (box.state, box.home / ".cache", box.home / ".config/shrink", box.project / ".git")
    files = [path for top in (box.home, box.project) for path in top.rglob("*") if path.is_file()]
    return {
        str(path.relative_to(box.root)): path.read_text()
        for path in files
        if not any(map(path.is_relative_to, kept))
        and path.name not in ("app.py", "notes.txt", ".shrink.toml")
    }


@pytest.mark.parametrize("reinstalled", [False, True])
def test_uninstalling_from_the_old_record_gives_the_users_files_back(old, reinstalled):
    if reinstalled:
        hosts = json.loads((old.root / SUPPORT / "installed.json").read_text())["hosts"]
        old.shrink("install", *(each["host"] for each in hosts if each["scope"] == "user"), check=True)
    old.shrink("uninstall", "--project", check=True)
    old.shrink("uninstall", check=True)
    assert left_by_shrink(old) == OWN_FILES


def test_memory_keeps_its_calls_and_vouches_for_no_text(box):
    restore(box, DATA / "0.2.0.json")
    (path,) = box.state.glob("memory/*")
    ((*_, (_command, words, units)),) = memory._parsed(path.read_bytes())
    assert words and not units
