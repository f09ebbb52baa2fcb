import pytest

from tests import cases


def recalled(box, case, *options):
    found = cases.load(case)
    box.replay(found.argv[0], found.stdout, found.stderr, found.status)
    box.shrink("run", "--", *found.argv)
    return box.shrink("recall", *options).stdout


def test_context_is_as_grep_prints_it(box):
    shown = recalled(box, "pytest/mixed", "--grep", "^E ", "-C", "2")
    original = box.write("original", box.shrink("recall").stdout)
    assert shown == box.run("grep", "-n", "-C2", "^E ", original).stdout


def test_one_test_comes_with_its_failure_and_no_other(box):
    failed = [
        line.split()[1]
        for line in cases.load("pytest/mixed").stdout.decode().splitlines()
        if line[:6] == "FAILED"
    ]
    first, *_, last = (name.rpartition("::")[2] for name in failed)
    shown = recalled(box, "pytest/mixed", "--test", failed[0])
    assert f"{first} _" in shown and "\nE  " in shown and last not in shown


@pytest.mark.parametrize("name", ["b.py", "./b.py"])
def test_one_file_of_a_diff(box, name):
    box.repository()
    for each in ("ab.py", "b.py", "b.pyi"):
        box.write(each, f"see b.py from {each}\n")
    box.run("git", "add", "--", "ab.py", "b.py", "b.pyi", check=True)
    box.write("c.lock/package-lock.json", "".join(f'"entry {n}": true,\n' for n in range(5000)))
    box.run("git", "add", "c.lock", check=True)
    assert "[cut: " in box.shrink("run", "--", "git", "diff", "--cached").stdout
    assert box.shrink("recall", "--file", name).stdout == box.run("git", "diff", "--cached", "b.py").stdout


def test_a_recall_is_charged_only_when_it_reaches_the_reader(box):
    box.repository()
    box.run(
        "bash",
        "-c",
        'eval "$(shrink init bash)"; git status; shrink recall | wc -l; shrink recall >f; shrink recall',
    )
    assert [each["shown"] > 0 for each in box.history() if each["kind"] == "recall"] == [False, False, True]


def test_what_a_sandbox_kept_in_its_own_temporary_folder_is_found(box):
    box.repository()
    inner = box.write(box.tmp / "agent-0/unused", "").parent
    box.shrink("run", "--", "git", "status", env={"HOME": None, "TMPDIR": str(inner)})
    assert "1 wrapped command" in box.shrink("gain").stdout
