"""Finding other tools in every scope, naming the known ones, and standing aside only where they act."""

import json
import time

import pytest

from shrink.cli import hot
from shrink.cli.common import working_snapshot
from shrink.setup import conflicts
from tests.hosts.helpers import HINT, rtk_init, shrink, tree

AGENTS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode", "pi", "vibe"]


def hook(command, event="PreToolUse", matcher="Bash"):
    return json.dumps({"hooks": {event: [{"matcher": matcher, "hooks": [{"command": command}]}]}})


def found(host):
    return [(each.rival, each.entry) for each in conflicts.find(working_snapshot()) if each.host == host]


def outcome(host, *argv):
    return hot.decide_for(working_snapshot(), list(argv or ["git", "status"]), host).outcome


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_the_real_rtk_is_named_deferred_to_and_left_as_it_is(machine, agent):
    rtk_init(machine, agent)
    before = tree(machine.home)
    assert [rival for rival, _ in found(agent)] == ["rtk"]
    assert (outcome(agent), outcome("zsh")) == ("conflict", "wrapped")
    assert "rtk is active" in shrink("install", agent)
    shrink("doctor", "--fix", status=1)
    assert [rival for rival, _ in found(agent)] == ["rtk"]
    shrink("uninstall")
    assert tree(machine.home) == before


@pytest.mark.slow
def test_a_rival_installed_later_is_noticed_by_a_running_agent_and_so_is_its_removal(box):
    box.repository()
    box.shrink("install", "codex", "gemini", check=True)
    ours = {"BASH_ENV": "~/.local/share/shrink/env.sh"}

    def raw(**marker):
        return HINT in box.run("bash", "-c", "git status", env={**ours, **marker}).stdout

    assert not raw(SHRINK_AGENT="codex")
    rtk_init(box, "codex")
    assert raw(SHRINK_AGENT="codex")
    assert not raw(GEMINI_CLI_IN_SHELL="1")
    box.run("rtk", "init", "--global", "--codex", "--uninstall", check=True)
    assert not raw(SHRINK_AGENT="codex")


@pytest.mark.parametrize(
    ("host", "path", "content"),
    [
        ("claude", "system/etc/claude-code/managed-settings.json", hook("rtk hook claude")),
        ("claude", "system/etc/claude-code/managed-settings.d/a.json", hook("rtk hook claude", matcher="")),
        (
            "claude",
            "project/.claude/settings.local.json",
            hook("rtk hook claude", "PostToolUse", "Read|Bash"),
        ),
        (
            "codex",
            "system/etc/codex/requirements.toml",
            '[[hooks.PreToolUse]]\nhooks = [{command = "rtk hook"}]',
        ),
        ("codex", "project/.codex/hooks.json", hook("rtk hook codex", matcher="^Bash$")),
        (
            "codex",
            "home/.codex/plugins/cache/shop/p/1.0/hooks/hooks.json",
            hook("rtk hook codex", matcher=".*"),
        ),
        (
            "gemini",
            "system/etc/gemini-cli/settings.json",
            "// ours\n" + hook("rtk hook", "BeforeTool", "run_.*"),
        ),
        ("gemini", "home/.gemini/extensions/e/hooks/hooks.json", hook("rtk hook", "AfterTool", "*")),
        (
            "copilot",
            "system/etc/github-copilot/policy.d/a.json",
            '{"hooks": {"preToolUse": [{"bash": "rtk hook"}]}}',
        ),
        ("copilot", "project/.claude/settings.json", hook("rtk hook claude")),
        ("vscode", "project/.github/hooks/a.json", hook("rtk hook copilot")),
        (
            "cursor",
            "project/.cursor/hooks.json",
            '{"hooks": {"beforeShellExecution": [{"command": "rtk hook"}]}}',
        ),
        (
            "opencode",
            "project/.opencode/plugin/a.ts",
            '"tool.execute.before": () => $`rtk rewrite ${command}`',
        ),
        ("vibe", "project/.vibe/hooks.toml", '[[hooks]]\ntype = "pre_tool"\ncommand = "rtk hook vibe"'),
    ],
)
def test_every_scope_is_searched_from_anywhere_in_the_project(machine, monkeypatch, host, path, content):
    monkeypatch.setattr("sys.platform", "linux")
    machine.write(".git/HEAD", "")
    monkeypatch.chdir(machine.write("deep/down/file", "").parent)
    time.sleep(0.03)  # files this new are not cached
    assert outcome(host) == "wrapped"
    machine.write(machine.root / path, content)
    assert outcome(host) == "conflict"


