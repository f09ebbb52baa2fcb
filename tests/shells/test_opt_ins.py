"""A project's own programs are left alone until a policy asks for them."""

import pytest

from shrink.engine.decide import decide
from shrink.policy.build import resolve
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from tests import cases

OWN = ["./ci.sh", "python report.py"]


def wrapped(line, **flags):
    return decide(resolve().snapshot(), line.split(), **flags).wrapped


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("", [False, False]),
        ("level = 'aggressive'", [False, False]),
        ("rules.script.skip_args = ['deploy']", [False, False]),
        ("commands.others = 'general'", [True, True]),
        ("commands.others = 'general'\nrules.script.level = 'off'", [False, True]),
        ("rules.script.level = 'light'", [True, False]),
        ("rules.python.filter = 'general'", [False, True]),
        ("rules.script.commands = ['./*']", [True, False]),
        ("rules.ci = { commands = ['./ci.sh', 'python report.py'], filter = 'general' }", [True, True]),
    ],
)
def test_what_turns_the_rules_on(inside, policy, expected):
    inside.policy(policy)
    assert [wrapped(line) for line in OWN] == expected
    assert wrapped("./gradlew test") and wrapped("python -m pytest") and wrapped("python -m unittest")


def test_a_level_in_a_variable_does_not_but_a_filter_flag_does(inside, monkeypatch):
    monkeypatch.setenv("SHRINK_LEVEL", "aggressive")
    assert not any(map(wrapped, OWN))
    assert all(wrapped(line, filter_name="general") for line in OWN)


@pytest.mark.parametrize(
    ("line", "followed", "head_lines"),
    [
        *(("rg x", False, 0), ("cd . && rg x", False, 0), ("rg x; ls", True, 0)),
        *(("for a in b; do rg x; done", True, 0), ("rg x | head", False, 10), ("rg x | head -50", False, 50)),
        *(("rg x | head -n 7; ls", True, 7), ("rg x | head -n7", False, 7), ("rg x | head -n -7", False, 0)),
        *(("rg x | sed -n 1,80p", False, 80), ("rg x | sed -n 5,80p", False, 0), ("rg x | tail", False, 0)),
    ],
)
def test_a_decision_knows_its_place_on_the_line(line, followed, head_lines):
    steps = plan(line, "", Gate(cases.builtin_policy()), route="").steps
    decision = next(step.decision for step in steps if step.reduced)
    assert (decision.followed, decision.head_lines) == (followed, head_lines)


@pytest.mark.parametrize(
    ("stage", "count"), [("tail", 10), ("tail -40", 40), ("tail -n +40", 0), ("head", 0)]
)
def test_a_decision_knows_the_count_of_a_final_tail(stage, count):
    assert plan(f"rg x | {stage}", "", Gate(cases.builtin_policy())).steps[-1].decision.tail_lines == count


def test_turning_one_on_says_whether_doctor_is_needed(box):
    def needs_doctor(*setting):
        return "Run `shrink doctor --fix`" in box.shrink("policy", "set", *setting, check=True).stdout

    box.shrink("install", "claude", check=True)
    assert not needs_doctor("rules.script.level", "standard")
    assert needs_doctor("memory.output", "true")
    box.shrink("doctor", "--fix", check=True)
    assert not needs_doctor("agents.claude.output_limit", "9000")
