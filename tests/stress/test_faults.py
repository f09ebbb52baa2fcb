"""Whatever goes wrong around shrink, the command runs once and nothing of the user's is damaged."""

import fcntl
import os
import random
import shlex
import shutil
import signal
import time
import tomllib
from contextlib import suppress

import pytest

from tests import cases
from tests.hosts.helpers import separate_copy, tree
from tests.shells.harness import HINT, SHELLS, Machine, init_line

FAILING = cases.load("pytest/fail-same-cause")
KILLS = 15


def killed_at_random(box, *arguments, before=lambda: None):
    """Kill the verb at seeded points all over the time that it takes, and yield after each."""
    for _ in range(2):  # the first may have a snapshot to build
        before()
        start = time.monotonic()
        box.shrink(*arguments)
    duration, generator, killed = time.monotonic() - start, random.Random(0), 0
    for _ in range(KILLS):
        before()
        with box.start("shrink", *arguments, start_new_session=True) as process:
            time.sleep(duration * generator.random() ** 0.4)  # mostly late, where the writing is
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        killed += process.returncode == -signal.SIGKILL
        yield
    assert killed


def assert_working(box):
    before = len(box.history())
    done = box.shrink("run", "--", "pytest", text=False)
    assert (done.returncode, done.stderr) == (FAILING.status, b"")
    assert len(done.stdout) < len(FAILING.stdout) / 3 and not FAILING.missing_facts(done.stdout)
    assert box.shrink("recall", text=False).stdout == FAILING.stdout
    assert len(box.history()) == before + 2


@pytest.fixture
def failing(box):
    box.replay("pytest", FAILING.stdout, status=FAILING.status)
    return box


@pytest.mark.parametrize("cold", [False, True], ids=["warm", "rebuilding"])
def test_a_killed_run_harms_no_later_one(failing, cold):
    def forget():
        shutil.rmtree(failing.home / (".cache" if cold else ".local"), ignore_errors=True)

    for _ in killed_at_random(failing, "run", "--", "pytest", before=forget):
        assert_working(failing)


def test_a_killed_edit_leaves_the_old_policy_or_the_new(box):
    old = '# mine\nlevel = "light"\n'
    for _ in killed_at_random(box, "policy", "set", "level", "aggressive", before=lambda: box.policy(old)):
        assert box.user_policy.read_text() in (old, old.replace("light", "aggressive"))
    box.shrink("policy", "set", "level", "off", check=True)
    assert tomllib.loads(box.user_policy.read_text()) == {"level": "off"}


def test_a_killed_install_leaves_shells_working_and_can_be_undone(box):
    own = {
        ".bashrc": "echo mine\n",
        ".claude/settings.json": '{"theme": "dark"}',
        ".codex/config.toml": "a = 1\n",
    }
    for name, content in own.items():
        box.write(box.home / name, content)
    files = {name: entry for name, entry in tree(box.home).items() if entry[0] is not None}

    def undo():
        box.shrink("uninstall", check=True)
        assert {name: entry for name, entry in tree(box.home).items() if entry[0] is not None} == files

    for _ in killed_at_random(box, "install", "bash", "claude", "codex", "gemini", before=undo):
        done = box.run("bash", "-c", ". ~/.bashrc; git --version", env={"SHRINK_AGENT": "codex"})
        assert (done.stdout[:16], done.stderr) == ("mine\ngit version", "")
    undo()


def on_a_full_disk(box, prepare, script):
    """Run `script` where the home and temporary folders are on a disk that filled up after `prepare`."""
    if box.run("unshare", "-rm", "mount", "-t", "tmpfs", "none", box.home).returncode:
        pytest.skip("needs a private mount namespace")
    steps = f"""mount -t tmpfs -o size=4m,mode=700 none ~; export TMPDIR=~/tmp; mkdir ~/tmp
        {{ {prepare}; }} >/dev/null; cat /dev/zero > ~/filler 2>/dev/null; {script}"""
    return box.run("unshare", "-rm", "bash", "-c", steps)


