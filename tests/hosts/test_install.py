"""`shrink install` and `shrink uninstall`, on real files."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from shrink import changelog
from shrink.setup import status
from shrink.setup.hosts import HOSTS
from tests.hosts.helpers import shrink, tree

OWN_FILES = {
    ".bashrc": "case $- in *i*) ;; *) return ;; esac\nalias ll='ls -l'",
    ".zshenv": b"export NAME=caf\xe9\n",
    ".zshrc": "",
    ".env": "GEMINI_API_KEY=not-a-real-key\n",
    ".vibe/.env": "KEY='not-a-real-key'",
    ".claude/settings.json": (
        '{\n\t"theme": "dark",\n\t"hooks": {"SessionStart": [{"hooks": [{"command": "x"}]}]}\n}'
    ),
    ".codex/config.toml": '# mine\n[shell_environment_policy]\nset = {MINE="1"}\n',
}


def furnish(box):
    for name, content in OWN_FILES.items():
        box.write(box.home / name, content).chmod(0o640)
    return tree(box.home)


def installed():
    return {each.host: each.unmodified for each in status.installed()}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("furnished", [False, True])
def test_installing_twice_changes_nothing_and_uninstalling_restores_every_byte(machine, host, furnished):
    before = furnish(machine) if furnished else tree(machine.home)
    said = shrink("install", host)
    once = tree(machine.home)
    changed = [name for name in once if once[name] != before.get(name) and once[name][0] is not None]
    assert all(name in said for name in changed if not name.startswith(".local/share/shrink"))
    assert all(once[name][1] == mode for name, (_, mode) in before.items())
    assert installed() == {host: True}
    assert shrink("install", host).startswith(f"{host}: already set up\n")
    assert tree(machine.home) == once
    shrink("uninstall", host)
    assert tree(machine.home) == before
    assert "Nothing to remove" in shrink("uninstall")
    assert tree(machine.home) == before


def test_hosts_go_one_at_a_time_and_leave_the_others_whole(machine):
    before = furnish(machine)
    shrink("install", *HOSTS)
    names = list(HOSTS)
    while names:
        shrink("uninstall", names.pop(len(names) // 2))
        assert installed() == dict.fromkeys(names, True)
    assert tree(machine.home) == before


@pytest.mark.parametrize("record", ["kept", "lost", "damaged"])
def test_edits_made_since_are_kept(machine, record):
    furnish(machine)
    shrink("install", "bash", "claude", "codex", "gemini")
    later = {
        ".bashrc": ("alias ll", "export A=1\nalias ll"),
        ".claude/settings.json": ('"dark"', '"light", "model": "m"'),
        ".codex/config.toml": ("# mine", 'model = "m"'),
        ".env": ("not-a-real-key", "another"),
    }
    for name, (old, new) in later.items():
        machine.write(machine.home / name, (machine.home / name).read_text().replace(old, new))
    if record == "lost":
        shutil.rmtree(machine.home / ".local/share/shrink")
    elif record == "damaged":
        machine.write(machine.home / ".local/share/shrink/installed.json", '{"version": 1, "hosts": [3]}')
    shrink("uninstall")
    for name, (old, new) in later.items():
        assert (machine.home / name).read_text().rstrip() == OWN_FILES[name].replace(old, new).rstrip()


@pytest.mark.parametrize("unknown", [('"GuardLine"', '"LaterEdit"'), ('"by_hand"', '"later_field"')])
def test_a_record_with_an_unknown_edit_is_refused_and_kept(machine, unknown):
    shrink("install", "bash", "claude")
    record = machine.home / ".local/share/shrink/installed.json"
    record.write_text(record.read_text().replace(*unknown))
    before = tree(machine.home)
    for arguments in (["install", "pi"], ["uninstall"], ["doctor", "--fix"]):
        assert "that this shrink does not know" in shrink(*arguments, status=1)
    assert tree(machine.home) == before


def holders(box, word):
    return {
        path.name for path in box.root.rglob("*") if path.is_file() and word.encode() in path.read_bytes()
    }


def test_nothing_of_an_edited_file_is_kept(machine):
    for name in OWN_FILES:
        text = {".json": '{"env": {"A": "WORD"}, "b": ["WORD"]}', ".toml": '[a.b]\nc = "WORD"\nd = ["WORD"]'}
        machine.write(machine.home / name, text.get(Path(name).suffix, "A=WORD"))
    before = holders(machine, "WORD")
    shrink("install", *HOSTS)
    assert holders(machine, "WORD") == before


def test_an_earlier_releases_copy_is_replaced_and_still_restores_the_file(machine):
    before = furnish(machine)
    shrink("install", "bash")
    (outline,) = (machine.home / ".local/share/shrink/backups").iterdir()
    outline.rename(outline.with_name(f"{outline.stem}-.bashrc")).write_text(OWN_FILES[".bashrc"])
    shrink("install", "bash")
    assert holders(machine, "alias ll") == {".bashrc"}
    shrink("uninstall")
    assert tree(machine.home) == before


def test_a_change_of_white_space_is_an_edit_too(machine):
    path = machine.write(machine.home / ".bashrc", "A= b\n")
    shrink("install", "bash")
    path.write_text(path.read_text().replace("A= b", "A=b"))
    shrink("uninstall")
    assert path.read_text() == "A=b\n"


def test_the_last_uninstall_says_how_to_leave_no_trace(machine):
    machine.policy("")
    shrink("install", "claude")
    machine.shrink("run", "--", "git", "status")
    machine.run("sh", "-c", shrink("uninstall").splitlines()[-1], check=True)
    assert not list(machine.home.rglob("*shrink*"))


def test_a_dry_run_prints_a_diff_without_neighbouring_keys_and_changes_nothing(machine):
    before = furnish(machine)
    said = shrink("install", "gemini", "copilot", "--dry-run")
    assert f"--- {machine.home}/.env\n+++ {machine.home}/.env\n@@ -1,0 +2 @@\n+BASH_ENV=" in said
    assert "not-a-real-key" not in said
    assert tree(machine.home) == before
    shrink("install", "gemini")
    before = tree(machine.home)
    assert "\n-BASH_ENV=" in shrink("uninstall", "--dry-run")
    assert tree(machine.home) == before


def test_links_into_a_dotfiles_repository_stay_links(machine):
    machine.write(machine.home / "dotfiles/rc", "mine\n")
    (machine.home / ".claude").mkdir()
    for name, target in {".bashrc": "dotfiles/rc", ".zshenv": "dotfiles/rc"}.items():
        (machine.home / name).symlink_to(target)
    (machine.home / ".claude/settings.json").symlink_to(
        machine.write(machine.home / "dotfiles/s.json", "{ }")
    )
    before = tree(machine.home)
    shrink("install", "codex", "bash", "claude")
    assert installed() == {"bash": True, "claude": True, "codex": True}
    assert "SessionStart" in (machine.home / "dotfiles/s.json").read_text()
    shrink("uninstall")
    assert tree(machine.home) == before


@pytest.mark.parametrize(
    ("host", "name", "content", "mode", "cause", "snippet"),
    [
        ("claude", ".claude/settings.json", '{"a": ', 0o644, "not valid JSON (line 1", '"SessionStart"'),
        ("claude", ".claude/settings.json", "{}", 0o444, "read-only", '"PostToolUse"'),
        ("codex", ".codex/config.toml", "[a", 0o644, "not valid TOML", "[shell_environment_policy.set]"),
        ("bash", ".bashrc", "mine\n", 0o444, "read-only", "guard.sh rc bash"),
        (
            "opencode",
            ".config/opencode/plugins/shrink.js",
            "theirs",
            0o644,
            "not written by shrink",
            "shell.env",
        ),
        ("vibe", ".vibe/.env", None, 0o600, "not a regular file", "SHRINK_AGENT=vibe"),
        ("copilot", ".copilot", "a file", 0o644, "is not a folder", "postToolUse"),
    ],
)
def test_a_file_that_cannot_be_changed_is_left_alone(machine, host, name, content, mode, cause, snippet):
    path = machine.write(machine.home / name, content or "")
    if content is None:
        path.unlink()
        os.mkfifo(path)
    path.chmod(mode)
    before = tree(machine.home)
    said = shrink("install", host, "pi", status=1)
    assert cause in said
    assert snippet in said
    assert tree(machine.home)[name] == before[name]
    assert installed() == {host: False, "pi": True}
    shrink("uninstall")
    assert tree(machine.home) == before


@pytest.mark.parametrize("host", ["bash", "codex"])
def test_uninstall_names_only_the_hosts_that_were_installed(machine, host):
    shrink("install", host)
    assert {line.partition(":")[0] for line in shrink("uninstall", *HOSTS).splitlines()} == {host}
    assert [entry["hosts"] for entry in changelog.read()] == [[host], [host]]


def test_uninstall_reports_a_file_that_has_become_unreadable_and_finishes_later(machine):
    before = furnish(machine)
    shrink("install", "claude")
    path = machine.home / ".claude/settings.json"
    good = path.read_text()
    path.write_text(good + "}")
    assert "remove this by hand" in shrink("uninstall", status=1)
    path.write_text(good)
    shrink("uninstall")
    assert tree(machine.home) == before


KILLER = """
import os, sys
left = int(sys.argv.pop(1))
def watch(event, details):
    global left
    if event in ("os.rename", "os.remove") and ".cache" not in str(details[0]) and (left := left - 1) < 0:
        os._exit(9)
