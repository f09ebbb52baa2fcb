import json
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from shrink.hostkit import source
from shrink.hostkit.events import NewSession, Request, Result
from shrink.hostkit.source import Source
from shrink.reports.reach.transcripts import READERS, files
from tests.reports.samples import PLACES, contents, install_transcript

LINE_FORMATS = ("claude", "codex", "pi", "gemini", "copilot")


def read(agent):
    counts, reader = Source(), READERS[agent]
    return [event for path in files(agent) for event in reader.read(path, counts)], counts


def shells(events):
    return [event.detail for event in events if isinstance(event, Result)]


# The other readers are tested on what their real clients write, in tests/agents.
@pytest.mark.parametrize("agent", [agent for agent in READERS if agent in PLACES])
def test_a_captured_session_gives_its_calls_and_tokens_once_each(inside, agent):
    install_transcript(inside, agent)
    before = contents(inside.root)
    events, counts = read(agent)

    first, second, third = shells(events)
    assert (first.line.removeprefix("shrink run -- "), first.stdout.strip()) == ("git status -s", "[shrunk]")
    assert (second.line, second.stdout.strip(), second.status) == ("echo out; exit 3", "out", 3)
    assert third.stdout == "short"
    assert all("exit 3" in str(each.arguments) for each in events if getattr(each, "detail", None) is second)
    requests = [(event.fresh, event.cached) for event in events if isinstance(event, Request) and event.fresh]
    assert requests == [(110 if agent == "claude" else 80, 20)] * 4
    assert counts.torn == 0
    assert contents(inside.root) == before


def test_a_captured_script_gives_its_command_and_output(inside):
    path = install_transcript(inside, "codex-code-mode")
    (printed,) = shells(read("codex")[0])
    assert (printed.stdout, printed.status, printed.whole, printed.computed) == ("[shrunk]\n", 0, True, False)

    path.write_text(path.read_text().replace("text(r)", "text(r.output.length)"))
    (computed,) = shells(read("codex")[0])
    assert (computed.line, computed.computed) == ("shrink run -- git status -s", True)


def test_codex_output_that_comes_later_belongs_to_its_command(inside):
    path = install_transcript(inside, "codex")
    payloads = [
        {"type": "function_call", "name": "exec_command", "call_id": "a", "arguments": '{"cmd": "make"}'},
        {
            "type": "function_call_output",
            "call_id": "a",
            "output": "Process running with session ID 7\nOutput:\n1",
        },
        {"type": "function_call", "name": "write_stdin", "call_id": "b", "arguments": '{"session_id": 7}'},
        {"type": "function_call_output", "call_id": "b", "output": "Process exited with code 2\nOutput:\n2"},
    ]
    path.write_text("".join(json.dumps({"payload": payload}) + "\n" for payload in payloads))
    found = [(each.line, each.stdout, each.status, each.whole) for each in shells(read("codex")[0])]
    assert found == [("make", "12", 2, True)]

    path.write_text("".join(json.dumps({"payload": payload}) + "\n" for payload in payloads[:2]))
    assert [(each.stdout, each.whole) for each in shells(read("codex")[0])] == [("1", False)]


@pytest.mark.parametrize("agent", LINE_FORMATS)
def test_torn_and_unknown_lines_are_counted_and_the_rest_is_read(inside, agent, monkeypatch):
    monkeypatch.setattr(source, "LONGEST_LINE", 200_000)
    path = install_transcript(inside, agent)
    events, counts = read(agent)
    damage = [b'{"type": "us', b"\xff\xfe\xfd", b"[1]", b"null", b"[" * 100_000, b"x" * 500_000]
    path.write_bytes(b"\n".join([*damage, b'{"type": "new-kind"}', path.read_bytes()]))

    damaged_events, damaged_counts = read(agent)
    assert damaged_events == events
    assert (damaged_counts.torn, damaged_counts.unknown) == (len(damage), counts.unknown + 1)


def spoiled(value, replacement):
    """Copies of a JSON value, each with one part replaced."""
    yield replacement
    if isinstance(value, dict):
        for key, part in value.items():
            yield from ({**value, key: each} for each in spoiled(part, replacement))
    elif isinstance(value, list):
        for at, part in enumerate(value):
            yield from ([*value[:at], each, *value[at + 1 :]] for each in spoiled(part, replacement))


@pytest.mark.parametrize("agent", LINE_FORMATS)
def test_no_field_of_the_wrong_type_is_fatal(shrink, inside, agent):
    path = install_transcript(inside, agent)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    with path.open("w") as file:
        for replacement in (None, 1e400, "\ud800", [[]], {"a": 1}):
            for earlier, record in pairwise(records):
                for each in spoiled(record, replacement):
                    file.write(f"{json.dumps(earlier)}\n{json.dumps(each)}\n")
    assert "torn lines" in shrink("reach", "--show-commands").stdout


def test_opencode_is_read_while_it_is_open_and_split_into_sessions(inside):
    path = install_transcript(inside, "opencode")
    part = {"type": "tool", "tool": "read", "state": {"status": "completed", "output": "12345"}}
    with closing(sqlite3.connect(path)) as database:
        rows = [("p1", json.dumps(part)), ("p2", '{"type": "to')]
        database.executemany(
            "INSERT INTO part (id, message_id, session_id, data) VALUES (?, 'm', 'z', ?)", rows
        )
        database.commit()
        events, counts = read("opencode")
    assert events[-2] == NewSession()
    assert (events[-1].kind, events[-1].size, counts.torn) == ("read", 5, 1)


def test_damaged_databases_and_folders_are_counted(shrink, inside):
    install_transcript(inside, "pi")
    install_transcript(inside, "opencode").write_text("not a database")
    (install_transcript(inside, "vibe") / "CURRENT").write_text("{")
    report = shrink.json("reach")
    assert (report["read"]["transcripts"], report["read"]["unreadable_transcripts"]) == (1, 2)


@pytest.mark.parametrize(
    ("agent", "variable", "moved"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent"),
        ("gemini", "GEMINI_CLI_HOME", ""),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("copilot", "COPILOT_HOME", ".copilot"),
        ("vibe", "VIBE_HOME", ".vibe"),
    ],
)
def test_an_agents_own_variable_moves_the_search(inside, monkeypatch, agent, variable, moved):
    install_transcript(inside, agent)
    elsewhere = (inside.home / moved).rename(inside.root / "else where?")
    assert files(agent) == []
    monkeypatch.setenv(variable, str(elsewhere))
    assert len(shells(read(agent)[0])) == 3
