"""A megabyte in one line, or in one line repeated. Nothing is timed: quadratic work here would take hours."""

import random

import pytest

from tests import cases

SIZE = 1 << 20
NAMES = [
    *("git/status-dirty", "git/diff-feature", "git/log-stat", "git/pull-forward", "git/push-rejected"),
    *("git/branch", "search/rg-context", "files/find-py", "files/ls-la", "files/ls-recursive", "files/tree"),
    *(
        "misc/worker-log",
        "misc/python-traceback",
        "pytest/web-app",
        "pytest/warnings",
        "pytest/unittest-fail",
    ),
    *("jstest/jest-console", "jstest/vitest3-fail", "jstest/mocha-fail", "jstest/node-spec", "rspec/fail"),
    *("jstest/node-test-fail", "runners/make-npm-install", "cargo/test-fail", "go/test-panic"),
    "native/ctest-parallel",
]


@pytest.mark.parametrize("name", NAMES)
def test_real_lines_blown_up_are_filtered_and_an_error_after_them_stays(name):
    case, chance = cases.load(name), random.Random(name)
    decision = cases.decision(case.argv)
    lines = (case.stdout + case.stderr).splitlines(keepends=True)[:100]
    error = b"error: disk quota exceeded\n"
    for repeated in ("character", "word", "line"):
        i = chance.choice([i for i, line in enumerate(lines) if line.strip()])
        line, place = lines[i], chance.randrange(len(lines[i]) - 1)
        piece = line[place:-1][: 1 if repeated == "character" else 8]
        blown = line[:place] + piece * (SIZE // len(piece)) + line[place:]
        blown = line * (SIZE // len(line)) if repeated == "line" else blown
        batch = b"".join([*lines[:i], blown, *lines[i:], error])
        assert error in cases.filtered(decision.filter, batch, case.status, decision.argv)


def test_a_lone_word_among_thousands_of_passing_tests_is_kept():
    passing = "".join(f"tests/test_a.py::test_{number} PASSED    [ 12%]\n" for number in range(3000))
    output = f"{passing}Killed\n{passing}tests/test_a.py::test_b FAILED [ 12%]\n{passing}"
    shown, _ = cases.shrunk(["pytest", "-v"], output.encode(), status=None)
    gap = b"[cut: 3000 passing tests]\n"
    assert shown.startswith(gap + b"Killed\n" + gap + b"tests/test_a.py::test_b FAILED\n" + gap)
