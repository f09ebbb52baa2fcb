"""What the model receives from each real client once `shrink install` has run."""

import json
import re
import shutil
import sys

import pytest

from tests import cases
from tests.agents.clients import drive, host_of
from tests.hosts.helpers import HINT, separate_copy
from tests.sandbox import Sandbox

pytestmark = pytest.mark.agents

CLIENTS = ["claude", "cline", "codex", "copilot", "droid", "gemini", "opencode", "opencode2", "qwen", "vibe"]
SANDBOXED = {"sandbox": {"enabled": True, "allowUnsandboxedCommands": False}}
SANDBOX = ["--settings", json.dumps({**SANDBOXED, "permissions": {"allow": ["Bash"]}})]
# Test folders are in /tmp, which Codex would leave open.
CLOSED_TMP = ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"]
ZSH = {"env": {"SHELL": shutil.which("zsh")}}
SET_UPS = {
    **{client: (client, {}) for client in CLIENTS},
    "claude-zsh": ("claude", ZSH),
    "claude-sandbox": ("claude", {"arguments": SANDBOX}),
    "codex": ("codex", {"arguments": CLOSED_TMP}),
    "codex-direct": ("codex-direct", {"arguments": CLOSED_TMP}),
    "codex-zsh": ("codex", {"arguments": CLOSED_TMP, **ZSH}),
    "codex-no-sandbox": ("codex", {"mode": "danger-full-access"}),
    "opencode-zsh": ("opencode", ZSH),
}
# No `cd`: Claude Code keeps the new folder for later calls.
SHRUNK = ["git status", "mkdir -p sub && git status", "mkdir -p sub\ngit status", "git status 2>&1"]
SHRUNK += ["git status 2>/dev/null", "git status 2>&1 | tail -n 30", "git status | sed -n '1,30p'"]
RAW = [
    "git status | cat",
    "git status > kept.tmp; cat kept.tmp",
    'seen=$(git status); echo "$seen"',
    "SHRINK_DISABLED=1 git status",
    "bash -c 'git status' > kept.tmp; cat kept.tmp",
    "bash -lc 'git status' > kept.tmp; cat kept.tmp",
    "zsh -c 'git status' > kept.tmp; cat kept.tmp",
    "python3 capture.py",
]
CAPTURE = """import subprocess
print(subprocess.run(["bash", "-c", "git status"], capture_output=True, text=True).stdout)
"""
BASH_TOOL = '{"bash": {"shell": "/bin/bash"}}'
FAILING = cases.load("pytest/mixed")  # under the size at which Copilot gives hooks only a preview


def prepared(box):
    box.repository()
    box.write("capture.py", CAPTURE)
    box.write(".git/info/exclude", "*.tmp\n")
    (box.bin / "python3").symlink_to(sys.executable)
    box.replay("pytest", FAILING.stdout, status=FAILING.status)
    box.write(box.home / ".bash_profile", f"PATH='{box.env['PATH']}'\n. ~/.bashrc\n")
    return box


def is_shrunk(text):
    assert "notes.txt" in text, text
    return HINT not in text.replace('\\"', '"')  # Vibe sends JSON


@pytest.mark.parametrize("set_up", SET_UPS)
def test_only_what_the_model_reads_is_shrunk_and_it_can_be_recalled(tmp_path_factory, set_up):
    box = Sandbox(tmp_path_factory.mktemp("r"))  # short, since Claude Code's sandbox keeps sockets there
    client, options = SET_UPS[set_up]
    prepared(box).shrink("install", host_of(client), check=True)
    # Gemini refuses substitutions, with or without shrink.
    raw = [line for line in RAW if client != "gemini" or "$(" not in line]
    others = ["pytest", "pytest; echo status=$?", "touch ~/outside"]
    *statuses, failed, status, _ = drive(client, box, [*SHRUNK, *raw, *others], **options)
    assert dict(zip(SHRUNK + raw, map(is_shrunk, statuses), strict=True)) == {
        line: line in SHRUNK for line in SHRUNK + raw
    }
    assert "9 failed" in failed
    assert len(failed) < len(FAILING.stdout) / 2
    assert "status=1" in status
    assert (box.home / "outside").exists() == ("arguments" not in options), "the sandbox is not as intended"

    recall = re.search(r"shrink recall \w+", failed)[0]
    (original,) = drive(client, box, [f"{recall} | grep -c KeyError | sed s/^/count=/"], **options)
    assert f"count={sum(b'KeyError' in line for line in FAILING.stdout.splitlines())}" in original