def test_a_claude_plugin_counts_while_it_is_enabled(machine):
    plugin = machine.home / "plugin"
    machine.write(plugin / "hooks/hooks.json", hook("${CLAUDE_PLUGIN_ROOT}/run.sh"))
    machine.write(plugin / "run.sh", "#!/bin/sh\nexec snip hook\n")
    listing = {"plugins": {"p@shop": [{"installPath": str(plugin)}]}}
    machine.write(machine.home / ".claude/plugins/installed_plugins.json", json.dumps(listing))
    machine.write(machine.home / ".claude/settings.json", '{"enabledPlugins": {"p@shop": true}}')
    assert found("claude") == [("snip", "${CLAUDE_PLUGIN_ROOT}/run.sh")]
    machine.write(".claude/settings.json", '{"enabledPlugins": {"p@shop": false}}')
    assert found("claude") == []


@pytest.mark.parametrize(
    ("command", "rival"),
    [
        ('"$HOME/my tools/snip" hook', "snip"),
        ("A=1 ../bin/lean-ctx hook rewrite", "lean-ctx"),
        ("${HOME}/../bin/rtk hook claude", "rtk"),
        ("bash -c 'rtk hook claude'", "rtk"),
        ("command -v rtk >/dev/null && rtk hook claude", "rtk"),
        ("~/.claude/hooks/rtk-rewrite.sh", "rtk"),
        ("/home/dev/.config/tokf/hooks/pre-tool-use.sh", "tokf"),
        ('sh "$CLAUDE_PROJECT_DIR"/wrapper.sh', "tokf"),
        ("./harmless.sh", ""),
        ("echo rtk", ""),
        ("/opt/rtk/bin/audit --snip 'unclosed", ""),
    ],
)
def test_a_hook_is_named_by_what_it_runs_and_only_a_named_one_stops_shrink(machine, command, rival):
    machine.write("wrapper.sh", '#!/bin/sh\nexec "/usr/bin/tokf" hook handle\n')
    machine.write(machine.home / "my tools/snip", "")
    machine.write("harmless.sh", "#!/bin/sh\n# rtk hook is not used here\nlogger snip\n")
    machine.write(".claude/settings.json", hook(command))
    assert found("claude") == [(rival, command)]
    assert outcome("claude") == ("conflict" if rival else "wrapped")
    assert command in shrink("doctor", status=int(bool(rival)))


@pytest.mark.parametrize(
    "content",
    [
        hook("rtk hook claude", matcher="Read"),
        hook("rtk hook claude", event="Stop"),
        hook("rtk hook claude")[:-1] + ', "disableAllHooks": true}',
        hook("shrink hook claude"),
        '{"hooks": {"PreToolUse": [3, {"hooks": "x", "command": 1}]}, "env": [], "enabledPlugins": 1}',
        '{"hooks": ',
    ],
)
def test_what_cannot_touch_a_command_is_no_conflict(machine, content):
    machine.write(machine.home / ".claude/settings.json", content)
    assert found("claude") == []


