"""Memory's hooks: when they are installed, what they answer, and when an agent cannot vouch for them."""

import json

import pytest

from shrink import modules
from shrink.hostkit import memory
from shrink.hostkit.places import USER, Place
from shrink.hostkit.survey import Survey
from tests.hooks.events import ask, claude, pi
from tests.sandbox import REPO

TEXT = "".join(f"note {number}: the value of setting_{number} is deprecated\n" for number in range(30))
ON = "memory.output = true"
TRANSFORMS = 'export default () => ({"experimental.chat.messages.transform": tidy})'
OPENCODE, CACHE, PI = ".config/opencode", ".cache/opencode/packages", ".pi/agent"


def claude_hooks():
    edits = modules.load("agents.claude.setup").edits(Place.of(USER))
    return {edit.event: json.loads(edit.item).get("matcher") for edit in edits}


def test_with_memory_off_no_hook_runs_for_a_command(inside):
    plugin = json.loads((REPO / "plugins/claude/hooks/hooks.json").read_text())["hooks"]
    in_plugin = {event: groups[0].get("matcher") for event, groups in plugin.items()}
    assert claude_hooks() == in_plugin == {"SessionStart": None, "PostToolUse": "Grep|Glob"}
    assert 'MEMORY_TOOLS = ""' in modules.load("agents.opencode.setup").edits(Place.of(USER))[-1].snippet
    assert ask("pi", {"type": "setup", "title": "pi", "argv": []})["memory"] == []


@pytest.mark.parametrize(("policy", "tools"), [(ON, ["Bash"]), ("memory.files = true", ["Bash", "Read"])])
def test_each_key_brings_the_hooks_that_it_needs(inside, policy, tools):
    inside.policy(policy)
    assert claude_hooks()["PostToolUse"].split("|") == [*tools, "Grep", "Glob"]
    assert {"PostToolBatch", "PreCompact", "PostCompact"} < claude_hooks().keys()
    assert ask("pi", {"type": "setup", "title": "pi", "argv": []})["memory"] == [*map(str.lower, tools)]
    assert ask("pi", {"type": "setup", "title": "an app", "argv": []})["memory"] == []


def test_a_trusted_project_s_opt_in_counts_wherever_install_runs(inside, monkeypatch):
    inside.write(".shrink.toml", ON)
    monkeypatch.chdir(inside.home)
    assert memory.wanted(Place.of(USER), "claude") == set()
    inside.shrink("policy", "trust", check=True)
    assert memory.wanted(Place.of(USER), "claude") == {"output"}


class ClaudeSession:
    def __init__(self):
        self.calls = 0

    def reply(self, *texts, line="make"):
        """What the model gets for each call of one reply. None stands for a call that fails."""
        calls = []
        for text in texts:
            self.calls += 1
            event = {**claude("Bash", {"stdout": text}, command=line), "prompt_id": "p"}
            event["tool_use_id"] = f"toolu_{self.calls}"
            failure = {"hook_event_name": "PostToolUseFailure", "tool_response": None} if text is None else {}
            answer = ask("claude", {**event, **failure})
            shown = answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"] if answer else text
            calls.append({**event, "tool_response": shown})
        ask(
            "claude",
            {"hook_event_name": "PostToolBatch", "session_id": "s", "prompt_id": "p", "tool_calls": calls},
        )
        return [call["tool_response"] for call in calls]

    def repeats_short(self, line="make"):
        return [self.reply(TEXT, line=line) for _ in "12"][-1] != [TEXT]


def test_hooks_of_an_older_release_do_nothing_until_memory_is_on(inside):
    assert not ClaudeSession().repeats_short() and not (inside.state / "memory").exists()
    inside.policy(ON)
    assert ClaudeSession().repeats_short()


@pytest.mark.parametrize("line", ["make | cat", "SHRINK_DISABLED=1 make", "make; cat notes.txt"])
def test_what_the_policy_leaves_raw_stays_whole(inside, line):
    inside.policy(ON)
    assert not ClaudeSession().repeats_short(line)


@pytest.mark.parametrize("first", ["something else", None])
def test_an_earlier_call_of_the_same_reply_is_the_latest_showing(inside, first):
    inside.policy(ON)
    session = ClaudeSession()
    session.reply(TEXT)
    assert session.reply(first, TEXT)[-1] == TEXT


def test_it_is_off_while_claude_code_may_clear_results_on_a_hint(inside):
    inside.policy(ON)
    inside.write(inside.home / ".claude.json", '{"cachedGrowthBookFeatures": {"tengu_hazel_osprey": true}}')
    assert not ClaudeSession().repeats_short()


@pytest.mark.parametrize(
    ("agent", "files", "named"),
    [
        (
            "opencode",
            {f"{OPENCODE}/opencode.jsonc": '{"plugin": ["@tarquinen/opencode-dcp@latest",]}'},
            "dcp",
        ),
        (
            "opencode",
            {f"{OPENCODE}/opencode.json": '{"plugin": [["absent", {}]]}'},
            "absent could not be read",
        ),
        (
            "opencode",
            {f"{OPENCODE}/plugins/a.ts": 'export * from "../b.js"', f"{OPENCODE}/b.ts": TRANSFORMS},
            "a.ts",
        ),
        ("opencode", {f"{OPENCODE}/plugins/a.js": 'export {default} from "@tarquinen/opencode-dcp"'}, "a.js"),
        (
            "opencode",
            {
                f"{OPENCODE}/opencode.json": '{"plugin": ["tidy"]}',
                f"{CACHE}/tidy@latest/node_modules/tidy/dist/a.js": TRANSFORMS,
            },
            "tidy can prune",
        ),
        (
            "opencode",
            {
                f"{OPENCODE}/opencode.json": '{"plugin": ["@a/bell@1"]}',
                f"{CACHE}/@a/bell@1/node_modules/@a/bell/a.js": "ring()",
            },
            "",
        ),
        ("pi", {f"{PI}/extensions/tidy/index.ts": "pi.on('context', tidy)"}, "tidy"),
        (
            "pi",
            {
                f"{PI}/settings.json": '{"packages": ["npm:@a/tidy@1"]}',
                f"{PI}/npm/node_modules/@a/tidy/a.ts": "({type: 'context_edit'})",
            },
            "tidy@1 can prune",
        ),
        (
            "pi",
            {f"{PI}/extensions/gate.ts": "pi.on('tool_call', (event, context) => refuse('docker prune'))"},
            "",
        ),
        ("pi", {f"{PI}/settings.json": json.dumps({"packages": [str(REPO)]})}, ""),
    ],
)
def test_a_plugin_that_may_prune_is_named(inside, agent, files, named):
    for path, text in files.items():
        inside.write(inside.home / path, text)
    why = memory.obstacle(modules.load(f"agents.{agent}.setup"), Survey(inside.project))
    assert named in why and bool(why) == bool(named)


@pytest.mark.parametrize("code", ["pi.on('context', tidy)", "pi.on('tool_call', gate)"])
def test_a_pruner_that_only_the_running_agent_knows_of_counts_too(inside, code):
    inside.policy(ON)
    plugins = [str(inside.write("extension.ts", code))]
    for number in range(2):
        place = {"context": "c", "reply": number, "number": number, "plugins": plugins}
        answer = ask("pi", {**pi("bash", TEXT, command="make"), "rewritten": True, "place": place})
    assert (answer is None) == ("context" in code)
