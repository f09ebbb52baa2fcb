"""What holds for every filter, whatever it is given."""

import random

import pytest

from shrink.filters.registry import builtin_names
from tests import cases

LEVELS = ("light", "standard", "aggressive")
WRAPPED = [name for name in cases.names() if cases.decision(cases.load(name).argv).wrapped]
UNKNOWN_ERRORS = (
    b"error: disk quota exceeded on volume 7",
    b"zq-agent: FATAL cannot reach the licence server",
)


def filtered(case, batch, level="standard", **circumstances):
    decision = cases.decision(case.argv)
    circumstances.setdefault("status", case.status)
    return cases.filtered(decision.filter, batch, argv=decision.argv, level=level, **circumstances)


def lines_of(data):
    return [line + b"\n" for line in data.removesuffix(b"\n").split(b"\n")] if data else []


def places(seed, lines, most):
    """Every gap between lines, or a seeded sample where there are many."""
    most = most if len(lines) < 400 else 4
    return sorted(random.Random(seed).sample(range(len(lines) + 1), min(most, len(lines) + 1)))


@pytest.mark.parametrize("name", WRAPPED)
def test_an_inserted_unknown_error_survives(name):
    case = cases.load(name)
    lines = lines_of(case.stderr) + lines_of(case.stdout)
    for number, place in enumerate(places(name, lines, 24)):
        error = UNKNOWN_ERRORS[number % 2]
        batch = b"".join([*lines[:place], error + b"\n", *lines[place:]])
        for level in LEVELS:
            assert error in filtered(case, batch, level), f"{level}, before line {place + 1}"


@pytest.mark.parametrize("name", WRAPPED)
def test_facts_survive_any_split_into_batches(name):
    case = cases.load(name)
    streams = {"stdout": case.stdout, "stderr": case.stderr}
    for stream, data in streams.items():
        lines = lines_of(data)
        rest = [filtered(case, other, stream=key) for key, other in streams.items() if key != stream]
        for place in places(name, lines, 24):
            start = filtered(case, b"".join(lines[:place]), stream=stream, status=None)
            end = filtered(case, b"".join(lines[place:]), stream=stream, first=place == 0)
            assert not case.missing_facts(start + end, *rest), f"{stream} split after line {place}"


@pytest.mark.parametrize("name", WRAPPED)
def test_facts_survive_merged_streams_and_a_ban_on_cuts(name):
    case = cases.load(name)
    for merged in (
        lines_of(case.stdout) + lines_of(case.stderr),
        lines_of(case.stderr) + lines_of(case.stdout),
    ):
        assert not case.missing_facts(filtered(case, b"".join(merged)))
        uncut = filtered(case, b"".join(merged), "aggressive", may_cut=False)
        assert b"[cut: " not in uncut
        assert not case.missing_facts(uncut)


def damaged(chance, lines):
    """Real lines, shuffled and broken, reach far deeper into a parser than random bytes do."""
    start = chance.randrange(len(lines))
    chosen = lines[start : start + 60]
    for _ in range(chance.randrange(8)):
        i, line = chance.randrange(len(chosen)), chance.choice(lines)
        cut = chance.randrange(len(line))
        junk = chance.randbytes(chance.randrange(6)).replace(b"\0", b"")
        chosen[i] = chance.choice(
            [line, line[:cut] + b"\n", line[cut:], line[:cut] + junk + line[cut:], b"\n"]
        )
    return b"".join(chosen)


@pytest.mark.parametrize("name", WRAPPED)
def test_damaged_output_neither_raises_nor_grows(name):
    case, chance = cases.load(name), random.Random(name)
    lines = lines_of(case.stdout) + lines_of(case.stderr) or [b"\n"]
    for _ in range(40):
        batch = damaged(chance, lines)
        status, first = chance.choice([None, 0, 1]), chance.random() < 0.7
        assert len(
            filtered(
                case, batch, chance.choice(LEVELS), status=status, first=first, limit=chance.choice([0, 900])
            )
        ) <= len(batch)


@pytest.mark.parametrize("name", builtin_names())
def test_any_bytes_neither_raise_nor_grow(name):
    chance = random.Random(name)
    batches = [b"\n", b"\r", b" \n\n", b"\xff\xfe\n", b"ok\xff\0\n", b"\x1b[", b":\n", b"x" * 5000]
    batches += [chance.randbytes(300).replace(b"\0", b"\n") for _ in range(30)]
    for other in chance.sample(cases.names(), 30):
        case = cases.load(other)
        batches.append((case.stdout + case.stderr)[:6000])
    for batch in batches:
        for level in LEVELS:
            assert len(cases.filtered(name, batch, chance.choice([None, 0, 1]), level=level)) <= len(batch)


@pytest.mark.parametrize("name", builtin_names())
def test_unrecognised_output_stays_as_it_is(name):
    text = "Überprüfung läuft\n  zweite Zeile, eingerückt\nnothing here is known to any filter\n".encode()
    for status in (None, 0, 1):
        assert cases.filtered(name, text, status) == text
