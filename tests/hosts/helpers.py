"""What the tests of installation share."""

import os
import shlex
import shutil
import stat
import sys
import sysconfig
import venv

import pytest
from click.testing import CliRunner

from shrink.cli.app import app
from shrink.policy import ownership
from shrink.setup import system
from tests.sandbox import REPO

HINT = '(use "git'  # in raw `git status`, and never in the shrunk one
RTK = REPO / ".tools/rtk/bin/rtk"
_RTK_FLAGS = {
    "claude": ["--auto-patch"],
    "codex": ["--codex"],
    "copilot": ["--copilot"],
    "cursor": ["--agent", "cursor", "--auto-patch"],
    "gemini": ["--gemini", "--auto-patch"],
    "opencode": ["--opencode", "--auto-patch"],
    "pi": ["--agent", "pi"],
    "vibe": ["--agent", "vibe", "--auto-patch"],
}


def shrink(*arguments, status=0):
    """Run a verb in this process, which the `inside` fixture has moved into a scratch home."""
    result = CliRunner().invoke(app, [str(word) for word in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def tree(folder):
    """Every file, link and folder, apart from the cache and the log of changes."""
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if name != ".local" and not name.startswith((".cache", ".local/state", ".git/")):
            content = path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[name] = (content, stat.S_IMODE(path.lstat().st_mode))
    return found


def as_administrator(monkeypatch):
    """Let this process set up a scratch system scope, whoever runs the tests and owns the checkout."""
    allowed = ownership.administrators() | {os.geteuid()}
    monkeypatch.setattr(ownership, "administrators", lambda: allowed)
    monkeypatch.setattr(system, "_ADMINISTRATORS_GROUPS", (0, os.getegid()))
    monkeypatch.setattr(system, "unsafe_copy", lambda: None)


def trust_this_copy(box):
    """Give the box a `shrink` that installs the system scope from the checkout, whoever owns that."""
    start = (
        "import shrink.setup.system as system, shrink_launch; "
        "system.unsafe_copy = lambda: None; raise SystemExit(shrink_launch.main())"
    )
    (box.bin / "shrink").unlink()
    box.program("shrink", f'exec {shlex.join([sys.executable, "-P", "-c", start])} "$@"')


def rtk_init(box, agent):
    """Set the real RTK up for an agent, in the scratch home."""
    if not RTK.exists():
        pytest.skip("RTK is not installed: run tests/install-rtk.sh")
    (box.bin / "rtk").unlink(missing_ok=True)
    (box.bin / "rtk").symlink_to(RTK)
    box.env["RTK_TELEMETRY_DISABLED"] = "1"
    for folder in (".claude", ".codex", ".copilot", ".cursor", ".gemini", ".vibe"):
        (box.home / folder).mkdir(exist_ok=True)
    box.run("rtk", "init", "--global", *_RTK_FLAGS[agent], check=True)


def separate_copy(folder):
    """Lay shrink out in a new environment as a wheel would, without bytecode. Returns its command."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    plain = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPO / "shrink", packages / "shrink", ignore=plain)
    for name in ("policies", "shells"):
        shutil.copytree(REPO / name, packages / "shrink" / name, dirs_exist_ok=True)
    shutil.copy(REPO / "shrink_launch.py", packages)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    return [folder / "bin/python", packages / "shrink_launch.py"]
