"""`shrink import rtk`, with the real RTK as the judge of what its files mean."""

import pytest

from shrink.engine.pipeline import preview
from shrink.policy.writing import rtk_patterns
from tests.hosts.helpers import rtk_init, tree

CONFIG = """\
[tracking]
enabled = true
history_days = 90
[hooks]
exclude_commands = ["git diff", '^cargo\\s+(test|build)\\b', '^git log.*--stat']
transparent_prefixes = ["direnv exec ."]
"""
FILTERS = r"""schema_version = 1
[filters.acme]
description = "Deploys"
match_command = '^acmectl\s+(deploy|up)\b'
strip_ansi = true
strip_lines_matching = ['(?i)waiting']
replace = [{ pattern = '^(\d+):(?<rest>\d+) ', replacement = '${rest}$$\ $1x$1 ' }]
[filters.pytest]
match_command = '^webctl(\s|$)'
keep_lines_matching = ['(?i)^\S+ error', 'done']
on_empty = "ok"
"""
OUTPUT = "12:00 Waiting for web-1\n" * 30 + "12:01 Error: web-2\n12:02 done\n"


@pytest.fixture
def theirs(machine):
    machine.box.write(machine.box.home / ".config/rtk/config.toml", CONFIG)
    return machine.box.write(machine.box.home / ".config/rtk/filters.toml", FILTERS).parent


def filtered(machine, line):
    return preview(machine.snapshot(), machine.decide(line), OUTPUT.encode(), b"", 0)[0].decode()


def test_exclusions_and_filters_are_carried_over_and_the_rest_is_listed(machine, theirs):
    before = tree(theirs)
    machine.user('# mine\ncommands.exclude = "make"\n')
    output = machine.shrink("import", "rtk").output
    lines = ("make", "git diff", "cargo build", "git log")
    assert {machine.decide(line).outcome for line in lines} == {"excluded"}
    rules = [machine.decide(line).rule for line in ("direnv exec . pytest", "acmectl up", "acmectl down")]
    assert rules == ["pytest", "rtk-acme", ""]
    assert filtered(machine, "webctl").startswith("12:01 Error: web-2\n12:02 done\n")
    for left in ("widened to all of `git log`", "filters.pytest.on_empty", "[tracking]"):
        assert left in output.partition("Not carried over")[2]
    assert tree(theirs) == before and machine.box.user_policy.read_text().startswith("# mine\n")
    assert machine.shrink("policy", "check").exit_code == 0


@pytest.mark.slow
def test_the_real_rtk_agrees(machine, theirs):
    box = machine.box
    rtk_init(box, "claude")
    box.run("rtk", "trust", "--yes", check=True)
    machine.shrink("import", "rtk")
    for line in ("git diff x", "git status", "cargo test", "cargo check", "direnv exec . git status"):
        assert machine.decide(line).wrapped == bool(box.run("rtk", "rewrite", line).stdout), line
    for program, *words in (["acmectl", "up"], ["webctl"]):
        box.replay(program, OUTPUT)
        ours = filtered(machine, " ".join([program, *words])).splitlines()
        assert box.run("rtk", program, *words).stdout.splitlines()[:2] == ours[:2]


def test_a_dry_run_writes_nothing_and_a_second_run_keeps_edits(machine, theirs):
    assert "+[rules.rtk-acme]" in machine.shrink("import", "rtk", "--dry-run").output
    assert not machine.box.user_policy.parent.exists()
    machine.shrink("import", "rtk")
    machine.shrink("policy", "set", "filters.rtk-acme.drop", "x")
    output = machine.shrink("import", "rtk").output
    assert "Nothing to add" in output and "sets filters.rtk-acme.drop otherwise" in output


def test_a_lock_refuses_its_part_alone(machine, theirs):
    machine.org('locked = "filters"')
    assert "filters.acme: " in machine.shrink("import", "rtk").output.partition("Not carried over")[2]
    assert machine.decide("git diff").outcome == "excluded"
    assert machine.shrink("policy", "check").exit_code == 0


def test_a_projects_filters_go_to_its_own_file_and_await_trust(machine):
    machine.box.write(".rtk/filters.toml", FILTERS)
    assert "--project" in machine.shrink("import", "rtk").output
    assert machine.shrink("import", "rtk", "--project").exit_code == 0
    assert not machine.decide("acmectl up").wrapped
    machine.shrink("policy", "trust")
    assert machine.decide("acmectl up").wrapped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[filters.a]\nmatch_command = 5", "line 2: filters.a.match_command"),
        ("schema_version = 2", "only format 1"),
        ("[filters", "not valid TOML"),
    ],
)
def test_a_faulty_file_is_named(machine, theirs, content, cause):
    (theirs / "filters.toml").write_text(content)
    result = machine.shrink("import", "rtk")
    assert result.exit_code == 1 and cause in result.output and not machine.box.user_policy.exists()


@pytest.mark.parametrize(
    ("pattern", "exact", "partial"),
    [
        (r"^pip3?\s+(?:install|list)(\s|$)", ["pip3 install", "pip3 list", "pip install", "pip list"], []),
        (r"^(\./)?gradlew\b|^mvn\s", ["./gradlew", "mvn", "gradlew"], []),
        (r"^docker \S+ ls.*", ["docker * ls"], []),
        (r"^make$", [], ["make"]),
        (r"^git (-\S+ )*push", [], ["git"]),
        (r"^curl.*api", [], ["curl"]),
        (r"^git lo[gl]", [], ["git"]),
        (r"^git logs*", [], ["git"]),
        (r"^.*--json", [], [""]),
        ("^a" + "(b|c)" * 40, [], [""]),
    ],
)
def test_expressions_as_commands(pattern, exact, partial):
    assert rtk_patterns.commands(pattern) == [
        *((each, True) for each in exact),
        *((each, False) for each in partial),
    ]


def test_a_pipelines_exemptions_are_carried_over_and_its_other_rules_are_listed(machine):
    rule = '[[hook.before_tool.shell]]\nname = "{}"\naction = "{}"\nwhen = {{ command_matches = "^{} " }}\n'
    folder = machine.box.home / ".config/rtk"
    machine.box.write(folder / "pipeline.toml", rule.format("whole-diffs", "passthrough", "git diff"))
    machine.box.write(folder / "pipelines/10-guard.toml", rule.format("no-push", "deny", "git push"))
    assert "'no-push': shrink blocks nothing" in machine.shrink("import", "rtk").output
    assert "raw: excluded" in machine.shrink("explain", "git diff").output
