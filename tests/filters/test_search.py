import random
import re
import shlex

import pytest

from shrink.filters.job import HEAD, SELECTION
from tests import cases

DEEP = "services/billing/api"


def filtered(command, text, name="search", **circumstances):
    return cases.filtered(name, text, 0, shlex.split(command), **circumstances)


def rebuilt(text):
    """What a reader works out: the line that the search printed, for each line that is shown."""
    lines, path = [], ""
    for line in text.removesuffix("\n").split("\n"):
        if number := re.match(r"\d+([:-])", line):
            lines.append(path + number[1] + line)
        elif line == "--" or re.match(r"services\S+\.py[-:]", line):
            lines.append(line)
        elif line.startswith((":", "-")):
            lines.append(path + line)
        else:
            path = line
    return lines


def places(text):
    """Each `path:number` that a summary gives, with or without its text."""
    found, path = set(), ""
    for line in text.splitlines():
        if listed := re.fullmatch(r"\[(?:also )?lines ([\d ]+)\]|(\d+):.*", line):
            found |= {f"{path}:{number}" for number in (listed[1] or listed[2]).split()}
        elif not re.match(r"\d+-|--$|\[", line):
            path = line
    return found


@pytest.mark.parametrize("name", ["rg-todo", "rg-context", "grep-context-dashes", "grep-unnumbered", "ugrep"])
def test_every_line_can_be_rebuilt_exactly_and_in_order(name):
    case = cases.load(f"search/{name}")
    shown = case.shrunk()[0]
    assert len(shown) < len(case.stdout)
    assert rebuilt(shown.decode()) == case.stdout.decode().removesuffix("\n").split("\n")


PAYLOAD = (
    *("", " ", "\t", "   ", "\r", "\x1b[31m", "\x1b[m", "--", "-", ":", "12:", "7-", "é", "x = 1", "\x0c"),
    *(
        "b.py:3:",
        f"{DEEP}/a.py-4-",
        "[cut: 3 lines]",
        "Binary file x matches",
        "grep: x: binary file matches",
    ),
)


@pytest.mark.parametrize("options", ["-rn", "-r", "-rn --color=never"])
def test_any_text_of_a_hit_is_exact(options):
    chance = random.Random(options)
    regrouped = 0
    for _ in range(150):
        lines = []
        for name in ("a.py", "b-2-c.py", "d.py"):
            for number, mark in enumerate("-:-::-", 8):
                place = f"{mark}{number}{mark}" if "n" in options else mark
                lines.append(
                    f"{DEEP}/{name}{place}" + "".join(chance.choices(PAYLOAD, k=chance.randrange(3)))
                )
            lines.append("--")
        raw = "".join(line + "\n" for line in lines)
        text = filtered(f"grep {options} -C1 x services", raw)
        regrouped += text != raw
        assert text == raw or rebuilt(text) == lines
    assert regrouped > 50


def test_every_file_has_one_layout_and_its_whole_path():
    raw = f"{DEEP}/a.py:2:x\n{DEEP}/a.py:9:x\nb.py:1:x\n{DEEP}/c.py:4:x\n{DEEP}/c.py:5:x\n"
    assert filtered("rg -n x", raw) == f"{DEEP}/a.py\n2:x\n9:x\nb.py\n1:x\n{DEEP}/c.py\n4:x\n5:x\n"


def test_a_layout_is_not_changed_for_a_handful_of_bytes():
    raw = "".join(f"lib/{name}.py:{n}:{'text ' * 60}\n" for n, name in enumerate("aabbccdefghijk"))
    assert filtered("rg -n text", raw) == raw


@pytest.mark.parametrize("name", ["a:b.py", "notes: old.py", "run-12:30:45.txt", "v1.2:rc.md"])
@pytest.mark.parametrize("options", ["-rn", "-r"])
def test_a_colon_in_a_name_is_no_separator(name, options):
    place = ":3:" if "n" in options else ":"
    raw = f"{DEEP}/{name}{place}x\n" * 4
    text = filtered(f"grep {options} x services", raw)
    assert text == raw or text.startswith(f"{DEEP}/{name}\n")


