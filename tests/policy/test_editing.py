import codecs
import os
import stat
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from shrink import changelog
from shrink.policy import files
from shrink.policy.writing import editing

BEFORE = '# mine\nlevel = "standard"  # for now\n\n[commands]\nexclude = [\n  "a",  # why\n]\n'


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
        lambda text: codecs.BOM_UTF8 + text.rstrip().encode(),
        lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    ],
)
def test_set_changes_the_value_and_nothing_else(machine, save):
    path = machine.user(save(BEFORE))
    assert machine.shrink("policy", "set", "level", "Light").exit_code == 0
    assert path.read_bytes() == save(BEFORE.replace("standard", "light"))


def test_added_lines_get_the_files_own_ending(machine):
    path = machine.user(BEFORE.replace("\n", "\r\n").rstrip())
    for arguments in (["history.days", "7"], ["enabled", "no"], ["--add", "commands.exclude", "b", "a"]):
        assert machine.shrink("policy", "set", *arguments).exit_code == 0
    content = path.read_bytes()
    assert content.count(b"\n") == content.count(b"\r\n") and b'"a",  # why' in content
    assert tomllib.loads(content.decode()) == {
        "level": "standard",
        "enabled": False,
        "commands": {"exclude": ["a", "b"]},
        "history": {"days": 7},
    }


@pytest.mark.parametrize(
    "before",
    [
        "",
        "rules.git.terminal = false\nenabled = true",
        "rules = { git = { terminal = false } }",
        "[rules.git]\nterminal = false\n[history]\n[rules.git-log]\nterminal = false",
        "[rules]\npytest.terminal = true\n[[tests]]\ncommand = 'a'\nexpect = 'raw'",
    ],
)
def test_set_works_in_every_style_of_table(machine, before):
    path = machine.user(before)
    assert machine.shrink("policy", "set", "rules.pytest.level", "light").exit_code == 0
    expected = tomllib.loads(before)
    expected.setdefault("rules", {}).setdefault("pytest", {})["level"] = "light"
    assert tomllib.loads(path.read_text()) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["commands.exclude", "git push", "make"], ["git push", "make"]),
        (["commands.exclude", '["git push", "make"]'], ["git push", "make"]),
        (["commands.skip_flags", "[]"], []),
        (["commands.skip_flags", "-h", "--raw"], ["-h", "--raw"]),
        (["shell.folders", "--add", "bin"], [".", ".venv/bin", "venv/bin", "node_modules/.bin", "bin"]),
        (["recall.redact", "[0-9]+"], ["[0-9]+"]),
        (["limits.filter_seconds", "0.5"], 0.5),
        (["programs.tool2.7.aliases", "tool"], ["tool"]),
        (["filters.mine.replace", "{ pattern = 'a', to = 'b' }"], [{"pattern": "a", "to": "b"}]),
    ],
)
def test_values_take_their_keys_type(machine, arguments, expected):
    assert machine.shrink("policy", "set", *arguments).exit_code == 0
    assert machine.report("policy", "show")["values"][arguments[0]]["value"] == expected


