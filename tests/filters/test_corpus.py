import re

import pytest

from tests import cases, expected


@pytest.mark.parametrize("name", cases.names())
def test_the_output_is_the_one_that_is_checked_in(name):
    assert cases.load(name).shrunk() == expected.read(name), "if this is meant, run `make expected`"


@pytest.mark.parametrize("level", ["light", "standard"])
@pytest.mark.parametrize("name", cases.names())
def test_every_fact_is_kept_and_nothing_grows(name, level):
    case = cases.load(name)
    as_read = re.sub(rb"\x1b\[[0-9;]*m", b"", case.stdout + b"\n" + case.stderr)
    assert not case.missing_facts(as_read), "a fact must come from the raw output"
    stdout, stderr = case.shrunk(level)
    assert not case.missing_facts(stdout, stderr)
    assert len(stdout) <= len(case.stdout)
    assert len(stderr) <= len(case.stderr)


@pytest.mark.parametrize("name", cases.names())
def test_a_cut_is_marked_and_followed_by_one_recall_line(name):
    shown = b"".join(cases.load(name).shrunk())
    assert shown.count(b"[original: shrink recall ") == (b"[cut: " in shown)


@pytest.mark.parametrize("name", cases.names())
def test_light_cuts_nothing(name):
    assert b"[cut: " not in b"".join(cases.load(name).shrunk("light"))


def test_what_is_kept_at_each_limit_is_what_is_checked_in():
    assert expected.fitted() == expected.FITTED.read_text().splitlines(), (
        "if this is meant, run `make expected`"
    )
