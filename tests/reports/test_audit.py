import hashlib
import json
import os
import shutil
import time

import pytest

from tests.reports.samples import DAY, contents, record, write_history

ALL = "telemetry-off,telemetry-locked,org-policy,no-conflicts"
LOCKED_OFF = 'locked = ["telemetry"]\n[telemetry]\nenabled = false\n'


def failed(report):
    return [check["name"] for check in report["checks"] if not check["ok"]]


def hook(box, command):
    entry = {"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}
    return box.write(box.home / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [entry]}}))


def test_a_managed_machine_passes_and_the_evidence_is_the_files(shrink, inside, org_policy):
    path = org_policy(LOCKED_OFF)
    inside.policy("telemetry.enabled = true")
    before = contents(inside.root)
    report = shrink.json("audit", "--require", ALL)

    assert (report["ok"], len(report["checks"])) == (True, 4)
    (layer,) = [each for each in report["policy"]["layers"] if each["layer"] == "org"]
    assert (layer["path"], layer["owner"]) == (str(path), path.owner())
    assert layer["sha256"] == hashlib.sha256(LOCKED_OFF.encode()).hexdigest()
    assert f"off, set by {path}, locked by {path}" in shrink("audit").stdout
    assert contents(inside.root) == before


def test_each_requirement_can_fail(shrink, inside):
    inside.policy("telemetry.enabled = true")
    inside.program("rtk", "exit 1")
    settings = hook(inside, "rtk hook claude")
    assert failed(shrink.json("audit", "--require", ALL, status=1)) == ALL.split(",")
    assert f"rtk in {settings}" in shrink("audit", "--require", ALL, status=1).stdout
    shrink("audit")


def test_a_lock_on_the_path_is_not_a_lock_on_the_switch(shrink, org_policy):
    org_policy('locked = ["telemetry.path"]')
    shrink("audit", "--require", "telemetry-locked", status=1)


def test_an_unknown_hook_is_a_conflict_until_it_is_allowed(shrink, inside):
    hook(inside, "run-in-container")
    shrink("audit", "--require", "no-conflicts", status=1)
    inside.policy("conflicts.allow = ['run-in-container']")
    shrink("audit", "--require", "no-conflicts")


def test_the_digest_shows_drift_even_when_the_cache_is_stale(shrink, inside, monkeypatch):
    monkeypatch.setattr("shrink.engine.cache._stamp", lambda *_: (0,))  # no edit is noticed
    shrink("gain")
    digest = shrink.json("audit")["policy"]["digest"]
    shrink("audit", "--digest", digest[:12].upper())
    inside.policy("level = 'light'")
    assert failed(shrink.json("audit", "--digest", digest, status=1)) == ["digest"]


def test_a_broken_policy_meets_no_requirement_and_hides_no_export(shrink, inside):
    inside.policy("telemetry.enabled = true")
    inside.write(".shrink.toml", "level = ")
    report = shrink.json("audit", "--require", "telemetry-off", status=1)
    assert failed(report) == ["policy", "telemetry-off"]
    assert report["telemetry"]["enabled"]
    assert ".shrink.toml" in shrink("audit", status=1).stdout


@pytest.mark.parametrize(
    "options", [["--require", "telemetry-of"], ["--require", ""], ["--digest", ""], ["--digest", "ab"]]
)
def test_a_check_that_would_mean_nothing_is_misuse(shrink, options):
    shrink("audit", *options, status=2)


def test_every_stored_file_is_listed_and_accounted_for(shrink, inside):
    inside.warm = False
    inside.repository()
    inside.policy("telemetry.enabled = true\nhistory.days = 30")
    inside.write(".shrink.toml", "[recall]\ndays = 1")
    inside.write(inside.home / ".bashrc", "# mine\n")
    own = contents(inside.home)
    write_history(inside.state, record(days_ago=99))
    shrink("policy", "trust", input="y\n")
    shrink("install", "bash")
    inside.shrink("run", "--", "git", "status")
    shrink("telemetry", "export")
    stray = inside.write(inside.state / "stray", "12345")
    stray.chmod(0o666)

    stores = {store["name"]: store for store in shrink.json("audit")["stored"]}
    listed = {file["path"] for store in stores.values() for file in store["files"]}
    assert listed == {
        str(path) for path in contents(inside.home) if path not in own and "shrink" in path.parts
    }
    assert [name for name, store in stores.items() if not store["files"]] == [
        "memory",
        "handled results",
        "backups of .env files",
    ]
    assert stores["unrecognised"]["files"] == [{"path": str(stray), "mode": "0666", "bytes": 5}]
    assert set(stores["history"]["fields"]) >= set(inside.history()[0])
    assert stores["history"]["retention"].startswith("30 days")
    text = shrink("audit", "--all").stdout
    assert all(path in text for path in listed)


