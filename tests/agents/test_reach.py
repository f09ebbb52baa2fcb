"""`reach` and `gain` against what the real clients write, and what they pass on to the model."""

import json

import pytest

from shrink.reports.reach import replay
from shrink.roster import received
from tests import cases
from tests.agents.clients import CLIENTS, drive, host_of

pytestmark = pytest.mark.agents

FRAMING = 500  # the most that a client adds around a command's output


def reach(box):
    done = box.shrink("reach", "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("client", CLIENTS)
def test_reach_counts_what_the_model_received(box, client):
    failing = cases.load("pytest/fail-three")
    box.repository()
    pytest_ = box.replay("pytest", failing.stdout, status=failing.status)
    flood = box.replay("make", b"a line of build output\n" * 9000)
    results = drive(client, box, [str(pytest_), str(flood), "cat app.py", "git log | cat", "uname"])
    report = reach(box)

    assert [each["agent"] for each in report["agents"]] == [host_of(client)]
    size = sum(len(text.encode()) for text in results)
    slack = {"cline": 10, "codex": 5}.get(client, 0)  # Cline stores before it cuts; the mock joins blocks
    assert report["tool_output"] == {"calls": 5, "bytes": pytest.approx(size, abs=slack)}
    reasons = {
        reason for reason, sums in (report["shell_reached"] | report["shell_raw"]).items() if sums["calls"]
    }
    assert reasons == {replay.REPLAYED, replay.PARTIAL, replay.FILE_CONTENTS, replay.PIPED, replay.NO_RULE}
    assert report["saving"]["bytes"] == len(failing.stdout) - len(
        cases.shrunk(["pytest"], failing.stdout, status=1)[0]
    )
    assert report["saving"]["fresh_input_tokens"] > 0
    assert report["read"]["torn_lines"] == report["read"]["unreadable_transcripts"] == 0


@pytest.mark.parametrize("client", CLIENTS)
def test_the_baseline_follows_each_clients_own_limit(box, client):
    box.repository()
    runs = [(size, status) for size in (9_000, 15_000, 25_000, 35_000, 200_000) for status in (0, 1)]
    for size, _ in runs:
        box.write(str(size), "".join(f"{number:099}\n" for number in range(size // 100)))
    results = drive(client, box, [f"cat {size}; exit {status}" for size, status in runs])
    expected = [received(host_of(client), size, status) for size, status in runs]
    assert [len(text) for text in results] == pytest.approx(expected, abs=FRAMING)


@pytest.mark.parametrize("client", CLIENTS)
def test_once_installed_gain_knows_the_host_and_reach_sees_the_rerun(box, client):
    failing = cases.load("pytest/fail-same-cause")
    box.repository()
    line = str(box.replay("pytest", failing.stdout[:14_999] + b"\n", status=failing.status))
    assert box.shrink("install", host_of(client)).returncode == 0
    drive(client, box, [line, f"SHRINK_DISABLED=1 {line}"])

    (run,) = json.loads(box.shrink("gain", "--history", "--json").stdout)["history"]
    assert (run["host"], run["baseline_bytes"]) == (host_of(client), received(host_of(client), 15_000, 1))
    report = reach(box)
    assert (report["shell_reached"][replay.SHRUNK]["calls"], report["raw_reruns"]["calls"]) == (1, 1)
    assert report["saving"]["bytes"] == 0


@pytest.mark.parametrize(
    ("client", "tool", "mode", "arguments"),
    [
        ("claude", "Grep", {"output_mode": "content"}, ["--tools", "Grep"]),
        ("copilot", "grep", {"output_mode": "content"}, []),
        ("pi", "grep", {}, ["--tools", "grep"]),
    ],
)
def test_reach_predicts_what_the_hook_saves_on_a_native_search(box, client, tool, mode, arguments):
    box.repository()
    # Few enough hits that Copilot does not condense them itself.
    box.write("src/billing/invoices/totals.py", "".join(f"needle {number}\n" for number in range(15)))
    search = [(tool, {"pattern": "needle", **mode})]
    (before,) = drive(client, box, search, arguments=arguments)
    predicted = reach(box)["saving"]["bytes"]
    assert box.shrink("install", host_of(client)).returncode == 0
    (after,) = drive(client, box, search, arguments=arguments)
    assert predicted == len(before) - len(after) > 0
