import pytest

from tests import cases


def light(data):
    return cases.filtered("plain", data, level="light")


def within_budget(text, budget):
    return cases.filtered("general", text, level="aggressive", policy=f"limits.budget_bytes = {budget}")


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (b"\x1b[1;31merror\x1b[0m: \x1b]8;;file:///a\x07a.c\x1b]8;;\x07\n", b"error: a.c\n"),
        (b"Fetching 10%\rFetching 50%\rFetching 100%, done.\n", b"Fetching 100%, done.\n"),
        (b"at 1%\rat 2%\rerror: no space\rat 3%\n", b"at 2%\nerror: no space\nat 3%\n"),
        (b"\x1b[31mFAIL\x1b[0m a\ngot \x1b[1mhi\x1b[0m want hi\n", b"FAIL a\ngot \x1b[1mhi\x1b[0m want hi\n"),
        (b"retrying the connection\n" * 9 + b"end", b"retrying the connection\n[line above: 9 times]\nend"),
    ],
)
def test_light_removes_presentation_only(raw, shown):
    assert light(raw) == shown


@pytest.mark.parametrize(
    "raw",
    [
        b"    return None\ndef b():\n    return None\n",
        b"windows\r\n",
        b"-sku,price\n+sku,price\r\n",
        b"got a\rb\n",
        b"padded      \n\n\n\n- expected    \n",
        b"the title is\n\x1b[1mhi\x1b[0m\nand should be\nhi\n",
        b"    the same line of a message\n" * 12,
        b"> banner\n[\n" + b"  1234567890,\n" * 90 + b"  0\n]\n",
        b'{"port": 8123, "ready": false}\n' * 5,
        b'{\n  "a": [\n' + b'    "the same entry",\n' * 9 + b"    0]\n}\n",
    ],
)
def test_what_may_be_payload_stays(raw):
    assert light(raw) == raw


def test_the_budget_keeps_errors_first_and_marks_each_gap():
    lines = [f"step {number} of the build" for number in range(5000)]
    lines[2600] = "error: the only one"
    shown = within_budget("\n".join(lines) + "\n", 1000)
    assert len(shown) <= 1000
    assert "error: the only one\n" in shown
    assert shown.endswith("step 4999 of the build\n")
    kept = [line for line in shown.splitlines() if not line.startswith("[cut: ")]
    cut = [int(line.split()[1]) for line in shown.splitlines() if line.startswith("[cut: ")]
    assert len(kept) + sum(cut) == 5000


def test_the_budget_keeps_the_heading_of_a_kept_error():
    filler = "".join(f"step {number}\n" for number in range(2000))
    text = f"{filler}src/a.ts\n  1:1 note\n  4:5 error unused\n{filler}"
    assert "src/a.ts\n" in within_budget(text, 300)
