"""A team's exceptions: whom they reach, what they may change, and when they end."""

import grp
import json
import os
import pwd
import time
from datetime import UTC, datetime

import pytest

from shrink.engine import snapshot
from shrink.engine.situation import is_within
from shrink.policy.build import build, shared
from shrink.policy.reading import repository

ME, MY_GROUP = pwd.getpwuid(os.geteuid()).pw_name, grp.getgrgid(os.getegid()).gr_name


def override(when="", values='level = "light"', more=""):
    return f'[[overrides]]\nreason = "Whole logs"\nwhen = {{ {when} }}\nset = {{ {values} }}\n{more}\n'


@pytest.fixture
def builds():
    return []


@pytest.fixture
def cached_level(box, builds):
    box.warm = False  # that entry watches /etc/shrink, and not the scratch folder

    def counting(where, watch):
        builds.append(where.folder)
        return build(where, watch)

    def level(folder=None):
        time.sleep(0.03)  # a file that has only just changed is not cached
        return snapshot.load(counting, folder and str(folder)).settings["level"]

    return level


@pytest.mark.parametrize(
    ("when", "applies"),
    [
        ("", True),
        (f'groups = ["other", "{MY_GROUP}"]', True),
        ('groups = "other"', False),
        (f'users = "{ME}"', True),
        (f'users = "{ME}", groups = "other"', False),
        ('paths = "~/../project/**"', True),
        ('paths = "~/../proj"', False),
        ('remotes = "git.example.com/acme/*"', True),
        ('remotes = "https://git.example.com/acme/web.git"', True),
        ('remotes = "git.example.com/acme/we"', False),
        ('remotes = "git.example.com/vendor"', False),
        ('version = ">=0.1"', True),
        ('version = ">=99"', False),
        ('agents = "claude"', False),
    ],
)
def test_conditions(machine, when, applies):
    machine.box.run("git", "init", "-q", check=True)
    machine.box.run("git", "remote", "add", "origin", "git@git.example.com:Acme/web.git", check=True)
    machine.box.run("git", "config", "submodule.x.url", "https://git.example.com/vendor/x", check=True)
    machine.org(override(when))
    assert machine.decide("pytest").level == ("light" if applies else "standard")


@pytest.mark.parametrize(
    "url",
    [
        "git@h.io:a/b.git",
        "ssh://git@h.io:22/a/b",
        "https://u:pw@H.io/a/b.git/",
        "h.io/a/b",
        "git+ssh://h.io/a/b",
    ],
)
def test_spellings_of_a_remote(url):
    assert repository.address(url) == "h.io/a/b"


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("/a/b", "/a/b/c", "/a/bc"),
        ("/a/b/**", "/a/b", "/a"),
        ("/a/*/c", "/a/x/c", "/a/x/y/c"),
        ("/a/**/c", "/a/x/y/c/d", "/b/c"),
        ("/", "/a", ""),
    ],
)
def test_folder_patterns(pattern, inside, outside):
    assert is_within(pattern, inside) and not is_within(pattern, outside)


def test_an_agents_override_is_in_the_same_snapshot(machine):
    machine.org(override('agents = "Codex"'))
    levels = [machine.snapshot().for_agent(name).settings["level"] for name in ("codex", "claude", "")]
    assert levels == ["light", "standard", "standard"]


def test_it_lifts_its_own_files_locks_and_they_still_bind_others(machine):
    machine.org('level = "aggressive"\nlocked = ["level", "rules.pytest"]\n' + override(), "policy.d/10.toml")
    machine.user('level = "off"')
    assert [machine.decide(line).level for line in ("pytest", "git status")] == ["light", "light"]


@pytest.mark.parametrize("name", ["policy.toml", "policy.d/10.toml", "policy.d/web.toml"])
@pytest.mark.parametrize("own_lock", ["", 'locked = "recall.mask_secrets"\n'])
def test_against_another_files_lock_it_is_ignored_and_named(machine, name, own_lock):
    lock = machine.org('locked = "recall"', "policy.d/50.toml")
    machine.org(own_lock + override(values='recall.mask_secrets = false, level = "light"'), name)
    settings = machine.snapshot().settings
    assert (settings["recall"]["mask_secrets"], settings["level"]) == (True, "light")
    checked = machine.shrink("policy", "check")
    assert checked.exit_code == 1 and f"ignored: `recall` is locked by {lock}" in checked.output
    for verb in (["policy", "show"], ["explain", "pytest"]):
        assert "ignored for recall.mask_secrets" in machine.shrink(*verb).output


def test_machine_wide_files_owe_nothing_to_who_writes_them(machine):
    compact = "agents.claude.compact_at = {}".format
    machine.org(
        override('agents = "claude"', compact(200_000)) + override(f'users = "{ME}"', compact(300_000))
    )
    assert [shared(by_all).agent_limits("claude")["compact_at"] for by_all in (True, False)] == [
        200_000,
        300_000,
    ]