def test_a_whole_rule_can_be_set(machine):
    machine.shrink("policy", "set", "rules.mine", '{ commands = "mine", filter = "general" }')
    assert machine.decide("mine").rule == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["levle", "light"], "did you mean `level`?"),
        (["level", "max"], "must be one of"),
        (["level", "light", "off"], "takes one value"),
        (["level", "--add", "light"], "is not a list"),
        (["telemetry", "false"], "must be a table"),
        (["history.days", "soon"], "whole number"),
        (["commands.exclude", '["a"'], "needs a TOML value"),
        (["rules.pytset.level", "light"], "did you mean `pytest`?"),
        (["locked", "level"], "only an organisation's file can lock"),
        (["history.enabled", "true"], "`history` is locked by"),
        (["rules.mine", "{ commands = 'git diff', filter = 'general' }"], "`rules.git-diff` is locked by"),
        (["--project", "telemetry.enabled", "true"], "cannot set this"),
        (["--project", "recall.allow", "x"], "cannot set this"),
        (["--project", "agents.claude.compact_at", "200000"], "cannot set this"),
        (["agents.claude.compact_at", "0"], "give 100000 to"),
    ],
)
def test_a_refused_edit_changes_nothing(machine, arguments, message):
    machine.org('locked = ["history", "rules.git-diff"]')
    path = machine.user(BEFORE)
    result = machine.shrink("policy", "set", *arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert path.read_text() == BEFORE and os.listdir(path.parent) == [path.name]
    assert changelog.read() == [] and os.listdir(machine.box.project) == []


def test_set_can_repair_a_value_but_not_broken_syntax(machine):
    machine.user('level = "max"')
    assert machine.shrink("policy", "set", "level", "light").exit_code == 0
    path = machine.user("level = [")
    assert machine.shrink("off").exit_code == 1
    assert path.read_text() == "level = ["


def test_an_organisations_file_is_not_bound_by_its_own_locks(machine):
    path = machine.org('locked = "level"')
    assert machine.shrink("policy", "set", "--file", path, "level", "light").exit_code == 0
    assert machine.decide("pytest").level == "light"


def test_on_and_off(machine):
    machine.shrink("off")
    assert machine.decide("pytest").outcome == "disabled"
    machine.setenv("SHRINK_ENABLED", "0")
    assert "SHRINK_ENABLED overrides it with false" in machine.shrink("on").output
    machine.setenv("SHRINK_ENABLED", "")
    assert machine.decide("pytest").wrapped
    assert "already" in machine.shrink("on").output
    assert [(event["key"], event["value"]) for event in changelog.read()] == [
        ("enabled", False),
        ("enabled", True),
    ]
    org = machine.org('locked = "enabled"')
    result = machine.shrink("off")
    assert result.exit_code == 1 and f"`enabled` is locked by {org}" in result.stderr


def test_editing_a_project_withdraws_its_trust(machine):
    machine.project("")
    assert "not trusted" in machine.shrink("policy", "set", "--project", "level", "aggressive").output
    assert machine.decide("pytest").level == "standard"


def test_edits_at_the_same_time_all_survive(machine):
    def add(name):
        editing.set_key(str(machine.box.user_policy), "user", ("commands", "exclude"), [name], add=True)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, "abcdef"))
    assert sorted(machine.snapshot().settings["commands"]["exclude"]) == list("abcdef")


@pytest.mark.parametrize("arguments", [[], ["--project"], ["--as", "org"]])
def test_init_writes_a_starter_once(machine, arguments):
    before = machine.snapshot().digest
    path = machine.shrink("policy", "init", *arguments).output.removeprefix("Wrote ").strip()
    assert machine.shrink("policy", "check", path).exit_code == 0
    assert machine.snapshot().digest == before
    machine.box.write(path, "# mine")
    assert machine.shrink("policy", "init", *arguments).exit_code == 1
    assert (machine.box.project / path).read_text() == "# mine"


def test_a_write_goes_through_links_and_keeps_mode_and_owner(box):
    target, link = box.write("dotfiles/policy.toml", "old"), box.project / "link"
    link.symlink_to("dotfiles/policy.toml")
    target.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(target, 1234, 1234)
    before = target.stat()
    files.write_through_links(link, b"new")
    after = target.stat()
    assert link.is_symlink() and target.read_bytes() == b"new" and after.st_ino != before.st_ino
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (0o640, before.st_uid, before.st_gid)


def test_a_read_only_file_is_left_alone(machine):
    path = machine.user(BEFORE)
    path.chmod(0o444)
    result = machine.shrink("off")
    assert result.exit_code == 1 and "read-only" in result.stderr
    assert path.read_text() == BEFORE


def test_a_failed_write_leaves_the_old_file_and_no_litter(box, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    path = box.write("policy.toml", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        files.write_through_links(path, b"new")
    assert (path.read_text(), os.listdir(box.project)) == ("old", ["policy.toml"])