@pytest.mark.parametrize("client", CLIENTS)
def test_commands_run_raw_and_quietly_once_shrink_is_deleted(tmp_path, client):
    # Gemini itself refuses to work in a folder with a double quote in its path.
    box = prepared(Sandbox(tmp_path / ("it's thé $place" if client == "gemini" else 'it\'s "thé" $place')))
    copy = separate_copy(box.root / "an 'odd' plâce")
    box.run(*copy, "install", host_of(client), check=True)
    (before,) = drive(client, box, ["git status"])
    assert is_shrunk(before)
    shutil.rmtree(box.root / "an 'odd' plâce")
    (after,) = drive(client, box, ["git status"])
    assert not is_shrunk(after)
    assert "shrink" not in after.replace(str(tmp_path), "")


@pytest.mark.parametrize("client", ["claude", "copilot", "opencode"])
def test_a_project_installation_serves_whoever_clones_it(box, client):
    prepared(box).shrink("install", host_of(client), "--project", check=True)
    if client != "opencode":  # its plugin needs the functions to be there
        shutil.rmtree(box.home / ".local/share/shrink")
    (status,) = drive(client, box, ["git status"], arguments=["--trust-folder"] * (client == "copilot"))
    assert is_shrunk(status)


@pytest.mark.parametrize("client", ["codex", "gemini", "opencode", "vibe"])
def test_a_bash_env_of_the_users_own_still_loads(box, client):
    own = {"BASH_ENV": str(prepared(box).write(box.home / "mine.sh", "export MINE=loaded\n"))}
    box.shrink("install", host_of(client), env=own, check=True)
    status, mine = drive(client, box, ["git status", "bash -c 'echo is-$MINE'"], env=own)
    assert is_shrunk(status)
    assert "is-loaded" in mine


def test_gemini_still_reads_a_home_env_file_written_before_or_after(box):
    prepared(box).write(box.home / ".env", "EARLY=one")
    box.shrink("install", "gemini", check=True)
    with (box.home / ".env").open("a") as file:
        file.write("LATE=two\n")
    status, values = drive("gemini", box, ["git status", "echo $EARLY-$LATE"])
    assert is_shrunk(status)
    assert "one-two" in values


def test_vibe_without_zsh(box):
    prepared(box).shrink("install", "vibe", check=True)
    status, shell = drive("vibe", box, ["git status", "echo v$BASH_VERSION"], env={"VIBE_TOOLS": BASH_TOOL})
    assert re.search(r"v\d", shell)
    assert is_shrunk(status)


def test_codex_under_plain_sh_never_shrinks_into_a_file(box):
    prepared(box).shrink("install", "codex", check=True)
    lines = ["bash -c 'git status' > a.tmp; true", "exec bash -c 'git status' > b.tmp", "python3 capture.py"]
    calls = [("exec_command", {"cmd": line, "shell": "/bin/sh", "login": False}) for line in lines]
    on_a_terminal = ("exec_command", {"cmd": "git status", "tty": True, "yield_time_ms": 30000})
    *_, captured, terminal = drive("codex-direct", box, [*calls, on_a_terminal])
    written = [(box.project / name).read_text() for name in ("a.tmp", "b.tmp")]
    assert [is_shrunk(text) for text in (*written, captured, terminal)] == [False, False, False, True]


@pytest.mark.parametrize("options", [{}, ZSH], ids=["bash", "zsh"])
def test_claudes_own_grep_and_find_still_choose_the_results(box, options):
    prepared(box).write(".gitignore", "ignored.txt\n")
    box.write("ignored.txt", "needle\n")
    for number in range(4):
        box.write(f"some/rather/long/folder/file{number}.txt", "a needle here\n" * 10)
    lines = ["grep -rn needle .", "grep -rn absent .", "find . -name 'file*.txt'"]
    plain = drive("claude", box, lines, **options)
    box.shrink("install", "claude", check=True)
    hits, none, found = drive("claude", box, lines, **options)
    assert "ignored.txt" not in plain[0] + hits
    assert hits.count("a needle here") == 40
    assert len(hits) < len(plain[0])
    assert none == plain[1]
    assert all(f"file{number}.txt" in found for number in range(4))


@pytest.mark.parametrize(
    ("client", "call"),
    [
        ("claude", ("Bash", {"command": "pytest", "timeout": 4000})),
        ("opencode", ("bash", {"command": "pytest", "description": "d", "timeout": 4000})),
        ("pi", ("bash", {"command": "pytest", "timeout": 4})),
        ("vibe", ("bash", {"command": "pytest", "timeout_seconds": 4})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_printed_before_a_time_out_reach_the_model(box, client, call):
    prepared(box).program(
        "pytest", "echo 'ERROR: the database refused us'; while sleep 0.2; do printf .; done"
    )
    box.shrink("install", client, check=True)
    (text,) = drive(client, box, [call], env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})
    assert "the database refused us" in text


def test_a_vibe_script_gets_raw_output(box):
    prepared(box).shrink("install", "vibe", check=True)
    source = 'async function main() { return await tools.file_system.bash({command: "git status"}); }'
    scripted, direct = drive("vibe", box, [("run_typescript", {"code": source}), "git status"])
    assert HINT in scripted.replace('\\"', '"') and HINT not in direct
