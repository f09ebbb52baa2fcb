"""Every way round a lock fails, and is reported."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrink.engine.cache import Watch
from shrink.engine.decide import decide
from shrink.filters.job import LEVELS
from shrink.policy import keys, sources
from shrink.policy.build import Resolution, resolve
from shrink.policy.reading.layer import Layer

ORG = """
rules.git-diff.level = "light"
rules.deploy = { commands = ["deploy-tool apply"], filter = "deploy" }
filters.deploy.drop = ["^Waiting"]
"""
NEW_RULE = 'rules.mine = {{ commands = "{}", filter = "general" }}'
ATTEMPTS = [
    ("level", 'level = "aggressive"'),
    ("level", 'rules.pytest.level = "aggressive"'),
    ("level", 'rules.mine = { commands = "git diff", filter = "git-diff", level = "aggressive" }'),
    ("level", 'rules.mine = { commands = "git", filter = "general" }'),
    ("level", 'rules.git-diff.commands = ["pytest"]'),
    ("level", 'rules.git-diff.operands = ["never"]'),
    ("level", 'rules.pytest.commands = ["pytest", "git diff"]'),
    ("enabled", "enabled = false"),
    ("history", "history.enabled = false"),
    ("recall.days", "recall.days = 9"),
    ("recall.mask_secrets", 'recall.allow = "."'),
    ("disable", 'disable.env = "HOME"'),
    ("commands", 'commands.exclude = "pytest"'),
    ("commands.only", 'commands.only = "git"'),
    ("rules", NEW_RULE.format("pytest")),
    ("rules", 'level = "aggressive"'),
    ("rules", 'rules.pytest.raw = "no"'),
    ("rules", 'filters.pytest.drop = "."'),
    ("rules", 'filters.deploy.drop = "."'),
    ("rules", "launchers.timeout.operands = 2"),
    ("rules", "programs.git.value_flags = []"),
    ("filters", 'filters.pytest.drop = "."'),
    ("filters", 'rules.deploy.filter = "general"'),
    ("filters", 'filters.mine.drop = "."\nrules.mine = { commands = "pytest", filter = "mine" }'),
    ("filters", 'filters.mine.drop = "."\nrules.pytest.filter = "mine"'),
    ("filters.deploy", NEW_RULE.format("deploy-tool")),
    ("rules.deploy", 'filters.deploy.drop = "."'),
    ("rules.deploy", NEW_RULE.format("./bin/deploy-tool app*")),
    ("rules.deploy", 'programs.pytest.aliases = "deploy-tool"'),
    ("rules.deploy", 'launchers.mine.commands = "deploy-tool"'),
    ("rules.pytest.filter", 'filters.pytest.drop = "."'),
    ("rules.pytest.level", NEW_RULE.format("pytest")),
]


def treatment():
    """All that a run depends on, for a few commands."""
    snapshot = resolve().snapshot()
    assert snapshot.error is None
    lines = ("git -C web diff", "timeout 5 pytest", "deploy-tool apply", "deploy-tool pytest")
    decisions = [decide(snapshot, line.split()) for line in lines]
    return snapshot.settings, [
        (each.outcome, each.rule, each.level, each.filter, snapshot.custom_filter(each.filter))
        for each in decisions
    ]


@pytest.mark.parametrize(("lock", "attempt"), ATTEMPTS)
def test_an_attempt_works_only_without_the_lock(machine, lock, attempt):
    machine.org(ORG)
    before = treatment()
    user = machine.user(attempt)
    assert treatment() != before
    org = machine.org(f'locked = ["{lock}"]' + ORG)
    assert treatment() == before
    ignored = resolve().ignored
    assert ignored[0].source == str(user)
    assert f"`{lock}` is locked by {org}" in ignored[0].message


@pytest.mark.parametrize(
    "attempt",
    [
        lambda machine: machine.org('level = "light"', "policy.d/later.toml"),
        lambda machine: machine.user('level = "light"\nlocked = []'),
        lambda machine: machine.project('level = "light"'),
        lambda machine: machine.project('level = "light"', trusted=False),
        lambda machine: machine.extra('level = "light"'),
        lambda machine: machine.setenv("SHRINK_LEVEL", "light"),
        lambda machine: machine.setenv("shrink_level", "light"),
        lambda machine: machine.setenv("Shrink_Level", "light"),
    ],
)
def test_no_layer_gets_round_a_lock_and_each_attempt_is_reported(machine, attempt):
    org = machine.org('locked = "level"\nrules.git-diff.level = "aggressive"')
    attempt(machine)
    assert (machine.decide("pytest").level, machine.decide("git diff").level) == ("standard", "aggressive")
    shown, checked = machine.shrink("policy", "show"), machine.shrink("policy", "check")
    assert f"ignored: `level` is locked by {org}" in shown.output
    assert f"ignored: `level` is locked by {org}" in checked.output
    assert (shown.exit_code, checked.exit_code) == (0, 1)


@pytest.mark.parametrize("lock", ["level", "rules", "rules.pytest", "rules.pytest.level"])
def test_neither_a_flag_nor_the_general_level_moves_a_locked_rule(machine, lock):
    org = machine.org(f'locked = "{lock}"')
    machine.user('level = "light"')
    machine.setenv("SHRINK_LEVEL", "off")
    decision = machine.decide("pytest", level="aggressive")
    assert decision.level == "standard"
    assert str(org) in decision.notes[0]


@pytest.mark.parametrize(
    "lock", ["rules", "filters", "filters.pytest", "rules.pytest", "rules.pytest.filter"]
)
def test_the_filter_flag_is_bound(machine, lock):
    machine.org(f'locked = "{lock}"')
    assert machine.decide("pytest", filter_name="general").filter == "pytest"


def test_a_new_rule_takes_the_locked_level(machine):
    machine.org('locked = "level"\nlevel = "light"')
    machine.user('rules.mine = { commands = "mine", filter = "general", level = "aggressive" }')
    decision = machine.decide("mine")
    assert (decision.rule, decision.level) == ("mine", "light")


def test_a_lock_leaves_the_rest_free_and_agreeing_with_it_is_no_attempt(machine):
    machine.org('locked = ["rules.git-diff", "history.days", "telemetry"]')
    machine.user("history = { enabled = false, days = 90 }\n" + NEW_RULE.format("git blame"))
    assert machine.decide("git blame x").rule == "mine"
    assert machine.snapshot().settings["history"]["enabled"] is False
    assert resolve().ignored == []


def test_telemetry_stays_off_under_a_lock(machine):
    machine.org('locked = "telemetry"')
    machine.user("telemetry.enabled = true")
    machine.setenv("shrink_telemetry__enabled", "1")
    assert machine.snapshot().settings["telemetry"]["enabled"] is False
    assert len(resolve().ignored) == 2


def test_the_disable_variable_and_do_not_track_win_over_any_lock(machine):
    machine.org('locked = ["enabled", "disable", "telemetry", "rules"]\ntelemetry.enabled = true')
    machine.setenv("DO_NOT_TRACK", "1")
    assert machine.decide("SHRINK_DISABLED=1 pytest").outcome == "disabled"
    assert machine.snapshot().settings["telemetry"]["enabled"] is False


def test_only_an_organisation_can_lock(machine):
    machine.user('locked = "level"')
    machine.setenv("SHRINK_LEVEL", "light")
    assert machine.decide("pytest").level == "light"
    assert "only an organisation's file can lock" in machine.shrink("policy", "check").output


def test_a_stricter_value_passes_and_a_later_one_cannot_undo_it(machine):
    machine.org('locked = ["recall", "history"]\nrecall = { days = 9, redact = "a" }')
    assert machine.shrink("policy", "set", "recall.days", "3").exit_code == 0
    assert machine.shrink("policy", "set", "--add", "recall.redact", "b").exit_code == 0
    assert "is locked" in machine.shrink("policy", "set", "history.days", "91").output
    machine.project("recall.days = 5\nhistory.days = 7")
    settings = machine.snapshot().settings
    assert (settings["recall"]["days"], settings["recall"]["redact"]) == (3, ["a", "b"])
    assert (settings["history"]["days"], resolve().ignored) == (7, [])


def test_a_stricter_value_passes_the_lock_of_a_tree_in_the_variable(machine):
    machine.box.write("tree/policy.toml", 'locked = "recall"\nrecall.days = 9')
    machine.setenv("SHRINK_POLICY", "tree")
    machine.user("recall.days = 3")
    assert machine.snapshot().settings["recall"]["days"] == 3


@pytest.mark.parametrize("lock", ["rules", "rules.script", "rules.script.level"])
def test_a_locked_opt_in_stays_off(machine, lock):
    machine.org(f'locked = "{lock}"')
    machine.user('commands.others = "general"')
    assert not machine.decide("./deploy").wrapped


def test_a_locked_level_leaves_room_for_a_rule_on_ones_own_program(machine):
    machine.org('locked = "level"')
    machine.user(NEW_RULE.format("python manage.py"))
    assert machine.decide("python manage.py migrate").rule == "mine"


def test_a_limit_lock_binds_the_floor_of_each_rule_and_each_agents_keys(machine):
    machine.org('locked = ["limits.min_bytes", "agents.codex"]')
    machine.user("rules.pytest.min_bytes = 0\nagents.codex.output_limit = 900\nagents.pi.output_limit = 900")
    assert [each.key for each in resolve().ignored] == ["agents.codex.output_limit", "rules.pytest.min_bytes"]


def test_a_lock_may_name_a_rule_that_another_drop_in_defines(machine):
    machine.org('locked = "rules.deploy"', "policy.d/00-locks.toml")
    machine.org(ORG + 'programs.deploy-tool.value_flags = "-r"', "policy.d/10.toml")
    machine.org('filters.deploy.drop = "."', "policy.d/20.toml")
    assert machine.decide("deploy-tool -r eu apply").rule == "deploy"
    assert machine.snapshot().custom_filter("deploy")["drop"] == ["^Waiting"]
    assert [each.source[-7:] for each in resolve().ignored] == ["20.toml"]


@pytest.mark.parametrize("other", ["10", "90"])
@pytest.mark.parametrize(
    ("key", "ours", "theirs", "holds"),
    [("level", '"light"', '"aggressive"', "light"), ("conflicts.action", '"warn"', '"ignore"', "defer")],
)
def test_of_two_locks_the_more_cautious_holds_or_else_neither(machine, other, key, ours, theirs, holds):
    machine.org(f'locked = "{key}"\n{key} = {ours}', "policy.d/50.toml")
    machine.org(f'locked = "{key}"\n{key} = {theirs}', f"policy.d/{other}.toml")
    assert machine.report("policy", "show")["values"][key]["value"] == holds
    assert len(machine.report("policy", "check")["problems"]) == 2


def test_set_respects_the_lock_of_a_later_drop_in(machine):
    machine.box.write("policy.d/90.toml", 'locked = "level"')
    assert "is locked" in machine.shrink("policy", "set", "--file", "policy.d/10.toml", "level", "off").output


@pytest.mark.parametrize(
    ("lock", "advice"),
    [
        ("telemtry", "did you mean `telemetry`?"),
        ("history.day", "did you mean `history.days`?"),
        ("rules.pytset", "did you mean `rules.pytest`?"),
        ("rules.pytest.levl", "did you mean `rules.pytest.level`?"),
        ("rules.*.level", "is not a key"),
        ("tests", "is not a key"),
        ("level.", "did you mean `level`?"),
    ],
)
def test_a_lock_on_an_unknown_key_is_broken(machine, lock, advice):
    machine.org(f'locked = "{lock}"')
    assert advice in machine.error()


BUILT_IN = [
    layer
    for layer in sources.built_in(Watch())
    if layer.source.endswith(("default.toml", "/git.toml", "/pytest.toml"))
]
VALUES = {
    ("enabled",): st.booleans(),
    ("level",): st.sampled_from(LEVELS),
    ("history", "enabled"): st.booleans(),
    ("recall", "max_mb"): st.integers(1, 3),
    ("conflicts", "allow"): st.lists(st.sampled_from("abc"), unique=True),
    ("commands", "exclude"): st.lists(st.sampled_from("abc"), unique=True),
    ("rules", "pytest", "level"): st.sampled_from(LEVELS),
    ("rules", "git-diff", "level"): st.sampled_from(LEVELS),
}
FILES = st.fixed_dictionaries({}, optional=VALUES)
LOCKS = st.sets(
    st.sampled_from([key[:size] for key in VALUES for size in range(1, len(key) + 1)]), max_size=3
)


def layer(kind, values, **header):
    made = Layer(kind, kind)
    made.take({**keys.nest(values), **header})
    return made


def outcome(*layers):
    resolution = Resolution([*BUILT_IN, *layers])
    flat = dict(keys.flatten({**resolution.policy["settings"], "rules": resolution.policy["rules"]}))
    return {key: flat[key] for key in VALUES}


@settings(max_examples=60, deadline=None, database=None, derandomize=True)
@given(FILES, LOCKS, st.lists(st.tuples(st.sampled_from(["user", "project", "extra"]), FILES), max_size=3))
def test_the_merge(org, locks, later):
    """Locked values never move, exclusions only grow, and otherwise the last word counts."""
    base = layer("org", org, locked=[keys.dotted(lock) for lock in sorted(locks)])
    before, after = outcome(base), outcome(base, *(layer(*each) for each in later))
    levels_frozen = bool(locks & {("level",), ("rules",)})
    for key in VALUES:
        stated = [values[key] for values in (org, *(values for _, values in later)) if key in values]
        if any(keys.covers(lock, key) for lock in locks) or (levels_frozen and key[-1] == "level"):
            assert after[key] == before[key]
        elif key == ("commands", "exclude"):
            assert set(after[key]) == set().union(*stated)
        else:
            assert after[key] == (stated or [after["level",] if key[0] == "rules" else before[key]])[-1]