def test_a_reason_may_hold_joined_emoji_but_no_hidden_text(machine):
    reason = "Data \U0001f469\u200d\U0001f52c"
    machine.org(override().replace("Whole logs", reason))
    assert f"override {reason} (applies)" in machine.shrink("policy", "show").output
    machine.org(override().replace("Whole logs", "Da\u200dta \u202e"))
    assert "invisible character" in machine.error()


def test_it_lifts_one_exclusion_and_widens_only(machine):
    rules = 'commands = { exclude = ["pytest", "make"], only = ["git", "make"] }\n'
    machine.org(rules + override(values='commands = { exclude = ["!pytest", "git log"], only = [] }'))
    assert [machine.decide(line).wrapped for line in ("pytest", "make", "git log")] == [True, False, False]
    assert machine.shrink("policy", "check").exit_code == 0
    machine.user('commands.exclude = "pytest"')
    assert not machine.decide("pytest").wrapped


def test_a_pilot_group_can_have_what_is_off_for_others(machine):
    machine.org("enabled = false\n" + override(f'users = "{ME}"', "enabled = true"))
    assert machine.decide("pytest").wrapped


@pytest.mark.parametrize("layer", ["user", "project", "extra"])
def test_only_an_organisation_makes_exceptions(machine, layer):
    getattr(machine, layer)(override())
    assert machine.decide("pytest").level == "standard"
    assert "only an organisation's file can make exceptions" in machine.shrink("policy", "check").output


def test_keys_of_another_version_are_not_read(machine):
    machine.org(override('version = ">=99", planets = "mars"', "future.key = 1", "priority = 3"))
    assert machine.shrink("policy", "check").exit_code == 0
    assert machine.report("policy", "show")["overrides"][0]["state"] == "other version"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            override('users = "other"', "levle = 1"),
            "line 4: overrides.set.levle: unknown key; did you mean `level`?",
        ),
        (override('users = "other"', 'rules.x = { commands = "x", filter = "no" }'), "unknown filter `no`"),
        (override(values='locked = "level"'), "cannot be set by an override"),
        (override('group = "a"'), "did you mean `groups`?"),
        (override("groups = []"), "nobody would match"),
        (override('paths = "src"'), "not an absolute path"),
        (override('version = "new"'), "not a range of versions"),
        (override('agents = "cluade"'), "did you mean `claude`?"),
        (override('agents = "claude-code"'), "did you mean `claude`?"),
        (override('agents = "robot"'), "add an [agents.robot] table"),
        (override('users = "other"', "agents.codex.compact_at = 5"), "give 20000 to 1000000 tokens"),
        (override(values='commands.exclude = "!make"'), "does not exclude `make`"),
        (override(more='expires = "01/03/2027"'), "write it as in 2027-03-01"),
        (override(more="expires = 2027-03-01T10:00:00"), "must be a day"),
        (override(more="expires = 2020-01-01"), "line 5: overrides.expires: `Whole logs` expired"),
        ('[[overrides]]\nset.level = "off"', "reason: is missing"),
        ("overrides = 1", "must be a table"),
    ],
)
def test_check_finds_a_fault_whoever_runs_it(machine, text, message):
    result = machine.shrink("policy", "check", machine.box.write("policy.toml", text))
    assert result.exit_code == 1 and message in result.output


def test_tests_name_their_caller_and_ignore_the_real_one(machine):
    test = '[[tests]]\ncommand = "pytest"\nexpect = "pytest"\nlevel = "{}"\n'.format
    machine.org(override(f'users = "{ME}"') + test("standard") + test("light") + f'when.users = "{ME}"')
    assert "2 passed, 0 failed." in machine.shrink("policy", "test").output


ACME = """\
commands.exclude = "make"
rules.acme = { commands = "acmectl", filter = "acme" }
filters.acme = { drop = "^Waiting", keep = "timed out" }
recall.redact = 'acme_[0-9]+'
[[tests]]
command = "acmectl"
expect = "acme"
level = "standard"
input = "Waiting for web-1\\nWaiting for web-2: timed out\\n"
keeps = "web-2: timed out"
drops = "web-1"
[[tests]]
command = "make"
expect = "raw"
[[tests]]
input = "PASSWORD=tr0ub4dor-and-3"
masks = "tr0ub4dor-and-3"
"""


