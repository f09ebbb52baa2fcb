"""The organisation's files count only when nobody else could have written them."""

import os
import shlex
import shutil
import subprocess

import pytest

from shrink.policy import ownership
from tests.sandbox import SHRINK


@pytest.mark.parametrize(
    ("path", "mode"),
    [("policy.toml", 0o664), ("policy.toml", 0o646), ("policy.d", 0o777), (".", 0o775), ("..", 0o757)],
)
def test_writable_by_others_is_broken(machine, path, mode):
    machine.org('level = "light"')
    (machine.org_folder / "policy.d").mkdir(0o755)
    assert machine.error() is None
    (machine.org_folder / path).chmod(mode)
    assert "unsafe ownership" in machine.error()


def test_another_owner_is_broken(machine, monkeypatch):
    path = machine.org("")
    monkeypatch.setattr(ownership, "administrators", lambda: {os.geteuid() + 1})
    assert machine.error().startswith(f"{path}: unsafe ownership: it belongs to user {os.geteuid()}")


def test_every_folder_that_a_link_leads_through_is_checked(machine):
    real = machine.org('level = "light"', "../store/v1/policy.toml")
    hops = machine.org("", "../hops/empty").parent
    (hops / "current").symlink_to("../store/v1")
    machine.org("").unlink()
    (machine.org_folder / "policy.toml").symlink_to(hops / "current/policy.toml")
    assert machine.snapshot().settings["level"] == "light"
    for folder in (real.parent, hops):
        folder.chmod(0o777)
        assert f"{folder.resolve()} is writable by others" in machine.error()
        folder.chmod(0o1777)
        assert machine.error() is None


@pytest.mark.parametrize("name", ["", "policy.toml", "policy.d", "policy.d/a.toml"])
def test_a_dangling_link_is_not_a_missing_file(machine, name):
    path = machine.org_folder / name
    path.parent.mkdir(0o755, parents=True)
    path.symlink_to("gone")
    assert machine.error().startswith(str(path))


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink(path, path)])
def test_what_is_not_a_file_is_broken_and_does_not_block(machine, make):
    path = machine.org("")
    path.unlink()
    make(path)
    assert machine.error().startswith(f"{path}: ")


def test_leftovers_are_not_drop_ins(machine):
    for name in ("a.toml~", "a.toml.dpkg-old", ".#a.toml", "README"):
        machine.org("not toml", f"policy.d/{name}")
    assert machine.error() is None


def private_etc(box, script):
    """Run a script where /etc/shrink is a scratch folder, in a mount namespace of its own."""
    unshare = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    upper = box.root / "etc"
    (upper / "shrink/policy.d").mkdir(parents=True)
    setup = f"umask 022; chmod -R 755 {shlex.quote(str(upper))}; mount --bind {shlex.quote(str(upper))} /etc"
    for name in ("passwd", "ld.so.cache"):
        if os.path.exists(f"/etc/{name}"):
            shutil.copy(f"/etc/{name}", upper)
    if not shutil.which("unshare") or box.run(*unshare, "sh", "-ec", setup).returncode:
        pytest.skip("this system allows no private mount namespace")
    return box.run(*unshare, "sh", "-ec", f"{setup}\n{script}", stderr=subprocess.STDOUT).stdout


COLOURED = b"\x1b[32mhello there\x1b[0m\n"


def test_the_real_path_from_end_to_end(box):
    box.replay("pytest", COLOURED)
    box.replay("terraform", COLOURED)
    box.policy(
        'level = "off"\nlimits.min_bytes = 0\nrules.mine = { commands = "terraform", filter = "general" }'
    )
    output = private_etc(
        box,
        """
        shrink run -- pytest
        echo 'locked = ["level"]' > /etc/shrink/policy.toml
        echo 'commands.exclude = ["terraform"]' > /etc/shrink/policy.d/10-infra.toml
        SHRINK_LEVEL=off XDG_CONFIG_DIRS=/nowhere shrink run -- pytest
        shrink run -- terraform
        chmod 666 /etc/shrink/policy.toml
        shrink run -- pytest
        """,
    )
    raw, reduced, excluded, warning, broken = output.splitlines(keepends=True)
    assert (raw, reduced, excluded, broken) == (COLOURED.decode(), "hello there\n", raw, raw)
    assert "/etc/shrink/policy.toml: unsafe ownership" in warning
    assert len(box.history()) == 1


@pytest.mark.parametrize("hidden", ["/etc/shrink/policy.toml", "/etc/shrink/policy.d", "/etc/shrink"])
def test_unreadable_is_broken(box, hidden):
    if not shutil.which("setpriv"):
        pytest.skip("setpriv is needed to give up root's right to read everything")
    box.replay("pytest", COLOURED)
    output = private_etc(
        box,
        f"""
        touch /etc/shrink/policy.toml; chmod 000 {hidden}
        setpriv --bounding-set -dac_override,-dac_read_search shrink run -- pytest
        chmod 755 {hidden}
        """,
    )
    warning, raw = output.splitlines(keepends=True)
    assert hidden in warning and "cannot be read (Permission denied)" in warning
    assert (raw, box.history()) == (COLOURED.decode(), [])


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="needs to become another user")
def test_roots_file_counts_in_a_sandbox_that_hides_root(box):
    as_user = ["setpriv", "--reuid=1234", "--regid=1234", "--clear-groups", "unshare", "--map-current-user"]
    sandboxed = [*as_user, str(SHRINK), "policy", "show", "level"]
    if box.run(*as_user, SHRINK, "--version", cwd="/").returncode:
        pytest.skip("another user cannot run this checkout in a user namespace")
    output = private_etc(
        box,
        f"echo 'level = \"light\"' > /etc/shrink/policy.toml; cd /; HOME=/nowhere {shlex.join(sandboxed)}",
    )
    assert output.startswith('level = "light"')