from shrink.cli.app import app
import shrink.cli.install, shrink.cli.uninstall
while sys.stdin.readline():
    if not (child := os.fork()):
        sys.addaudithook(watch)
        sys.stdout = open(os.devnull, "w")
        try: app()
        finally: os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    left += 1
"""


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_being_killed_at_any_write_leaves_whole_files_and_can_be_undone(machine, verb):
    hosts = ["claude", "codex"]
    before = furnish(machine)
    shrink("install", *hosts)
    after = tree(machine.home)
    shrink("uninstall")
    argv = [sys.executable, "-c", KILLER, 0, verb, *hosts]
    outcomes = []
    with machine.start(*argv, stdin=subprocess.PIPE, text=True, bufsize=1) as killer:
        while "0" not in outcomes:
            if verb == "uninstall":
                shrink("install", *hosts)
            killer.stdin.write("\n")
            outcomes.append(killer.stdout.readline().strip())
            assert outcomes[-1] in ("0", "9")
            assert all(tree(machine.home)[name] in (before[name], after[name]) for name in OWN_FILES)
            if len(outcomes) % 2:
                shrink("install", *hosts)
                assert installed() == dict.fromkeys(hosts, True)
            shrink("uninstall")
            assert tree(machine.home) == before, len(outcomes)
    assert len(outcomes) > 10


def test_with_no_names_it_sets_up_what_it_finds(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    assert "no shell or agent was found" in shrink("install", status=1)
    monkeypatch.setenv("SHELL", "/bin/zsh")
    machine.program("codex", "")
    (machine.home / ".claude").mkdir()
    shrink("install")
    assert list(installed()) == ["zsh", "claude", "codex"]


@pytest.mark.parametrize(
    "arguments", [["emacs"], ["bash", "--project"], ["gemini", "--project"], ["--project", "--system"]]
)
def test_misuse_changes_nothing(machine, arguments):
    before = tree(machine.root)
    shrink("install", *arguments, status=2)
    assert tree(machine.root) == before


def test_a_broken_policy_stops_install_but_not_uninstall(machine):
    shrink("install", "bash")
    machine.policy("levle = 1")
    assert "levle" in shrink("install", "zsh", status=1)
    shrink("uninstall")
    assert not any((machine.home / name).exists() for name in (".bashrc", ".zshrc"))


def test_a_folder_that_a_variable_moved_is_cleaned_without_the_variable(machine, monkeypatch):
    before = tree(machine.home)
    monkeypatch.setenv("CODEX_HOME", str(machine.home / "work/codex"))
    shrink("install", "codex")
    assert (machine.home / "work/codex/config.toml").exists()
    monkeypatch.delenv("CODEX_HOME")
    shrink("uninstall")
    assert tree(machine.home) == before


def test_an_empty_git_folder_above_is_no_project(machine):
    (machine.root / ".git").mkdir()
    shrink("install", "claude", "--project")
    assert (machine.project / ".claude/settings.json").exists()


def test_a_projects_files_name_nothing_of_this_machine(machine, monkeypatch):
    machine.repository()
    machine.write("sub/file", "")
    monkeypatch.chdir("sub")
    before = tree(machine.project), tree(machine.home)
    shrink("install", "claude", "copilot", "opencode", "pi", "--project")
    new = [
        content for name, (content, _) in tree(machine.project).items() if content and name not in before[0]
    ]
    assert len(new) == 4
    assert not any(os.fsencode(path) in b"".join(new) for path in (machine.root, sys.prefix))
    assert "still set up in the project scope" in shrink("uninstall")
    shrink("uninstall", "--project")
    assert (tree(machine.project), tree(machine.home)) == before


@pytest.mark.parametrize(
    ("existing", "edited"), [([], ".env"), ([".env"], ".env"), ([".env", ".gemini/.env"], ".gemini/.env")]
)
def test_gemini_keeps_reading_the_file_that_it_read_before(machine, existing, edited):
    for name in existing:
        machine.write(machine.home / name, "KEY=1\n")
    shrink("install", "gemini")
    found = {
        name: (machine.home / name).read_text() for name in tree(machine.home) if Path(name).name == ".env"
    }
    assert set(found) == {*existing, edited}
    assert [name for name in found if "BASH_ENV" in found[name]] == [edited]


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("codex", ".codex/config.toml", '[shell_environment_policy.set]\nBASH_ENV = "$HOME/mine.sh"\n'),
        ("gemini", ".env", "BASH_ENV=~/mine.sh\n"),
        ("vibe", ".vibe/.env", "export BASH_ENV='${HOME}/mine.sh'\n"),
    ],
)
def test_a_bash_env_in_the_settings_is_kept_and_leads_to_shrink(machine, host, name, content):
    machine.write(machine.home / name, content)
    machine.write(machine.home / "mine.sh", "MINE=1\n")
    before = tree(machine.home)
    shrink("install", host)
    text = (machine.home / name).read_text()
    assert text.startswith(content)
    assert text.count("BASH_ENV") == 1
    assert f"{host} (user): working" in shrink("doctor")
    shrink("uninstall")
    assert tree(machine.home) == before


def test_a_bash_env_outside_the_home_folder_is_for_its_owner_to_edit(machine, monkeypatch):
    shrink("install", "codex")
    theirs = machine.write(machine.root / "modules/init.sh", "MODULES=1\n")
    monkeypatch.setenv("BASH_ENV", str(theirs))
    line = shrink("install", "codex", status=1).partition("by hand:\n")[2].splitlines()[0]
    assert theirs.read_text() == "MODULES=1\n"
    settings = tomllib.loads((machine.home / ".codex/config.toml").read_text())
    assert settings == {"shell_environment_policy": {"set": {"SHRINK_AGENT": "codex"}}}
    theirs.write_text(f"{line}\nMODULES=1\n")
    assert "codex (user): working" in shrink("doctor")


def test_a_command_prefix_is_kept(machine):
    settings = {"env": {"CLAUDE_CODE_SHELL_PREFIX": "/opt/wrapper"}}
    path = machine.write(machine.home / ".claude/settings.json", json.dumps(settings))
    shrink("install", "claude")
    assert json.loads(path.read_text())["env"] == settings["env"]
    assert "command prefix `/opt/wrapper`" in shrink("doctor")
