"""Which units of a result memory replaces, and memory for an agent that names its own context."""

import json
import marshal
import time

import pytest

from shrink.memory.store import Context
from shrink.memory.units import Showing, Subject, shorten

ROWS = [f"note {number}: the value of setting_{number} is deprecated here" for number in range(30)]
TEXT = "".join(f"{row}\n" for row in ROWS)
OTHER = TEXT.replace("setting_15 ", "another ")
MARKED = f"[cut: 29 lines, unchanged since the last `make`]\n{ROWS[-1]}\n"
SESSION = {"SHRINK_SESSION": "one"}


def last_of(*runs, files=()):
    """What the last of these runs shows. Each is a text of `make`, or a command and its text."""
    earlier = []
    for command, text in (("make", run) if isinstance(run, str) else run for run in runs):
        shown = shorten(text, command, Subject(files), earlier)
        earlier.insert(0, Showing.of(command, shown))
    return shown


def diff(path, edits=8):
    return f"diff {path}\n" + "".join(f"@@ {n} @@\n-    limit = 10\n+    limit = 50\n" for n in range(edits))


def hits(path, count=8):
    return f"{path}\n" + "".join(f"{n}:result_{n} = legacy_call(argument_{n}, more)\n" for n in range(count))


def test_a_repeated_result_is_a_mark_that_names_the_command_and_its_last_line():
    assert last_of(TEXT, TEXT) == last_of(TEXT, TEXT, TEXT) == last_of(TEXT, ("ls", OTHER), TEXT) == MARKED


def test_a_result_with_one_changed_line_comes_whole():
    assert last_of(TEXT, OTHER) == OTHER


@pytest.mark.parametrize("between", [OTHER, "", "ok\n"], ids=["other", "silent", "short"])
def test_only_the_latest_showing_counts(between):
    assert last_of(TEXT, between, TEXT) == last_of(TEXT, TEXT, between, TEXT) == TEXT


def test_another_command_s_text_does_not_count():
    assert last_of(("make all", TEXT), TEXT) == TEXT


def test_recall_lines_are_not_compared_and_stay():
    first, second = (f"[original: shrink recall {each}]\n" for each in ("aaaaaa", "bbbbbb"))
    assert last_of(TEXT + first, TEXT + second) == MARKED + second


@pytest.mark.parametrize(("part", "lines"), [(diff, 24), (hits, 8)])
def test_a_file_s_part_is_cut_under_its_heading_and_a_changed_one_comes_whole(part, lines):
    before, after = (part("a.py") + part("b.py", count) + part("c.py") for count in (8, 9))
    a, c = (
        f"{part(path, 0)}[cut: {lines} lines, unchanged since the last `make`]\n" for path in ("a.py", "c.py")
    )
    assert last_of(before, after) == a + part("b.py", 9) + c
    assert last_of(before, after, before) == a + part("b.py") + c


@pytest.mark.parametrize("part", [diff, hits])
def test_the_same_lines_in_another_file_are_new(part):
    assert last_of(part("staging.ini"), part("prod.ini")) == part("prod.ini")


@pytest.mark.parametrize("part", [diff, hits])
def test_a_file_that_another_command_showed_otherwise_comes_whole(part):
    assert last_of(part("a.py"), ("other", part("a.py", 9)), part("a.py")) == part("a.py")
    assert "[cut: " in last_of(part("a.py"), ("other", part("a.py")), part("a.py"))


def test_a_repeated_search_never_leaves_a_hit_without_its_heading():
    text = "".join(hits(f"{number}.py", 1) for number in range(20))
    assert last_of(text, text) == "[cut: 38 lines, unchanged since the last `make`]\n" + hits("19.py", 1)


@pytest.mark.parametrize(
    "text", [diff("a.py") + diff("a.py"), diff("a.py") + "3 passed\n"], ids=["twice", "open"]
)
def test_a_part_that_may_not_be_the_file_s_all_stays(text):
    assert last_of(text, text) == text


def test_data_stays_whole():
    document = json.dumps({"rows": ROWS}, indent=1) + "\n"
    for text in (document, f"result:\n{document}done\n"):
        assert last_of(text, text) == text


def test_a_file_comes_whole_after_any_other_call_that_names_it():
    read = ("cat src/a.txt", TEXT)
    assert last_of(read, ("ls", "x"), read, files=["src/a.txt"]) != TEXT
    assert last_of(read, ("head a.txt", "x"), read, files=["src/a.txt"]) == TEXT


def test_only_the_last_20_calls_and_30_minutes_count(inside, monkeypatch):
    for _ in range(25):
        Context("s", "").note("make", TEXT)
    assert len(Context("s", "").earlier()) == 20
    assert not Context("s", "subagent").earlier()
    later = time.time() + 31 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert not Context("s", "").earlier()


def test_a_file_of_version_1_keeps_its_calls_and_no_units(inside):
    Context("s", "").note("make", TEXT)
    (file,) = (inside.state / "memory").iterdir()
    file.write_bytes(marshal.dumps((1, [(0, b"id", time.time(), [b"word"], [b"line"], False)])))
    assert [(each.words, each.units) for each in Context("s", "").earlier()] == [({b"word"}, {})]
    Context("s", "").note("make", TEXT)
    assert len(Context("s", "").earlier()) == 2


def run(box, *argv, env=SESSION):
    return box.shrink("run", "--", *(argv or ["make"]), env=env).stdout


def test_a_repeat_is_short_only_in_the_same_session_and_only_hashes_are_kept(box):
    box.policy("memory.output = true")
    box.replay("make", TEXT)
    assert run(box) == TEXT
    assert run(box).startswith(MARKED)
    assert box.shrink("recall").stdout == TEXT
    assert run(box, env={"SHRINK_SESSION": "two"}) == run(box, env={}) == run(box, env={}) == TEXT
    stored = b"".join(path.read_bytes() for path in (box.state / "memory").iterdir())
    assert stored and b"setting" not in stored and b"make" not in stored
    box.shrink("purge", "--yes", check=True)
    assert run(box) == TEXT


def test_a_silent_run_is_the_latest_showing(box):
    box.policy("memory.output = true")
    for text in (TEXT, "", TEXT):
        box.replay("make", text)
        assert run(box) == text


@pytest.mark.parametrize("policy", ["", "recall.enabled = false", "level = 'light'"])
def test_it_is_off_by_default_and_needs_recall_and_the_standard_level(box, policy):
    box.policy(policy and f"memory.output = true\n{policy}")
    box.replay("make", TEXT)
    assert run(box) == run(box) == TEXT
    assert policy or not (box.state / "memory").exists()


def test_an_agent_that_forgets_silently_has_none_and_explain_says_why(box):
    box.policy("memory.output = true")
    box.replay("make", TEXT)
    for _ in "12":
        assert box.shrink("run", "--host", "gemini", "--", "make", env=SESSION).stdout == TEXT
    assert "off, since it drops" in box.shrink("explain", "--host", "gemini", "make").stdout


def test_file_lines_need_their_own_opt_in_and_come_whole_when_asked_again(box):
    box.write("notes.txt", TEXT)
    box.policy("memory.output = true")
    assert [run(box, "cat", "notes.txt") for _ in "12"] == [TEXT] * 2
    box.policy("memory.files = true")
    assert [run(box, "sed", "-n", "1,30p", "notes.txt") == TEXT for _ in "123"] == [True, False, True]