def test_an_edited_install_shows(shrink, inside):
    shrink("install", "bash")
    (host,) = shrink.json("audit")["hosts"]
    assert (host["host"], host["unmodified"]) == ("bash", True)
    for file in host["files"]:
        inside.write(file["path"], "edited\n")
    assert not shrink.json("audit")["hosts"][0]["unmodified"]
    assert "MODIFIED" in shrink("audit").stdout


def test_every_kind_of_change_reaches_the_log(shrink, inside):
    inside.write(".shrink.toml", "level = 'light'")
    write_history(inside.state, record())
    changes = ["policy set telemetry.enabled true", "policy trust", "install bash", "uninstall bash"]
    for count, change in enumerate([*changes, "telemetry export", "purge"], 1):
        shrink(*change.split(), input="y\n")
        assert len(shrink.json("audit", "--changes")["changes"]) == count, change
    assert "Z  purge  files=" in shrink("audit", "--changes").stdout


@pytest.mark.parametrize(
    ("config", "variable", "expected"),
    [
        ("[telemetry]\nenabled = true\nconsent_given = true", "true", "enabled true, consent_given true"),
        ("[telemetry]\nenabled = false", "", "enabled false, consent_given not set"),
        ("[telemetry]\nenabled = true", "1", "RTK_TELEMETRY_DISABLED=1 turns it off"),
        ("[telemetry", "", "cannot be read"),
        (None, "", "no configuration file"),
    ],
)
def test_rtks_setting_is_read_without_running_it(shrink, inside, config, variable, expected):
    assert shrink.json("audit")["rtk"] is None
    inside.program("rtk", f"touch {inside.root}/ran")
    if config:
        inside.write(inside.home / ".config/rtk/config.toml", config)
    text = shrink("audit", env={"RTK_TELEMETRY_DISABLED": variable}).stdout
    assert expected in text
    assert ("turns it off" in text) == (variable == "1")
    assert not (inside.root / "ran").exists()


FLEET = "active,unmodified,redaction,retention,no-conflicts,min-version=0.1,hosts=claude,bash"


@pytest.fixture
def installed(shrink, inside, monkeypatch):
    monkeypatch.setattr("shrink.hostkit.places.SYSTEM_ROOT", inside.root)
    inside.write(inside.home / ".bashrc", "alias ls='ls --color=auto'\n")
    shrink("install", "claude", "bash")
    return inside


def test_a_stock_account_passes_and_says_who_it_is(shrink, installed):
    report = shrink.json("audit", "--require", FLEET)
    assert len(report["checks"]) == 8
    assert all(report[key] and key in shrink.json("gain") for key in ("host", "user", "time", "shrink"))
    assert "is on here" in shrink("status").stdout


@pytest.mark.parametrize(
    ("path", "change", "failures"),
    [
        (".local/share/shrink/functions.bash", lambda _: "return 0\n", ["active", "unmodified"]),
        (
            ".local/share/shrink/functions.zsh",
            lambda text: text.replace(" git ", " "),
            ["active", "unmodified"],
        ),
        (".claude/settings.json", lambda _: "{}", ["active", "unmodified", "host=claude"]),
        (".claude/settings.json", lambda text: '{"disableAllHooks": true,' + text[1:], ["active"]),
        (".bashrc", lambda text: f"export SHRINK_DISABLED=1\n{text}", ["active"]),
        (".config/shrink/policy.toml", lambda _: "enabled = false", ["active"]),
        (".config/shrink/policy.toml", lambda _: "level = 'off'", ["active"]),
        (".config/shrink/policy.toml", lambda _: "recall.mask_secrets = false", ["redaction"]),
    ],
)
def test_a_machine_that_is_wrong_fails(shrink, installed, path, change, failures):
    file = installed.home / path
    installed.write(file, change(file.read_text() if file.exists() else ""))
    assert failed(shrink.json("audit", "--require", FLEET, status=1)) == failures


