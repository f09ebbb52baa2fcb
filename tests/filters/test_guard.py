import pytest

from shrink.filters.tools import plain
from tests import cases


def routine(count):
    return "".join(f"copied part {number} of the archive\n" for number in range(count))


@pytest.fixture
def careless(monkeypatch):
    """A filter that keeps one word of whatever it is given."""
    monkeypatch.setattr(plain, "reduce", lambda text, job: "copied\n")
    return lambda text: cases.filtered("plain", text, 1)


@pytest.mark.parametrize("count", [5, 20_000])
@pytest.mark.parametrize(
    "error",
    [
        "Segmentation fault",
        "Killed",
        "dial tcp: connection refused",
        "ci.sh: line 3: TOKEN: unbound variable",
    ],
)
def test_an_error_that_a_filter_dropped_comes_back(careless, error, count):
    shown = careless(f"{routine(count)}{error}\n{routine(count)}")
    assert shown == f"copied\n[also in the original:]\n{error}\n"


def test_nothing_is_added_when_nothing_went_wrong(careless):
    assert careless(f"{routine(5)}0 errors\n") == "copied\n"


@pytest.mark.parametrize("name", cases.names())
def test_no_filter_needs_the_guard_for_its_own_tools_output(name):
    """When it does, the reader gets a line twice, such as a verdict."""
    assert b"[also in the original:]" not in b"".join(cases.load(name).shrunk())


def test_source_in_a_fixs_preview_is_no_error(careless):
    assert careless(f'{routine(5)}168 +     log(f"[ERROR] {{text}}")\n') == "copied\n"
