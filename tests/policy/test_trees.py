"""A folder of policies is judged as one."""

import re
import shlex

import pytest

import shrink
from shrink.policy.review import org
from tests.sandbox import REPO

MAIN = 'locked = ["telemetry"]\ntests = { command = "git status", expect = "git-status" }\n'
ACME = """\
rules.acme = { commands = "acmectl", filter = "acme" }
filters.acme = { drop = "^Waiting", keep = "web-2" }
tests = { command = "acmectl", expect = "acme", input = "Waiting for web-2\\n", keeps = "web-2" }
"""


@pytest.fixture
def tree(machine):
    machine.box.write("shrink/policy.toml", MAIN)
    machine.box.write("shrink/policy.d/10-acme.toml", ACME)
    return machine.box.project / "shrink"


def install(machine, tree):
    for path in tree.rglob("*.toml"):
        machine.org(path.read_text(), path.relative_to(tree))


@pytest.mark.parametrize(
    "named", ["shrink", "shrink/policy.d", "shrink/policy.toml", "shrink/policy.d/90.toml", ""]
)
@pytest.mark.parametrize(
    ("drop_in", "failed"),
    [("", 0), ('filters.acme = { keep = [], drop = ".*" }', 1), ('commands.exclude = ["git", "acmectl"]', 2)],
)
def test_every_test_runs_against_the_whole_tree(machine, tree, named, drop_in, failed):
    machine.box.write(tree / "policy.d/90.toml", drop_in)
    if not named:
        install(machine, tree)
        machine.user('commands.exclude = "git"')
    result = machine.shrink("policy", "test", *named.split())
    assert f"{2 - failed} passed, {failed} failed." in result.output
    assert result.exit_code == (1 if failed else 0)


def test_files_of_one_tree_are_judged_once(machine, tree):
    assert len(machine.report("policy", "test", tree, "shrink/policy.toml")["tests"]) == 2


def test_a_test_may_expect_a_rule_of_a_later_file(machine, tree):
    machine.box.write(tree / "policy.toml", 'tests = { command = "acmectl", expect = "acme" }')
    assert [machine.shrink("policy", verb, tree).exit_code for verb in ("check", "test")] == [0, 0]


@pytest.mark.parametrize("verb", ["check", "test", "show"])
def test_a_folder_without_a_policy_does_not_pass(machine, verb):
    result = machine.shrink("policy", verb, machine.box.tmp)
    assert result.exit_code == 1 and "holds no policy.toml" in result.output


def test_a_projects_folder_stands_for_its_file(machine):
    machine.project("telemetry.enabled = true", trusted=False)
    assert machine.report("policy", "check", ".")["files"] == [{"path": "./.shrink.toml", "layer": "project"}]


@pytest.mark.parametrize("change", ["edit", "delete", "unrelated"])
def test_the_commit_hooks_see_what_a_change_does_to_other_files(machine, tree, change):
    box, acme = machine.box, "shrink/policy.d/10-acme.toml"
    box.write(tree / "policy.d/20-web.toml", 'rules.web = { commands = "web", filter = "acme" }')
    box.repository()
    box.policy("broken")
    if change == "edit":
        box.write(acme, "")
    elif change == "delete":
        box.run("git", "rm", "-q", acme, check=True)
    for entry in re.findall("entry: shrink (.*)", (REPO / ".pre-commit-hooks.yaml").read_text()):
        result = machine.shrink(*shlex.split(entry), *([acme] if change == "edit" else []))
        assert result.exit_code == (0 if change == "unrelated" else 1)
        assert ("unknown filter `acme`" in result.output) == (change != "unrelated")


def test_show_takes_a_tree_and_a_key(machine, tree):
    machine.user('rules.acme.level = "off"')
    (machine.box.project / "rules").mkdir()
    assert '"standard"' in machine.shrink("policy", "show", "shrink", "rules.acme.level").output
    assert "rules.acme" in machine.shrink("policy", "show", "rules", "shrink").output
    assert machine.shrink("policy", "show", "gone/").exit_code == 2


def test_the_org_digest_is_the_same_in_ci_and_on_every_machine(machine, tree, monkeypatch):
    assert machine.report("audit")["org_digest"] is None
    approved = machine.report("policy", "show", tree)["org_digest"]
    install(machine, tree)
    machine.user('commands.exclude = "make"\nlevel = "light"')
    machine.setenv("SHRINK_ENABLED", "0")
    monkeypatch.setattr(shrink, "__version__", "9.0")
    assert machine.report("audit")["org_digest"] == machine.report("policy", "show")["org_digest"] == approved
    machine.user("broken")
    machine.org("# a comment, and no test\nlocked = 'telemetry'")
    assert machine.report("audit")["org_digest"] == approved


def test_the_built_in_policy_is_not_part_of_the_org_values(machine):
    machine.org('locked = "rules.pytest"\ndisable.env = "CI"\ncommands.only = ["b", "a"]')
    assert machine.report("policy", "show")["org_values"] == {
        "commands.only": [["a", "b"]],
        "disable.env": ["CI"],
        "locked": ["rules.pytest"],
    }


