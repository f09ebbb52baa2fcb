"""What goes out while a command still runs, replayed on a clock of the test's own."""

import pytest

from tests import cases
from tests.engine.pieces import paced, timeline, until

PYTEST, MAKE = cases.decision(["pytest", "-v"]), cases.decision(["make", "run"])


def passing(start, end):
    return b"".join(b"tests/test_a.py::test_case_%d PASSED    [ 10%%]\n" % n for n in range(start, end))


@pytest.mark.parametrize(("count", "pause"), [(2, 3), (5, 3), (50, 0.5)])
@pytest.mark.parametrize("name", ["pytest/fail-same-cause", "pytest/mixed", "search/grep-many"])
def test_a_slow_report_is_little_longer_and_keeps_its_facts(name, count, pause):
    case = cases.load(name)
    at_once, slowly = (
        paced(cases.decision(case.argv), case.stdout, case.status, each, pause) for each in (1, count)
    )
    assert len(slowly) <= 1.5 * len(at_once)
    assert not case.missing_facts(slowly, case.stderr)


def test_an_error_goes_ahead_of_a_report_that_is_still_coming():
    report = cases.load("pytest/fail-same-cause").stdout.partition(b"= short test summary")[0]
    pieces = [
        (report + b"\nfatal: the database is gone\n", 0.4),
        *[(passing(n, n + 1), 0.4) for n in range(80)],
    ]
    shown = timeline(PYTEST, pieces, 1)
    assert b"[early] " in until(shown, 3)
    assert b"the database is gone" in until(shown, 25)


def test_what_has_gone_out_counts_against_the_limit():
    def distinct(word):
        return b"".join(b"%s %d is %x\n" % (word, n, n * 7919) for n in range(4000))

    shown = until(timeline(MAKE, [(distinct(b"alpha"), 10), (distinct(b"beta"), 0)]))
    assert 12_000 < len(shown) <= 30_000
    assert shown.count(b"alpha 0 is") == 1 and b"beta 3999" in shown


def test_text_that_has_gone_out_is_not_shown_again():
    first, second = (b"".join(b"%s number %d\n" % (word, n) for n in range(60)) for word in (b"one", b"two"))
    assert until(timeline(MAKE, [(first, 10), (second, 10), (b"end\n", 0)])) == first + second + b"end\n"


@pytest.mark.parametrize("name", ["infra/gh-run-watch", "infra/gh-checks-watch"])
def test_a_watched_table_shows_only_what_changed_and_then_its_end(name):
    case = cases.load(name)
    tables = [b"Refreshing" + table for table in case.stdout.split(b"Refreshing")[1:]]
    pieces = [(table, 10 * (table is not tables[-1])) for table in tables]
    shown = timeline(cases.decision(case.argv), pieces, case.status)
    assert len(until(shown)) < len(case.stdout) * 0.55
    assert not case.missing_facts(shown[-1][1])
    passed = [data for _, data in shown[1:-1] if b"wheels\tpass" in data or "✓ docs in".encode() in data]
    assert len(passed) == 1
