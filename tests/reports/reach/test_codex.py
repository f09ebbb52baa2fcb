"""Commands in Codex's code mode, and compressed rollouts."""

import json

import pytest

from shrink.hostkit import source
from shrink.reports.reach import replay
from tests import cases
from tests.reports.reach.sessions import Rollout

OUTPUT = cases.load("pytest/pass-verbose").stdout.decode()
RUN = 'const r = await tools.exec_command({cmd: "pytest -v", yield_time_ms: 30000});'
POLL = 'const r = await tools.write_stdin({session_id: 7, chars: ""});'
ANNOUNCE = "text(r.output); if (r.session_id) text(`SESSION_ID=${r.session_id}`);"
START, END = OUTPUT[:1000], OUTPUT[1000:]


def as_json(output, **fields):
    return json.dumps({"chunk_id": "3f61a1", "wall_time_seconds": 2, **fields, "output": output})


def outcome(shrink, box, session):
    """The results by reason, and whether they saved any bytes. No byte may go uncounted."""
    session.save(box)
    report = shrink.json("reach")
    outputs = [each["payload"].get("output", "") for each in session.records]
    texts = [each if isinstance(each, str) else "".join(block["text"] for block in each) for each in outputs]
    assert report["tool_output"]["bytes"] == len("".join(texts).encode())
    reasons = report["shell_reached"] | report["shell_raw"] | {"other": report["split"]["other_tools"]}
    return {name: sums["calls"] for name, sums in reasons.items() if sums["calls"]}, report["saving"][
        "bytes"
    ] > 0


@pytest.mark.parametrize(
    ("script", "blocks", "seconds", "reason"),
    [
        (f"{RUN} text(r.output)", [OUTPUT], 2, replay.REPLAYED),
        (f"{RUN} text(JSON.stringify(r))", [as_json(OUTPUT, exit_code=0)], 2, replay.REPLAYED),
        (f"{RUN} text(r.output); text(`exit ${{r.exit_code}}`)", [OUTPUT, "exit 0"], 2, replay.REPLAYED),
        (f"{RUN} text(r.output.slice(0, 99999))", [OUTPUT], 2, replay.COMPUTED),
        (f"{RUN} text(r.output)", [OUTPUT], 30.1, replay.PARTIAL),  # it may still be running
        (f"{RUN} text(r)", [as_json(OUTPUT, session_id=7)], 30.1, replay.PARTIAL),
        (
            f"{RUN} text(r.output)",
            [f"Warning: truncated output (original token count: 9)\n{OUTPUT}"],
            2,
            replay.PARTIAL,
        ),
        ('text(await tools.apply_patch("x"))', [OUTPUT], 2, "other"),
    ],
)
def test_a_script_is_credited_only_if_it_prints_a_whole_output(
    shrink, inside, script, blocks, seconds, reason
):
    session = Rollout().script(script, *blocks, seconds=seconds)
    assert outcome(shrink, inside, session) == ({reason: 1}, reason == replay.REPLAYED)


def test_each_of_a_scripts_commands_gets_its_own_output(shrink, inside):
    calls = ", ".join(f'tools.exec_command({{cmd: "{line}"}})' for line in ("cat notes", "pytest -v"))
    script = f'const all = await Promise.all([{calls}]); all.forEach(r => {{text("---"); text(r.output)}})'
    session = Rollout().script(script, "---", "note\n", "---", OUTPUT)
    assert outcome(shrink, inside, session) == ({replay.FILE_CONTENTS: 1, replay.REPLAYED: 1}, True)


def test_a_wait_call_finishes_its_script(shrink, inside):
    running, ended = (
        f"Script {state}\nWall time 1.0 seconds\nOutput:\n"
        for state in ("running with cell ID 4", "completed")
    )
    session = Rollout().call("exec", f"{RUN} text(r.output)", running).call("wait", {"cell_id": "4"}, running)
    assert outcome(shrink, inside, session) == ({"other": 1}, False)
    session.call("wait", {"cell_id": "4"}, [ended, OUTPUT])
    assert outcome(shrink, inside, session) == ({replay.REPLAYED: 1}, True)
    assert "polls" in [lever["name"] for lever in shrink.json("reach")["levers"] if lever["share"]]


@pytest.mark.parametrize(("seconds", "reason"), [(2, replay.REPLAYED), (0.0, replay.COMPUTED)])
def test_a_polled_command_is_joined_but_raw_if_it_ended_between_polls(shrink, inside, seconds, reason):
    session = Rollout().script(RUN + ANNOUNCE, START, "SESSION_ID=7", seconds=30)
    session.script(POLL + ANNOUNCE, END, seconds=seconds)
    assert outcome(shrink, inside, session) == ({reason: 1}, reason == replay.REPLAYED)


def test_a_compressed_rollout_is_read(shrink, inside):
    path = Rollout().run("pytest -v", OUTPUT).save(inside)
    plain, packed = shrink.json("reach"), source.zstd.compress(path.read_bytes())
    path = path.rename(f"{path}.zst")
    path.write_bytes(packed)
    assert shrink.json("reach") == plain
    for damaged in (packed[:-20], b"no frame"):
        path.write_bytes(damaged)
        assert "Not read: 1 damaged" in shrink("reach").stdout
