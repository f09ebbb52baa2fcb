"""What ruff, mypy, ESLint, Prettier and Vite each print in a form of their own."""

import re

from tests import cases
from tests.filters.test_diagnostics import filtered, raw, shown


def test_a_fix_keeps_the_unchanged_lines_between_its_changes():
    assert (
        "  help: Organize imports\n  3 + import csv\n  4 + import json\n  5 | import sys\n    - import csv\n"
        "  6 | from collections.abc import Iterable\n    - import json\n 5:29 TC003"
    ) in shown("pycheck/ruff-previews")


def test_a_fix_that_only_adds_keeps_the_line_that_it_follows():
    assert "  31 |         return 'heavy'\n  32 +     return None\n" in shown("pycheck/ruff-previews")


def test_a_preview_goes_on_past_the_rule_between_its_hunks():
    output = shown("pycheck/ruff-format-hunks")
    assert "  12 + DEPOT = \"north\"\n     ...\n     -         return 'heavy'\n" in output
    assert "-----" not in output


def test_a_long_format_preview_is_cut_whole():
    output = shown("pycheck/ruff-format-hunks")
    assert re.search(r"orchard/rows.py:1:11: unformatted: .*\n\[cut: \d+ source lines from above\]\n", output)


def test_every_unsafe_fix_is_still_called_unsafe():
    notes = re.findall(r"note: .*unsafe fix.*", shown("pycheck/ruff-errors"))
    assert notes == ["note: This is an unsafe fix and may change runtime behavior", *["note: unsafe fix"] * 2]


def test_ruffs_grouped_format_is_already_short():
    case = cases.load("pycheck/ruff-grouped")
    text = case.stdout.decode()
    assert cases.filtered("ruff", text, 1, case.argv) == text


def test_mypys_wrapped_messages_are_joined_and_keep_their_source():
    assert (
        ' 32 error: Argument 1 to "sample" has incompatible type "Buoy"; expected "Source" [arg-type]\n'
        "  | sample(Buoy())\n"
    ) in shown("pycheck/mypy-pretty")


def test_a_line_after_a_finished_message_is_not_joined_to_it():
    text = raw("pycheck/mypy-pretty").replace(
        "[name-defined]\n", "[name-defined]\nerror: disk quota exceeded\n"
    )
    assert "\nerror: disk quota exceeded\n" in filtered("mypy", text)


def test_eslint_keeps_a_rule_next_to_its_message():
    assert " 4:29 error 'adress' is not defined  no-undef\n" in shown("jscheck/eslint-errors")


def test_prettier_names_the_files_that_it_wrote_without_their_times():
    assert filtered("prettier", "src/a.js 19ms\nsrc/b.test.js 7ms\n", 0) == "src/a.js\nsrc/b.test.js\n"


def test_a_long_list_of_chunks_keeps_the_pages_and_the_largest():
    output = shown("jscheck/vite-many-chunks")
    assert output.startswith("dist/index.html 0.15 kB")
    assert "75.62 kB gzip: 27.92 kB map: 718.48 kB\n[cut: 18 smaller files]\n" in output


def test_vite_counts_the_frames_that_it_cuts():
    assert "[cut: 10 library frames]\n" in shown("jscheck/blind-npm-bundle")
