"""`policy diff` shows a reviewer all that a change does."""

import pytest

BASE = 'rules.acme = { commands = "acmectl", filter = "acme" }\nfilters.acme.drop = "^Waiting"\n'


@pytest.fixture
def compare(machine):
    def run(drop_in, *options, before=""):
        for side, content in (("old", before), ("new", drop_in)):
            machine.box.write(f"{side}/policy.toml", BASE)
            machine.box.write(f"{side}/policy.d/50.toml", content)
        words = ("policy", "diff", "old", "new", *options)
        return machine.shrink(*words) if options or drop_in == before else machine.report(*words)

    return run


def commands(report):
    return {(each["command"], each["override"]): each["new"]["level"] for each in report["commands"]}


def test_keys_locks_commands_and_digests(machine, compare):
    report = compare('locked = "level"\nrecall.days = 30\ncommands.exclude = "git push"')
    assert {each["key"]: each["new"] for each in report["keys"]} == {
        "commands.exclude": ["git push"],
        "recall.days": 30,
    }
    assert report["locks"] == {"added": ["level"], "removed": []}
    assert commands(report) == {("git push", None): "off"}
    for side in ("old", "new"):
        assert report[f"{side}_org_digest"] == machine.report("policy", "show", side)["org_digest"]


def test_the_same_tree_has_no_change(compare):
    result = compare("")
    assert result.exit_code == 0 and result.output.startswith("No key, lock, override or decision changes.")


def test_an_edited_filter_names_its_commands(compare):
    (change,) = compare('filters.acme.drop = ".*"')["commands"]
    assert (change["command"], change["filter_edited"]) == ("acmectl", True)


def test_a_skipped_option_shows_as_a_command(compare):
    assert commands(compare('rules.acme.skip_flags = "--raw"')) == {("acmectl --raw", None): "off"}


def test_a_stated_default_explains_a_moved_digest(compare):
    assert compare('level = "standard"')["keys"] == [{"key": "level", "old": None, "new": "standard"}]


def test_a_team_that_joins_an_override_is_shown(compare):
    entry = 'overrides = {{ reason = "Logs", when.groups = {}, set.rules.acme.level = "light" }}'
    report = compare(entry.format('["data", "web"]'), before=entry.format('"data"'))
    assert commands(report) == {("acmectl", "Logs"): "light"}
    assert [len(each) for each in report["overrides"].values()] == [1, 1]


def test_a_lifted_lock_is_shown(machine, compare):
    lift = 'locked = "recall"\noverrides = { reason = "Web", when.users = "*", set.recall.days = 9 }'
    (lifted,) = compare(lift, before='locked = "recall"')["lifted_locks"]
    assert (lifted["lock"], lifted["key"], lifted["ignored"]) == ("recall", "recall.days", False)
    text = machine.shrink("policy", "diff", "old", "new").output
    assert 'lifted recall (override "Web" sets recall.days = 9)' in text
    machine.box.write("new/policy.d/60.toml", 'locked = "recall.days"')
    assert "| refused to lift |" in machine.shrink("policy", "diff", "old", "new", "--markdown").output


def test_a_removed_test_is_shown(machine, compare):
    report = compare("", before='tests = { command = "acmectl", expect = "acme" }')
    assert report["tests"] == {"added": [], "removed": [{"command": "acmectl", "expect": "acme"}]}
    assert 'Tests\n  removed {"command": "acmectl"' in machine.shrink("policy", "diff", "old", "new").output


def test_markdown_keeps_a_policys_text_as_text(compare):
    output = compare("filters.acme.drop = 'a|`b`|<img src=x>'", "--markdown").output
    assert '| `filters.acme.drop` | `["^Waiting"]` | `` ["a\\|`b`\\|<img src=x>"] `` |' in output


def test_a_broken_new_tree_fails_and_a_broken_old_one_was_raw(compare):
    assert compare("levle = 1", "--markdown").exit_code == 1
    assert commands(compare("", before="levle = 1"))["acmectl", None] == "standard"


def test_a_first_policy(machine):
    machine.box.write("first.toml", 'commands.exclude = "git push"')
    assert (
        "wrapped at standard -> raw: git push\n"
        in machine.shrink("policy", "diff", "/dev/null", "first.toml").output
    )