def test_a_switch_a_version_a_host_and_a_digest_can_each_fail(shrink, installed, org_policy, monkeypatch):
    org_policy("level = 'light'")
    digest = shrink.json("audit")["org_digest"]
    installed.policy("commands.exclude = ['ls']")
    shrink("audit", "--org-digest", digest[:12])
    org_policy("level = 'standard'")
    monkeypatch.setenv("SHRINK_DISABLED", "1")
    report = shrink.json(
        "audit", "--require", "active,min-version=10.0,hosts=pi", "--org-digest", digest, status=1
    )
    assert failed(report) == ["active", "min-version=10.0", "host=pi", "org-digest"]


def test_nothing_installed_is_neither_active_nor_unmodified(shrink):
    assert len(failed(shrink.json("audit", "--require", "active,unmodified", status=1))) == 2
    assert "nothing is being filtered" in shrink("doctor").stdout


def test_a_hook_whose_program_is_gone_is_no_rival(shrink, installed):
    hook(installed, "rtk hook claude")
    shrink("audit", "--require", "no-conflicts")
    assert "conflict" not in shrink("explain", "--host", "claude", "git status").stdout
    installed.program("rtk", "exit 1")
    assert "rtk is active" in shrink("explain", "--host", "claude", "git status").stdout


def append(box, path, text):
    file = box.home / path
    return box.write(file, (file.read_text() if file.exists() else "") + text)


def reasons(shrink):
    return json.loads(shrink("audit", "--json", status=None).stdout)["active"]["reasons"]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        (".bashrc", "export SHRINK_ENABLED=false", "(from bash's start-up files)"),
        (".bashrc", "name=SHRINK_LEVEL; declare -x $name=off", "SHRINK_LEVEL"),
        (".bashrc", "SHRINK_LEVEL=loud; export SHRINK_LEVEL", "the policy is broken"),
        (".bash_profile", "set -a; SHRINK_DISABLED=1", "SHRINK_DISABLED is set"),
        (".bashrc", "export SHRINK_DISABLED=1; exec sh", "SHRINK_DISABLED is set"),
        ("../etc/environment", 'SHRINK_DISABLED="1"', "etc/environment)"),
        (".config/environment.d/a.conf", "SHRINK_ENABLED=0", "a.conf)"),
        (".bashrc", "exit", "bash ended before it gave an answer"),
    ],
)
def test_a_switch_is_found_however_it_is_spelt(shrink, installed, path, text, reason):
    installed.write(installed.home / path, f"{text}\n" + append(installed, path, "").read_text())
    assert reason in " ".join(reasons(shrink))


@pytest.mark.parametrize(
    "text",
    [
        "quiet() {\nexport SHRINK_DISABLED=1\n}",
        "export SHRINK_DISABLED=1; unset SHRINK_DISABLED",
        "SHRINK_DISABLED=1",
        "set -x; echo '<shrink>'; seq 50000; sleep 60 &",
        "shrink purge --expired",
    ],
)
def test_a_start_up_file_that_leaves_it_on_is_no_finding(shrink, installed, text):
    installed.write(installed.home / ".bashrc", f"{text}\n" + append(installed, ".bashrc", "").read_text())
    assert reasons(shrink) == []


@pytest.mark.parametrize(
    ("shell", "path", "text"),
    [
        ("zsh", ".zshrc", "export SHRINK_DISABLED=1"),
        ("fish", ".config/fish/config.fish", "set -gx SHRINK_LEVEL off"),
    ],
)
def test_the_users_own_shell_is_the_one_asked(shrink, installed, monkeypatch, shell, path, text):
    monkeypatch.setenv("SHELL", shutil.which(shell) or pytest.skip(f"needs {shell}"))
    shrink("install", shell)
    assert reasons(shrink) == []
    append(installed, path, text)
    assert f"(from {shell}'s start-up files)" in reasons(shrink)[0]


