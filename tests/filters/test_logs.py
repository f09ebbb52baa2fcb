import re

import pytest

from shrink.filters.apply import apply, builtin
from shrink.filters.job import Job
from tests import cases


def filtered(name, lines):
    return apply(
        builtin(name), "".join(line + "\n" for line in lines).encode(), Job([name], status=0)
    ).decode()


def stamped(messages):
    return [f"2026-03-01 10:{n // 60:02}:{n % 60:02} {message}" for n, message in enumerate(messages)]


@pytest.mark.parametrize("name", ["cat-log", "tail-log", "access-log", "worker-log"])
def test_kept_lines_are_exact_and_each_gap_has_its_true_length(name):
    case = cases.load(f"misc/{name}")
    raw, position = case.stdout.decode().splitlines(), 0
    *shown, _recall = case.shrunk()[0].decode().splitlines()
    for line in shown:
        if gap := re.fullmatch(r"\[cut: (\d+) similar\]", line):
            position += int(gap[1])
        else:
            assert re.sub(r" \[1st of \d+ alike\]$", "", line) == raw[position]
            position += 1
    assert position == len(raw) > 4 * len(shown)


def test_statuses_are_counted_apart_however_common():
    text = filtered("log", stamped(f"GET /item/{n} {503 if n % 3 == 1 else 200}" for n in range(300)))
    assert "GET /item/0 200 [1st of 200 alike]" in text
    assert "GET /item/1 503 [1st of 100 alike]" in text


@pytest.mark.parametrize("unusual", ["took 9000ms", "took 4s"])
def test_an_outlier_stays(unusual):
    messages = [f"INFO job {n} {unusual if n == 77 else f'took {20 + n % 17}ms'}" for n in range(200)]
    text = filtered("log", stamped(messages))
    assert f"job 77 {unusual}" in text
    assert "job 78 " not in text


def test_a_repeated_trace_is_counted_and_a_different_one_stays():
    lines = []
    for n, line in enumerate(stamped(["ERROR request failed"] * 40)):
        lines += [line, "  at handler (app.js:10)", f"  at query (db.js:{99 if n == 20 else 31})"]
    text = filtered("log", lines)
    assert "request failed [1st of 39 alike]" in text
    assert "db.js:99" in text
    assert text.count("db.js:31") < 8


@pytest.mark.parametrize("name", ["log", "general"])
def test_lines_without_a_time_are_never_folded(name):
    lines = [f"src/a.c:{n}:5: note: declared here" for n in range(200)]
    assert filtered(name, lines).splitlines() == lines


def test_general_takes_timed_lines_without_a_level_for_data():
    rows = stamped(f"| {n} | {n * 7} |" for n in range(200))
    assert filtered("general", ["INFO connected", *rows]).splitlines()[1:] == rows


def test_general_folds_a_progress_counter_and_keeps_the_rest():
    case = cases.load("misc/chatty-script")
    text = filtered("general", (case.stderr + case.stdout).decode().splitlines())
    assert not case.missing_facts(text.encode())
    assert len(text) < len(case.stdout) / 10


def test_general_keeps_every_distinct_failure():
    text = filtered("general", [f"[{n}/300] shard {n} {'failed' if n % 3 else 'copied'}" for n in range(300)])
    assert text.count("failed") == 200
