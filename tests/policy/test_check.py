"""`policy check`, `policy test` and `policy show`."""

import pytest

MANY = """\
locked = ["telemtry"]
level = "max"

[commands]
exclued = ["x"]
exclude = ["terraform"]

[rules.a]
commands = ["terraform plan"]
filter = "general"

[rules.b]
commands = ["b"]
filter = "nothing"

[filters.c]
drop = [
  'fine',
  '(',
]

[rules.d]
commands = ["d"]
filter = "c"
"""


def test_check_reports_everything_at_once_in_order(machine):
    machine.box.write("org.toml", MANY)
    report = machine.report("policy", "check", "org.toml")
    assert [(each["source"], each["line"], each["key"]) for each in report["problems"]] == [
        ("org.toml", 1, "locked"),
        ("org.toml", 2, "level"),
        ("org.toml", 5, "commands.exclued"),
        ("org.toml", 9, "rules.a.commands"),
        ("org.toml", 14, "rules.b.filter"),
        ("org.toml", 19, "filters.c.drop"),
    ]
    result = machine.shrink("policy", "check", "org.toml")
    assert result.exit_code == 1
    assert "org.toml: line 5: commands.exclued: unknown key; did you mean `exclude`?\n" in result.output


@pytest.mark.parametrize(
    ("extra", "pattern", "reason"),
    [
        ('commands.exclude = "tool"', "tool build", "commands.exclude has 'tool'"),
        ('commands.only = "git"', "tool", "not in commands.only"),
        ('rules.a = { commands = "tool *", filter = "general" }', "tool build", "rule `a` takes it"),
        ("", "tool --json", "--json leaves it raw"),
        ("", "uv run pytest", "only launches `pytest`"),
        ("", "sudo make", "never wrapped"),
        ('commands.only = "tool build"', "tool", None),
        ('commands.exclude = "tool destroy"', "tool", None),
        ("enabled = false", "tool", None),
        ("", "uv run ./script.py", None),
        ("", "git status", None),
    ],
)
def test_rules_that_can_never_match(machine, extra, pattern, reason):
    machine.user(f'{extra}\nrules.z = {{ commands = "{pattern}", filter = "general" }}')
    messages = [each["message"] for each in machine.report("policy", "check")["problems"]]
    assert [reason in message for message in messages] == ([True] if reason else [])
    assert machine.error() is None


def test_a_later_exclusion_is_not_a_fault_of_an_earlier_rule(machine):
    machine.org('rules.z = { commands = "tool", filter = "general" }')
    machine.user('commands.exclude = "tool"')
    assert machine.shrink("policy", "check").exit_code == 0


def test_a_named_file_is_judged_without_the_callers_own_layers(machine):
    machine.user("broken")
    machine.setenv("SHRINK_DISABLED", "1")
    machine.setenv("SHRINK_LEVEL", "off")
    path = machine.box.write(
        "new.toml", 'tests = { command = "pytest", expect = "pytest", level = "standard" }'
    )
    assert [machine.shrink("policy", verb, path).exit_code for verb in ("check", "test")] == [0, 0]


def test_the_layer_decides_what_a_file_may_hold(machine):
    path = machine.box.write("new.toml", 'telemetry.enabled = true\nlevel = "light"')
    machine.org('locked = "level"')

    def faulted(kind):
        return [each["key"] for each in machine.report("policy", "check", "--as", kind, path)["problems"]]

    assert [faulted(kind) for kind in ("org", "user", "project")] == [
        [],
        ["level"],
        ["telemetry.enabled", "level"],
    ]


def test_a_drop_in_is_judged_on_top_of_the_files_beside_it(machine):
    machine.box.write("policy.toml", 'locked = "level"\nfilters.mine.drop = "x"')
    machine.box.write("policy.d/10.toml", 'rules.mine = { commands = "mine", filter = "mine" }')
    machine.box.write("policy.d/20.toml", 'rules.mine.terminal = true\nlevel = "off"')
    (problem,) = machine.report("policy", "check", "policy.toml", "policy.d/10.toml", "policy.d/20.toml")[
        "problems"
    ]
    assert (problem["source"], problem["key"]) == ("policy.d/20.toml", "level")


@pytest.mark.parametrize("arguments", [["check", "absent.toml"], ["test", "--as", "org"], ["show", "levle"]])
def test_misuse(machine, arguments):
    assert machine.shrink("policy", *arguments).exit_code == 2