@pytest.mark.parametrize("prepare", [":", "shrink run -- git --version"], ids=["cold", "warm"])
def test_on_a_full_disk_nothing_is_cut(failing, prepare):
    done = on_a_full_disk(failing, prepare, "shrink run -- pytest")
    assert (done.returncode, done.stderr) == (FAILING.status, "")
    assert "[cut: " not in done.stdout and "shrink recall" not in done.stdout
    assert not FAILING.missing_facts(done.stdout.encode())


def test_a_disk_that_has_room_again_holds_no_half_saved_original(failing):
    prepare = "shrink run -- git --version; head -c 4096 /dev/zero > ~/spare"
    script = "rm ~/spare; shrink run -- pytest >/dev/null; rm ~/filler; shrink recall; shrink run -- pytest"
    done = on_a_full_disk(failing, prepare, f"{script} >/dev/null; shrink recall")
    assert done.stdout.encode() == FAILING.stdout


@pytest.mark.parametrize(
    ("verb", "file"),
    [("policy set level off", ".config/shrink/policy.toml"), ("install bash", ".bashrc"), ("off", ".bashrc")],
)
def test_on_a_full_disk_an_edit_fails_clearly_and_changes_nothing(box, verb, file):
    prepare = f"mkdir -p ~/.config/shrink; echo '# mine' > ~/{file}"
    done = on_a_full_disk(box, prepare, f"shrink {verb} >&2; echo $?; cat ~/{file}; find ~ -name '*.tmp'")
    assert done.stdout == "1\n# mine\n"
    assert "No space left" in done.stderr and "Traceback" not in done.stderr


