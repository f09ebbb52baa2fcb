import tracemalloc
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shrink.store import masking
from shrink.store.masking import Redactor


def masked(patterns, batches):
    redactor = Redactor(patterns)
    return b"".join(map(redactor.feed, batches)) + redactor.finish()


@pytest.mark.parametrize(
    ("patterns", "text", "expected"),
    [
        ([r"token=\S+"], b"a token=fake-789 b\n", b"a [redacted] b\n"),
        ([r"(?<=token=)\S+"], b"token=fake-789\n", b"token=[redacted]\n"),
        (["^key.*$"], b"a key\nkey 1\n", b"a key\n[redacted]\n"),
        (["(?s)BEGIN.*?END"], b"x\nBEGIN\nabc\nEND\ny", b"x\n[redacted]\ny"),
        (["abcd", "(?i)CDEF"], b"-abcdef-", b"-[redacted]-"),
        (["x*"], b"axxb", b"a[redacted]b"),
        ([r"clé=\w+"], "clé=été\n".encode() + b"\xff\0", b"[redacted]\n\xff\0"),
    ],
)
def test_matches_are_masked_even_when_fed_a_byte_at_a_time(patterns, text, expected):
    assert masked(patterns, [text]) == expected
    assert masked(patterns, [bytes([byte]) for byte in text]) == expected


PIECES = [b"token=", b"abc", b" ", b"\n", b"<", b">", "é".encode(), b"\xff", b"key"]


@given(st.lists(st.sampled_from(PIECES), min_size=60, max_size=300), st.integers(1, 70))
def test_the_result_does_not_depend_on_where_batches_end(pieces, size):
    patterns = [r"token=\w{1,9}", r"(?s)<.{0,12}?>", "^key", r"(?<=>)é"]
    text = b"".join(pieces)
    whole = masked(patterns, [text])
    with mock.patch.object(masking, "WINDOW", 40):
        assert masked(patterns, [text[at : at + size] for at in range(0, len(text), size)]) == whole


def test_an_endless_secret_stays_masked_in_bounded_memory():
    batches = [b"before token=", *[b"s" * 100_000] * 200, b" after\n"]
    tracemalloc.start()
    try:
        result = masked([r"token=\S+"], batches)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result == b"before [redacted] after\n"
    assert peak < 2_000_000
