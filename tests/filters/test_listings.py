import shlex

import pytest

from shrink.filters.job import SELECTION
from tests import cases


def shown(name):
    return cases.load(name).shrunk()[0].decode()


def filtered(command, lines):
    return cases.shrunk(command.split(), "".join(line + "\n" for line in lines).encode())[0].decode()


@pytest.mark.parametrize(
    "name", ["files/find-py", "files/find-modules", "files/bfs", "files/fd", "search/grep-files"]
)
def test_every_path_can_be_rebuilt(name):
    paths = []
    for line in shown(name).splitlines():
        folder, grouped, names = line.partition("/: ")
        paths += [f"{folder}/{each}" for each in shlex.split(names)] if grouped else [line]
    assert sorted(paths) == sorted(cases.load(name).stdout.decode().splitlines())
    assert "/: " in shown(name)


def test_a_folders_paths_come_together_unless_they_were_sorted():
    paths = ["source/a.py", "tests/b.py", "source/c.py", "source/d.py"]
    assert filtered("rg --files", paths) == "source/: a.py c.py d.py\ntests/b.py\n"
    assert filtered("rg --files --sort=modified", paths) == "source/a.py\ntests/b.py\nsource/: c.py d.py\n"


def test_a_huge_listing_counts_every_branch_and_still_names_the_small_ones():
    vendored = [f"./node_modules/pkg{p}/lib/file{f}.js" for p in range(500) for f in range(8)]
    text = filtered("find .", [*vendored, "find: './private': Permission denied", "./src/a.js", "./src/b.js"])
    assert "[4000 in all: 4000 .js]\n./src/: a.js b.js\nfind: './private': Permission denied\n" in text
    assert "[cut: 4002 paths summarised by folder]\n" in text
    assert len(text) < 9000


def test_the_long_format_shows_whatever_is_unusual():
    lines = shown("files/ls-mixed").splitlines()
    assert lines[0] == "[size before name; unless shown: -rw-r--r--, drwxr-xr-x, root:root, Dec 25 03:45]"
    assert {"db/", "100 package.json", "-rw------- Mar 1 2024 71 settings.yaml", "-rwxr-xr-x 27 run.sh"} < {
        *lines
    }


def test_a_listing_by_time_gives_every_time_in_its_place():
    text = shown("files/blind-ls-lt")
    assert text.startswith(
        "[size before name; unless shown: -rw-r--r--, drwxr-xr-x, dev:dev]\n"
        "Dec 25 04:02\n data/\n 2 'meeting notes.txt'\n"
    )
    assert "\nDec 24 23:02 26326 kiosk.log\n" in text


def test_the_dot_entries_stay_where_they_are_unusual_or_asked_for():
    rows = [f"drwxr-xr-x 2 dev dev 4096 Dec 25 02:42 {name}" for name in (".", "..", "a", "b")]
    assert filtered("ls -la", rows).endswith("]\na/\nb/\n")
    assert "\n./\n../\n" in filtered("ls -ld . .. a b", rows)
    assert "\ndrwx------ ./\n" in filtered("ls -la", [rows[0].replace("r-xr-x", "------"), *rows[1:]])


def test_a_huge_long_listing_keeps_the_details_at_both_ends():
    rows = [f"-rw-r--r-- 1 dev dev {size} Dec 25 02:42 dump{size}.sql" for size in range(9000, 6000, -1)]
    text = filtered("ls -lS", rows)
    assert all(part in text for part in ("\n9000 dump9000.sql\n", "\n6001 dump6001.sql\n", "[3000 in all"))


def test_dates_in_another_language_leave_the_listing_alone():
    assert shown("files/ls-german").encode() == cases.load("files/ls-german").stdout


def test_recursive_listings_nest_and_names_with_spaces_are_quoted():
    case = cases.load("files/ls-spaces")
    more = "".join(f"\nsrc/ui/parts/of/room{n}:\nfile.js\n" for n in range(9))
    assert cases.filtered("ls", case.stdout.decode() + more, 0, case.argv).startswith(
        "docs: 'field notes' marée.txt\n  'field notes': 'brest pier.md'\n"
        "src: tide-model ui\n  tide-model: harmonics.js solar.js\n  ui: chart-2-d.js ports.js\n"
    )


def test_a_tree_keeps_its_depths():
    assert "  common/\n    __init__.py audit.py errors.py settings.py\n  compose.yaml\n" in shown(
        "files/tree"
    )
    assert "  docs/\n    'field notes/'\n      'brest pier.md'\n    marée.txt\n" in shown("files/tree-ascii")


def test_a_huge_tree_is_summarised_by_full_path():
    drawing = ["data"]
    for folder in ("├── raw", "└── clean"):
        drawing += [folder, *(f"│   ├── sample{n}.csv" for n in range(1000))]
    text = filtered("tree data", [*drawing, "", "2 directories, 2000 files"])
    assert [line.split()[0] for line in text.splitlines()[:2]] == ["data/clean/:", "data/raw/:"]
    assert text.count("[1000 in all: 1000 .csv]") == 2
    assert "2 directories, 2000 files\n" in text


def in_app(name, command, lines, **circumstances):
    text = "".join(line + "\n" for line in lines)
    return cases.filtered(name, text, 0, command.split(), folder="/home/dev/app", **circumstances)


def test_paths_that_were_asked_for_stay_absolute():
    paths = ["/home/dev/app/src/a.py", "/home/dev/app/src/b.py", "/home/dev/app2/c.py"]
    for name, command in (("listing", "find /home/dev"), ("ls", "ls /home/dev/*/*.py")):
        assert in_app(name, command, paths) == "/home/dev/app/src/: a.py b.py\n/home/dev/app2/c.py\n"


def test_a_long_listing_on_macos_has_exact_names_and_targets():
    rows = [f"-rw-r--r--@ 1 dev  staff  {n}  2 Feb 17:35 /home/dev/app/{n}.go" for n in (11, 12)]
    rows.append("lrwxr-xr-x  1 dev  staff  19  2 Feb 17:35 /home/dev/app/l -> /home/dev/app/11.go")
    assert in_app("ls", "ls -l", rows).endswith(
        "]\n11 /home/dev/app/11.go\n12 /home/dev/app/12.go\n/home/dev/app/l -> /home/dev/app/11.go\n"
    )


def test_paths_that_a_pipeline_chose_all_stay_in_order():
    paths = [
        f"{folder}/file{n}{end}" for n in range(900) for folder in ("src", "lib") for end in (".c", ".h")
    ]
    lines = in_app("listing", "find .", paths, view=SELECTION, limit=60000).splitlines()
    assert [line.split(":")[0] + name for line in lines for name in line.split()[1:]] == paths
