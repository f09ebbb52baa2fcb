"""Test runners' reports and stack traces: what goes, what is folded, and what must stay."""

import pytest

from tests import cases


def output(name):
    case = cases.load(name)
    return (case.stdout + case.stderr).decode()


def shown(name, level=None):
    return b"".join(cases.load(name).shrunk(level)).decode()


def reduced(tool, text, status=1, level="standard"):
    return cases.filtered(tool, text, status, level=level)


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


def test_pytests_marks_go_and_other_decorators_stay():
    text = shown("pytest/web-app")
    assert "test_fine[1-30]\ndays = 1, cents = 30\n>       assert fine(days) == cents\n" in text
    assert "    @given(st.integers())\n    def test_fine_is_small(days):\n>" in text


def test_a_bare_object_goes_from_among_the_arguments():
    text = shown("pytest/web-app")
    assert "::test_export\ntmp_path = PosixPath(" in text
    assert " object at 0x" not in text
    assert "\ns = '{bed', idx = 0\n" in shown("pytest/mixed")


@pytest.mark.parametrize(
    ("step", "stays"),
    [
        ("datetime.date(2026, 2, 14) = date(2026, 2, 14)", False),
        ("<function average at 0x7fbc6f845c60> = sensors.average", False),
        ("<class 'app.Money'> = Money", False),
        ("datetime.date(2026, 2, 14) = date(2026, 2, 13)", True),
        ("<function average at 0x7fbc6f845c60> = table.handler", True),
        ("<class 'app.Money'> = line.kind", True),
    ],
)
def test_a_step_of_an_explanation_goes_only_when_it_says_nothing(step, stays):
    raw = output("pytest/fail-three").replace("datetime.date(2026, 2, 14) = date(2026, 2, 14)", step)
    assert (" +  and " in reduced("pytest", raw)) == stays


def test_a_diff_truncated_before_any_change_goes():
    text = shown("pytest/fail-xdist")
    assert "{'due': '2026-02-14'}\ntests/test_invoice.py:17" in text
    assert "-     333,...\nE         ...Full output truncated, use '-vv' to show\n" in text


def test_a_long_captured_log_and_a_long_run_of_skips_are_cut():
    assert "row 0 has no ISBN [1st of 120 alike]\n[cut: 116 similar]\n" in shown("pytest/web-app")
    assert "test_scan[9] SKIPPED (no scanner)\n[cut: 20 more skipped tests]\n" in shown("pytest/short-skips")


def test_a_warning_counts_the_cases_of_one_test():
    assert "\ntests/test_tax.py::test_reduced_band_is_lower: 8 warnings\n" in shown("pytest/warnings")


def test_identical_calls_to_the_console_are_counted():
    call = "\n      holding {}\n      at log (src/seat.js:10:11)\n"
    assert f"console.log [6 times]{call.format(7)}    console.log{call.format(9)}" in shown(
        "jstest/jest-console"
    )


def test_jests_remedies_for_a_syntax_error_stay_without_their_preamble():
    text = shown("jstest/jest-console")
    assert '"transformIgnorePatterns"' in text
    assert "Out of the box" not in text


def test_jest_says_what_it_looked_for_only_when_nothing_ran():
    assert "Ran all test suites" not in shown("jstest/blind-jest-pass")
    assert "Ran all test suites matching" in shown("jstest/jest-missing-module")


def test_vitests_early_message_goes_with_its_test_or_stays_with_it():
    text = reduced("vitest", output("jstest/vitest3-fail"))
    assert text.count("no such area: balcony") == text.count("If this is a long-running test") == 1
    assert "× price > knows the balcony\n     → no such area: balcony\n" in shown("jstest/vitest3-fail")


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


def test_a_pytest_test_with_subtests_is_named_only_if_it_gave_no_result():
    started = [f"test_a.py::TestUnit::test_{n} " for n in range(30)]
    progress = "".join(f"{test}\n{test}PASSED      [ 97%]\n" for test in started)
    totals = "30 passed, 60 subtests passed in 0.07s\n"
    assert reduced("pytest", progress + totals, 0) == totals
    hanging = reduced("pytest", progress + started[0] + "\n", None)
    assert hanging.startswith("[cut: 30 passing tests]\n" + started[0] + "\n")


def test_jest_reports_stay_under_their_own_file():
    def report(name, place):
        return (
            f"  ● {name}\n\n    TypeError: no such shelf in the catalogue\n\n      at find ({place}:4:2)\n\n"
        )

    first = report("a1", "src/shelves.js") + report("a2", "src/other.js")
    text = reduced("jest", f"FAIL a.test.js\n{first}FAIL b.test.js\n{report('b1', 'src/shelves.js')}")
    titles = [line.strip(" ●") for line in text.splitlines() if line.startswith(("FAIL", "  ●"))]
    assert titles == ["FAIL a.test.js", "a1", "a2", "FAIL b.test.js", "b1"]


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


def test_a_package_that_holds_tests_is_not_a_library():
    own = ["org.mockito.kotlin.Matchers.any(Matchers.kt:8)", "org.mockito.kotlin.MatchersTest.any(T.kt:3)"]
    library = ["org.junit.runners.ParentRunner.run(ParentRunner.java:413)"] * 2
    text = "".join(f"\tat {frame}\n" for frame in own + library)
    folded = cases.filtered("maven", text, 1, ["mvn"])
    assert folded == "".join(f"\tat {frame}\n" for frame in own) + "[cut: 2 library frames]\n"