def test_a_name_that_begins_with_a_number_cannot_pass_for_a_line():
    raw = "".join(f"2024-release-notes.md:{n}:x\n" for n in range(1, 5))
    assert filtered("rg -n x", raw).startswith("./2024-release-notes.md\n1:x\n")


def test_another_commands_numbered_lines_are_not_put_under_a_path():
    raw = f"{DEEP}/a.py:2:x\n" * 4 + "7:from another file\n"
    assert filtered("grep -rn x services", raw) == raw


@pytest.mark.parametrize(
    "command",
    ["grep py", "rg py", "grep -r py report.txt", "rg -A 2 -g *.txt py report", "grep -e py report"],
)
def test_a_report_that_is_searched_is_not_taken_for_hits(command):
    raw = "".join(f"{DEEP}/a.py:{n}:1: too slow\n" for n in range(9))
    assert filtered(command, raw) == raw


def test_paths_that_were_asked_for_stay_absolute():
    raw = "".join(f"/home/dev/app/a.py:{n}:x\n" for n in (3, 4, 5))
    assert filtered("rg -n x /home/dev", raw, folder="/home/dev/app") == "/home/dev/app/a.py\n3:x\n4:x\n5:x\n"


def test_context_under_an_absolute_path_joins_its_hit():
    raw = "/home/dev/app/lib/a.py-2-before\nlib/a.py:3:x\n/home/dev/app/lib/a.py-4-after\n"
    assert filtered("tool:grep", raw, "tool-grep") == "lib/a.py\n2-before\n3:x\n4-after\n"


def test_binary_files_are_listed_where_they_were():
    binaries = "".join(f"grep: lib/{name}.pyc: binary file matches\n" for name in "abc")
    assert filtered("grep -rn x lib", f"lib/a.py:1:x\n{binaries}lib/b.py:1:x\n") == (
        "lib/a.py\n1:x\nbinary file matches: lib/a.pyc lib/b.pyc lib/c.pyc\nlib/b.py\n1:x\n"
    )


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


def hits_in(files, each, text="import os"):
    return "".join(f"pkg{f % 40}/file{f}.py:{n}:{text}\n" for f in range(files) for n in range(1, each + 1))


def test_a_huge_search_gives_every_file_and_line_number_and_fills_its_room_with_text():
    case = cases.load("search/rg-huge")
    raw, text = case.stdout.decode().splitlines(), case.shrunk()[0].decode()
    assert places(text) == {":".join(line.split(":")[:2]) for line in raw}
    assert len(rebuilt(text)) > 50
    assert set(rebuilt(text)) < set(raw)
    assert 15000 < len(text) <= 16384


def test_a_hit_that_says_something_new_is_shown_before_repeats():
    raw = hits_in(30, 80, "import os, sys, re, time") + "pkg29/file29.py:81:import the_rare_one\n"
    assert "\n81:import the_rare_one\n" in filtered("rg -n import", raw)


def test_where_line_numbers_do_not_fit_a_count_does_not_look_like_one():
    text = filtered("rg -n import", hits_in(60, 2) + "".join(f"big.py:{n}:import\n" for n in range(9000)))
    assert "pkg0/: file0.py:1,2 file40.py:1,2\n" in text
    assert "./: big.py(9000 hits)\n" in text


def test_every_file_is_named_before_any_line_number():
    text = filtered("rg -n import", hits_in(1100, 3))
    assert all(f" file{f}.py" in text for f in range(1100))
    assert len(text) <= 16384


def test_too_many_files_are_counted_by_folder():
    text = filtered("rg -n import", hits_in(4000, 1))
    assert all(f"pkg{p}/: " in text for p in range(40))
    assert text.count("[100 in all: 100 .py]") == 40
    assert len(text) <= 16384