def test_a_shell_that_hangs_or_never_reaches_shrinks_line_is_a_finding(shrink, installed, monkeypatch):
    bashrc = append(installed, ".bashrc", "").read_text()
    installed.write(installed.home / ".bashrc", f"return\n{bashrc}")
    assert reasons(shrink) == ["for bash: bash starts without loading shrink's functions"]
    installed.write(installed.home / ".bashrc", f"trap '' HUP; sleep 600\n{bashrc}")
    monkeypatch.setattr("shrink.reports.environments.SECONDS", 0.5)
    assert "no answer in 0.5 s" in reasons(shrink)[0]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_does_not_run_another_users_start_up_files(shrink, installed):
    append(installed, ".bashrc", "touch ~/ran")
    os.chown(installed.home, 65534, 65534)
    assert "another user's" in reasons(shrink)[0]
    assert not (installed.home / "ran").exists()


def test_an_agents_own_variables_count_for_that_agent(shrink, installed):
    shrink("install", "codex")
    config = installed.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("SHRINK_AGENT", 'SHRINK_LEVEL = "off"\nSHRINK_AGENT'))
    settings = installed.home / ".claude/settings.json"
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "env": {"SHRINK_DISABLED": 1}}))
    claude, codex = reasons(shrink)
    assert claude == f"for claude: SHRINK_DISABLED is set (from {settings})"
    assert codex.startswith("for codex: ") and str(config) in codex


@pytest.mark.parametrize(
    ("when", "setting", "failures"),
    [
        ("agents = ['claude']", "recall.mask_secrets = false", ["redaction"]),
        ("agents = ['our-own']", "recall.allow = ['.+']", ["redaction"]),
        ("agents = ['claude'], paths = ['/srv/**']", "recall.mask_secrets = false", ["redaction"]),
        ("agents = ['claude'], users = ['somebody-else']", "recall.mask_secrets = false", []),
        ("agents = ['claude']", "recall.days = 30", ["retention"]),
        ("agents = ['claude']", "telemetry.enabled = true", ["telemetry-off"]),
        ("agents = ['claude']", "enabled = false", ["active"]),
        ("agents = ['codex']", "enabled = false", []),
    ],
)
def test_checks_see_agents_overrides(shrink, installed, org_policy, when, setting, failures):
    org_policy(f"recall.days = 1\n[[overrides]]\nreason = 'r'\nwhen = {{ {when} }}\nset = {{ {setting} }}")
    wanted = "active,redaction,retention,telemetry-off"
    assert failed(shrink.json("audit", "--require", wanted, status=int(bool(failures)))) == failures


def aged(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def test_retention_allows_for_a_daily_purge_and_finds_a_moved_store(shrink, installed):
    installed.policy("recall.days = 1")
    append(installed, ".bashrc", "export XDG_STATE_HOME=~/moved\n")
    memory = aged(installed.write(installed.state / "memory/a-b", "x"), 1.01)
    saved = aged(installed.write(installed.home / "moved/shrink/saved/abcdef", "x"), 1.99)
    shrink("audit", "--require", "retention")
    aged(saved, 2.1)
    assert shrink.json("audit", "--require", "retention", status=1)["expired_files"] == [str(saved)]
    shrink("purge", "--expired")
    assert not saved.exists() and not memory.exists()


def test_use_is_by_any_agent_and_a_probe_is_none(shrink, installed, org_policy):
    shrink("doctor")
    assert shrink.json("audit", "--require", "used-within=7d", status=1)["last_used"]["claude"] is None
    write_history(installed.state, record(host="claude", days_ago=9), record(host="codex", days_ago=8))
    assert "by codex" in shrink("audit", "--require", "used-within=7d", status=1).stdout
    shrink("audit", "--require", "used-within=2w")
    assert "such as 12h" in shrink("audit", "--require", "used-within=7", status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "kubectl --token={}",
        "mysql -p{}",
        "notify {}",
        "curl -u dev:{} https://example.com",
        "curl https://hooks.example.com/services/{}",
        "KEY={} rtk hook claude",
    ],
)
def test_a_report_holds_no_secret_from_a_hook_or_alias(shrink, installed, command):
    secret = "Q7zk" + "w81mXd02"
    installed.program("rtk", "exit 1")
    hook(installed, command.format(secret))
    append(installed, ".bashrc", f"alias git='{command.format(secret)}'\nexport DEPLOY={secret}\n")
    report = shrink.json("audit", "--changes", "--require", "no-conflicts,active", status=1)
    assert secret not in json.dumps(report)
    assert any(each["entry"].startswith(command[:3]) for each in report["conflicts"])
