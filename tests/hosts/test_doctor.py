"""`shrink doctor` finds what stops a route, names the fix, and makes the fixes that are shrink's own."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from shrink.setup import doctor
from shrink.setup.hosts import HOSTS
from tests.hosts.helpers import HINT, separate_copy, shrink, tree, trust_this_copy
from tests.sandbox import Sandbox

pytestmark = pytest.mark.slow

SUPPORT = ".local/share/shrink"


def states(*arguments, status=0):
    report = json.loads(shrink("doctor", "--json", *arguments, status=status))
    assert (report["version"], report["ok"]) == (1, not status)
    return {each["host"]: each["state"] for each in report["hosts"]}


def test_every_route_is_probed_and_the_probes_leave_no_trace(machine, monkeypatch):
    assert "No agent was found" in shrink("doctor")
    monkeypatch.setenv("SHELL", "zsh")
    shrink("install", *HOSTS)
    monkeypatch.setenv("SHRINK_READER", "1")  # as when an agent runs doctor
    assert states() == dict.fromkeys(HOSTS, "working")
    assert [path.name for path in machine.state.rglob("*") if path.is_file()] == ["changes.jsonl"]
    for name in ("launch", "functions.bash", "functions.zsh", "functions.fish"):
        machine.write(machine.home / SUPPORT / name, "")
    assert states(status=1) == dict.fromkeys(HOSTS, "not working")
    assert states("--fix") == dict.fromkeys(HOSTS, "working")


def test_cursors_bash_reads_no_start_up_file_and_doctor_says_so(machine, monkeypatch):
    shrink("install", "cursor")
    assert "Cursor's bash reads no start-up file" in shrink("doctor", status=1)
    monkeypatch.setenv("BASH_ENV", str(machine.home / SUPPORT / "env.sh"))
    assert states() == {"cursor": "working"}


def test_use_memory_and_an_untested_version_are_reported(machine):
    machine.program("codex", "echo codex-cli 9.1.0")
    machine.policy("memory.output = true")
    shrink("install", "codex", "gemini")
    machine.program("make", "true")
    machine.shrink("run", "--host", "codex", "--", "make")
    report = shrink("doctor")
    assert re.search(r"codex .*\n  last used .*; memory is on for output", report)
    assert re.search(r"gemini .*\n  installed, but never used; memory is off, since", report)
    assert "version 9.1.0, outside the tested range" in report


def test_a_start_up_file_that_never_reaches_the_line_fails_the_probe(machine):
    machine.write(machine.home / ".bashrc", "return\n")
    shrink("install", "bash")
    assert "stayed raw through `bash -i -c`" in shrink("doctor", status=1)


def test_a_project_installation_needs_shrink_on_the_path(machine):
    shrink("install", "pi", "--project")
    assert states() == {"pi": "working"}
    (machine.bin / "shrink").unlink()
    report = shrink("doctor", status=1)
    assert "look for shrink on the PATH" in report
    assert "not found" in report


def test_the_probe_uses_a_command_that_the_policy_wraps(machine, monkeypatch):
    machine.policy('[commands]\nexclude = ["git"]\n')
    shrink("install", "claude")
    assert states() == {"claude": "working"}
    monkeypatch.setenv("SHRINK_DISABLED", "1")
    assert states() == {"claude": "not probed"}
    assert "SHRINK_DISABLED is set" in shrink("doctor")


def test_a_function_of_the_users_own_is_no_fault_of_the_route(machine):
    machine.write(machine.home / ".bashrc", 'git() { command git "$@"; }\n')
    shrink("install", "bash")
    assert "it wins, so git stays raw" in shrink("doctor")


@pytest.mark.parametrize(
    ("host", "path", "content", "said"),
    [
        ("claude", "project/.claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks"),
        (
            "claude",
            "system/etc/claude-code/managed-settings.json",
            '{"allowManagedHooksOnly": true}',
            "--system",
        ),
        ("claude", "home/.claude/settings.json", '{"a": 1, /* mine */}', "strict JSON"),
        (
            "codex",
            "home/.codex/config.toml",
            '[shell_environment_policy]\ninclude_only = ["PATH"]',
            "drops BASH_ENV",
        ),
        (
            "codex",
            "project/.codex/config.toml",
            'shell_environment_policy.set.BASH_ENV = "x"',
            "its own BASH_ENV",
        ),
        ("gemini", "project/.env", "A=1", "Gemini reads this file"),
        ("copilot", "home/.copilot/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("opencode", "project/opencode.jsonc", '{"shell": "/bin/dash"} // mine', "shell is dash"),
        ("vibe", "home/.vibe/config.toml", '[tools.bash]\nshell = "/bin/sh"', "tools.bash.shell"),
    ],
)
def test_a_setting_that_ignores_shrink_is_reported_with_its_file(
    machine, monkeypatch, host, path, content, said
):
    monkeypatch.setattr("sys.platform", "linux")
    file = machine.write(machine.root / path, content)
    for report in (shrink("install", host), shrink("doctor", status=1)):
        assert f"{host}: {file}: " in report
        assert said in report
        assert "\n  fix: " in report


def test_gemini_may_be_told_to_pass_over_a_projects_env_file(machine):
    machine.write(".env", "A=1")
    machine.write(machine.home / ".gemini/settings.json", '{"advanced": {"ignoreLocalEnv": true}}')
    shrink("install", "gemini")
    assert states() == {"gemini": "working"}


def test_fix_heals_shrinks_entries_and_keeps_the_users(machine):
    shrink("install", "bash", "claude", "codex", "gemini")
    good = tree(machine.home)
    settings, bashrc = machine.home / ".claude/settings.json", machine.home / ".bashrc"
    settings.write_text(settings.read_text().replace("claude.sh", "old.sh").replace("{", '{"mine": 1,', 1))
    bashrc.write_text(bashrc.read_text().replace("~/.local", "/old") + "mine=1\n")
    (machine.home / ".codex/config.toml").write_text('model = "m"\n')
    machine.write(machine.home / ".gemini/.env", "KEY=1\n")  # now hides the file that shrink chose
    report = shrink("doctor", status=1)
    assert f"{settings}: shrink's entry is out of date" in report
    assert report.count("shrink's entry is missing") == 2
    assert "No problems found" in shrink("doctor", "--fix")
    assert json.loads(settings.read_text()) == {"mine": 1, **json.loads(good[".claude/settings.json"][0])}
    assert bashrc.read_bytes() == good[".bashrc"][0] + b"mine=1\n"
    shrink("uninstall")
    assert (machine.home / ".codex/config.toml").read_text() == 'model = "m"\n'
    assert (machine.home / ".gemini/.env").read_text() == "KEY=1\n"
    assert not (machine.home / ".env").exists()


def test_with_no_agent_nothing_claims_to_work_and_the_two_variables_given_do(machine):
    machine.repository()
    for verb in ("install", "status", "doctor"):
        said = shrink(verb)
        assert "No agent was found" in said
        assert not re.search("working|is on|will be smaller|No problems", said)
        (variables,) = re.findall(r"SHRINK_AGENT=\S+ BASH_ENV=\S+", said)
    assert json.loads(shrink("status", "--json"))["on"] is False
    shown = machine.run("sh", "-c", f"{variables} bash -c 'git status'; exit").stdout
    assert "notes.txt" in shown and HINT not in shown
    assert "is on here" in shrink("status")
    assert states() == {"bash": "working"}


def test_an_agent_that_was_left_out_is_named(machine):
    (machine.home / ".claude").mkdir()
    for said in (shrink("install", "bash"), shrink("status"), shrink("doctor")):
        assert "Run `shrink install claude`" in said


def test_a_project_file_that_has_lost_its_trust_is_named_with_the_command(machine):
    shrink("install", "claude")
    path = machine.write(".shrink.toml", 'rules.mine = { commands = "mine", filter = "general" }\n')
    machine.shrink("policy", "trust", input="y\n", check=True)
    assert "is on here" in shrink("status") and "No problems" in shrink("doctor")
    path.write_text(path.read_text() + "# a comment\n")
    for said in (shrink("status"), shrink("doctor", status=1)):
        assert f"{path}: it is not trusted" in said and "`shrink policy trust`" in said
        assert "is on here" not in said


def test_a_switched_off_shrink_promises_nothing(machine):
    shrink("off")
    assert "will be smaller" not in shrink("install", "claude")
    assert "nothing is being filtered" in shrink("doctor")


def test_the_probe_clears_a_high_floor(machine):
    machine.policy("limits.min_bytes = 5000\ncommands.exclude = ['git status']")
    shrink("install", "claude", "copilot")
    assert states() == {"claude": "working", "copilot": "working"}


@pytest.mark.parametrize("scope", [[], ["--project"]])
def test_hooks_that_the_policy_no_longer_wants_are_reported_and_removed(machine, scope):
    path = (machine.project if scope else machine.home) / ".claude/settings.json"
    shrink("install", "claude", *scope)
    without = path.read_text()
    machine.policy("memory.output = true")
    assert doctor.needs_fix()
    shrink("doctor", "--fix")
    assert "PreCompact" in path.read_text() and not doctor.needs_fix()
    machine.policy("")
    (machine.home / SUPPORT / "installed.json").unlink()  # as for a colleague's commit
    assert doctor.needs_fix()
    shrink("doctor", "--fix")
    assert json.loads(path.read_text()) == json.loads(without)


def test_a_store_that_cannot_be_written_and_a_broken_policy_are_findings(machine):
    machine.write(machine.state, "a file")
    machine.policy("levle = 1")
    report = shrink("doctor", status=1)
    assert f"{machine.state}: the store cannot be written" in report
    assert "levle" in report


def test_shrink_upgraded_moved_and_deleted(tmp_path):
    box = Sandbox(tmp_path)
    box.repository()
    box.env["XDG_DATA_HOME"] = str(tmp_path / "the `dâta` $folder")
    first, second = tmp_path / 'it\'s "hére" $1', tmp_path / "elsewhere"
    copy = separate_copy(first)
    box.run(*copy, "install", "zsh", "gemini", "copilot", "fish", check=True)
    package = copy[1].with_name("shrink")
    assert len(list(package.rglob("*.pyc"))) == len(list(package.rglob("*.py")))
    assert box.run(*copy, "doctor").stdout.count("working") == 4

    def status():
        done = box.run("zsh", "-c", "git status", env={"CURSOR_AGENT": "1"})
        assert (done.returncode, done.stderr, "notes.txt" in done.stdout) == (0, "", True)
        return "raw" if HINT in done.stdout else "shrunk"

    with (package / "__init__.py").open("a") as file:
        file.write('__version__ = "99.0"\n')
    assert status() == "shrunk"
    assert "and this is 99.0" in box.run(*copy, "doctor").stdout
    first.rename(second)
    copy = [second / path.relative_to(first) for path in copy]
    assert status() == "raw"
    assert f"stale path: {first}" in box.run(*copy, "doctor").stdout
    box.run(*copy, "doctor", "--fix", check=True)
    assert status() == "shrunk"
    shutil.rmtree(second)
    assert status() == "raw"
    hook = json.loads((box.home / ".copilot/hooks/shrink.json").read_text())["hooks"]["postToolUse"][0]
    done = box.run("bash", "-c", hook["bash"], input="{}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


SYSTEM_SCRIPT = """set -eu
mount -t overlay overlay -o "lowerdir=/etc,upperdir=$1/upper,workdir=$1/work" /etc || exit 77
sum() { find /etc/ -type f -readable -size -99 -exec cksum {} + | sort; }
before=$(sum)
umask 077
shrink install --system bash zsh fish claude codex copilot gemini vscode
find /etc/shrink /etc/claude-code /etc/codex ! -perm -004 ! -path '*/backups*' | sed 's/^/closed: /'
shrink doctor
CURSOR_AGENT=1 zsh -c 'git status'
shrink uninstall --system
[ "$before" = "$(sum)" ] && [ ! -e /etc/shrink/hosts ]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_the_system_scope_in_a_private_etc(box):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    box.repository()
    trust_this_copy(box)
    (box.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    layers = f"mount -t tmpfs none {box.tmp} && mkdir {box.tmp}/upper {box.tmp}/work || exit 77\n"
    done = box.run("unshare", "--mount", "sh", "-c", layers + SYSTEM_SCRIPT, "sh", box.tmp)
    if done.returncode == 77:
        pytest.skip("needs overlay mounts")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("(system): working") == 8
    assert "notes.txt" in done.stdout
    assert HINT not in done.stdout
    assert "closed: " not in done.stdout
    assert not (box.home / SUPPORT).exists()
