import json
import re

import pytest

from tests import cases


def filtered(name, lines):
    return cases.filtered(name, "".join(line + "\n" for line in lines))


def stamped(messages):
    return [f"2026-03-01 10:{n // 60:02}:{n % 60:02} {message}" for n, message in enumerate(messages)]


@pytest.mark.parametrize("name", ["cat-log", "tail-log", "blind-tail-300", "access-log", "worker-log"])
def test_kept_lines_are_exact_and_each_gap_has_its_true_length(name):
    case = cases.load(f"misc/{name}")
    raw, position = case.stdout.decode().splitlines(), 0
    *shown, _recall = case.shrunk()[0].decode().splitlines()
    for line in shown:
        if gap := re.fullmatch(r"\[cut: (\d+) (?:similar|like .*)\]", line):
            position += int(gap[1])
        else:
            assert re.sub(r" \[1st of \d+ alike\]$", "", line) == raw[position]
            position += 1
    assert position == len(raw) > len(shown) * 1.5


def test_failed_requests_keep_their_ids():
    text = filtered("log", stamped(f"GET /item/{n} {503 if n % 10 == 1 else 200}" for n in range(300)))
    assert "GET /item/0 200 [1st of 270 alike]" in text
    assert all(f"GET /item/{n} 503\n" in text for n in range(1, 300, 10))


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
    lines = [f"row {n * 7 % 200} of the table is in use" for n in range(200)]
    assert filtered(name, lines).splitlines() == lines


@pytest.mark.parametrize("name", ["log", "general"])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (lambda n: 1000 + n * 7919 % 900, 0),
        (lambda n: 90 + n * 7 % 20, 6400),
        (lambda n: 5000 + n * 10, 5100),
        (lambda n: 9000 - n * 10, 8900),
    ],
    ids=["a zero among large counts", "an outlier without a unit", "a fall", "a rise"],
)
def test_a_value_that_differs_stays(name, usual, odd):
    lines = stamped(f"INFO shard {n}: {odd if n == 77 else usual(n)} rows copied" for n in range(200))
    assert lines[77] in filtered(name, lines)


def test_both_sides_of_a_lasting_fall_stay():
    lines = stamped(f"INFO pool holds {(900 if n < 120 else 300) + n * 7 % 20} workers" for n in range(200))
    text = filtered("log", lines)
    assert f"{lines[119]}\n{lines[120]}\n" in text
    assert text.count("\n") < 20


def test_results_that_a_script_prints_are_not_folded():
    lines = stamped(f"INFO shard {n}: {1000 + n * 7919 % 900} rows copied" for n in range(60))
    assert filtered("general", lines).splitlines() == lines


def test_every_place_of_an_error_stays():
    lines = stamped(f"ERROR bad row in load.py:{10 + n % 45} for order {n}" for n in range(300))
    assert filtered("log", lines).splitlines() == lines
    fitted = cases.filtered("log", "\n".join(lines) + "\n", limit=8000)
    assert all(f"load.py:{10 + n} " in fitted for n in range(45))


def test_codes_joined_to_letters_are_never_ids():
    text = filtered("log", stamped(f"INFO rule E{400 + n} applied" for n in range(100)))
    assert text.count("applied") == 100


def test_positions_hold_after_other_scripts_and_broken_bytes():
    lines = stamped(f"INFO 温度 \udcff süd {n} req={n * 7919:08x}" for n in range(100))
    data = "".join(line + "\n" for line in lines).encode(errors="surrogateescape")
    shown = cases.filtered("log", data)
    assert b" [1st of 100 alike]\n[cut: 96 similar]\n" in shown


def test_lines_of_json_are_a_log_too():
    records = [{"level": 50 if n == 40 else 30, "time": 1772359200000 + n, "msg": "tick"} for n in range(100)]
    lines = [json.dumps(record, separators=(",", ":")) for record in records]
    assert filtered("log", lines).splitlines() == [
        lines[0],
        "[cut: 39 similar]",
        *lines[40:43],
        "[cut: 54 similar]",
        *lines[97:],
    ]


def test_a_level_starts_a_record_only_in_what_is_surely_a_log():
    lines = [f'INFO:     10.0.0.1:{40000 + n} - "GET /orders/{n} HTTP/1.1" 200 OK' for n in range(100)]
    assert "[1st of 100 alike]" in filtered("log", lines)
    assert filtered("general", lines).splitlines() == lines


def words(count):
    return ["".join("ghjkmnpqrs"[int(digit)] for digit in str(n)) for n in range(count)]


def test_names_and_urls_are_ids_once_the_log_is_too_long_to_read():
    messages = [f"INFO served user={word} /shop/{word} cache=hit" for word in words(400)]
    messages[200] = messages[200].replace("cache=hit", "cache=stale")
    messages[300] = "INFO reloaded /etc/shop.toml"
    text = filtered("log", stamped(messages))
    assert "cache=hit [1st of 398 alike]" in text
    assert messages[200] in text
    assert messages[300] in text
    assert "[cut" not in filtered("log", stamped(messages[:60]))


@pytest.mark.parametrize(
    "form",
    ["ERROR no such user={}", "WARN slow /shop/{}", "GET /shop/{} 404", "INFO event={}", "INFO did {}"],
)
def test_words_that_may_be_the_news_are_never_ids(form):
    lines = stamped(form.format(word) for word in words(400))
    assert filtered("log", lines).splitlines() == lines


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