def test_a_summary_fits_a_lower_limit():
    assert 8000 < len(filtered("rg -n import", hits_in(50, 30, "import é" * 9), limit=9000).encode()) <= 9000


def test_lines_that_a_pipeline_chose_are_not_summarised():
    raw = hits_in(50, 30, "import os, sys, re, time")
    assert rebuilt(filtered("rg -n import", raw, view=SELECTION, limit=50000)) == raw.splitlines()
    assert rebuilt(filtered("rg -n import", raw, view=HEAD, limit=50000)) == raw.splitlines()


def test_context_shrinks_around_every_hit_and_leaves_a_gap():
    raw = "".join(f"a.py{':-'[n % 200 != 100]}{n}{':-'[n % 200 != 100]}{'text ' * 9}\n" for n in range(1000))
    text = filtered("rg -n -C100 x", raw)
    assert all(
        f"\n{n - 1}-" in text and f"\n{n}:" in text and f"\n{n + 1}-" in text for n in range(100, 999, 200)
    )
    assert text.count("\n--\n") == 4
    assert re.search(r"\[cut: \d+ lines of context\]\n$", text)


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn 'nothing\\|rate=[[:digit:]]\\+(' .",
        "grep -rnE 'rate=[0-9]{2}' .",
        "rg -n -i '.*RATE=.*'",
        "rg -n -F -e 'rate=42('",
        "git grep -n -w rate",
    ],
)
def test_a_clipped_hit_shows_its_match(command):
    raw = f"a.min.js:1:{'rates ' * 9000}rate=42({'y' * 9000}\nb.js:5:rate=42(\n"
    text = filtered(command, raw)
    assert re.match(r"a.min.js\n1:\[\+\d+ characters\][rates ]+=42\(y+\[\+\d+ characters\]\nb.js\n5:r", text)


def test_a_line_whose_match_cannot_be_found_is_not_clipped():
    text = filtered("rg -n -f patterns", f"a.min.js:1:{'x' * 50000}\nb.js:5:hit\n")
    assert text == "a.min.js\n[lines 1]\nb.js\n5:hit\n[cut: the text of 1 of 2 hits in 2 files]\n"


@pytest.mark.parametrize(("pattern", "shown"), [(r"\w+.*needle", True), ("(a+)+needle", False)])
def test_a_pattern_that_backtracks_does_not_hang_on_a_long_line(pattern, shown):
    raw = f"{DEEP}/a.js:7:aneedle{'a' * 40}{' var b=c;' * 20000}\n"
    text = filtered(f"rg -n '{pattern}'", raw)
    assert places(text) == {f"{DEEP}/a.js:7"}
    assert ("7:aneedle" in text) == shown


def test_one_files_hits_are_summarised_only_past_the_readers_limit():
    raw = "".join(f"{n}:{'text ' * 12}\n" for n in range(1, 600))
    assert filtered("grep -n text big.txt", raw, limit=50000) == raw
    assert places(filtered("grep -n text big.txt", raw, limit=30000)) == {
        f"big.txt:{n}" for n in range(1, 600)
    }


def test_counts_are_never_counted_as_hits():
    raw = "".join(f"src/module{n}.py:{7 if n == 1500 else 0}\n" for n in range(4000))
    assert filtered("grep -rc x src", raw) == "src/module1500.py:7\n[cut: 3999 files with a count of 0]\n"


def test_an_agents_own_search_tool_may_give_hits_or_paths():
    hits = "/home/dev/app/a.py:3:x = 1\n/home/dev/app/a.py:9:x = 2\n"
    assert filtered("tool:grep", hits) == "/home/dev/app/a.py\n3:x = 1\n9:x = 2\n"
    paths = "Found 2 files\n/home/dev/app/a.py\n/home/dev/app/b.py\n"
    assert filtered("tool:grep", paths) == "Found 2 files\n/home/dev/app/: a.py b.py\n"
