"""What holds for every filter at every limit: headings, counts, selections, JSON and verdicts."""

import json
import random
import re
from collections import Counter

import pytest

from shrink.filters import marks
from shrink.filters.job import SELECTION
from shrink.filters.registry import builtin_names
from tests import cases

LIMITS = (0, 1200, 4000)
WRAPPED = [name for name in cases.names() if cases.decision(cases.load(name).argv).wrapped]
WORDS = ("tide", "ferry", "berth", "cargo", "pilot", "anchor", "sail", "quay", "buoy", "chart", "hull")
DROPPING = "filters.mine = { drop = ['^Waiting'], fold = ['^row'], head = 2, tail = 2 }\n"
VERDICT = re.compile(r"test result: |BUILD (?:FAIL|SUCCESS)|\b\d+ (?:passed|failing)\b|Found \d+ errors?")


def phrase(chance):
    return " ".join(chance.choices(WORDS, k=chance.randrange(2, 7)))


# For each format: the filter, a file's heading, and one line under it. Each line names its own file.
FORMATS = {
    "hits": ("search", "rg -n tide", "", "src/{0}.py:{1}:of_{0} {2}\n"),
    "mypy": ("mypy", "mypy .", "", "src/{0}.py:{1}: error: of_{0} {2}  [misc]\n"),
    "tsc": ("tsc", "tsc", "", "src/{0}.ts({1},3): error TS2322: of_{0} {2}\n"),
    "gcc": ("gcc", "gcc a.c", "src/{0}.c: In function 'f':\n", "src/{0}.c:{1}:3: {3}: of_{0} {2}\n"),
    "eslint": ("eslint", "eslint .", "\n/app/src/{0}.js\n", "  {1}:3  {3}  of_{0} {2}  no-undef\n"),
    "script": ("auto", "make", "== src/{0} ==\n", "{3}: of_{0} {2}\n"),
    "indented": ("general", "./check", "src/{0}\n", "  {3}: of_{0} {2}\n"),
    "diff": (
        "git-diff",
        "git diff",
        "diff --git a/src/{0}.py b/src/{0}.py\n--- a/src/{0}.py\n+++ b/src/{0}.py\n@@ -0,0 +1,{1} @@\n",
        "+of_{0} {2}\n",
    ),
}


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("kind", FORMATS)
def test_no_line_stands_under_a_heading_that_is_not_its_own(kind, limit):
    name, command, heading, row = FORMATS[kind]
    for seed in range(6):
        chance, text = random.Random(seed), ""
        for number in range(chance.randrange(3, 14)):
            file, count = f"{chance.choice(WORDS)}{number}", chance.randrange(1, 40)
            text += heading.format(file, count)
            for line in range(1, count + 1):
                text += row.format(file, line, phrase(chance), chance.choice(["error", *["warning"] * 9]))
        above, checked = "", 0
        for line in cases.filtered(name, text, 1, command.split(), limit=limit).splitlines():
            above = named[1] if (named := re.search(r"src/(\w+)", line)) else above
            if own := re.search(r"of_(\w+)", line):
                assert own[1] == above, f"seed {seed}"
                checked += 1
        assert checked


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("name", ["auto", "general", "log", "file"])
def test_the_counts_of_marks_add_up(name, limit):
    for seed in range(5):
        chance, lines = random.Random(seed), []
        while len(lines) < 900:
            said = chance.choice(["INFO", "INFO", "DEBUG", "ERROR"]) + " " + phrase(chance)
            run = range(chance.choice([1, 1, 2, 30, 200]))
            lines += (
                [f"2026-03-01 10:00:{n % 60:02} {said} {n}" for n in run] if seed % 2 else [said for _ in run]
            )
        total = 0
        for line in cases.filtered(name, "\n".join(lines) + "\n", limit=limit).splitlines():
            cut, again = re.match(r"\[cut: (\d+) ", line), re.match(r"\[line above: (\d+) times", line)
            total += int(cut[1]) if cut else int(again[1]) - 1 if again else 1
        assert total == len(lines), f"seed {seed}"


@pytest.mark.parametrize("name", [*builtin_names(), "mine"])
def test_lines_that_grep_selected_stay(name):
    chance = random.Random(name)
    texts = ["".join(f"Waiting for web-{n}\nrow {n}\n" for n in range(90))]
    for other in chance.sample(WRAPPED, 12):
        lines = cases.load(other).stdout.decode(errors="replace").split("\n")
        texts.append("".join(f"{line}\n" for line in lines[:300] if "e" in line and line.isprintable()))
    for text in texts:
        shown = cases.filtered(name, text, view=SELECTION, limit=chance.choice(LIMITS), policy=DROPPING)
        assert marks.MARK not in shown
        assert set(re.findall("[A-Za-z]+", text)) <= set(re.findall("[A-Za-z]+", shown))


@pytest.mark.parametrize("name", [*builtin_names(), "mine"])
def test_json_stays_valid(name):
    rows = [{"id": n, "state": "Waiting", "error": None} for n in range(400)]
    for document in (list(range(3000)), rows, {"rows": rows}, ["PASSED"] * 900):
        for indent in (None, 2):
            text = json.dumps(document, indent=indent) + "\n"
            assert json.loads(cases.filtered(name, text, 1, limit=1200, policy=DROPPING)) == document


@pytest.mark.parametrize("name", WRAPPED)
def test_no_verdict_is_printed_twice(name):
    def verdicts(streams):
        lines = b"".join(streams).decode(errors="replace").splitlines()
        return Counter(
            found[0] for line in lines if marks.MARK not in line for found in VERDICT.finditer(line)
        )

    case = cases.load(name)
    for limit in (1200, 30_000):
        shown = case.shrunk(limit=limit)
        given = verdicts([case.stdout, case.stderr])
        assert all(count <= max(given[verdict], 1) for verdict, count in verdicts(shown).items())


@pytest.mark.parametrize("word", ["failed", "crashed", "deadlock", "out of memory", "❌"])
def test_a_log_keeps_distinct_errors_whatever_their_word(word):
    lines = [f"10:{n // 60:02}:{n % 60:02} INFO heartbeat {n}" for n in range(300)]
    for n in range(12):
        lines[n * 20 + 5] = f"10:00:10 worker {word} at jobs.py:{200 + n}"
    shown = cases.shrunk(["cat", "app.log"], "\n".join(lines).encode() + b"\n")[0].decode()
    assert all(f"jobs.py:{200 + n}\n" in shown for n in range(12)) and marks.MARK in shown


@pytest.mark.parametrize("limit", range(1200, 4000, 350))
def test_no_mark_stands_for_nothing(limit):
    for name in ("cargo/blind-clippy-all", "pycheck/ruff-all-rules", "pycheck/blind-ruff-full"):
        assert b"[cut: 0 " not in b"".join(cases.load(name).shrunk(limit=limit))