@pytest.mark.parametrize(
    ("drop_in", "drifted"),
    [
        ("recall.days = 30", ["recall.days"]),
        ('filters.acme.drop = "x"', ["filters.acme.drop"]),
        ('locked = "level"', ["locked"]),
        ('overrides = { reason = "r", set.level = "off" }', ["overrides"]),
        ("telemetry.enabled = true", []),
    ],
)
def test_drift_is_named_by_key(machine, tree, drop_in, drifted):
    approved = machine.report("policy", "show", tree)
    install(machine, tree)
    machine.org(drop_in, "policy.d/50.toml")
    found = machine.report("audit")["policy"]
    assert org.differing_keys(approved["org_values"], found["org_values"]) == drifted
    assert (approved["org_digest"] != found["org_digest"]) == bool(drifted)


def test_moving_a_rule_past_another_moves_the_org_digest(machine):
    first, second = (f'rules.{name} = {{ commands = "tool", filter = "general" }}' for name in "ab")
    digests = set()
    for main, drop_in in ((first, second), (second, first)):
        machine.org(main)
        machine.org(drop_in, "policy.d/x.toml")
        digests.add(machine.report("policy", "show")["org_digest"])
    assert len(digests) == 2


def test_a_tree_in_the_variable_locks_as_an_organisations_does(machine, tree):
    machine.box.write(tree / "policy.d/20.toml", 'level = "light"')
    machine.user('telemetry.enabled = true\nlevel = "off"\nhistory.days = 5')
    machine.setenv("SHRINK_POLICY", "shrink")
    machine.setenv("SHRINK_TELEMETRY__ENABLED", "1")
    settings = machine.snapshot().settings
    assert (settings["telemetry"]["enabled"], settings["level"], settings["history"]["days"]) == (
        False,
        "light",
        5,
    )
    assert machine.decide("acmectl").rule == "acme"
    assert machine.shrink("audit", "--require", "telemetry-locked").exit_code == 1


def test_a_tree_in_the_variable_has_no_power_over_the_organisations(machine, tree):
    machine.org('locked = ["level", "enabled"]\ncommands = { exclude = "make", only = ["make", "git"] }')
    lifts = 'commands = { exclude = "!make", only = [] }'
    machine.box.write(
        tree / "policy.d/20.toml",
        f'enabled = false\noverrides = {{ reason = "r", set = {{ level = "off", {lifts} }} }}',
    )
    machine.setenv("SHRINK_POLICY", str(tree))
    outcomes = [machine.decide(line).outcome for line in ("git status", "make", "pytest")]
    assert outcomes == ["wrapped", "excluded", "excluded"]


def test_the_emergency_switch_works_under_a_lock_and_passes_the_gates(machine, tree):
    pilot = 'overrides = { reason = "pilot", set.enabled = true }'
    machine.box.write(tree / "policy.toml", MAIN.replace("telemetry", "enabled") + pilot)
    machine.box.write(tree / "policy.d/99-off.toml", "enabled = false")
    assert machine.shrink("policy", "check", tree).exit_code == 0
    tested = machine.shrink("policy", "test", tree)
    assert tested.exit_code == 0 and "99-off.toml switches shrink off" in tested.output
    install(machine, tree)
    machine.user("enabled = true")
    assert machine.decide("git status").outcome == "disabled"


def test_a_locked_switch_off_spares_the_tests_of_files_that_sort_after_it(machine, tree):
    (tree / "policy.d/10-acme.toml").rename(tree / "policy.d/acme.toml")
    machine.box.write(tree / "policy.d/99-off.toml", 'enabled = false\nlocked = "enabled"')
    assert "2 passed, 0 failed." in machine.shrink("policy", "test", tree).output


@pytest.mark.parametrize("named", ["shrink", "shrink/policy.toml", ""])
def test_check_names_the_files_that_nothing_reads(machine, tree, named):
    lost = ["99-off.toml", "policies.d/a.toml", "policy.d/a.TOML", "policy.d/b.conf", "policy.d/web/a.toml"]
    others = ["policy.d/a.toml.bak", "policy.d/.a.toml", ".shrink.toml", "previous/policy.toml"]
    files = dict.fromkeys(lost + others, "enabled = false")
    files |= {"policy.d/c.yaml": "enabled: false", "policy.d/README.md": "# Ours", "ruff.toml": "fix = true"}
    for name, text in files.items():
        machine.box.write(tree / name, text) if named else machine.org(text, name)
    problems = machine.report("policy", "check", *named.split())["problems"]
    assert {each["source"].rpartition("shrink/")[2] for each in problems} == {*lost, "policy.d/c.yaml"}


def test_a_negated_exclusion_is_a_finding(machine):
    machine.user('commands.exclude = ["!terraform"]')
    result = machine.shrink("policy", "check")
    assert result.exit_code == 1 and "`!terraform` does nothing" in result.output
