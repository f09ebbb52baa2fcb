"""What `reach` counts as used, and as lost."""

import pytest

from shrink.hostkit.events import Compaction, Context, Request, Shell, Stamp, result
from shrink.reports.reach import hits
from shrink.reports.reach.hits import Hit
from shrink.reports.reach.uses import LATER_CALLS, with_uses
from tests.reports.samples import claude_session

REPLY = Request(1, 0, Stamp())
DROPS_NOTES = "rules.deploy = { commands = ['deploy'], filter = 'deploy' }\nfilters.deploy.drop = ['^note']\n"
DEPLOYED = "note: see rollout_plan in src/app.py:40\nkept: stage_two in src/db.py:7\n" + "note: wait\n" * 30


def call(line, output=""):
    return result("shell", output, Stamp(), {"command": line}, Shell(line, output, 0))


def first_uses(*events):
    return next(uses for event, uses in with_uses(events) if getattr(event, "text", ""))


@pytest.mark.parametrize(
    ("output", "typed", "used"),
    [
        ("def parse_header():", "rg parse_header", {"parse_header"}),
        ("3fa9c1d84be2 Fix it", "git show 3fa9c1d", {"3fa9c1d"}),
        ("src/core/app.py", "wc core/app.py", {"app.py", "core/app.py"}),
        ("error: no such table", "rg 'no such table'", {"no such table"}),
        ("an ordinary sentence", "rg ordinary", set()),
    ],
)
def test_a_used_string_is_first_shown_and_then_typed(output, typed, used):
    assert first_uses(call("x", output), REPLY, call(typed)).strings == used


@pytest.mark.parametrize(
    "events",
    [
        [call("rg parse_header", "parse_header"), REPLY],  # the agent knew it already
        [call("x", "parse_header")],  # the same reply, so it had not read it
        [call("x", "parse_header"), REPLY, *[call("x")] * LATER_CALLS],
        [call("x", "parse_header"), Context("subagent"), REPLY],
    ],
)
def test_what_the_agent_cannot_have_taken_from_a_result_is_no_use_of_it(events):
    assert first_uses(*events, call("rg parse_header")).strings == set()


def test_after_a_compaction_a_string_is_new_again():
    events = [
        call("rg parse_header"),
        Compaction(),
        call("x", "parse_header"),
        REPLY,
        call("rg parse_header"),
    ]
    assert first_uses(*events).strings == {"parse_header"}


@pytest.mark.parametrize(
    "output", ["a/b.py:12:x\na/b.py:90:y\n", "a/b.py\n12:x\n90:y\n", "a/b.py(12,3): x\n"]
)
@pytest.mark.parametrize(
    "read",
    [
        call("sed -n 5,20p a/b.py"),
        call("nl -ba /repo/a/b.py | sed -n '5,20p'"),
        result("read", "", Stamp(), {"file_path": "/repo/a/b.py", "offset": 5, "limit": 15}, None),
    ],
)
def test_a_followed_hit_lies_in_a_window_that_was_then_read(output, read):
    assert first_uses(call("x", output), REPLY, read).hits == {Hit("a/b.py", 12)}


@pytest.mark.parametrize(
    ("shown", "is_lost"),
    [
        ("a/b.py:12:x", False),
        ("a/b.py\n12: x", False),
        ("a/b.py: lines 3, 10-14", False),
        ("a/b.py (3 hits)", True),
        ("a/b.py\n5: limit = 12", True),
        ("a/c.py:12:x", True),
    ],
)
def test_a_hit_is_kept_only_with_its_path_and_number(shown, is_lost):
    assert bool(hits.lost({Hit("a/b.py", 12)}, shown)) == is_lost


@pytest.mark.parametrize(
    "path",
    ["app/[id]/page.tsx", "app/(shop)/[...rest].tsx", r"src\\app\\b.py", r"C:\src\b.py", "My Docs/a/b.py"],
)
def test_a_hit_is_known_under_an_unusual_path_in_either_layout(path):
    flat, grouped = f"a.py:1:x\n{path}:12:x\n", f"a.py\n1:x\n{path}\n12:x\n"
    read = result("read", "", Stamp(), {"file_path": path, "offset": 5, "limit": 15}, None)
    for output in (flat, grouped):
        followed = first_uses(call("x", output), REPLY, read).hits
        assert [hit.line for hit in followed] == [12], output
        assert hits.lost(followed, flat) == hits.lost(followed, grouped) == set()
        assert hits.lost(followed, f"{path}\n40:x\na.py\n12:x\n") == followed


def test_a_loss_is_put_down_to_its_rule_and_shown_only_when_asked(shrink, inside):
    later = ["rg 'rollout_plan|stage_two'", "sed -n 30,50p src/app.py", "sed -n 1,9p src/db.py"]
    claude_session(inside, [("deploy", DEPLOYED), *((line, "") for line in later)])
    policy = inside.write("proposed.toml", DROPS_NOTES)

    report = shrink.json("reach", "--policy", policy)
    assert report["without_policy"]["harm"]["rules"] == []
    assert report["harm"]["rules"] == [{"rule": "deploy", "used_strings": 3, "followed_hits": 1}]
    assert [report["harm"][kind]["kept"] for kind in ("used_strings", "followed_hits")] == [0.5, 0.5]
    assert "rollout_plan" not in shrink("reach", "--policy", policy).stdout
    asked = shrink("reach", "--policy", policy, "--show-commands").stdout
    assert "rollout_plan" in asked
    assert "src/app.py:40" in asked
