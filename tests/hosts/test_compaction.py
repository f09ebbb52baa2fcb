"""`agents.NAME.compact_at` reaches the agent's own settings, and leaves them as they were."""

import json

import pytest

from shrink import roster
from shrink.hostkit.survey import Survey
from shrink.setup import doctor, status
from tests.hosts.helpers import shrink, tree

SETTINGS = {
    "claude": (".claude/settings.json", "autoCompactWindow"),
    "codex": (".codex/config.toml", "model_auto_compact_token_limit"),
    "droid": (".factory/settings.json", "compactionTokenLimit"),
    "vibe": (".vibe/config.toml", "auto_compact_threshold"),
}
each_agent = pytest.mark.parametrize(
    "agent", [name for name, row in roster.AGENTS.items() if row.compact_range]
)


def value(box, agent):
    name, key = SETTINGS[agent]
    return Survey(box.home).table(box.home / name).get(key)


def own_value(box, agent, tokens):
    name, key = SETTINGS[agent]
    text = f"{key} = {tokens:_}\n" if name.endswith("toml") else json.dumps({key: tokens})
    box.write(box.home / name, text)


@pytest.mark.slow
@each_agent
@pytest.mark.parametrize("earlier", [None, 300_000, 200_000])
def test_it_follows_the_policy_and_the_earlier_value_comes_back(machine, agent, earlier):
    machine.policy("")
    if earlier:
        own_value(machine, agent, earlier)
    before = tree(machine.home)
    for tokens in (200_000, 150_000, None, 200_000):
        machine.policy(f"agents.{agent}.compact_at = {tokens}" if tokens else "")
        assert doctor.needs_fix() or tokens == 200_000
        shrink("install", agent)
        assert value(machine, agent) == (tokens or earlier)
        assert not doctor.needs_fix()
    assert shrink("install", agent) == f"{agent}: already set up\n"
    machine.policy("")
    shrink("uninstall")
    assert tree(machine.home) == before


def test_a_dry_run_shows_it_and_a_project_never_gets_it(machine):
    machine.policy("agents.claude.compact_at = 200000")
    assert '"autoCompactWindow": 200000' in shrink("install", "claude", "--dry-run")
    assert value(machine, "claude") is None
    assert "`agents.claude.compact_at` is not in its settings" in shrink("install", "claude", "--project")
    assert "autoCompactWindow" not in (machine.project / ".claude/settings.json").read_text()
    doctor.heal()
    assert value(machine, "claude") == 200_000


@pytest.mark.parametrize("fixed", [False, True])
def test_a_value_that_the_user_chose_since_is_the_one_that_stays(machine, fixed):
    machine.policy("agents.codex.compact_at = 200000")
    shrink("install", "codex")
    path = machine.home / SETTINGS["codex"][0]
    path.write_text(path.read_text().replace("200000", "250000"))
    assert [each.unmodified for each in status.installed()] == [False]
    if fixed:
        doctor.heal()
        assert value(machine, "codex") == 200_000
    shrink("uninstall")
    assert value(machine, "codex") == 250_000


def test_a_value_without_shrink_is_no_installation(machine):
    machine.policy("agents.claude.compact_at = 200000")
    own_value(machine, "claude", 200_000)
    assert status.installed() == []
    shrink("uninstall")
    assert value(machine, "claude") == 200_000


@pytest.mark.parametrize(
    ("agent", "name", "text", "said"),
    [
        ("claude", ".claude/settings.local.json", '{"autoCompactWindow": 900000}', "is 900000 here"),
        ("claude", ".claude/settings.json", '{"autoCompactEnabled": false}', "`autoCompactEnabled` is false"),
        ("claude", ".claude/settings.json", '{"env": {"DISABLE_AUTO_COMPACT": "1"}}', "DISABLE_AUTO_COMPACT"),
        (
            "claude",
            ".claude/settings.json",
            '{"modelSettings": {"m": {"autoCompactWindow": "auto"}}}',
            "`modelSettings.m.autoCompactWindow` wins",
        ),
        ("codex", ".codex/config.toml", "model_auto_compact_token_limit = 1", "is 1 here"),
        ("droid", ".factory/settings.json", '{"compactionTokenLimitPerModel": {"m": 1}}', "PerModel` wins"),
    ],
)
def test_what_would_win_over_it_is_named(machine, agent, name, text, said):
    machine.policy(f"agents.{agent}.compact_at = 200000")
    shrink("install", agent)
    assert "is on here" in shrink("status")
    path = machine.write(name, text)
    assert f"{agent}: {path}: " in shrink("status") and said in shrink("status")
