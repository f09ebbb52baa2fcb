"""The real clients' own limits: how much output they pass on, and when they compact."""

import json

import pytest

from tests.agents.clients import CLIENTS, drive, host_of

pytestmark = pytest.mark.agents

ROWS = [f"value_{number} = '{number * 7919:x} {'abcdefghij'[number % 10] * 25}'" for number in range(1000)]
THRESHOLD = {"tools": {"truncateToolOutputThreshold": 100_000}}
BYTES = {"tool_output": {"max_bytes": 100_000}}


def diff_as_received(box, client, given, rows=ROWS):
    """`given` has settings by their paths, and variables."""
    box.repository()
    box.write("app.py", "\n".join(rows) + "\n")
    for name in filter(lambda name: "/" in name, given):
        box.write(box.root / name, json.dumps(given[name]))
    box.shrink("install", host_of(client), check=True)
    variables = {name: value for name, value in given.items() if "/" not in name}
    (text,) = drive(client, box, ["git diff"], env=variables)
    assert len(box.history()) == 1
    return text


@pytest.mark.parametrize(
    ("client", "given", "copies"),
    [
        ("claude", {"home/.claude/settings.json": {"bashOutputMaxChars": 100_000}}, 1),
        ("gemini", {"home/.gemini/settings.json": THRESHOLD}, 1),
        ("qwen", {"home/.qwen/settings.json": THRESHOLD}, 1),
        ("opencode", {"home/.config/opencode/opencode.json": BYTES}, 1.3),
        ("opencode2", {"project/opencode.json": BYTES}, 1.3),
        ("cline", {"CLINE_MESSAGE_BUILDER_MAX_TOOL_RESULT_CHARS": "100000"}, 0.5),
        ("copilot", {"COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES": "100000"}, 1),
    ],
)
def test_a_diff_that_fits_a_raised_limit_arrives_whole(box, client, given, copies):
    rows = (ROWS + [f"other_{row}" for row in ROWS])[: int(len(ROWS) * copies)]
    text = diff_as_received(box, client, given, rows)
    assert [row for row in rows if row not in text] == []


@pytest.mark.parametrize(
    "given",
    [{"project/.claude/settings.json": {"bashOutputMaxChars": 8000}}, {"BASH_MAX_OUTPUT_LENGTH": "8000"}],
)
def test_under_a_lowered_limit_claude_code_gets_a_fitted_diff_and_not_a_preview(box, given):
    text = diff_as_received(box, "claude", given)
    assert 3000 < len(text) <= 8000
    assert "shrink recall" in text and "persisted-output" not in text
    total = json.loads(box.shrink("gain", "--json").stdout)["total"]
    assert total["saved_bytes"] < 0  # without shrink it would have had only the preview


def test_droid_is_served_where_its_variable_moves_it(box):
    box.repository()
    box.env["FACTORY_HOME_OVERRIDE"] = str(box.root / "moved")
    box.home = box.root / "moved"  # for the driver's own settings
    box.shrink("install", "droid", check=True)
    drive("droid", box, ["git status"])
    assert [each["host"] for each in box.history()] == ["droid"]


# Words of each client's request for a summary, and sizes of the context just short of 120,000 and just past.
COMPACTING = {
    "claude": ("<summary> block", 80_000, 95_000),  # it keeps 33,000 in reserve
    "codex": ("CHECKPOINT", 112_000, 125_000),
    "droid": ("final summary in <summary> tags", 112_000, 125_000),
    "vibe": ("<summary>...</summary> envelope", 112_000, 125_000),
}


@pytest.mark.parametrize("client", COMPACTING)
@pytest.mark.parametrize("policy", ["", "compact_at = 120000"])
def test_compaction_comes_at_the_threshold_with_the_key_and_not_without(box, monkeypatch, client, policy):
    words, short, past = COMPACTING[client]
    box.policy(f"[agents.{client}]\n{policy}")
    set_up, *rest = CLIENTS[client]

    def then_install(*arguments):  # Vibe's driver writes the very file that shrink edits
        made = set_up(*arguments)
        box.shrink("install", client, check=True)
        return made

    monkeypatch.setitem(CLIENTS, client, (then_install, *rest))
    replies = [{"calls": [f"seq 1500; echo at {tokens}"], "tokens": tokens} for tokens in (100, short, past)]
    requests = drive(client, box, [*replies, {"calls": [], "for": words}, {"calls": []}], may_stop=True)
    assert [len(results) for results in requests[:3]] == [0, 1, 2]  # nothing was summarised before
    assert len(requests) == 4 + bool(policy)
