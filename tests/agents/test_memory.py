"""Memory on each real client, judged by what the mock model received."""

import json
import re

import pytest

from tests.agents.clients import drive, host_of, script

pytestmark = pytest.mark.agents

each_client = pytest.mark.parametrize("client", ["claude", "codex", "codex-direct", "opencode", "pi"])
ROWS = [f"value_{number} = compute({number}, scale='fine')" for number in range(40)]
DIFF, MARKER = "git diff", re.compile(r"\[cut: \d+ lines, unchanged since")
READS = {
    "claude": lambda path: ("Read", {"file_path": path}),
    "codex": lambda path: f"sed -n 1,40p {path}",
    "opencode": lambda path: ("read", {"filePath": path}),
    "pi": lambda path: ("read", {"path": path}),
}
PRUNERS = {
    "opencode": (
        ".config/opencode/plugins/tidy.js",
        'export const Tidy = async () => ({"experimental.chat.messages.transform": async () => {}})',
    ),
    "pi": (".pi/agent/extensions/tidy.ts", 'export default (pi) => pi.on("context", () => {})'),
}
TASK = {"description": "d", "prompt": "SUBTASK"}
# Enough to make each compact, and words of its request for a summary.
FULL = {"claude": 990_000, "codex": 990_000, "opencode": 199_000, "pi": 127_000}
SUMMARY = {"claude": "<summary> block", "codex": "CHECKPOINT", "opencode": "summary process", "pi": "summar"}


def prepared(box, client, policy="memory.output = true"):
    box.repository()
    box.write("values.py", "")
    box.run("git", "add", "values.py", check=True)
    box.write("values.py", "\n".join(ROWS) + "\n")
    box.policy(policy)
    box.shrink("install", host_of(client), check=True)
    return box


def reply(*calls, **more):
    return {"calls": calls, **more}


def is_whole(text):
    assert ROWS[0] in text or MARKER.search(text), text
    return all(row in text for row in ROWS) and not MARKER.search(text)


@each_client
def test_a_repeat_is_short_and_can_be_recalled_but_a_second_session_starts_afresh(box, client):
    prepared(box, client)
    first, _, again, exact = drive(client, box, [DIFF, "true", DIFF, f"{DIFF} | cat"])
    assert is_whole(first) and is_whole(exact)
    assert len(again) < len(first) / 2 and "the last `git diff`" in again
    assert is_whole(box.shrink("recall", re.findall(r"shrink recall (\w+)", again)[0]).stdout)
    assert is_whole(drive(client, box, [DIFF])[0])


@each_client
def test_calls_of_one_reply_each_get_the_whole_text(box, client):
    results = drive(client, prepared(box, client), [reply(DIFF, f"sleep 1; {DIFF}"), reply()])[-1]
    assert len(results) == 2 and all(map(is_whole, results))


@each_client
def test_a_compacted_context_gets_the_whole_text(box, client):
    replies = [
        reply(DIFF),
        reply("seq 1 9000"),
        reply("seq 2 9000"),
        reply("true", tokens=FULL[host_of(client)]),
        reply(**{"for": SUMMARY[host_of(client)]}),
        reply(DIFF),
        reply(),
    ]
    box.write(box.home / ".pi/agent/settings.json", '{"compaction": {"keepRecentTokens": 100}}')
    results = drive(client, prepared(box, client), replies)[-1]
    assert [is_whole(text) for text in results if "values.py" in text] == [True]


@pytest.mark.parametrize(
    ("client", "spawn"),
    [
        ("claude", [("Agent", {**TASK, "subagent_type": "general-purpose", "run_in_background": False})]),
        ("opencode", [("task", {**TASK, "subagent_type": "general"})]),
    ],
)
def test_a_subagent_gets_the_whole_text(box, client, spawn):
    replies = [reply(DIFF), reply(*spawn), reply(DIFF), reply(), reply(DIFF), reply()]
    requests = drive(client, prepared(box, client), replies)
    assert [is_whole(text) for text in requests[3]] == [True]
    assert not is_whole(requests[5][-1])


def test_a_codex_subagent_gets_the_whole_text(box):
    only_theirs = {"for": '"text": "SUBTASK"'}
    spawn = ("multi_agent_v1/spawn_agent", {"message": "SUBTASK"})
    replies = [
        reply(DIFF),
        reply(spawn),
        reply("sleep 5"),
        reply(),
        reply(DIFF, **only_theirs),
        reply(**only_theirs),
    ]
    assert [is_whole(text) for text in drive("codex-direct", prepared(box, "codex"), replies)[-1]] == [True]


def test_a_codex_script_that_computes_never_gets_a_marker(box):
    results = drive("codex", prepared(box, "codex"), [DIFF, script(DIFF, "text(r.output.slice(0))")])
    assert all(map(is_whole, results))


@pytest.mark.parametrize("client", ["claude", "codex", "opencode", "pi"])
def test_a_change_and_back_comes_whole(box, client):
    there, back = "echo 'x = 1' >> values.py", "sed -i '$d' values.py"
    assert is_whole(drive(client, prepared(box, client), [DIFF, there, DIFF, back, DIFF])[-1])


@pytest.mark.parametrize("client", ["opencode", "pi"])
def test_beside_a_plugin_that_can_prune_it_is_off_and_doctor_names_the_plugin(box, client):
    path, code = PRUNERS[client]
    box.write(box.home / path, code)
    assert all(map(is_whole, drive(client, prepared(box, client), [DIFF, DIFF])))
    assert re.search(r"memory is off, since the plugin .*tidy", box.shrink("doctor").stdout)


@pytest.mark.parametrize("client", ["claude", "opencode", "pi"])
def test_by_default_no_hook_runs_for_a_command_or_a_read(box, client):
    launcher = prepared(box, client, "").home / ".local/share/shrink/launch"
    launcher.write_text(launcher.read_text().replace("\n", f'\necho "$1" >> {box.root}/starts\n', 1))
    box.write(box.root / "starts", "")
    assert all(map(is_whole, drive(client, box, [DIFF, READS[client](str(box.project / "values.py")), DIFF])))
    assert (box.root / "starts").read_text().count("hook") == (client == "pi")  # Pi asks once, at its start


@each_client
@pytest.mark.parametrize("files", [False, True])
def test_file_lines_are_remembered_only_when_asked_for_and_come_whole_at_once(box, client, files):
    prepared(box, client, f"memory.files = {json.dumps(files)}")
    results = drive(client, box, [READS[host_of(client)](str(box.project / "values.py"))] * 3)
    assert [*map(is_whole, results)] == [True, not files, True]
