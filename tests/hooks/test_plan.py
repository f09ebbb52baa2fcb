import tempfile

import pytest

from shrink import roster
from shrink.engine import outcomes
from shrink.filters.job import HEAD, SELECTION, TAIL, WHOLE
from shrink.policy.build import resolve
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from tests import cases

ROUTES = (roster.REWRITE, roster.AFTER_TOOL)


def reduced(line, route="", snapshot=None):
    steps = plan(line, "", Gate(snapshot or cases.builtin_policy()), tempfile.gettempdir(), route=route).steps
    return [(step.decision.rule, step.decision.view, step.decision.certain) for step in steps if step.reduced]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("line", "rule", "view", "certain"),
    [
        ("pytest -q", "pytest", WHOLE, True),
        ("grep -rn x . 2>/dev/null", "grep", WHOLE, True),
        ("pytest 2>&1 | tail -40", "pytest", TAIL, True),
        ("pytest | tail -n +101", "pytest", TAIL, True),
        ("rg x | head -50", "rg", HEAD, True),
        ("git diff | sed -n 1,200p", "git-diff", HEAD, True),
        ("git diff | sed -n '200,400p'", "git-diff", TAIL, True),
        ("find . | sort", "find", SELECTION, True),
        ("pytest -v | grep -v -e PASSED | head", "pytest", SELECTION, True),
        ("bash ci.sh", "script", WHOLE, False),
        ("timeout 60 ./run-tests", "script", WHOLE, False),
        ("./gradlew test", "gradle", WHOLE, True),
        ("go run .", "script", WHOLE, False),
    ],
)
def test_what_reaches_the_reader_has_its_producers_rule(line, rule, view, certain, route):
    assert reduced(line, route) == [(rule, view, certain)]


@pytest.mark.parametrize(
    "line",
    [
        *("cat f | head", "nl -ba f | sed -n 5,90p", "pytest | cat", "pytest | wc -l", "pytest | jq ."),
        *("pytest | cat | head", "pytest | tee log | tail", "pytest | head -c 99", "pytest | sed s/a/b/"),
        *("pytest | grep -n x", "pytest | grep -o x", "pytest | grep x file", "pytest | tail file"),
        *(
            "pytest | uniq -c",
            "pytest | sort -o f",
            "pytest | tail -f",
            "pytest | tail -n +1 file",
            "pytest | tail +file",
            "pytest | head > f",
            "unknown | head",
        ),
        *("{ cat f; pytest; } | head", "pytest $FLAGS | head", "pytest --help | head", "sudo pytest | head"),
        *("SHRINK_DISABLED=1 pytest | head", "pytest | SHRINK_DISABLED=1 head", "pytest | command head"),
        *("SHRINK_LEVEL=off pytest | head", "shrink run -- pytest | head", "pytest | head < f", "unknown"),
    ],
)
def test_anything_in_doubt_is_exact(line):
    assert reduced(line) == []


@pytest.mark.parametrize(
    "policy",
    [
        "commands.pipelines = false",
        "commands.exclude = ['pytest']",
        "commands.exclude = ['grep']",
        "commands.exclude = ['tail']",
        "commands.only = ['pytest', 'tail']",
        "rules.pytest.level = 'off'",
    ],
)
def test_the_policy_binds_every_stage(inside, policy):
    line = "pytest | grep -v x | tail"
    assert reduced(line, snapshot=resolve().snapshot())
    inside.policy(policy)
    assert reduced(line, snapshot=resolve().snapshot()) == []


def test_other_programs_are_guessed_at_but_file_contents_are_not(inside):
    inside.policy("commands.others = 'general'")
    line = "deploy-tool up; sed -n 1,9p f; nl f; awk 1 f; git blame f; git show HEAD:f; echo a; curl x"
    assert reduced(line, snapshot=resolve().snapshot()) == [("others", WHOLE, False)]


def test_a_rule_for_a_launcher_and_its_script_comes_before_the_guess(inside):
    inside.policy(
        "rules.script.level = 'light'\nrules.mine = { commands = ['uv run ./check'], filter = 'plain' }"
    )
    assert reduced("uv run ./check; uv run ./other", snapshot=resolve().snapshot()) == [
        ("mine", WHOLE, True),
        ("script", WHOLE, False),
    ]


def test_a_route_says_what_it_cannot_reach():
    first, _second = plan("git status; git diff", "copilot", Gate(cases.builtin_policy())).steps
    assert (first.decision.outcome, first.decision.cause.rule) == (outcomes.OUT_OF_REACH, "git-status")
    assert len(reduced("git status; git diff", roster.REWRITE)) == 2
