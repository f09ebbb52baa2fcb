"""Many runs at once, while the policy changes under them."""

import itertools
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

RUNS = 64
OUTPUT = "".join(f"{word} is a line of output\n" for word in ("first", "second", "kept"))
POLICY = """# a comment to keep
commands.exclude = ["tool private"]

[rules.tool]
commands = ["tool"]
filter = "tool"

[filters.tool]
drop = ["^first"]
"""


def without(word):
    return OUTPUT.replace(f"{word} is a line of output\n", "")


def test_runs_during_edits_decide_rightly_and_lose_nothing(box):
    box.replay("tool", OUTPUT, status=3)
    box.policy(POLICY)
    finished, after_each_edit = threading.Event(), []

    def run(argument):
        done = box.shrink("run", "--", "tool", argument, timeout=250)
        assert (done.returncode, done.stderr) == (3, "")
        return done.stdout

    def edit():
        for word in itertools.cycle(["second", "first"]):
            box.shrink("policy", "set", "filters.tool.drop", f"^{word}", check=True)
            after_each_edit.append(run("public") == without(word))
            if finished.is_set():
                return

    with ThreadPoolExecutor(RUNS + 1) as pool:
        editor, shrunk, excluded = pool.submit(edit), [], []
        try:
            while len(after_each_edit) < 4 and not editor.done():
                results = list(pool.map(run, ["public", "public", "public", "private"] * (RUNS // 4)))
                excluded += results[3::4]
                shrunk += [text for index, text in enumerate(results) if index % 4 != 3]
        finally:
            finished.set()
        editor.result()

    assert all(after_each_edit)
    assert set(excluded) == {OUTPUT}
    assert set(shrunk) == {without("first"), without("second")}
    assert len(box.history()) == len(shrunk) + len(after_each_edit)
    assert box.user_policy.read_text().replace("^second", "^first") == POLICY
    assert not list(box.home.rglob("*.tmp"))
    assert box.shrink("recall").stdout == OUTPUT


def test_runs_that_find_a_stale_snapshot_together_share_a_rebuild(box):
    box.replay("tool", OUTPUT)
    box.policy(POLICY)
    time.sleep(0.1)  # a policy written this instant is not cached
    runs = [box.start("shrink", "run", "tool", env={"SHRINK_LOG": "debug"}, text=True) for _ in range(8)]
    printed, logged = zip(*(each.communicate() for each in runs), strict=True)
    assert set(printed) == {without("first")}
    assert 0 < "".join(logged).count("snapshot_rebuilt") < len(runs) / 2


def test_installs_at_once_all_take_effect(box):
    hosts = ["bash", "zsh", "fish", "claude", "codex", "gemini", "vibe", "pi"]
    with ThreadPoolExecutor(len(hosts)) as pool:
        assert {done.returncode for done in pool.map(lambda host: box.shrink("install", host), hosts)} == {0}
    found = json.loads(box.shrink("audit", "--json").stdout)["hosts"]
    assert {(each["host"], each["unmodified"]) for each in found} == {(host, True) for host in hosts}
