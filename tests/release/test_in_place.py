"""Upgrading a real installation of each earlier release, while its shells are open."""

import json
import subprocess

import pytest

import shrink
from tests import wheels
from tests.hosts.helpers import HINT
from tests.sandbox import REPO


def ask(shell, line):
    shell.stdin.write(f"{line}; echo '<end>'\n")
    shell.stdin.flush()
    return "".join(iter(shell.stdout.readline, "<end>\n"))


@pytest.mark.slow
@pytest.mark.parametrize("release", ["a5c402b", "960a42d"])
def test_open_shells_and_all_that_was_stored_and_installed_still_work(box, release):
    if box.run(
        "git", "-C", REPO, "-c", "safe.directory=*", "archive", release, "-o", box.root / "old.tar"
    ).returncode:
        pytest.skip("needs the repository's history")
    (box.root / "old").mkdir()
    box.run("tar", "-xf", "../old.tar", cwd=box.root / "old", check=True)
    box.repository()
    wheels.install(box, "pip", box.root / "old", box.root / "venv")
    box.policy("commands.exclude = ['git diff']")
    box.shrink("install", "bash", "zsh", "claude", "codex", "copilot", "pi", check=True)
    load = f". {box.home}/.local/share/shrink/claude.sh"
    shells = [box.start(name, stdin=subprocess.PIPE, text=True) for name in ("bash", "zsh")]
    try:
        before = [ask(shell, f"{load}; git status") for shell in shells]
        wheels.installer(box, box.root / "venv/bin/pip", "install", wheels.build_wheel(box))
        assert shrink.__version__ in box.shrink("--version").stdout
        assert HINT in box.shrink("recall").stdout
        assert [ask(shell, "git status") for shell in shells] == before
        assert "doctor --fix" in box.shrink("doctor").stdout
        box.shrink("doctor", "--fix", check=True)
        assert [ask(shell, "git status") for shell in shells] == before
        assert all("diff --git" in ask(shell, "git diff") for shell in shells)
    finally:
        for shell in shells:
            shell.communicate()
    assert HINT not in before[0] and "notes.txt" in before[0]
    assert json.loads(box.shrink("gain", "--json").stdout)["total"]["runs"] == 6
    box.shrink("uninstall", check=True)
    assert not (box.home / ".local/share/shrink").exists()
