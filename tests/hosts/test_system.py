"""The system scope names nothing that an ordinary user controls, and root keeps out of users' folders."""

import os

import pytest

from shrink.setup import doctor, status
from tests.hosts.helpers import separate_copy, shrink, tree

pytestmark = pytest.mark.slow
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="gives files to another user")
USER = 4321


@pytest.fixture
def etc(machine, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    return machine.system / "etc"


def is_sound():
    installed = status.installed()
    return all(each.unmodified for each in installed) and not doctor.changed_support(installed)


def linked(path):
    path.symlink_to(path.rename(path.with_suffix(".moved")))


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("shrink/hosts/guard.sh", lambda path: path.chmod(0o666)),
        ("shrink/hosts/guard.sh", lambda path: path.chmod(0o600)),
        ("shrink/hosts/launch", linked),
        ("shrink/hosts/installed.json", lambda path: path.chmod(0o646)),
        ("shrink/hosts", lambda path: path.chmod(0o777)),
        ("claude-code", lambda path: path.chmod(0o777)),
        ("claude-code/managed-settings.d/shrink.json", lambda path: path.chmod(0o666)),
        pytest.param("shrink/hosts/functions.bash", lambda path: os.chown(path, USER, 0), marks=needs_root),
        pytest.param("codex/config.toml", lambda path: os.chown(path, USER, 0), marks=needs_root),
    ],
)
def test_a_wrong_owner_or_mode_is_found_and_mended(etc, name, spoil):
    shrink("install", "--system", "claude", "codex")
    assert is_sound()
    before = tree(etc)
    spoil(etc / name)
    assert not is_sound()
    assert f"{etc / name} had the wrong owner or mode" in shrink("install", "--system", "claude", "codex")
    assert is_sound()
    assert before.items() <= tree(etc).items()


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize("weak", ["file", "folder", "link"])
def test_what_others_can_write_and_shrink_never_set_up_is_refused(machine, etc, weak, dry_run):
    path = machine.write(etc / "codex/config.toml", "")
    open_folder = machine.write(machine.root / "open/config.toml", "").parent
    open_folder.chmod(0o777)
    if weak == "link":
        path.unlink()
        path.symlink_to(open_folder / "config.toml")
    else:
        (path if weak == "file" else path.parent).chmod(0o777)
    before = tree(etc), tree(open_folder)
    assert "is writable by others" in shrink("install", "--system", "codex", *dry_run, status=1)
    assert (tree(etc), tree(open_folder)) == before


@needs_root
@pytest.mark.parametrize("part", ["", "bin", "**/shrink/engine/decide.py", "**/dependencies.pth"])
def test_a_copy_with_any_part_that_a_user_owns_is_refused(box, part):
    copy = separate_copy(box.root / "copy")
    theirs = next((box.root / "copy").glob(part)) if part else box.root / "copy"
    os.chown(theirs, USER, USER)
    done = box.run(*copy, "install", "--system", "claude", "--dry-run")
    assert done.returncode == 1 and "an ordinary user can change this copy" in done.stderr
    assert done.stdout == ""


@needs_root
def test_root_leaves_nothing_in_a_users_home(machine, etc):
    machine.write(machine.home / ".bashrc", "touch ~/ran\n")
    before = {*machine.home.rglob("*")}
    for path in (machine.home, *before):
        os.chown(path, USER, USER)
    machine.warm = False
    assert "run this as that user" in shrink("install", "bash", status=1)
    shrink("install", "--system", "bash", "claude")
    assert "only the machine-wide set-up was checked" in shrink("doctor", "--fix", "--json", status=1)
    shrink("status")
    shrink("uninstall", "--system")
    assert {*machine.home.rglob("*")} == before


def test_compact_at_goes_into_the_machine_wide_settings_and_out_again(machine, etc, monkeypatch):
    monkeypatch.setattr("shrink.policy.sources.ORG_FOLDER", str(etc / "shrink"))
    policy = machine.write(etc / "shrink/policy.toml", "agents.claude.compact_at = 200000\n")
    for path in (policy, policy.parent, etc, etc.parent):
        path.chmod(0o755)
    machine.policy("agents.claude.compact_at = 150000\nagents.codex.compact_at = 150000")
    before = tree(etc)
    said = shrink("install", "--system", "claude", "codex")
    settings = etc / "claude-code/managed-settings.d/shrink.json"
    assert '"autoCompactWindow": 200000' in settings.read_text()
    assert "compact_token" not in (etc / "codex/config.toml").read_text()
    assert "is 200000 here, but `agents.claude.compact_at` is 150000" in said
    shrink("uninstall", "--system")
    assert tree(etc) == before
