import json

import pytest

from tests.policy.machine import Machine


@pytest.fixture
def machine(inside, monkeypatch):
    return Machine(inside, monkeypatch)


def explained(machine, *words):
    return json.loads(machine.shrink("explain", "--json", *words).stdout)["commands"]


@pytest.mark.parametrize(
    ("line", "outcomes"),
    [
        ("git status && unknown-tool", ["wrapped", "no rule"]),
        ("git -C web push", ["excluded"]),
        ("git diff | unknown-tool", ["piped", "exact pipeline"]),
        ("{ git diff; } > p.patch", ["redirected"]),
        ("pytest &", ["background"]),
        ("sudo git status", ["under sudo"]),
        ("git status --porcelain", ["skipped flag"]),
        ("SHRINK_DISABLED=1 pytest; SHRINK_DISABLED=0 pytest", ["disabled", "wrapped"]),
        ("SHRINK_LEVEL=off pytest; pytest", ["level off", "wrapped"]),
        ("git commit -m 'a; b | c'", ["wrapped"]),
        ("git 'status", ["unsure"]),
    ],
)
def test_outcomes(machine, line, outcomes):
    machine.user('commands.exclude = "git push"')
    assert [each["outcome"] for each in explained(machine, line)] == outcomes


def test_it_names_the_rule_the_level_and_the_files(machine):
    org = machine.org('level = "light"\nlocked = "level"')
    user = machine.user('rules.mine = { commands = "mine", filter = "general" }')
    assert machine.shrink("explain", "timeout", "5", "mine", "--host").output == (
        "Filtered: this line's output is filtered by the rule mine, "
        "unless it is too short to be changed (under 500 bytes).\n\n"
        "timeout 5 mine --host\n"
        "  wrapped\n"
        "  rule    mine, with filter general\n"
        f"  source  {user}\n"
        f"  level   light, from {org}, locked by {org}\n"
        "  floor   output under 500 bytes, or made barely smaller, passes as it is "
        "(limits.min_bytes, from built-in default.toml)\n"
        "  memory  off; `memory.output = true` turns it on\n"
    )


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("pytest -q 2>&1 | tail -40", "wrapped"),
        ("git status && unknown-tool", "partly wrapped"),
        ("git diff | unknown-tool", "raw"),
        ("git 'status", "unsure"),
    ],
)
def test_one_verdict_for_the_whole_line_comes_first(machine, line, verdict):
    report, text = (
        json.loads(machine.shrink("explain", "--json", line).stdout),
        machine.shrink("explain", line),
    )
    assert (report["verdict"], report["summary"]) == (verdict, text.output.splitlines()[0])
    assert ("  raw: " in text.output) == (verdict in ("raw", "partly wrapped"))


def test_the_floor_is_the_rules_own_and_does_not_bind_a_policys_filter(machine):
    machine.user(
        "limits.min_bytes = 900\nrules.mypy.min_bytes = 40\nfilters.mine.drop = ['x']\n"
        "rules.mine = { commands = 'mine', filter = 'mine' }"
    )
    assert [each["min_bytes"] for each in explained(machine, "pytest; mypy; mine")] == [900, 40, 0]


def test_an_opt_in_that_is_off_comes_with_the_command_that_turns_it_on(machine):
    (note,) = explained(machine, "./build.sh")[0]["notes"]
    assert machine.shrink(*note.partition(": shrink ")[2].split()).exit_code == 0
    assert explained(machine, "./build.sh")[0]["outcome"] == "wrapped"


def test_it_gives_an_agents_limit_and_codexs_condition(machine):
    machine.user("agents.codex.output_limit = 12345")
    said = machine.shrink("explain", "--host", "codex", "pytest").output
    assert "12,345 bytes" in said and "code mode" in said


def test_separate_words_keep_their_meaning(machine):
    (found,) = explained(machine, "A=b c", "git", "commit", "-m", "x | y")
    assert (found["command"], found["outcome"]) == ("A='b c' git commit -m 'x | y'", "wrapped")


def test_it_mentions_an_untrusted_project(machine):
    path = machine.project('rules.mine = { commands = "mine", filter = "general" }', trusted=False)
    assert f"{path} is not trusted" in machine.shrink("explain", "mine").output


def test_a_broken_policy_is_a_finding_and_no_command_is_misuse(machine):
    path = machine.user("levle = 1")
    result = machine.shrink("explain", "pytest")
    assert result.exit_code == 1 and f"raw: broken policy ({path}: line 1" in result.output
    assert machine.shrink("explain", "").exit_code == 2


def test_it_agrees_with_a_real_run(machine):
    machine.user('rules.pytest.level = "light"')
    machine.box.replay("pytest", b"\x1b[32mok\x1b[0m\n")
    machine.box.shrink("run", "--", "pytest")
    (found,), (ran,) = explained(machine, "pytest"), machine.box.history()
    assert (found["rule"], found["level"]) == (ran["rule"], ran["level"]) == ("pytest", "light")
