import random
import re
import subprocess

import pytest

from shrink.filters.job import TAIL
from tests import cases

PAYLOAD = (
    *("", " ", "\t", "   ", "\r", "\x1b[31m", "\x1b[0m", "é", "x", "\x0c", "-", "+", "-- a/x", "++ b/x"),
    *("@@ -1 +1 @@", "diff --git a/x b/x", "index 1..2", "a.py | 2 ++", "1 file changed", "commit abcdef012"),
)


def filtered(text, command="git diff", name="git-diff", **circumstances):
    return cases.filtered(name, text, 0, command.split(), **circumstances)


def patch(path, *hunks):
    text = f"diff --git a/{path} b/{path}\nindex 1111111..2222222 100644\n--- a/{path}\n+++ b/{path}\n"
    for lines in hunks:
        old, new = (sum(line[0] != other for line in lines) for other in "+-")
        text += f"@@ -7,{old} +7,{new} @@\n" + "".join(line + "\n" for line in lines)
    return text


def hunk_lines(text):
    return [line for line in text.split("\n") if line.startswith(tuple(" +-\\"))]


@pytest.mark.parametrize("colour", ["never", "always"])
def test_any_line_of_a_real_diff_is_exact(tmp_path, colour):
    chance = random.Random(colour)
    lines = ["".join(chance.choices(PAYLOAD, k=chance.randrange(4))) + "\n" for _ in range(1500)]
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "f").write_bytes("".join(line for line in lines if chance.random() < 0.8).encode())

    def diff(colour):
        argv = ["git", "diff", "--no-index", f"--color={colour}", "a/f", "b/f"]
        environment = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(argv, cwd=tmp_path, env=environment, capture_output=True).stdout.decode()

    assert hunk_lines(filtered(diff(colour)))[2:] == hunk_lines(diff("never"))[2:] != []


def test_a_files_own_table_is_no_diffstat():
    raw = " apples   | 3 ++\n pears    | 12\n" + patch("a.py", ["-a", "+b"])
    assert filtered(raw, view=TAIL).startswith(" apples   | 3 ++\n pears    | 12\n")


def test_a_diffstat_keeps_whole_paths_and_a_bar_that_shows_a_ratio():
    raw = (
        " src/app/a.py     | 90 +++++++++\n src/app/other.py |  4 +++-\n 2 files changed, 93 insertions(+)\n"
    )
    assert filtered(raw).startswith("src/app/a.py | 90 +\nsrc/app/other.py | 4 +++-\n 2 files")


def test_a_function_is_named_when_it_changes():
    hunks = [f"@@ -{n} +{n} @@ def {name}():\n-a{n}\n+b\n" for n, name in ((3, "f"), (20, "f"), (40, "g"))]
    text = filtered(patch("a.py") + "".join(hunks))
    assert re.findall("@@.*", text) == ["@@ 3 @@ def f():", "@@ 20 @@", "@@ 40 @@ def g():"]


def test_an_edit_that_many_files_repeat_is_shown_three_times_and_an_odd_one_stays():
    edit = ["-from billing.old_name import thing", "+from billing.new_name import thing"]
    raw = "".join(patch(f"m{n}.py", [f" import part{n}", *edit]) for n in range(9))
    text = filtered(raw + patch("odd.py", [edit[0], edit[1] + " "]))
    assert text.count(edit[1] + "\n") == 3
    assert "diff m8.py\n@@ 7 @@\n[cut: the same edit as in m0.py @@ 7]\ndiff odd.py\n" in text
    assert text.endswith(edit[1] + " \n")


def added(name, count):
    return [f"+{name} line {n} of the change" for n in range(count)]


def test_a_diff_over_the_limit_has_every_path_and_whole_files_while_they_fit():
    sizes = {"a.py": 100, "big.py": 900, "c.py": 100, "d.py": 100, "e.py": 1}
    text = filtered("".join(patch(path, added(path, count)) for path, count in sizes.items()), limit=7000)
    assert len(text) <= 7000
    assert re.findall(r"(?m)^diff (.*)", text) == list(sizes)
    whole = [line for line in hunk_lines(text) if not line.startswith("+big.py")]
    assert whole == added("a.py", 100) + added("c.py", 100) + added("e.py", 1)
    assert "diff d.py\n[cut: 101 lines]\n" in text


def test_one_file_over_the_limit_shows_its_first_hunks():
    text = filtered(patch("a.py", *(added(f"hunk{n}", 50) for n in range(20))), limit=7000)
    shown = hunk_lines(text)
    assert len(shown) > 200
    assert shown == [line for n in range(20) for line in added(f"hunk{n}", 50)][: len(shown)]
    assert text.endswith(f"[cut: {1020 - len(shown) - text.count(' @@')} lines]\n")