@pytest.mark.parametrize(
    ("test", "failure"),
    [
        ('command = "tool | wc", expect = "raw"', None),
        (
            'command = "tool", expect = "t", input = "noise here\\nfact\\n", keeps = "fact", drops = "noise"',
            None,
        ),
        ('command = "tool", expect = "raw"', "expected raw, got rule t"),
        ('command = "tool --json", expect = "t"', "expected t, got raw (skipped flag: --json)"),
        ('command = "tool", expect = "t", level = "light"', "expected level light, got standard"),
        ('command = "tool", expect = "t", input = "noise\\n", keeps = "noise"', "should be kept"),
        ('command = "tool", expect = "t", input = "fact\\n", drops = "fact"', "should be dropped"),
        ('command = "tool", expect = "t", input = "fact\\n", drops = "typo"', "proves nothing"),
        ('command = "./deploy", expect = "script"', 'set rules.script.level = "standard"'),
        ('input = "id acme_42 for web", masks = "acme_42", unmasked = "for web"', None),
        ('input = "id acme-42", masks = "acme-42"', "masking: 'acme-42' should be masked"),
        ('input = "id acme_42", unmasked = "acme_42"', "should be left unmasked"),
        ('input = "id", masks = "acme_42"', "proves nothing"),
        ('input = "id", keeps = "id"', "`command` is missing"),
        ('command = "tool; touch ran", expect = "t"', "not one command"),
        ('command = "tool \'", expect = "raw"', "not one command"),
    ],
)
def test_policy_test(machine, test, failure):
    rule = 'rules.t = { commands = "tool", filter = "t" }\nfilters.t.drop = "^noise"\n'
    rule += 'recall.redact = "acme_[0-9]+"\n'
    machine.user(f"{rule}tests = [{{ {test} }}]")
    result = machine.shrink("policy", "test")
    assert result.exit_code == (1 if failure else 0)
    assert (failure or "1 passed, 0 failed.") in result.output
    assert not machine.box.state.exists() and not (machine.box.project / "ran").exists()


def test_a_tests_status_reaches_the_filter(machine, monkeypatch):
    monkeypatch.setattr("shrink.filters.tools.general.reduce", lambda text, job: f"{job.status}\n")
    test = 'tests = { command = "t", expect = "t", input = "some output", status = 7, keeps = "7" }'
    machine.user(f'rules.t = {{ commands = "t", filter = "general" }}\n{test}')
    assert machine.shrink("policy", "test").exit_code == 0


def test_tests_judge_a_built_in_filter_without_the_floor(machine):
    test = 'command = "pytest", expect = "pytest", input = "\\u001b[31mfailed\\u001b[0m", drops = "[31m"'
    machine.user(f"rules.pytest.min_bytes = 900\ntests = {{ {test} }}")
    assert machine.shrink("policy", "test").exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "agents.robot = {}\ntests = { command = 'x', expect = 'raw', when.agents = 'robot' }",
            "",
        ),
        ("agents.claude-code.output_limit = 900", "did you mean `claude`?"),
        ("agents.claude.compact_at = 99999", "give 100000 to 1000000 tokens"),
        ("agents.cursor.compact_at = 200000", "cursor has no such setting; only claude, codex"),
        ("agents.robot.compact_at = 200000", "no agent is named `robot`"),
    ],
)
def test_agents_tables(machine, text, message):
    machine.user(text)
    result = machine.shrink("policy", "check")
    assert result.exit_code == bool(message) and message in result.output


def test_a_broken_file_fails_its_tests(machine):
    machine.user('levle = 1\ntests = { command = "x", expect = "raw" }')
    assert machine.shrink("policy", "test").exit_code == 1


def test_show_gives_origin_lock_and_what_was_overridden(machine):
    org = machine.org('locked = "telemetry"\nlevel = "light"\ncommands.exclude = "a"')
    user = machine.user('level = "aggressive"\ncommands.exclude = "b"')
    report = machine.report("policy", "show")
    level = report["values"]["level"]
    assert (level["value"], level["origin"], level["lock"]) == ("aggressive", str(user), None)
    assert [part["value"] for part in level["overrode"]] == ["light", "standard"]
    assert report["values"]["telemetry.enabled"]["lock"] == str(org)
    assert report["values"]["rules.pytest.level"]["origin"] == str(user)
    assert (report["version"], report["digest"]) == (1, machine.snapshot().digest)
    text = machine.shrink("policy", "show").output
    for expected in (
        f'overrides "light" from {org}',
        f'with ["a"] from {org}',
        f"locked by {org}",
        report["digest"],
    ):
        assert expected in text
    assert "rules.pytest.filter" not in text
    assert "rules.pytest.filter" in machine.shrink("policy", "show", "--all").output


def test_show_of_a_broken_policy(machine):
    machine.user("levle = 1")
    result = machine.shrink("policy", "show")
    assert result.exit_code == 1 and "did you mean `level`?" in result.output
    assert machine.report("policy", "show")["values"] == {}
