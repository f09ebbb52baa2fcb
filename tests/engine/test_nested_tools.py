"""What the policy says of a tool holds behind `make` and scripts, and a guess hides nothing."""

import pytest

from shrink.cli.common import working_snapshot
from shrink.engine.decide import decide
from shrink.engine.nested_tools import level_and_filter
from shrink.engine.pipeline import preview
from shrink.filters.tools import auto
from tests import cases

PYTEST = cases.load("pytest/pass-verbose").stdout
GCC = b"".join(
    b"a.c:%d:9: warning: unused variable 'x' [-Wunused-variable]\n"
    b"   %d |     int x;\n      |         ^\n" % (number, number)
    for number in range(10, 30)
)


@pytest.fixture(autouse=True)
def every_rule_and_no_floor(request):
    if "inside" in request.fixturenames:
        box = request.getfixturevalue("inside")
        own = box.write(box.root / "own.toml", "limits.min_bytes = 0\nrules.script.level = 'standard'")
        request.getfixturevalue("monkeypatch").setenv("SHRINK_POLICY", str(own))


def shown(argv, output, status=0):
    snapshot = working_snapshot()
    return preview(snapshot, decide(snapshot, argv), output, status=status)[0]


@pytest.mark.parametrize("tool", list(filter(auto.command_of, [*auto.CLUES, *auto.INSTALL_CLUES])))
def test_the_built_in_policy_leaves_each_tool_to_its_filter(tool):
    assert level_and_filter(cases.builtin_policy(), auto.command_of(tool)) == ("", ""), (
        "give its module a COMMAND"
    )


@pytest.mark.parametrize("argv", [["make", "test"], ["npm", "test"], ["./ci.sh"]])
@pytest.mark.parametrize(
    "policy",
    [
        'rules.pytest.level = "off"',
        'rules.pytest.level = "light"',
        "rules.pytest.enabled = false",
        'rules.pytest.filter = "plain"',
        'commands.exclude = ["pytest"]',
    ],
)
def test_a_tool_that_is_to_stay_whole_does(inside, argv, policy):
    assert len(shown(argv, PYTEST)) < len(PYTEST) / 2
    inside.policy(policy)
    assert shown(argv, PYTEST) == PYTEST


def test_a_compilers_rule_binds_the_filter_of_make(inside):
    output = b"cc -O2 -c a.c -o a.o\n" + GCC + b"make: *** [Makefile:2: a.o] Error 1\n"
    assert GCC not in shown(["make"], output, 2)
    inside.policy('commands.exclude = ["gcc"]')
    assert shown(["make"], output, 2) == output


def test_a_tools_custom_filter_is_used(inside):
    inside.policy('rules.pytest.filter = "ours"\n[filters.ours]\ndrop = ["^platform "]')
    result = shown(["make", "test"], PYTEST)
    assert b"platform " not in result
    assert result.count(b"PASSED") == PYTEST.count(b"PASSED")


def test_another_tools_rule_changes_nothing(inside):
    before = shown(["make", "test"], PYTEST)
    inside.policy('rules.jest.level = "off"\ncommands.only = ["make"]')
    assert shown(["make", "test"], PYTEST) == before


def test_noise_goes_silently_only_when_the_tool_is_certain(inside):
    assert b"recall" not in shown(["pytest"], PYTEST)
    count, *kept, recall = shown(["./ci.sh"], PYTEST).decode().splitlines()
    assert count.startswith("[cut: ") and "passing tests]" in "".join(kept)
    assert recall.startswith("[original: shrink recall ")


def test_a_custom_filter_that_removes_everything_leaves_a_recall_line(inside):
    inside.policy('[rules.deploy]\ncommands = ["deploy"]\nfilter = "mute"\n[filters.mute]\ndrop = ["."]')
    output = b"".join(b"step %d of the deployment\n" % number for number in range(9))
    assert shown(["deploy"], output) == b"[cut: 9 lines]\n[original: shrink recall 3fa9c1]\n"
    assert shown(["deploy"], b"ok\n") == b"ok\n"  # shorter than the marks
    assert shown(["deploy"], b"") == b""


def test_a_scripts_blank_lines_stay_beside_a_tools_report(inside):
    own = b"Report\n\n\nrows: 3\n\ndone\n"
    result = shown(["make", "test"], own + PYTEST + own)
    assert result.count(own) == 2
    assert len(result) < len(PYTEST) / 2


@pytest.mark.parametrize(("variable", "is_kept"), [("VERBOSE=1", True), ("V=1", True), ("V=0", False)])
def test_a_verbose_variable_keeps_the_commands_of_make(box, variable, is_kept):
    step = "[ 10%] Building C object a{0}.c.o\n/usr/bin/cc -DFEATURE=1 -O2 -Wall -o a{0}.c.o -c /src/a{0}.c\n"
    box.replay("make", "".join(map(step.format, range(6))) + "[100%] Built target app\n")
    for done in (
        box.shrink("run", "--", "make", env=dict([variable.split("=")])),
        box.shrink("run", "--", "env", variable, "make"),
        box.shrink("run", "--", "make", variable),
    ):
        assert (done.stdout.count("-DFEATURE=1") == 6) == is_kept, done.args
