import csv
import io
import json
import sys

import pytest

from shrink.roster import Limit
from shrink.store import folders, history
from tests.reports.samples import record, write_history


def test_totals_median_and_unchanged_share(shrink, inside):
    write_history(
        inside.state,
        record(10_000, 1_000, days_ago=2),
        record(500, 400, rule="git-status"),
        record(300, 300, rule="git-status"),
        record(40, 40, rule="ls"),
        record(0, 2_000, kind="recall"),
    )
    report = shrink.json("gain")
    assert (report["total"]["baseline_bytes"], report["total"]["saved_bytes"]) == (10_840, 7_100)
    assert (report["median_saved_bytes"], report["unchanged_share"]) == (50, 0.5)
    assert [(row["rule"], row["saved_bytes"]) for row in report["rules"]] == [
        ("pytest", 7000),
        ("git-status", 100),
        ("ls", 0),
    ]
    assert [row["saved_bytes"] for row in report["days"]] == [9_000, -1_900]

    text = shrink("gain").stdout
    assert "Saved 7.1 kB (65.5%) over 4 wrapped commands: about 1,775 tokens." in text
    assert "#" * 30 in text
    assert "Tokens are estimates" in text
    assert "$" not in text


@pytest.mark.parametrize(
    ("host", "status", "raw", "shown", "saved"),
    [
        ("bash", 0, 8_000_000, 2_000, 28_000),
        ("pi", 0, 8_000_000, 2_000, 49_200),
        ("codex", 1, 8_000_000, 900_000, 0),
        ("claude", 1, 8_000_000, 2_000, 8_000),
        ("claude", 0, 25_000, 2_000, 23_000),
        ("claude", 0, 8_000_000, 2_000, 250),
        ("copilot", 0, 25_000, 15_000, -14_100),
    ],
)
def test_the_baseline_is_what_the_agent_would_have_received(shrink, inside, host, status, raw, shown, saved):
    write_history(inside.state, record(raw, shown, host=host, status=status))
    assert shrink.json("gain")["total"]["saved_bytes"] == saved
    assert ("short preview" in shrink("gain").stdout) == (saved < 0)


def test_real_runs_and_recalls_add_up_to_the_bytes_printed(shrink, inside):
    original = "".join(f"Waiting for {number}\n" for number in range(200)) + "done\n"
    inside.replay("deploy-tool", original.encode())
    inside.policy(
        "rules.deploy = { commands = ['deploy-tool'], filter = 'f' }\nfilters.f.drop = ['^Waiting']"
    )
    shown = inside.shrink("run", "--", "deploy-tool").stdout
    assert shrink.json("gain")["total"]["saved_bytes"] == len(original) - len(shown) > 0
    assert inside.shrink("recall").stdout == original
    assert shrink.json("gain")["total"]["saved_bytes"] == -len(shown)


def test_an_often_recalled_rule_is_named_with_a_line_that_softens_it(shrink, inside):
    runs = [record(rule=rule, cut=True) for rule in ["pytest"] * 10 + ["git-status"] * 100]
    write_history(
        inside.state,
        *runs,
        *[record(0, 9, kind="recall", rule=rule) for rule in ["pytest", "git-status"] * 3],
    )
    (advice,) = shrink.json("gain")["often_recalled"]
    assert advice["policy"] == 'rules.pytest.level = "light"'
    assert advice["policy"] in shrink("gain").stdout

    inside.policy(advice["policy"])
    inside.replay("pytest", b"ok\n")
    inside.shrink("run", "--", "pytest")
    assert inside.history()[-1]["level"] == "light"


def test_history_merges_the_sandbox_folder_and_honours_since_and_limit(shrink, inside):
    now = record()["t"] // 86400 * 86400
    write_history(
        inside.state, record(rule="old", days_ago=9), record(rule="a", t=now), record(rule="c", t=now + 2)
    )
    write_history(inside.root / folders.candidates("STATE")[1], record(rule="b", t=now + 1))

    def rules(*options):
        return [entry["rule"] for entry in shrink.json("gain", "--history", *options)["history"]]

    assert rules() == ["old", "a", "b", "c"]
    assert rules("--since", "7d") == ["a", "b", "c"]
    assert rules("--limit", "2") == ["b", "c"]
    assert "600 B" in shrink("gain", "--history").stdout


