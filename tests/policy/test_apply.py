"""`shrink apply` installs a whole, sound tree or nothing."""

import os
import stat

import pytest

from shrink.hostkit import places
from shrink.policy import ownership
from shrink.policy.writing import installing

LIGHT = {"policy.toml": 'level = "light"', "policy.d/10.toml": "recall.days = 3"}
HARD = {"policy.toml": 'level = "aggressive"', "policy.d/20.toml": "history.days = 5"}


@pytest.fixture
def apply(machine, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(places, "SYSTEM_ROOT", machine.box.root)
    machine.org_folder.parent.mkdir(0o755)

    def run(files, *options):
        folder = tmp_path_factory.mktemp("tree")
        for name, content in files.items():
            machine.box.write(folder / name, content).chmod(0o666)
        return machine.shrink("apply", folder, *options)

    return run


def on_disk(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def stated(machine):
    return machine.report("policy", "show")["org_values"]


def test_a_tree_replaces_the_last_and_can_be_rolled_back(machine, apply):
    umask = os.umask(0o077)
    try:
        assert [apply(files).exit_code for files in (LIGHT, HARD)] == [0, 0]
    finally:
        os.umask(umask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in machine.org_folder.rglob("*")} == {0o644, 0o755}
    assert stated(machine) == {"level": "aggressive", "history.days": 5}
    assert "already up to date" in apply(HARD).output
    for _ in range(2):  # a job that is retried must not bring back what it withdrew
        assert machine.shrink("apply", "--rollback").exit_code == 0
        assert stated(machine) == {"level": "light", "recall.days": 3}


def test_rolling_back_the_first_tree_leaves_none(machine, apply):
    assert "no earlier tree" in machine.shrink("apply", "--rollback").output
    apply(LIGHT)
    assert machine.shrink("apply", "--rollback").exit_code == 0
    assert stated(machine) is None


@pytest.mark.parametrize(
    "files",
    [
        {},
        {**HARD, "policy.d/30.toml": "levle = 1"},
        {**HARD, "99-off.toml": "enabled = false"},
        {
            "policy.toml": 'locked = "level"',
            "policy.d/a.toml": 'overrides = { reason = "r", set.level = "off" }',
        },
        {**HARD, "policy.d/30.toml": 'commands.exclude = "!git"'},
        {**HARD, "policy.d/30.toml": 'tests = { command = "git status", expect = "raw" }'},
    ],
)
def test_a_failing_tree_changes_nothing(machine, apply, files):
    machine.org('level = "light"')
    result = apply(files)
    assert result.exit_code == 1 and "Nothing was changed" in result.output
    assert on_disk(machine.org_folder) == {"policy.toml": 'level = "light"'}


def test_only_a_dry_run_needs_no_root(machine, apply, monkeypatch):
    monkeypatch.setattr(ownership, "administrators", set)
    assert "run it as root" in apply(LIGHT).output
    assert 'level: "standard" -> "light"' in apply(LIGHT, "--dry-run").output
    assert not machine.org_folder.exists()


def test_an_expired_override_does_not_hold_up_a_switch_off(machine, apply):
    expired = 'overrides = { reason = "Old", expires = 2020-01-01, set.level = "light" }'
    result = apply({"policy.toml": f'locked = "enabled"\n{expired}', "policy.d/99.toml": "enabled = false"})
    assert "`Old` expired" in result.output
    assert machine.decide("git status").outcome == "disabled"


def test_a_locked_switch_off_is_installed_over_what_it_overrules(machine, apply):
    pilot = 'overrides = { reason = "Pilot", set.enabled = true }'
    result = apply({"policy.d/web.toml": pilot, "policy.d/99.toml": 'enabled = false\nlocked = "enabled"'})
    assert result.exit_code == 0 and "web.toml: line 1: overrides.set.enabled: ignored" in result.output
    assert machine.decide("git status").outcome == "disabled"


@pytest.mark.parametrize(("link", "target"), [("policy.toml", "private/a.toml"), ("policy.d", "private")])
def test_a_link_cannot_publish_a_file_from_outside_the_tree(machine, apply, link, target):
    project = machine.box.write("private/a.toml", "history.days = 9").parents[1]
    (project / "tree").mkdir()
    (project / "tree" / link).symlink_to(project / target)
    result = machine.shrink("apply", "tree")
    assert result.exit_code == 1 and "leaves the tree" in result.output and not machine.org_folder.exists()
    (project / "private").rename(project / "tree/private")
    (project / "tree" / link).unlink()
    (project / "tree" / link).symlink_to(target)
    assert machine.shrink("apply", "tree").exit_code == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a link away")
def test_a_users_link_cannot_stand_for_roots_tree(machine, apply):
    folder = machine.box.write("private/policy.toml", "history.days = 9").parent
    folder.with_name("tree").symlink_to(folder)
    os.lchown("tree", 12345, 12345)
    assert "a link of another user's" in machine.shrink("apply", "tree").output


def test_at_every_step_the_policy_is_the_old_one_or_the_new(machine, apply, monkeypatch):
    apply(LIGHT)
    seen, write = [], installing.write_through_links
    monkeypatch.setattr(
        installing, "write_through_links", lambda *given: (seen.append(stated(machine)), write(*given))
    )
    apply(HARD)
    old, new = {"level": "light", "recall.days": 3}, {"level": "aggressive", "history.days": 5}
    assert seen == [old] * 4 + [new] * 2


def test_the_next_run_finishes_one_that_was_killed(machine, apply):
    machine.org("half a fi")
    machine.org('level = "off"', "incoming/policy.toml")
    assert stated(machine) == {"level": "off"}
    apply(LIGHT)
    assert on_disk(machine.org_folder) == {**LIGHT, "previous/policy.toml": 'level = "off"'}


def test_links_are_replaced_and_what_they_led_to_is_kept(machine, apply):
    checkout = machine.box.write("checkout/a.toml", "history.days = 9").parent
    machine.org_folder.mkdir(0o777)
    (machine.org_folder / "policy.d").symlink_to(checkout)
    (machine.org_folder / "policy.toml").symlink_to(checkout / "a.toml")
    assert apply(LIGHT).exit_code == 0
    assert on_disk(checkout) == {"a.toml": "history.days = 9"}
    assert stated(machine) == {"level": "light", "recall.days": 3}


def test_the_systems_hosts_follow_the_tree_and_not_roots_own_file(machine, apply):
    hosts = machine.org_folder / "hosts"
    machine.user('shell.activate = "always"\nrules.mine = { commands = "my-tool", filter = "general" }')
    assert machine.shrink("install", "--system", "claude").exit_code == 0
    assert not (hosts / "always").exists() and "my-tool" not in (hosts / "functions.bash").read_text()
    rule = 'rules.acme = { commands = "acmectl", filter = "general" }'
    assert "Refreshed claude" in apply({"policy.toml": f'shell.activate = "always"\n{rule}'}).output
    assert (hosts / "always").exists() and " acmectl " in (hosts / "functions.bash").read_text()
