"""The guarantees that the runner gives, whatever a filter does."""

import pytest

from shrink.cli.common import working_snapshot
from shrink.engine.decide import decide
from shrink.engine.pipeline import reduce_finished
from shrink.filters.text import join, split
from shrink.filters.tools.python import pytest as pytest_filter
from shrink.store import saved
from tests import cases

TEXT = b"".join(b"line number %d\n" % number for number in range(50))


@pytest.fixture
def through(inside, monkeypatch):
    def run(reduce, data=TEXT):
        snapshot = working_snapshot()
        monkeypatch.setattr(pytest_filter, "reduce", reduce)
        return reduce_finished(snapshot, decide(snapshot, ["pytest"]), data, 0)

    return run


def cutting(count):
    return lambda text, job: join(job.cut(split(text)[:count], f"{count} lines") + split(text)[count:])


def test_a_filter_that_raises_yields_raw_output(through):
    assert through(lambda text, job: 1 / 0) == TEXT


def test_a_filter_that_grows_yields_raw_output(through):
    assert through(lambda text, job: text + "and more\n") == TEXT


def test_a_cut_ends_with_the_id_of_the_original(through):
    shown = through(cutting(49))
    (original,) = saved.listing()
    assert shown == f"[cut: 49 lines]\nline number 49\n[original: shrink recall {original.id}]\n".encode()


def test_the_recall_line_starts_a_line(through):
    assert b"49\n[original" in through(cutting(40), TEXT.rstrip())


def test_a_cut_that_does_not_pay_for_the_recall_line_is_not_made(through):
    assert through(cutting(3)) == TEXT


@pytest.mark.parametrize("policy", ["recall.enabled = false", "recall.max_mb = 1"])
def test_nothing_is_cut_unless_it_was_saved(inside, through, policy):
    inside.policy(policy)
    assert through(cutting(40), TEXT * 2000) == TEXT * 2000
    assert saved.listing() == []


def test_unchanged_output_is_counted_but_not_saved(inside, through):
    assert through(lambda text, job: text) == TEXT
    assert saved.listing() == []
    assert [(record["raw"], record["shown"]) for record in inside.history()] == [(len(TEXT), len(TEXT))]


def test_an_error_in_the_middle_of_very_large_output_is_shown():
    half = b"".join(b"copied part %d of the archive\n" % number for number in range(170_000))
    shown, _ = cases.shrunk(["make"], half + b"fatal: the disk is gone\n" + half, status=2)
    assert b"\nfatal: the disk is gone\n" in shown and len(shown) <= 30_000


def test_both_streams_share_the_limit():
    stdout, stderr = (b"".join(b"%s %d\n" % (word, n) for n in range(9000)) for word in (b"out", b"other"))
    shown = cases.shrunk(["make"], stdout, stderr)
    assert len(b"".join(shown)) <= 30_000
    assert b"out 8999\n" in shown[0] and b"other 8999\n" in shown[1]
    stdout, stderr = [b"".join(b"error: row %d\n" % (n * 79) for n in range(3000))] * 2
    assert all(10_000 < len(each) < 20_000 for each in cases.shrunk(["make"], stdout, stderr))
