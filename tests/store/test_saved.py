"""Originals, and reading them back with `shrink recall`."""

import json
import os
import re
import time

import pytest

from shrink.engine.originals import Keeper
from shrink.store import saved
from tests import cases

FAILING = cases.load("pytest/fail-same-cause")


def run_pytest(box, output=FAILING.stdout, **options):
    box.replay("pytest", output, status=1)
    return box.shrink("run", "--", "pytest", **options)


def id_in(output):
    return re.search(r"\[original: shrink recall (\w+)\]\n\Z", output)[1]


def save(content, days=2, max_mb=1):
    original = saved.Original("rule", "/folder", days, max_mb)
    original.add(content)
    assert original.keep(complete=True)
    original.close()
    return original.id


def test_recall_gives_the_original_bytes_without_a_rerun(box):
    output = FAILING.stdout + b"caf\xe9\n"
    wanted = id_in(run_pytest(box, output, errors="replace").stdout)
    (box.bin / "pytest").unlink()
    assert box.shrink("recall", text=False).stdout == output
    assert box.shrink("recall", wanted, cwd=box.tmp, text=False).stdout == output
    assert [(each["kind"], each["shown"]) for each in box.history()[1:]] == [("recall", len(output))] * 2


@pytest.mark.parametrize("recorded", [0, 1, 600])
@pytest.mark.parametrize("has_later", [False, True])
def test_recall_tells_its_own_run_from_others_in_the_same_second(box, recorded, has_later):
    """A run is recorded when it ends, which may be seconds after its last output was saved."""
    path = box.state / "saved" / id_in(run_pytest(box).stdout)
    (own,), (file,) = box.history(), box.state.glob("history/*.jsonl")
    second = own["t"] - recorded
    os.utime(path, (second + 0.9, second + 0.9))
    short = {**own, "raw": 9, "shown": 9, "cut": False}
    earlier = [{**short, "t": second}] + [{**own, "t": second}, {**short, "t": second}] * (recorded < 2)
    file.write_text("".join(json.dumps(each) + "\n" for each in [*earlier, own, *[short] * has_later]))
    assert ("later output" in box.shrink("recall").stderr) == has_later


def test_recall_does_not_pass_off_older_output_as_the_last(inside):
    wanted = id_in(run_pytest(inside).stdout)
    assert inside.shrink("recall").stderr == ""
    run_pytest(inside, b"1 failed\n")
    assert "later output with nothing cut was not saved" in inside.shrink("recall").stderr
    keeper = Keeper(cases.builtin_policy().settings, "grep", str(inside.project), store=True)
    keeper.add(b"a.py:1:a hit\n", "stdout")
    keeper.decline()
    keeper.close()
    done = inside.shrink("recall")
    assert (done.returncode, done.stdout) == (1, "")
    assert "nothing was cut" in done.stderr and wanted in done.stderr
    assert [each.id for each in saved.listing()] == [wanted]
    run_pytest(inside)
    assert inside.shrink("recall", text=False).stdout == FAILING.stdout


def test_the_same_output_is_shrunk_to_the_same_text(box):
    assert run_pytest(box).stdout == run_pytest(box).stdout


def test_recall_picks_lines(box):
    run_pytest(box)
    lines = FAILING.stdout.decode().splitlines(keepends=True)
    assert box.shrink("recall", "--lines", "2:3").stdout == "".join(lines[1:3])
    assert box.shrink("recall", "--lines", f"{len(lines)}:").stdout == lines[-1]
    assert box.shrink("recall", "--grep", r"\d+ failed").stdout == f"{len(lines)}:{lines[-1]}"
    assert box.shrink("recall", "--grep", "failed", "--lines", ":2").returncode == 1


