"""Recognising the tool behind `make`, `npm run` and the like from its output."""

import random
import re
import subprocess
import sys

import pytest

from shrink.filters.registry import builtin_names, tool_module
from shrink.filters.text import strip_colour
from shrink.filters.tools import auto
from tests import cases


def module(name):
    return tool_module(name)


def merged(name):
    case = cases.load(name)
    data = case.stdout + case.stderr
    return data if data.endswith(b"\n") else data + b"\n"


def tool_of(name):
    decision = cases.decision(cases.load(name).argv)
    return decision.filter.replace("-", "_") if decision.wrapped else ""


def through_auto(data, status=1, **circumstances):
    return cases.filtered("auto", data, status, ["make"], **circumstances)


KNOWN = [name for name in cases.names() if tool_of(name) in (*auto.CLUES, "auto")]


def test_every_filter_with_a_signature_has_clues():
    signed = {name.replace("-", "_") for name in builtin_names() if hasattr(module(name), "SIGNATURE")}
    assert signed == set(auto.CLUES)


@pytest.mark.parametrize("name", KNOWN)
def test_clues_lead_to_every_signature_that_matches(name):
    text = "\n" + strip_colour(merged(name).decode(errors="replace"))
    for tool, clues in auto.CLUES.items():
        if re.search(module(tool).SIGNATURE, text, re.MULTILINE):
            assert any(clue in text for clue in clues), tool


@pytest.mark.parametrize("name", KNOWN)
def test_facts_survive_beside_other_tools_output(name):
    chance = random.Random(name)
    other_tools = [other for other in KNOWN if other.split("/")[0] != name.split("/")[0]]
    if name == "runners/make-data":  # it ends in PASS, which above go's `ok` is just what go prints
        other_tools = [other for other in other_tools if not other.startswith("go/")]
    for other in chance.sample(other_tools, 6):
        shown = through_auto(merged(name) + merged(other))
        assert not cases.load(name).missing_facts(shown), f"before {other}"
        assert not cases.load(other).missing_facts(shown), f"{other} after it"


def test_a_report_beside_an_envelope_is_not_cut_like_a_log():
    shown = through_auto(merged("pytest/web-app") + merged("runners/turbo-fail"))
    assert not cases.load("pytest/web-app").missing_facts(shown)


def test_a_compiler_and_a_test_runner_are_both_recognised():
    assert auto.recognise(merged("runners/make-check").decode()) == ["make", "pytest"]


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("pytest/pass-verbose", "pytest"),
        ("pytest/fail-xdist", "pytest"),
        ("go/test-pass-verbose", "go_test"),
        ("cargo/test-pass", "cargo_test"),
        ("jstest/node-test-fail", "node_test"),
        ("native/ctest-parallel", "ctest"),
    ],
)
def test_the_middle_of_a_long_run_is_recognised(name, tool):
    lines = merged(name).decode().splitlines(keepends=True)
    assert auto.recognise("".join(lines[12:22])) == [tool]


def test_a_large_batch_is_recognised_by_its_end():
    assert auto.recognise("reticulating\n" * 20000 + merged("pytest/pass").decode()) == ["pytest"]


INSTALLS = [name for name in cases.names() if tool_of(name) in auto.INSTALL_CLUES]


@pytest.mark.parametrize("name", INSTALLS)
def test_a_package_managers_facts_survive_behind_a_script(name):
    case = cases.load(name)
    assert not case.missing_facts(through_auto(merged(name), case.status))


@pytest.mark.parametrize("manager", auto.INSTALL_CLUES)
def test_each_package_manager_is_reduced_behind_a_script(manager):
    outputs = [merged(name) for name in INSTALLS if tool_of(name) == manager]
    assert any(through_auto(data, 0).count(b"\n") < 0.7 * data.count(b"\n") for data in outputs)


def test_blank_lines_after_an_install_are_not_the_package_managers():
    install = b"Collecting six\n  Downloading six-1.16.0-py3-none-any.whl (11 kB)\n\n"
    install += b"Successfully installed six-1.16.0\n"
    data = b"name\n\n  1\n\nend\n"
    assert through_auto((install + data) * 2, 0) == (b"Successfully installed six-1.16.0\n" + data) * 2


def test_a_scripts_own_data_stays():
    data = "name,size\n\nok\n...\nPASS\n=== totals ===\n  ✓ deployed\n  ✔ migrated\n3 failed\n".encode()
    assert through_auto(data, 0) == data


def test_only_the_needed_filters_are_loaded():
    program = (
        "import sys; from shrink.filters.tools import auto; auto.recognise(sys.stdin.read());"
        "print(*sorted(name.rpartition('.')[2] for name, module in sys.modules.items()"
        " if hasattr(module, 'reduce') and '.tools.' in name))"
    )
    command = [sys.executable, "-c", program]
    loaded = subprocess.run(command, input=merged("jstest/npm-test-pass"), capture_output=True, check=True)
    assert loaded.stdout.split() == [b"auto", b"jest", b"script_runner"]
