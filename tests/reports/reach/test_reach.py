import shutil

import pytest

from shrink.hostkit.events import Shell, Stamp, result
from shrink.reports.reach import reading, replay
from tests import cases
from tests.reports.samples import PLACES, claude_session, contents, install_transcript

VERBOSE = cases.load("pytest/pass-verbose")
OUTPUT = VERBOSE.stdout.decode()
SAVED = len(VERBOSE.stdout) - len(VERBOSE.shrunk()[0])
CUT = "1 failed\n[original: shrink recall 3fa9c1]\n"
READ = ("Read", {"file_path": "app.py"})


def replayed(line, output):
    call = result("shell", output, Stamp(), {"command": line}, Shell(line, output, 0))
    return replay.Replayer(cases.builtin_policy(), "claude").replay(call, {})


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("pytest -v", replay.REPLAYED),
        ("cd api && CI=1 uv run pytest -v 2>&1", replay.REPLAYED),
        (".venv/bin/pytest -v", replay.REPLAYED),
        ("pytest -v; git status", replay.MIXED),
        ("pytest -v && cat app.py", replay.MIXED),
        ("shrink run -- pytest -v", replay.SHRUNK),
        ("pytest -v | tail -n 80 | cat", replay.PIPED),
        ("pytest -v 2>/dev/null", replay.REPLAYED),
        ("deploy-tool | grep ok", replay.PIPED),
        ("cat app.py", replay.FILE_CONTENTS),
        ("sed -n 1,80p app.py | head", replay.FILE_CONTENTS),
        ("git show HEAD:app.py", replay.FILE_CONTENTS),
        ("deploy-tool apply", replay.NO_RULE),
        ("", replay.NO_RULE),
        ("SHRINK_DISABLED=1 pytest -v", replay.EXCLUDED),
        ("command pytest -v", replay.EXCLUDED),
        ("pytest --help", replay.KEPT_RAW),
        ("shrink recall 3fa9c1", replay.RECALLED),
        ("case x in x) pytest -v;; esac", replay.UNSURE),
    ],
)
def test_each_line_gets_its_reason_and_only_a_replay_is_credited(line, reason):
    (part,) = replayed(line, OUTPUT)
    assert (part.reason, part.saved) == (reason, SAVED if reason == replay.REPLAYED else 0)


def test_what_leaves_a_pipeline_is_replayed_as_a_selection():
    (tail,) = replayed("pytest -v 2>&1 | tail -n 500", OUTPUT)
    assert (tail.reason, tail.name) == (replay.REPLAYED, "pytest")
    assert 0 < tail.saved <= SAVED
    passed = "".join(line for line in OUTPUT.splitlines(keepends=True) if "PASSED" in line)
    assert replayed("pytest -v | grep PASSED", passed)[0].shown.count("PASSED") == passed.count("PASSED")


def test_a_line_is_split_at_its_own_separators():
    parts = replayed("cat notes; echo ---; pytest -v", f"{OUTPUT}---\n{OUTPUT}")
    assert [(part.reason, part.saved) for part in parts] == [
        (replay.FILE_CONTENTS, 0),
        (replay.NO_RULE, 0),
        (replay.REPLAYED, SAVED),
    ]


def test_output_is_split_and_the_saving_is_set_beside_the_input(shrink, inside):
    preview = f"<persisted-output>\n{OUTPUT}"
    others = [(READ, "r" * 300), (("Grep", {}), "g" * 200), (("WebFetch", {}), "w" * 100)]
    calls = [("pytest -v", OUTPUT), ("pytest -v", preview), ("cat a", "é" * 25), *others]
    claude_session(inside, calls, fresh=1000, cached=9000)
    report = shrink.json("reach")

    assert {name: sums["bytes"] for name, sums in report["split"].items()} == {
        "shell_reached": len(OUTPUT) + len(preview),
        "shell_raw": 50,
        "native_search": 200,
        "native_reads": 300,
        "other_tools": 100,
    }
    assert report["shell_reached"][replay.PARTIAL]["calls"] == 1
    assert report["estimate"]["bytes"] == len(preview)
    assert report["estimate"]["saved_bytes"] == round(len(preview) * SAVED / len(OUTPUT))
    saving, tokens = report["saving"], round(SAVED / 4)
    assert (saving["bytes"], saving["fresh_input_tokens"], saving["cache_read_tokens"]) == (
        SAVED,
        6000,
        54000,
    )
    # The second request takes the result as fresh input, and the four after it read it from the cache.
    assert (saving["estimated_fresh_tokens_saved"], saving["estimated_cache_read_tokens_saved"]) == (
        tokens,
        4 * tokens,
    )


@pytest.mark.parametrize(
    ("other_output", "verdict"), [(1, "worth trying"), (10, "marginal"), (40, "not worth it")]
)
def test_without_token_counts_the_verdict_follows_the_bytes(shrink, inside, other_output, verdict):
    claude_session(inside, [("pytest -v", OUTPUT), (READ, "x" * SAVED * other_output)], fresh=0)
    assert f"Verdict: {verdict}." in shrink("reach").stdout


def test_changed_results_are_counted(shrink, inside):
    claude_session(inside, [("pytest -v", OUTPUT), ("pytest -v", "1 passed\n"), ("cat notes", OUTPUT)])
    report = shrink.json("reach")
    assert report["saving"]["changed_results"] == report["agents"][0]["changed_results"] == 1
    assert "would change 1 result," in shrink("reach").stdout


