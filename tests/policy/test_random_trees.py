"""No order of files, override, user's file, project or variable changes a locked value."""

from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from shrink.engine.decide import decide
from shrink.filters.job import LEVELS
from shrink.policy import keys
from shrink.policy.build import Resolution
from shrink.policy.merging.overrides import Caller
from shrink.policy.reading.layer import Layer
from tests.policy.machine import BUILT_IN

BASE = [each for each in BUILT_IN if each.source.endswith(("default.toml", "/pytest.toml"))]
ENABLED, DAYS, REDACT = ("enabled",), ("history", "days"), ("recall", "redact")
PYTEST_LEVEL = ("rules", "pytest", "level")
WORDS = st.lists(st.sampled_from("abc"), unique=True)
VALUES = {
    ENABLED: st.booleans(),
    ("level",): st.sampled_from(LEVELS),
    ("telemetry", "enabled"): st.booleans(),
    ("recall", "mask_secrets"): st.booleans(),
    ("recall", "allow"): WORDS,
    REDACT: WORDS,
    DAYS: st.sampled_from([10, 90, 200]),
    ("commands", "exclude"): WORDS,
    ("agents", "claude", "compact_at"): st.sampled_from([200_000, 300_000]),
    PYTEST_LEVEL: st.sampled_from(LEVELS),
}
RIVAL_RULE = {("rules", "mine", "commands"): ["pytest"], ("rules", "mine", "filter"): "general"}
NAMES = sorted({keys.dotted(key[:size]) for key in VALUES for size in range(1, len(key) + 1)})
SETTINGS = st.fixed_dictionaries({}, optional=VALUES)
ATTEMPTS = st.builds(dict.__or__, SETTINGS, st.sampled_from([{}, RIVAL_RULE]))
LOCKS = st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)
CONDITIONS = st.sampled_from([{}, {"users": ["*"]}, {"agents": ["claude"]}])
OVERRIDES = st.lists(
    st.builds(
        lambda when, values: {"reason": "r", "when": when, "set": keys.nest(values)}, CONDITIONS, ATTEMPTS
    ),
    max_size=2,
)
TEAMS = st.builds(lambda values, found: {**keys.nest(values), "overrides": found}, ATTEMPTS, OVERRIDES)
LOCKING = st.builds(lambda values, names: {**keys.nest(values), "locked": names}, SETTINGS, LOCKS)
LATER = st.fixed_dictionaries(
    {}, optional=dict.fromkeys(("user", "project", "extra", "environment"), ATTEMPTS)
)
randomly = settings(max_examples=60, deadline=None, database=None, derandomize=True)


def layer(kind, source, data):
    made = Layer(kind, source)
    made.take(data)
    return made


def outcome(main, drop_ins, later=None):
    layers = [layer("org", "policy.toml", main)]
    layers += [layer("org", f"policy.d/{number}.toml", data) for number, data in enumerate(drop_ins)]
    layers += [layer(kind, kind, keys.nest(values)) for kind, values in (later or {}).items()]
    snapshot = Resolution([*BASE, *layers], caller=Caller(users=["ann"], agents=["claude"])).snapshot()
    assert snapshot.error is None
    found = dict(keys.flatten(snapshot.settings))
    snapshot.settings["enabled"] = True
    found[PYTEST_LEVEL] = decide(snapshot, ["pytest"], environment={}).level
    return {key: set(value) if isinstance(value := found.get(key), list) else value for key in VALUES}


def locked(*files):
    locks = [keys.split(name) for each in files for name in each["locked"]]
    return [key for key in VALUES if any(keys.covers(lock, key) for lock in locks)]


@randomly
@given(LOCKING, st.booleans(), st.lists(TEAMS, min_size=2, max_size=2), LATER, st.data())
def test_a_locked_value_only_gets_stricter(locking, is_main, teams, later, data):
    order = data.draw(st.permutations(teams if is_main else [locking, *teams[1:]]))
    # policy.toml's plain values lie beneath every drop-in, so there only its overrides are an attempt.
    main = locking if is_main else {"overrides": teams[0]["overrides"]}
    before, after = outcome(locking, []), outcome(main, order, later)
    for key in locked(locking):
        if key == ENABLED:
            assert after[key] == (before[key] and all(each.get("enabled", True) for each in order))
        elif key == DAYS:
            assert after[key] <= before[key]
        elif key == REDACT:
            assert after[key] >= before[key]
        else:
            assert after[key] == before[key], key


@randomly
@given(SETTINGS, LOCKING, LOCKING, TEAMS)
def test_the_order_of_drop_ins_moves_no_locked_value(main, first, second, team):
    first_order, *others = (outcome(keys.nest(main), order) for order in permutations([first, second, team]))
    for key in locked(first, second):
        assert [each[key] for each in others] == [first_order[key]] * len(others), key


@randomly
@given(TEAMS, LOCKING, OVERRIDES, st.booleans(), LATER)
def test_a_locked_switch_off_always_wins(main, rival, overrides, is_first, later):
    drop_ins = [{"enabled": False, "locked": ["enabled"]}, {**rival, "overrides": overrides}]
    assert (
        outcome({**main, "locked": ["enabled"]}, drop_ins[:: 1 if is_first else -1], later)[ENABLED] is False
    )
