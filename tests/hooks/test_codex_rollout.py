"""What a command learns from Codex's rollout file: who reads it, its limit, and what the thread holds."""

import json
import time

import pytest

from shrink.agents.codex import limit, memory
from shrink.agents.codex.readers import Readers
from shrink.memory.units import Subject, shorten
from tests.hooks.events import HINT

TEXT = "".join(f"feature_flag_number_{number} = off\n" for number in range(30))
RUN = "const r = await tools.exec_command({cmd: 'make'});"
POLL = "const r = await tools.write_stdin({session_id: 1});"
PRINTS, COMPUTES = "text(r.output)", "text(r.output.length)"
DONE, YIELDED = "Script completed\nOutput:\n", "Script running with cell ID 4\nOutput:\n"


class Thread:
    """Writes records in the form of Codex 0.177."""

    def __init__(self, box, monkeypatch):
        stamp = f"{int(time.time() * 1000):012x}"
        thread = f"{stamp[:8]}-{stamp[8:]}-7000-8000-000000000000"
        day = time.strftime("%Y/%m/%d", time.gmtime())
        self.path = box.write(box.home / f".codex/sessions/{day}/rollout-x-{thread}.jsonl", "")
        self.env = {"CODEX_THREAD_ID": thread, "CODEX_TOOL_CALL_ID": "own"}
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)

    def add(self, payload, kind="response_item", **more):
        record = {"timestamp": time.strftime("%FT%T.000Z", time.gmtime()), "type": kind, "payload": payload}
        with self.path.open("a") as file:
            print(json.dumps({**record, **more}, separators=(",", ":")), file=file)

    def script(self, call, source):
        self.add({"type": "custom_tool_call", "call_id": call, "name": "exec", "input": source})

    def call(self, call, name="exec_command", **arguments):
        self.add({"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": call})

    def answer(self, call, *texts, **more):
        output = texts[0] if len(texts) == 1 else [{"type": "input_text", "text": text} for text in texts]
        self.add({"type": "function_call_output", "call_id": call, "output": output}, **more)


@pytest.fixture
def thread(inside, monkeypatch):
    return Thread(inside, monkeypatch)


def test_a_command_runs_raw_unless_the_running_script_only_prints(inside, thread):
    def is_raw():
        return HINT in inside.shrink("run", "--host", "codex", "--", "git", "status", env=thread.env).stdout

    inside.repository()
    assert is_raw()  # no call is known
    thread.script("a", RUN + COMPUTES)
    assert is_raw()
    thread.answer("a", DONE, "7")
    thread.script("b", RUN + PRINTS)
    assert not is_raw()
    thread.path.unlink()
    assert is_raw()


def test_a_script_counts_until_a_wait_sees_it_end(thread):
    thread.script("slow", RUN + COMPUTES)
    thread.answer("slow", YIELDED)
    thread.script("quick", RUN + PRINTS)
    for number, status in enumerate([YIELDED, "failed to parse function arguments", DONE]):
        assert not Readers().only_print()
        thread.call(f"wait{number}", "wait", cell_id="4")
        thread.answer(f"wait{number}", status)
    assert Readers().only_print()


def test_a_running_script_whose_source_is_too_far_back_may_compute(thread):
    thread.script("slow", RUN + PRINTS)
    thread.answer("slow", YIELDED)
    thread.add({"type": "message", "text": "x" * (2 << 20)})
    thread.call("wait", "wait", cell_id="4")
    thread.answer("wait", YIELDED)
    thread.script("quick", RUN + PRINTS)
    assert not Readers().only_print()


@pytest.mark.parametrize(
    ("later", "expected"),
    [("", False), (RUN + PRINTS, False), (POLL + COMPUTES, False), (POLL + PRINTS, True)],
)
def test_a_command_that_outlives_its_script_needs_a_poll_that_prints(thread, later, expected):
    thread.script("start", RUN + PRINTS)
    readers = Readers()
    assert readers.only_print()
    thread.answer("start", DONE, "")
    if later:
        thread.script("later", later)
    assert readers.only_print() == expected


@pytest.mark.parametrize(
    ("setting", "asked", "direct", "scripted"),
    [
        (None, None, 40_000, 40_000),
        (None, 500, 2_000, 2_000),
        (None, 30_000, 40_000, 47_900),
        (20_000, None, 40_000, 40_000),
        (20_000, 30_000, 80_000, 95_900),
        (3_000, None, 12_000, 14_300),
    ],
)
def test_the_limit_is_the_least_that_applies(inside, thread, setting, asked, direct, scripted):
    if setting:
        inside.write(inside.home / ".codex/config.toml", f"tool_output_token_limit = {setting}")
    own = {"max_output_tokens": asked} if asked else {}
    thread.script("a", f"// @exec: {json.dumps(own)}\ntext(await tools.exec_command({json.dumps(own)}))")
    assert limit.limit(0, str(inside.project)).size == scripted
    thread.answer("a", DONE, "")
    thread.call("own", cmd="make", **own)
    assert limit.limit(0, str(inside.project)).size == direct


def test_the_limit_that_codex_last_applied_outranks_its_files(inside, thread):
    thread.call("a", cmd="make")
    thread.answer("a", "Output:\n", metadata={"fallback_token_limit_override": 3000})
    thread.call("own", cmd="make")
    assert limit.limit(0, str(inside.project)).size == 10_000


def is_marked():
    command, earlier = memory.read()
    return "[cut: " in shorten(TEXT, command, Subject(), earlier)


@pytest.mark.parametrize(
    "printed", [TEXT, json.dumps({"exit_code": 0, "output": TEXT})], ids=["bare", "json"]
)
def test_a_script_s_repeat_is_marked(thread, printed):
    thread.script("a", RUN + PRINTS)
    thread.answer("a", DONE, printed)
    thread.script("b", RUN + PRINTS)
    assert is_marked()


@pytest.mark.parametrize(
    "between",
    [
        lambda thread: thread.add({"message": "summary"}, "compacted"),
        lambda thread: thread.add({"type": "thread_rolled_back"}, "event_msg"),
        lambda thread: thread.call("beside", cmd="make"),
        lambda thread: [thread.call("poll", "write_stdin"), thread.answer("poll", "x\nOutput:\nmore")],
        lambda thread: [thread.script("any", RUN + COMPUTES), thread.answer("any", DONE, "7")],
    ],
    ids=["compaction", "rewind", "parallel", "poll", "computing script"],
)
def test_no_mark_rests_on_what_may_be_gone_or_outdated(thread, between):
    thread.call("a", cmd="make")
    thread.answer("a", f"Process exited with code 0\nOutput:\n{TEXT}")
    start = thread.path.read_text()
    thread.call("own", cmd="make")
    assert is_marked()
    thread.path.write_text(start)
    between(thread)
    thread.call("own", cmd="make")
    assert not is_marked()


def test_a_command_that_outlives_its_call_gets_no_mark(thread):
    thread.call("a", cmd="make")
    thread.answer("a", f"Process exited with code 0\nOutput:\n{TEXT}")
    thread.call("own", cmd="make")
    thread.answer("own", "Process running with session ID 1\nOutput:\n")
    assert not is_marked()
