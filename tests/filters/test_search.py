import re

import pytest

from shrink.filters.apply import apply, builtin
from shrink.filters.job import Job
from tests import cases


def filtered(command, text):
    return apply(builtin("search"), text.encode(), Job(command.split(), status=0)).decode()


def rebuilt(text):
    """What a reader works out: the `path:number:text` line behind each numbered line."""
    lines, folder, path = [], "", ""
    for line in text.removesuffix("\n").split("\n"):
        if re.match(r"\d+[:-]", line):
            lines.append(path + re.match(r"\d+(.)", line)[1] + line)
        elif ":" not in line and line.endswith("/"):
            folder = line
        else:
            path = folder + line[1:] if line[0] == " " else line
            lines += [path] * (":" in line)
    return lines


@pytest.mark.parametrize(
    "name", ["grep-few", "grep-many", "rg-todo", "rg-context", "grep-context-dashes", "ugrep"]
)
def test_every_line_can_be_rebuilt_exactly(name):
    case = cases.load(f"search/{name}")
    shown = case.shrunk()[0]
    assert len(shown) < len(case.stdout)
    raw = [line for line in case.stdout.decode().split("\n") if line not in ("", "--")]
    assert sorted(rebuilt(shown.decode())) == sorted(raw)


def test_a_folders_files_come_together_unless_they_were_sorted():
    raw = "app/models/a.py:2:x\napp/models/a.py:9:x\nb.py:1:x\napp/models/c.py:4:x\n"
    assert filtered("rg -n x", raw) == "app/models/\n a.py\n2:x\n9:x\n c.py:4:x\nb.py:1:x\n"
    assert filtered("rg -n --sort modified x", raw).endswith("b.py:1:x\napp/models/c.py:4:x\n")


def test_binary_files_are_listed_after_the_hits():
    raw = "".join(f"grep: lib/{name}.pyc: binary file matches\nlib/{name}.py:1:x\n" for name in "abc")
    assert filtered("grep -rn x lib", raw) == (
        "lib/a.py:1:x\nlib/b.py:1:x\nlib/c.py:1:x\nbinary file matches: lib/a.pyc lib/b.pyc lib/c.pyc\n"
    )


def test_without_line_numbers_a_gap_and_a_carriage_return_stay():
    text = cases.load("search/grep-unnumbered").shrunk()[0].decode()
    assert "-const M2 = 28.9841;\n[...]\n:  return 2 * amplitude;" in text
    assert "-node src\\index.js  \r\n" in text


@pytest.mark.parametrize("command", ["grep : settings.yaml", "rg : settings.yaml", "grep :"])
def test_one_files_lines_are_not_taken_for_paths(command):
    text = cases.load("search/grep-one-file").stdout.decode()
    assert filtered(command, text) == text


def test_a_name_that_extends_its_neighbours_is_another_file():
    raw = "lib/run.sh:1:a\nlib/run.sh:2:b\nlib/run.sh-old:3:c\nlib/run.sh-old-4-d: e\n"
    assert filtered("grep -rn -A1 . lib", raw) == "lib/run.sh\n1:a\n2:b\nlib/run.sh-old\n3:c\n4-d: e\n"


def test_a_value_joined_to_an_option_is_not_an_option():
    raw = "/docs/one.html\n/docs/two.html\n"
    assert filtered("rg -thtml docs index.html", raw) == raw


def test_a_huge_search_counts_the_hits_of_every_file():
    case = cases.load("search/rg-huge")
    paths = [line.partition(":")[0] for line in case.stdout.decode().splitlines()]
    counted = {}
    for line in case.shrunk()[0].decode().partition("Some of them:")[0].splitlines()[1:]:
        folder, *files = line.split()
        counted |= {folder[:-1] + file.split(":")[0]: int(file.split(":")[1]) for file in files}
    assert counted == {path: paths.count(path) for path in set(paths)}


def test_too_many_files_are_counted_by_folder():
    raw = "".join(f"pkg{p}/file{f}.py:{n}:import os\n" for p in range(40) for f in range(50) for n in (1, 2))
    text = filtered("rg -n import", raw)
    assert all(f"pkg{p}/: 100 in 50 files" in text for p in range(40))
    assert text.endswith("[cut: 3980 of 4000 hits in 2000 files]\n")


def test_context_and_the_ends_of_long_lines_go_before_any_hit():
    raw = (
        "a.min.js:1:" + "x" * 50000 + "\n" + "".join(f"b.js:{n}:hit {n}\nb.js-{n + 1}-near\n" for n in (5, 9))
    )
    text = filtered("rg -n -A1 x", raw)
    assert "[+49763 characters]\nb.js\n5:hit 5\n9:hit 9\n" in text
    assert text.endswith("[cut: 2 lines of context and the ends of 1 lines]\n")


def test_counts_are_never_counted_as_hits():
    raw = "".join(f"src/module{n}.py:{7 if n == 1500 else 0}\n" for n in range(2000))
    assert filtered("grep -rc x src", raw) == "src/module1500.py:7\n[cut: 1999 files with a count of 0]\n"


def test_an_agents_own_search_tool_may_give_hits_or_paths():
    hits = "/home/dev/app/a.py:3:x = 1\n/home/dev/app/a.py:9:x = 2\n"
    assert filtered("tool:grep", hits) == "/home/dev/app/a.py\n3:x = 1\n9:x = 2\n"
    paths = "Found 2 files\n/home/dev/app/a.py\n/home/dev/app/b.py\n"
    assert filtered("tool:grep", paths) == "Found 2 files\n/home/dev/app/: a.py b.py\n"