def test_aliases_and_functions_over_wrapped_commands_are_listed(machine):
    lines = [
        "alias ls='ls -F'",
        'alias git="snip git"',
        "alias ll='rtk ls'",
        "pytest() {",
        '  _lc pytest "$@"',
        "}",
    ]
    machine.write(machine.home / ".bashrc", "\n".join([*lines, "# alias make='snip make'"]))
    machine.write(machine.home / ".config/fish/functions/git.fish", "function git\n    hub $argv\nend\n")
    listed = {(each.host, each.program, each.rival) for each in conflicts.find(working_snapshot())}
    assert listed == {
        ("bash", "ls", ""),
        ("bash", "git", "snip"),
        ("bash", "ll", "rtk"),
        ("bash", "pytest", "lean-ctx"),
        ("fish", "git", ""),
    }
    assert outcome("bash") == "wrapped"
    machine.write(machine.home / ".zshrc", "# >>> lean-ctx shell hook >>>\n")
    assert outcome("zsh") == "conflict"


def test_shims_and_variables(machine, monkeypatch):
    machine.program("git", 'exec rtk git "$@"')
    assert (outcome("claude"), outcome("claude", "pytest")) == ("conflict", "wrapped")
    assert found(conflicts.EVERY_HOST) == [("rtk", 'exec rtk git "$@"')]
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{machine.home}/.cache/tokf/shims/:/usr/bin")
        assert outcome("claude", "pytest") == "conflict"
    monkeypatch.setenv("LEAN_CTX_ACTIVE", "1")
    assert outcome("claude", "pytest") == "conflict"


@pytest.mark.parametrize(
    ("policy", "expected", "notes", "status"),
    [
        ('action = "defer"', "conflict", 0, 1),
        ('action = "warn"', "wrapped", 1, 1),
        ('action = "ignore"', "wrapped", 0, 0),
        ('allow = ["rtk"]', "wrapped", 0, 0),
        ('allow = ["rtk hook *"]', "wrapped", 0, 0),
        ('allow = ["snip"]', "conflict", 0, 1),
    ],
)
def test_the_policy_governs(machine, policy, expected, notes, status):
    machine.write(machine.home / ".claude/settings.json", hook("rtk hook claude"))
    machine.policy(f"[conflicts]\n{policy}\n")
    decision = hot.decide_for(working_snapshot(), ["git", "status"], "claude")
    assert (decision.outcome, len(decision.notes), decision.rival) == (expected, notes, "rtk" * notes)
    assert "rtk hook claude" in shrink("doctor", status=status)


def test_a_policy_can_name_another_rival(machine):
    machine.write(machine.home / ".claude/settings.json", hook("squeeze hook"))
    machine.program("squeeze", "exit 1")
    machine.policy('[rivals.squeeze]\nprograms = ["squeeze"]\n')
    assert outcome("claude") == "conflict"


def test_moving_within_a_project_searches_nothing_again(machine, monkeypatch):
    machine.write(".git/HEAD", "")
    deep = machine.write("deep/down/file", "").parent
    working_snapshot()
    time.sleep(0.03)
    outcome("claude")
    monkeypatch.setattr(conflicts, "for_run", lambda *_: pytest.fail("searched again"))
    monkeypatch.chdir(deep)
    assert outcome("claude") == "wrapped"


def test_tokens_in_hooks_and_aliases_are_neither_reported_nor_cached(machine):
    token = "Q7kPz3vXw9LmN2bRt8YcJ5hd"
    machine.policy("recall.mask_secrets = false")
    machine.write(machine.home / ".bashrc", f"alias kubectl='kubectl --token={token}'\n")
    lines = [f"curl -H 'Authorization: Bearer {token}' localhost", f"API_TOKEN={token} rtk hook claude"]
    hooks = {"PreToolUse": [{"hooks": [{"command": line} for line in lines]}]}
    machine.write(machine.home / ".claude/settings.json", json.dumps({"hooks": hooks}))
    time.sleep(0.05)  # a file that has only just changed is not cached
    machine.shrink("run", "--host", "claude", "--", "git", "status")
    cached = b"".join(path.read_bytes() for path in machine.cache.glob("*.snapshot"))
    for said in (
        machine.shrink("audit", "--json").stdout,
        shrink("doctor", status=1),
        cached.decode("latin-1"),
    ):
        assert "rtk hook claude" in said and token not in said