def test_recall_lists(box):
    wanted = id_in(run_pytest(box).stdout)
    assert box.shrink("recall", "--list").stdout.startswith(wanted)
    (row,) = json.loads(box.shrink("recall", "--list", "--json").stdout)["originals"]
    assert (row["rule"], row["bytes"], row["folder"]) == ("pytest", len(FAILING.stdout), str(box.project))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 1, "nothing is saved for this directory"),
        (["../../x"], 1, "no original has the id"),
        (["--grep", "("], 2, "backslash"),
        (["--lines", "9:3"], 2, "3:9"),
        (["--lines", "x"], 2, "20:40"),
    ],
)
def test_recall_errors_name_the_cause(box, arguments, status, cause):
    run_pytest(box, cwd=box.tmp)
    done = box.shrink("recall", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert cause in done.stderr


def test_everything_stored_is_owner_only_and_holds_no_arguments(box):
    box.warm = False
    box.replay("pytest", FAILING.stdout)
    box.shrink("run", "--", "pytest", "--password", "fake-456", env={"API_KEY": "fake-123"}, umask=0)
    stored = [path for top in (box.state, box.home / ".cache/shrink") for path in (top, *top.rglob("*"))]
    assert len(stored) > 6
    assert [path for path in stored if path.stat().st_mode & 0o077] == []
    assert [path for path in stored if path.is_file() and b"fake-" in path.read_bytes()] == []


def test_with_recording_off_no_file_appears(box):
    box.policy("history.enabled = false\nrecall.enabled = false\n")
    shown = run_pytest(box).stdout
    assert len(shown) < len(FAILING.stdout)
    assert "[cut: " not in shown
    assert not box.state.exists()


def test_a_home_that_cannot_be_written_falls_back_to_the_temporary_folder(box):
    box.write(box.home / ".local", "")
    box.write(box.home / ".cache", "")
    done = run_pytest(box)
    assert done.stderr == ""
    assert box.shrink("recall", id_in(done.stdout), text=False).stdout == FAILING.stdout


def test_with_nowhere_to_write_commands_run_raw(box):
    nowhere = str(box.write("file", ""))
    done = run_pytest(box, env={"HOME": nowhere, "TMPDIR": nowhere}, text=False)
    assert (done.stdout, done.stderr, done.returncode) == (FAILING.stdout, b"", 1)


def test_old_originals_expire(inside):
    old = save(b"old")
    then = time.time() - 3 * 86400
    for name in (old, ".swept"):
        os.utime(inside.state / "saved" / name, (then, then))
    new = save(b"new")
    assert [each.id for each in saved.listing()] == [new]


def test_an_expired_original_is_not_recalled(inside):
    old = save(b"old")
    os.utime(inside.state / "saved" / old, (0, 0))
    assert inside.shrink("recall", old).returncode == 1
    assert saved.listing() == []


def test_the_oldest_go_when_the_size_limit_is_passed(inside):
    ids = [save(bytes([number]) * 200_000) for number in range(12)]
    kept = saved.listing()
    assert sum(each.size for each in kept) <= 1 << 20
    assert ids[-1] in [each.id for each in kept]
    assert ids[0] not in [each.id for each in kept]


def test_an_original_that_outgrows_the_limit_says_so(box):
    box.policy("recall.max_mb = 4")
    box.program("pytest", "yes 'the same line' | head -n 400000; echo last")
    assert box.shrink("run", "--", "pytest").stdout.splitlines()[-2] == "last"
    assert box.shrink("recall").stdout.endswith("see recall.max_mb]\n")


def test_32_runs_at_once_lose_nothing(box):
    run_pytest(box)
    box.program("pytest", f"cat {box.root}/replay/pytest.out; echo run $1")
    runs = [box.start(box.bin / "shrink", "run", "--", "pytest", number, text=True) for number in range(32)]
    ids = [id_in(run.communicate()[0]) for run in runs]
    assert len(box.history()) == 33
    for number, wanted in enumerate(ids):
        assert (box.state / "saved" / wanted).read_bytes().endswith(b"run %d\n" % number)
