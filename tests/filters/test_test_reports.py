"""Test runners' reports and stack traces: what goes, what is folded, and what must stay."""

import pytest

from shrink.filters.apply import apply, builtin
from shrink.filters.job import Job
from tests import cases


def output(name):
    case = cases.load(name)
    return (case.stdout + case.stderr).decode()


def shown(name, level=None):
    return b"".join(cases.load(name).shrunk(level)).decode()


def reduced(tool, text, status=1, level="standard"):
    return apply(builtin(tool), text.encode(), Job([tool], level, status)).decode()


def up_to(text, marker):
    """The lines before the one that holds the marker."""
    return text[: text.rindex("\n", 0, text.index(marker)) + 1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pytest/pass", "72 passed, 1 skipped in 0.45s\n"),
        ("jstest/jest-pass-verbose", "Test Suites: 3 passed, 3 total\nTests:       24 passed, 24 total\n"),
        (
            "runners/npm-test-vitest",
            "> vitest run tiles\n Test Files  1 passed (1)\n      Tests  2 passed (2)\n",
        ),
        ("cargo/test-pass", "test result: ok. 14 passed; 0 failed\n"),
        ("native/ctest-parallel", "100% tests passed, 0 tests failed out of 12\n"),
    ],
)
def test_a_passing_run_comes_down_to_the_tools_own_verdict(name, expected):
    assert shown(name) == expected


@pytest.mark.parametrize(
    ("name", "repeated"),
    [
        ("pytest/fail-same-cause", "RATES[region.title()]"),
        ("pytest/unittest-subtests", "json.loads(text)"),
        ("jstest/jest-same-cause", "ZONES[address.region.code]"),
        ("jstest/jest-many-suites", "from 'jest/many/m7.js'"),
        ("jstest/mocha-fail", "reading 'toUpperCase'"),
        ("jstest/node-spec", "reading 'toUpperCase'"),
        ("jstest/node-tap-suites", "reading 'toUpperCase'"),
        ("go/test-same-cause", "no such file or directory"),
        ("rspec/fail", "key not found"),
    ],
)
def test_a_shared_cause_is_shown_once(name, repeated):
    assert output(name).count(repeated) > 1
    assert shown(name).count(repeated) == 1


def test_every_folded_pytest_failure_stands_above_its_own_message():
    summary = [line for line in output("pytest/fail-same-cause").splitlines() if line.startswith("FAILED ")]
    text = shown("pytest/fail-same-cause")
    assert len(summary) == 22
    for line in summary:
        title, message = line.split(" - ")
        below = text[text.index(title + "\n") :].splitlines()
        assert next(each for each in below if each.startswith("E ")).endswith(message)


def test_pytest_tests_of_one_name_keep_their_own_files():
    text = shown("pytest/mixed")
    assert 'FAILED tests/test_sensors.py::test_report\n>       assert "Gewächshaus' in text
    assert "FAILED tests/test_valves.py::test_report\n>       with pytest.raises" in text


def test_pytest_keeps_parameters_that_the_test_id_hides():
    assert "test_mean[values1]\nvalues = [3, 9]\n" in shown("pytest/mixed")


def test_captured_output_is_not_mistaken_for_pytests_own():
    assert "=========== REPORT ===========\n____ beds ____\n\n    indented 7\n" in shown(
        "pytest/v7-odd-failures"
    )


def test_pytest_progress_stays_while_it_is_the_only_sign_of_failure():
    progress = up_to(output("pytest/fail-three"), "= FAILURES =")
    assert "tests/test_invoice.py ..FF" in reduced("pytest", progress, None)
    assert "tests/test_invoice.py ..FF" in reduced(
        "pytest", progress + "== 3 failed, 69 passed in 0.74s ==\n"
    )


def test_jest_reports_stay_under_their_own_file():
    def report(name, place):
        return (
            f"  ● {name}\n\n    TypeError: no such shelf in the catalogue\n\n      at find ({place}:4:2)\n\n"
        )

    first = report("a1", "src/shelves.js") + report("a2", "src/other.js")
    text = reduced("jest", f"FAIL a.test.js\n{first}FAIL b.test.js\n{report('b1', 'src/shelves.js')}")
    titles = [line.strip(" ●") for line in text.splitlines() if line.startswith(("FAIL", "  ●"))]
    assert titles == ["FAIL a.test.js", "a1", "FAIL b.test.js", "b1", "FAIL a.test.js", "a2"]


def test_a_tick_that_a_jest_test_printed_stays():
    assert "✓ migrated" in reduced(
        "jest", "PASS a.test.js\n\n  console.log\n    ✓ migrated\n\nTime:  1 s\n", 0
    )


@pytest.mark.parametrize(
    ("tool", "name", "result", "started"),
    [
        ("pytest", "pytest/fail-xdist", "FAILED tests/test_invoice.py::test_due_date", "::test_due_date"),
        ("go-test", "go/test-parallel-verbose", "--- PASS: TestSlow", "TestSlow"),
        ("ctest", "native/ctest-parallel", "Test  #4", "flow_3"),
        ("node-test", "jstest/node-test-fail", "ok 3 - ", "XL Tote"),
    ],
)
def test_a_test_that_has_not_finished_is_named(tool, name, result, started):
    assert started in reduced(tool, up_to(output(name), result), None)


@pytest.mark.parametrize(
    ("tool", "text", "sign"),
    [
        ("go-test", "?   \texample.com/a\t[no test files]\n", "no test files"),
        ("go-test", "PASS\nok  \texample.com/a\t0.002s [no tests to run]\n", "no tests to run"),
        (
            "cargo-test",
            "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 7 filtered out; "
            "finished in 0.00s\n",
            "0 passed; 0 failed; 7 filtered out",
        ),
    ],
)
def test_a_run_without_tests_says_so(tool, text, sign):
    assert sign in reduced(tool, text, 0)


def test_library_frames_are_folded_except_the_one_that_raised():
    text = shown("misc/python-library-chain")
    assert "[cut: 5 library frames]\n" in text
    assert "line 514, in prepare_url" in text
    assert "sessions.py" not in text


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[1mtotal\x1b[0m    \nrow\nrow\nrow\nrow\nrow\nrow\n\n\n    ^^^\n....\n"
        + "-" * 70
        + "\n10%\r20%\n",
        '  File "app.py", line 1\n    def f(:\n          ^\nSyntaxError: invalid syntax\n',
        '  File "app.py", line 2, in f\n    a[0][1]\n    ~~~~^^^\n'
        "TypeError: 'NoneType' object is not subscriptable\n",
    ],
)
def test_a_python_programs_own_output_and_telling_carets_stay_exact(text):
    assert reduced("traceback", text) == text


def test_light_leaves_tracebacks_whole():
    assert shown("misc/python-traceback", "light") == output("misc/python-traceback")


@pytest.mark.parametrize(
    ("name", "machinery"),
    [
        ("go/test-timeout", "testing.go"),
        ("cargo/test-backtrace", "/rustc/"),
        ("runners/npm-start-crash", "at Module"),
    ],
)
def test_the_runtimes_own_frames_go(name, machinery):
    assert machinery in output(name)
    assert machinery not in shown(name)
