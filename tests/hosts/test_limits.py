"""The limit that output is fitted to is the one that the agent really has."""

import os

import pytest

from shrink import roster
from shrink.cli.common import working_snapshot
from shrink.engine import reader

CLAUDE, LOCAL = "home/.claude/settings.json", "project/.claude/settings.local.json"
THRESHOLD = '{"tools": {"truncateToolOutputThreshold": %d}} // mine'


def limit(host, status=0, **options):
    return reader.limit(working_snapshot().for_agent(host).settings, host, status, os.getcwd(), **options)


@pytest.mark.parametrize(
    ("host", "given", "sizes"),
    [
        ("claude", {}, (30_000, 10_000)),
        ("claude", {CLAUDE: '{"bashOutputMaxChars": 100000}'}, (100_000, 10_000)),
        ("claude", {CLAUDE: '\ufeff{\r\n"bashOutputMaxChars": 999999\r\n}'}, (128_000, 10_000)),
        ("claude", {CLAUDE: '{"bashOutputMaxChars": 9e4}', LOCAL: '{"bashOutputMaxChars": 1}'}, (4_000,) * 2),
        ("claude", {"BASH_MAX_OUTPUT_LENGTH": "8000"}, (8_000, 8_000)),
        ("claude", {"BASH_MAX_OUTPUT_LENGTH": "100000"}, (30_000, 10_000)),
        (
            "claude",
            {"BASH_MAX_OUTPUT_LENGTH": "8000", CLAUDE: '{"bashOutputMaxChars": 5e4}'},
            (50_000, 10_000),
        ),
        ("claude", {CLAUDE: '{"bashOutputMaxChars": true}', LOCAL: '{"bashOutputMaxChars'}, (30_000, 10_000)),
        ("claude", {CLAUDE: '{"bashOutputMaxChars": Infinity}'}, (30_000, 10_000)),
        ("gemini", {"home/.gemini/settings.json": THRESHOLD % 9000}, (9_000, 9_000)),
        ("gemini", {"project/.gemini/settings.json": THRESHOLD % 0}, (65_000, 65_000)),
        ("qwen", {"home/.qwen/settings.json": THRESHOLD % -1}, (roster.UNLIMITED,) * 2),
        ("opencode", {"project/opencode.jsonc": '{"tool_output": {"max_bytes": 90000,}}'}, (90_000,) * 2),
        ("cline", {"CLINE_MESSAGE_BUILDER_MAX_TOOL_RESULT_CHARS": "100000"}, (48_000, 48_000)),
        ("copilot", {"COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES": "60000"}, (60_000, 60_000)),
        ("copilot", {"COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES": "a lot"}, (20_480, 20_480)),
    ],
)
def test_the_agents_own_settings_and_variables(inside, monkeypatch, host, given, sizes):
    for name, text in given.items():
        inside.write(inside.root / name, text) if "/" in name else monkeypatch.setenv(name, text)
    monkeypatch.chdir(inside.write("deep/below/file", "").parent)
    assert (limit(host).size, limit(host, 1).size) == sizes
    assert limit(host, replayed=True).size == roster.limit(host, 0).size


def test_a_changed_setting_counts_at_once(inside):
    for size in (50_000, 60_000):
        inside.write(inside.root / CLAUDE, f'{{"bashOutputMaxChars": {size}}}')
        assert limit("claude").size == size


def test_the_policy_wins_and_a_longer_result_is_still_only_a_preview(inside):
    inside.write(inside.root / CLAUDE, '{"bashOutputMaxChars": 8000}')
    inside.policy("agents.claude.output_limit = 70000\nagents.mine.output_limit = 90000")
    assert [limit("claude").received(size) for size in (70_000, 70_001)] == [70_000, 2_250]
    assert limit("claude", 1).size == 10_000
    assert limit("mine", 1).received(100_000) == 90_000


def test_droids_folder_follows_its_variable(inside, monkeypatch):
    assert roster.agent("droid").settings_folder() == f"{inside.home}/.factory"
    monkeypatch.setenv("FACTORY_HOME_OVERRIDE", "/elsewhere")
    assert roster.agent("droid").settings_folder() == "/elsewhere/.factory"