def test_more_files_than_fit_on_a_line_each_are_listed_by_folder():
    text = filtered("".join(patch(f"src/app/m{n}.py", added(n, 3)) for n in range(600)), limit=7000)
    assert len(text) <= 7000
    assert re.findall(r"m(\d+)\.py", text) == [str(n) for n in range(600)]


def commit(n, body):
    return (
        f"commit {n:040x}\nAuthor: Ada <ada@example.org>\nDate:   Tue Sep 22 05:10:53 2026 +0000\n\n"
        f"    Subject {n}\n    \n" + "".join(f"    {line}\n" for line in body)
    )


def test_a_history_over_the_limit_keeps_every_subject_and_the_newest_messages():
    raw = "\n".join(commit(n, [f"Reason {n}, " + "at length " * 6] * 9) for n in range(40))
    text = filtered(raw, "git log -40", "git-log", limit=7000)
    assert len(text) <= 7000
    assert re.findall(r"Subject (\d+)", text) == [str(n) for n in range(40)]
    assert text.count("Reason 0, ") == 9
    assert text.endswith("Subject 39\n[cut: 9 lines]\n")


def test_a_trailer_gives_an_address_once():
    raw = "\n".join(commit(n, ["Co-authored-by: Bo <bo@example.org>"]) for n in range(2))
    text = filtered(raw, "git log -2", "git-log")
    assert re.findall("Co-authored-by: (.*)", text) == ["Bo <bo@example.org>", "Bo"]


def lock_summary(path, *hunks, **circumstances):
    padding = [" ", *(f"+# {'padding ' * 20}" for _ in range(12))]
    return filtered(patch(path, *hunks, padding), **circumstances).split("\n")[1:-2]


def npm(name, version, archive, mark):
    url = f"https://registry.example.org/{archive}/-/{archive}-{version}.tgz"
    return [f'{mark}      "version": "{version}",', f'{mark}      "resolved": "{url}",']


@pytest.mark.parametrize(
    ("path", "lines", "summary"),
    [
        (
            "package-lock.json",
            ['     "node_modules/ms": {', *npm("ms", "1.0.0", "ms", "-"), *npm("ms", "1.1.0", "ms", "+")],
            "changed ms 1.0.0 -> 1.1.0",
        ),
        (
            "package-lock.json",
            ['     "node_modules/ms": {', *npm("ms", "1.0.0", "ms", "-"), *npm("ms", "1.1.0", "sm", "+")],
            "changed ms 1.0.0 -> 1.1.0 from https://registry.example.org/sm/-/sm-1.1.0.tgz",
        ),
        (
            "Cargo.lock",
            [
                ' name = "itoa"',
                ' version = "1.0.0"',
                '-source = "git+https://example.org/itoa#1a"',
                '+source = "git+https://example.org/itoa#2b"',
            ],
            "changed itoa from git+https://example.org/itoa#2b",
        ),
        (
            "uv.lock",
            [
                ' name = "idna"',
                ' version = "3.7"',
                '-source = { registry = "https://example.org/simple" }',
                '+source = { editable = "../idna" }',
            ],
            "changed idna from ../idna",
        ),
        (
            "pnpm-lock.yaml",
            [
                "   ms@2.1.3:",
                "-    resolution: {integrity: sha512-a}",
                "+    resolution: {integrity: sha512-a, tarball: file:ms.tgz}",
            ],
            "changed ms from file:ms.tgz",
        ),
        (
            "yarn.lock",
            [
                ' "ms@npm:^2.0.0":',
                "-  version: 2.0.0",
                '-  resolution: "ms@npm:2.0.0"',
                "+  version: 2.1.3",
                '+  resolution: "ms@npm:2.1.3"',
            ],
            "changed ms 2.0.0 -> 2.1.3",
        ),
        (
            "go.sum",
            ["-example.org/x v1.0.0 h1:a=", "+example.org/x v1.0.0 h1:b="],
            "changed example.org/x checksum",
        ),
        (
            "bun.lock",
            ['-    "ms": ["ms@2.0.0", "", {}, "sha512-a"],', '+    "ms": ["ms@2.1.3", "", {}, "sha512-b"],'],
            "changed ms 2.0.0 -> 2.1.3",
        ),
    ],
)
def test_a_lockfile_summary_names_a_package_whose_version_or_source_changed(path, lines, summary):
    assert lock_summary(path, lines) == [summary]


def test_a_hunk_that_does_not_name_its_package_stays():
    lines = ["             ],", '-            "version": "==2.31.0"', '+            "version": "==2.32.0"']
    assert lock_summary("Pipfile.lock", lines)[1:] == lines


def test_a_huge_lockfile_names_every_package():
    hunks = [[f' name = "crate{n}"', '-version = "1.0.0"', '+version = "1.0.1"'] for n in range(2500)]
    text = "\n".join(lock_summary("Cargo.lock", *hunks, limit=0))
    assert re.findall(r"crate(\d+)", text) == [str(n) for n in range(2500)]