@pytest.mark.parametrize("options", [[], ["--history"]])
def test_csv_cells_stay_text(shrink, inside, options):
    names = ["=1+1", "+a", "-a", "@a", "1-2", "\t=a", 'a,"b"\n=c', "plain"]
    write_history(inside.state, *(record(rule=name) for name in names))
    rows = list(csv.DictReader(io.StringIO(shrink("gain", "--csv", *options).stdout)))
    assert {row["rule"] for row in rows} == {
        "'=1+1",
        "'+a",
        "'-a",
        "'@a",
        "'1-2",
        r"'\t=a",
        r'a,"b"\n=c',
        "plain",
    }
    assert {row["saved_bytes"] for row in rows} == {"600"}


def test_csv_by_day_keeps_a_loss_as_a_number(shrink, inside):
    write_history(inside.state, record(0, 70, kind="recall", t=86400))
    (row,) = csv.DictReader(io.StringIO(shrink("gain", "--csv", "--by", "day").stdout))
    assert (row["day"], row["saved_bytes"]) == ("1970-01-02", "-70")


def test_torn_records_are_skipped_and_counted(shrink, inside):
    wrong = [record(raw="9"), record(shown=-1), record(v=2), record(t=float("nan")), record(rule=None), [], 7]
    with write_history(inside.state, record()).open("ab") as file:
        file.write(
            b"\n".join([b'{"v":1,"t":17', b"\xff\0", *(json.dumps(each).encode() for each in wrong), b""])
        )
    write_history(inside.state, record())
    report = shrink.json("gain")
    assert (report["total"]["runs"], report["torn_records"]) == (2, 9)
    assert "Skipped 9 torn records." in shrink("gain").stdout
    assert "torn" not in shrink("gain", "--csv").stdout


def test_an_empty_report_says_why(shrink, inside):
    assert "Nothing is recorded yet" in shrink("gain").stdout
    assert shrink.json("gain")["total"]["saved_bytes"] == 0
    assert str(inside.policy("history.enabled = false")) in shrink("gain").stdout


@pytest.mark.parametrize(
    "options", [["--since", "soon"], ["--csv", "--json"], ["--limit", "3"], ["--by", "day"]]
)
def test_misuse_exits_2(shrink, options):
    assert options[0] in shrink("gain", *options, status=2).stderr


PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


@pytest.mark.slow
def test_a_million_records_take_under_200_mb_and_show_progress(box):
    path = write_history(
        box.state, *(record(29_000, size, rule=f"rule{size % 50}") for size in range(10_000))
    )
    path.write_bytes(path.read_bytes() * 100)
    done = box.run(sys.executable, "-c", PEAK, "shrink", "gain", "--json", timeout=280)
    path.unlink()
    *progress, peak = done.stderr.splitlines()
    assert json.loads(done.stdout)["total"]["runs"] == 1_000_000
    assert progress == [f"Reading history: {part}%" for part in (25, 50, 75, 100)]
    assert int(peak) * (1 if sys.platform == "darwin" else 1024) < 200_000_000


def test_the_limit_that_the_agent_had_outranks_its_default(shrink, inside):
    history.append(
        "run", "pytest", days=9, raw=90_000, shown=900, host="claude", limit=Limit(100_000, kept=9)
    )
    history.append("run", "pytest", days=9, raw=9000, shown=900, host="claude", limit=Limit(5000, kept=2000))
    history.append("recall", "pytest", days=9, shown=9000, host="claude", limit=Limit(5000, kept=2000))
    total = shrink.json("gain")["total"]
    assert (total["baseline_bytes"], total["shown_bytes"], total["recalled_bytes"]) == (92_000, 1800, 2000)


def test_runs_under_the_floor_are_counted(shrink, inside):
    for floor in (True, False, False, False):
        history.append("run", "ls", days=9, raw=90, shown=90, floor=floor)
    assert shrink.json("gain")["under_floor"] == {"runs": 1, "share": 0.25}
