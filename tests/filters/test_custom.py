import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from shrink.policy import model
from tests import cases
from tests.sandbox import REPO

STEPS = "".join(f"step number {number} of the job\n" for number in range(1, 21))


def filtered(text, level="standard", argv=("tool",), **options):
    spec = {key: options.pop(key) for key in list(options) if key in model.FilterKeys.model_fields}
    return cases.filtered("own", text, 0, argv, level, tomlkit.dumps({"filters": {"own": spec}}), **options)


def test_patterns_see_lines_without_colour_and_before_repeats_are_counted():
    text = "\x1b[2mWaiting\x1b[0m\n" * 9 + "Waiting: error\ndone"
    assert filtered(text, drop="^Waiting", keep="error") == "Waiting: error\ndone"


def test_keep_wins_over_every_other_step():
    everything = {"drop": ".", "fold": ".", "head": 1, "replace": {"pattern": "step", "to": ""}}
    assert filtered(STEPS, keep="step", **everything) == STEPS


def test_replacements_apply_in_order_with_groups():
    replace = [{"pattern": r"/long/path/(\w+)", "to": r"\1"}, {"pattern": "^a ", "to": ""}]
    assert filtered("/long/path/a and /long/path/b\n", replace=replace) == "and b\n"


def test_each_run_folds_to_its_first_line_and_a_count():
    expected = "step number 1 of the job\n[cut: 19 similar lines]\n"
    assert filtered(f"{STEPS}between\n{STEPS}", fold="^step") == f"{expected}between\n{expected}"


def test_head_and_tail_mark_their_cuts_and_spare_errors():
    assert filtered(f"{STEPS}ERROR: disk full\n{STEPS}", head=1, tail=1).splitlines() == [
        "step number 1 of the job",
        "[cut: 19 lines]",
        "ERROR: disk full",
        "[cut: 19 lines]",
        "step number 20 of the job",
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"level": "light", "drop": "."},
        {"may_cut": False, "fold": ".", "head": 1},
        {"head": 15, "tail": 15},
        {"replace": {"pattern": "step", "to": "a much longer word"}},
    ],
)
def test_text_stays_whole(options):
    assert filtered(STEPS, **options) == STEPS


@pytest.mark.parametrize("text", ['{"noise": 1}\n', "noise\0\n"])
def test_json_and_binary_data_stay_whole(text):
    assert filtered(text, drop="noise") == text


@pytest.mark.parametrize(
    ("base", "case"), [("pytest", "pytest/fail-same-cause"), ("git-diff", "git/diff-lockfile")]
)
def test_a_base_runs_first_and_its_cuts_stay_marked(base, case):
    output, argv = (REPO / "tests/corpus" / case / "stdout").read_text(), base.split("-")
    plain = cases.filtered(base, output, 0, argv)
    assert filtered(output, argv=argv, base=base) == plain
    markers = [line for line in plain.splitlines() if "[cut: " in line]
    assert markers and set(filtered(output, argv=argv, base=base, drop="^").splitlines()) >= set(markers)


@settings(deadline=None, database=None, derandomize=True, max_examples=40)
@given(
    st.lists(st.sampled_from(["noise", "item", "vital", "other\udcff"])),
    st.sampled_from([0, 2]),
    st.sampled_from([0, 3]),
)
def test_output_is_the_input_in_order_with_every_cut_counted(kinds, head, tail):
    lines = [f"{kind} {number} with enough text to be worth a cut" for number, kind in enumerate(kinds)]
    text = "".join(line + "\n" for line in lines)
    remaining = [line for line in lines if not line.startswith("noise")] or lines
    for line in filtered(text, drop="^noise", keep="^vital", fold="^item", head=head, tail=tail).splitlines():
        count = int(line.split()[1]) if line.startswith("[cut: ") else 1
        gone, remaining = remaining[:count], remaining[count:]
        assert gone == [line] or (len(gone) == count and not any("vital" in each for each in gone))
    assert remaining == []


def test_a_real_run_can_be_recalled(box):
    box.policy('rules.tool = { commands = "tool", filter = "ends" }\nfilters.ends = { head = 1, tail = 1 }')
    box.replay("tool", STEPS, status=4)
    result = box.shrink("run", "--", "tool")
    assert result.returncode == 4 and "[cut: 18 lines]" in result.stdout and "shrink recall" in result.stdout
    assert box.shrink("recall").stdout == STEPS


def test_why_names_the_step_that_removed_each_line(box):
    box.policy(
        """rules.t = { commands = "t", filter = "t" }
        [filters.t]
        drop = ['^never', '^Waiting']
        keep = ['timed out']
        replace = [{ pattern = '^10:00 ', to = "" }]
        fold = ['^Uploaded']"""
    )
    uploads = "".join(f"Uploaded layer {number} of the image\n" for number in range(9))
    sample = f"Waiting for a\nWaiting for b: timed out\n10:00 ready\n{uploads}" + "done now\n" * 30
    rows = box.shrink("filter", "--why", "--", "t", input=sample).stdout.splitlines()
    fates = [row.partition("|")[0].strip() for row in rows[:-2]]
    assert fates[:13] == ["drop ^Waiting", "kept", "kept, replace", "kept", *["fold ^Uploaded"] * 8, "kept"]
    assert set(fates[13:]) == {"repeat"} and not box.history()
    refused = box.shrink("filter", "--why", "--", "other", input=sample)
    assert refused.returncode == 2 and "shrink explain" in refused.stderr