def _flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:1000]),
    "one bit": _flip,
    "a FIFO": lambda path: (path.unlink(), os.mkfifo(path)),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
    "a link to a device": lambda path: (path.unlink(), path.symlink_to("/dev/zero")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_snapshot_is_not_used(failing, damage):
    assert_working(failing)
    (snapshot,) = failing.home.glob(".cache/shrink/*.snapshot")
    DAMAGE[damage](snapshot)
    assert_working(failing)


@pytest.mark.parametrize("exposure", ["owner", "mode"])
def test_a_snapshot_that_somebody_else_could_have_written_is_rebuilt(failing, exposure):
    assert_working(failing)
    (snapshot,) = failing.home.glob(".cache/shrink/*.snapshot")
    if exposure == "mode":
        snapshot.chmod(0o666)
    elif os.geteuid() == 0:
        os.chown(snapshot, 1234, 1234)
    else:
        pytest.skip("needs to give a file away")
    assert "snapshot_rebuilt" in failing.shrink("run", "pytest", env={"SHRINK_LOG": "debug"}).stderr
    assert (snapshot.stat().st_uid, snapshot.stat().st_mode & 0o777) == (os.geteuid(), 0o600)


def test_a_rebuild_that_is_stuck_holds_nobody_up_for_good(failing):
    cache = failing.home / ".cache/shrink"
    cache.mkdir(0o700, parents=True)
    descriptor = os.open(cache, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    assert_working(failing)
    os.close(descriptor)


def test_an_upgrade_outdates_the_snapshot(box):
    box.repository()
    copy = separate_copy(box.root / "copy")
    time.sleep(0.1)  # files written this instant are not cached
    assert HINT not in box.run(*copy, "run", "git", "status").stdout
    package = copy[1].with_name("shrink")
    (package / "policies/rules/git.toml").unlink()
    (package / "__init__.py").write_text('__version__ = "9.0"\n')
    assert HINT in box.run(*copy, "run", "git", "status").stdout


@pytest.mark.parametrize(
    "missing",
    ["cli/main.py", "cli/hot.py", "cli/run.py", "engine/proxy.py", "engine/pipeline.py", "policy/build.py"],
)
def test_in_the_middle_of_an_upgrade_commands_still_run(box, missing):
    box.program("git", f"echo '  {HINT} add\" to track)'; echo once >> ran; exit 3")
    python, script = separate_copy(box.root / "copy")
    (script.with_name("shrink") / missing).unlink()
    done = box.run(python, "-IS", script, "run", "--", "git", "status")
    assert (done.returncode, HINT in done.stdout, done.stderr) == (3, True, "")
    assert (box.project / "ran").read_text() == "once\n"
    done = box.run(python, "-IS", script, "filter", "--", "git", "status", input="text\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, "text\n", "")
    done = box.run(python, "-IS", script, "hook", "claude", input="{}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


VERBS = ["explain ls", "recall --list", "gain", "reach", "audit", "doctor", "policy show", "policy check"]
VERBS += ["policy trust", "policy init --project", "off", "telemetry show", "install --project claude"]
VERBS += ["install bash", "uninstall", "purge --yes", "rewrite ls", "init zsh"]
SURROUNDINGS = {"deleted folder": "mkdir gone; cd gone; rmdir ../gone", "no HOME": "unset HOME"}


@pytest.mark.parametrize("surroundings", SURROUNDINGS)
def test_without_a_folder_or_a_home(failing, surroundings):
    def run(line):
        return failing.run("bash", "-c", f"{SURROUNDINGS[surroundings]}; {line}")

    done = run(f"{init_line('bash')}; pytest")
    assert done.returncode == FAILING.status and "[cut: " in done.stdout
    assert run("shrink recall").stdout.encode().startswith(FAILING.stdout)  # `sh` adds a complaint
    results = {verb: run(f"shrink {verb}") for verb in VERBS}
    assert {verb: done.stderr for verb, done in results.items() if "Traceback" in done.stderr} == {}


@pytest.mark.parametrize("shell", SHELLS)
def test_odd_characters_in_every_path(tmp_path, shell):
    odd = """it's "naïve" $(x) `y` \\ * 日本"""
    machine = Machine(tmp_path / odd, shell)
    copy = separate_copy(tmp_path / f"{odd} too")
    (machine.bin / "shrink").unlink()
    machine.program("shrink", f'exec {shlex.join(map(str, copy))} "$@"')
    machine.write(".shrink.toml", "commands.exclude = 'git log'")
    done = machine.shell_c("git status")
    assert (HINT in done.stdout, "notes.txt" in done.stdout, done.stderr) == (False, True, "")
    machine.shrink("install", shell, "pi", check=True)
    assert machine.shrink("doctor").returncode == 0
    assert machine.shrink("recall").stdout == machine.run("git", "status").stdout


HOSTILE_POLICIES = {
    "huge": lambda path: (path.touch(), os.truncate(path, 1 << 36)),
    "a loop of links": lambda path: path.symlink_to(path.name),
    "a FIFO": os.mkfifo,
    "a link to a device": lambda path: path.symlink_to("/dev/zero"),
    "a link to stdin": lambda path: path.symlink_to("/dev/stdin"),
    "a folder": os.mkdir,
    "deeply nested": lambda path: path.write_text("a = " + "[" * 100_000),
    "a long dotted key": lambda path: path.write_text("a." * 200_000 + "a = 1"),
    "a looping filter": lambda path: path.write_text("filters.a.base = 'b'\nfilters.b.base = 'a'"),
    "a slow pattern": lambda path: path.write_text(f"commands.exclude = 'tool {'*a' * 40}b'"),
}


@pytest.mark.parametrize("kind", HOSTILE_POLICIES)
def test_a_hostile_project_file_changes_no_command_and_hangs_nothing(box, kind):
    box.program("tool", "cat; exit 3")
    box.policy("rules.tool = { commands = 'tool', filter = 'general' }")
    HOSTILE_POLICIES[kind](box.project / ".shrink.toml")
    done = box.shrink("run", "--", "tool", "a" * 200, input="typed\n", timeout=60)
    assert (done.returncode, done.stdout) == (3, "typed\n")
    assert len(done.stderr.splitlines()) <= 1
    for verb in ("policy check", "audit", "init bash"):
        assert "Traceback" not in box.shrink(*verb.split(), timeout=60).stderr