@pytest.mark.parametrize(
    ("values", "passes_in_own_file", "passes_elsewhere"),
    [
        ("filters.acme.keep = []", False, False),
        ("recall.mask_secrets = false", False, False),
        ('level = "light"', True, True),
        ('commands.exclude = "acmectl"', True, True),
        ('level = "aggressive"', True, False),
        ('commands.exclude = "!make"', True, False),
        ("filters.acme.drop = []", True, False),
    ],
)
def test_tests_run_under_each_override(machine, values, passes_in_own_file, passes_elsewhere):
    entry = override('agents = ["claude", "codex"], paths = "/srv/*/data/**", groups = "w*"', values)
    machine.box.write("own/policy.toml", ACME + entry)
    machine.box.write("other/policy.toml", ACME)
    machine.box.write("other/policy.d/web.toml", entry)
    for tree, passes in (("own", passes_in_own_file), ("other", passes_elsewhere)):
        result = machine.shrink("policy", "test", tree)
        assert (result.exit_code == 0, "under the override `Whole logs`" not in result.output) == (
            passes,
        ) * 2


def test_only_the_tests_own_file_can_excuse_an_override(machine):
    entry = override('groups = "web"', "filters.acme.keep = []")
    excuse = '[[tests]]\ncommand = "acmectl"\nexpect = "acme"\nwhen.groups = "web"\n'
    blanket = override('groups = "*"', "filters.acme.keep = []")
    for main, drop_in, status in ((excuse, entry, 0), ("", entry + excuse, 1), (excuse + entry, blanket, 1)):
        machine.box.write("tree/policy.toml", ACME + main)
        machine.box.write("tree/policy.d/web.toml", drop_in)
        assert machine.shrink("policy", "test", "tree").exit_code == status


@pytest.mark.parametrize("verb", [["policy", "show"], ["audit"], ["explain", "pytest"]])
def test_reports_name_it(machine, verb):
    machine.org(override(more="expires = 2999-01-01"))
    assert "Whole logs" in machine.shrink(*verb).output


def test_the_cached_snapshot_notices_an_expiry(machine, monkeypatch, cached_level, builds):
    machine.org(override(more='expires = "2999-01-01"'))
    midnight = datetime(2999, 1, 2, tzinfo=UTC).timestamp()
    for now, level in ((midnight - 9, "light"), (midnight - 1, "light"), (midnight, "standard")):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        assert cached_level() == level
    assert (cached_level(), len(builds)) == ("standard", 2)


def test_folders_in_the_same_situation_share_a_snapshot(machine, cached_level, builds):
    project = machine.box.project
    machine.org(override(f'paths = "{project}/data"'))
    levels = [cached_level(project / name) for name in ("web", "data", "data/a", "docs")]
    assert (levels, len(builds)) == (["standard", "light", "light", "standard"], 2)


def test_the_cached_snapshot_follows_a_repositorys_remotes(machine, cached_level):
    box = machine.box
    machine.org(override('remotes = "h.io/acme"'))
    box.repository()
    assert cached_level() == "standard"
    box.run("git", "remote", "add", "origin", "https://h.io/acme/web", check=True)
    box.run("git", "worktree", "add", "-q", "../second", check=True)
    levels = [cached_level(folder) for folder in (box.project, box.root / "second", box.tmp)]
    assert levels == ["light", "light", "standard"]


def test_explain_names_the_overrides_in_force_under_a_proposed_tree(machine):
    lift = override('agents = "codex"', 'commands.exclude = "!pytest"', "expires = 2999-01-01")
    machine.box.write("shrink/policy.toml", f'commands.exclude = "pytest"\n{lift}')
    asked = ("explain", "--policy", "shrink", "--host")
    for_codex, for_claude = (machine.shrink(*asked, host, "pytest").output for host in ("codex", "claude"))
    assert "wrapped" in for_codex and "Whole logs (applies to codex, last day 2999-01-01)" in for_codex
    assert "raw: excluded" in for_claude and "Whole logs" not in for_claude


def test_an_agents_override_reaches_a_run_a_rewrite_and_a_hook(box):
    coloured = "\x1b[32mhello there\x1b[0m\n" * 40
    box.replay("pytest", coloured)
    box.write("tree/policy.toml", override('agents = "copilot"', 'commands.exclude = "pytest"'))
    result = {
        "resultType": "success",
        "textResultForLlm": f"{coloured}<shellId: 0 completed with exit code 0>",
    }
    event = json.dumps({"toolName": "bash", "toolArgs": {"command": "pytest"}, "toolResult": result})
    assert "hello there" in box.shrink("hook", "copilot", input=event).stdout
    box.env["SHRINK_POLICY"] = "tree"
    assert box.shrink("hook", "copilot", input=event).stdout == ""
    for host, output, status in (
        ("copilot", coloured, 1),
        ("pi", "hello there\n[line above: 40 times]\n", 0),
    ):
        assert box.shrink("run", "--host", host, "--", "pytest").stdout == output
        assert box.shrink("rewrite", "--host", host, "pytest").returncode == status