def test_several_processes_give_the_same_report_as_one(shrink, inside, monkeypatch):
    for name in PLACES:
        install_transcript(inside, name)
    path = claude_session(inside, [("pytest -v", OUTPUT)] * 3, name="first")
    shutil.copy(path, path.with_stem("fork"))
    alone = shrink.json("reach")
    monkeypatch.setattr(reading, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(reading, "_MOST_AHEAD", 3)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert shrink.json("reach") == alone


def test_nothing_is_run_written_or_disclosed(shrink, inside):
    inside.program("pytest", f"touch {inside.root}/ran")
    calls = [
        ("API_KEY=fake-123 /opt/secret-dir/deploy --password fake-456\x1b[2J", "token=fake-789\n" * 50),
        ("pytest -v secret_test.py", cases.load("pytest/fail-same-cause").stdout.decode()),
        ("echo $(touch ran) secret", "secret"),
    ]
    claude_session(inside, calls)
    before = contents(inside.root)

    for text in (shrink("reach", "--verbose").output, shrink("reach", "--json").output):
        assert "deploy" in text
        assert "fake-" not in text
        assert "secret" not in text
    asked = shrink("reach", "--show-commands").output
    assert r"--password fake-456\x1b[2J" in asked
    assert "fake-789" not in asked
    assert contents(inside.root) == before


def test_commands_with_no_rule_are_listed_largest_first(shrink, inside):
    claude_session(
        inside, [("small", "x"), ("big a", "x" * 30), ("timeout 5 big b", "x" * 30), ("mid", "x" * 50)]
    )
    listed = [(each["program"], each["calls"], each["bytes"]) for each in shrink.json("reach")["no_rule"]]
    assert listed == [("big", 2, 60), ("mid", 1, 50), ("small", 1, 1)]


@pytest.mark.parametrize(
    ("first", "then", "reruns"),
    [
        (CUT, "command pytest -v", 1),
        (CUT, "pytest -v | cat", 1),
        (CUT, "SHRINK_DISABLED=1 pytest -v", 1),
        ("1 failed\n", "SHRINK_DISABLED=1 pytest -v", 1),
        ("1 failed\n", "pytest -v | cat", 0),
        (CUT, "pytest -v", 0),
        (CUT, "command pytest -x", 0),
    ],
)
def test_raw_reruns_after_a_shrunk_result_are_counted(shrink, inside, first, then, reruns):
    claude_session(inside, [("pytest -v", first), ("ls", "a\n"), (then, OUTPUT)])
    claude_session(inside, [(then, OUTPUT)], name="unrelated")
    assert shrink.json("reach")["raw_reruns"] == {"calls": reruns, "bytes": reruns * len(OUTPUT)}


def test_a_policy_is_previewed_beside_the_one_in_force(shrink, inside):
    claude_session(inside, [("pytest -v", OUTPUT), ("deploy-tool", "Waiting for it\n" * 9 + "done\n")])
    proposed = inside.write(
        "proposed.toml",
        "commands.exclude = ['pytest']\n"
        "rules.deploy = { commands = ['deploy-tool'], filter = 'deploy' }\n"
        "filters.deploy.drop = ['^Waiting']\n",
    )
    report = shrink.json("reach", "--policy", proposed)
    assert report["without_policy"]["saving"]["bytes"] == SAVED
    assert report["shell_raw"][replay.EXCLUDED]["calls"] == 1
    assert [each["rule"] for each in report["rules"] if each["saved_bytes"]] == ["deploy"]
    assert "kB less." in shrink("reach", "--policy", proposed).stdout

    proposed.write_text("levle = 'off'")
    assert "levle" in shrink("reach", "--policy", proposed, status=1).stderr


def test_what_a_forked_session_repeats_counts_once(shrink, inside):
    path = claude_session(inside, [("pytest -v", OUTPUT)])
    shutil.copy(path, path.with_stem("fork"))
    report = shrink.json("reach")
    assert (report["tool_output"]["calls"], report["saving"]["fresh_input_tokens"]) == (1, 100)


def test_agent_and_since_narrow_the_reading(shrink, inside):
    for name in PLACES:
        install_transcript(inside, name)
    claude_session(inside, [("ls", "a\n")], name="old", time="2020-01-01T00:00:00Z")
    assert shrink.json("reach")["tool_output"]["calls"] == 7 * 3 + 2
    assert shrink.json("reach", "--agent", "claude", "--since", "2021-01-01")["tool_output"]["calls"] == 3


def test_no_transcripts_gives_directions_and_no_verdict(shrink, inside):
    text = shrink("reach").stdout
    assert "No transcripts were found" in text
    assert str(inside.home / ".claude/projects") in text
    assert shrink.json("reach")["verdict"] is None


def test_a_long_reading_shows_progress_on_stderr(shrink, inside):
    claude_session(inside, [(READ, "x" * 100_000)] * 60)
    assert shrink("reach", "--json").stderr.splitlines()[-1] == "Reading transcripts: 100%"


def test_native_search_is_replayed_and_native_reads_are_not(shrink, inside):
    hits = cases.load("search/grep-many").stdout.decode()
    claude_session(inside, [(("Grep", {"output_mode": "content"}), hits), (READ, hits)])
    (rule,) = shrink.json("reach")["rules"]
    assert (rule["rule"], rule["calls"]) == ("tool-grep", 1)
    assert rule["saved_bytes"] == len(hits) - len(cases.shrunk(["tool:grep"], hits.encode())[0]) > 0
