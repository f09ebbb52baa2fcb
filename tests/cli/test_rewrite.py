import os
import shlex

import pytest

from shrink.cli import rewrite as verb
from shrink.shells.functions import launcher


@pytest.fixture
def rewritten(inside, capfd):
    """The status, and the line with `@` for each prefix."""

    def run(*arguments):
        status = verb.main(list(arguments))
        return status, capfd.readouterr().out.replace(" ".join([*launcher(), "run", "-- "]), "@ ")

    return run


@pytest.mark.parametrize(
    "expected",
    [
        "@ git status",
        "@ git  status   2>&1  # why",
        "cd api\n@ pytest -q",
        "cd api && A='1 2' @ git -C \"x y\" status || @ git diff; echo git status",
        "@ git commit -m 'a && git status; c | d'",
        "@ git status; git diff | wc -l; git log > f",
        "@ git diff 2>/dev/null",
        "./run-tests --fast && bash ci.sh && @ ./gradlew test",
        "cat <<'END'\ngit status\nEND\n@ git status",
        "@ timeout 5 .venv/bin/pytest \\\n  -q $FILE",
        "set -euo pipefail; source .venv/bin/activate && @ pytest",
        "(cd api && @ git status); for x in a b; do @ git diff $x; done",
        "@ git status; export SHRINK_DISABLED=1; git status",
    ],
)
def test_inserts_the_prefix_and_nothing_else(rewritten, expected):
    assert rewritten(expected.replace("@ ", "")) == (0, expected + "\n")


@pytest.mark.parametrize(
    "line",
    [
        *("", "no-rule-for-this", "git status --porcelain", "git status | cat", "git diff | grep -c x"),
        *("git diff > f", "cat f | head", "git commit -F - < f", "git status &", "x=$(git status)"),
        *("git status $(touch marker)", "sudo git status", "command git status", "\\git status"),
        *("ssh host 'git status'", "SHRINK_DISABLED=1 git status", "env SHRINK_DISABLED=1 git status"),
        *("shrink run -- git status", "timeout 5 /opt/shrink run -- git status", "git status 'open"),
        *("source x.sh; git status", "eval $x; git status", "set -x; git status", "LD_PRELOAD=x git status"),
    ],
)
def test_leaves_alone(rewritten, line):
    assert rewritten(line) == (1, "")


def test_the_last_stage_of_a_pipeline_is_told_of_the_others(rewritten):
    _status, line = rewritten("cd . && pytest -q | grep -v 'a b' | tail -5")
    earlier = "pytest -q | grep -v 'a b'"
    assert shlex.split(line) == [
        *("cd", ".", "&&", *shlex.split(earlier), "|"),
        *(*launcher(), "run", "--after", earlier, "--", "tail", "-5"),
    ]


def test_an_exported_function_wins(rewritten, monkeypatch):
    monkeypatch.setenv("BASH_FUNC_git%%", "() { :; }")
    assert rewritten("git status") == (1, "")


def test_a_builtin_is_never_replaced_by_a_program(rewritten, inside):
    inside.policy('[rules.mine]\ncommands = ["echo", "seq"]\nfilter = "plain"\n')
    assert rewritten("echo a; seq 3") == (0, "echo a; @ seq 3\n")


@pytest.mark.parametrize("policy", ['[commands]\nexclude = ["git status"]', "enabled = false", "level = ["])
def test_follows_the_policy(rewritten, inside, policy):
    inside.policy(policy)
    assert rewritten("git -C web status") == (1, "")


def test_the_disable_variable(rewritten, monkeypatch):
    monkeypatch.setenv("SHRINK_DISABLED", "1")
    assert rewritten("git status") == (1, "")


@pytest.mark.parametrize(("action", "status"), [("defer", 1), ("warn", 3), ("ignore", 0)])
def test_a_rival_extension(rewritten, inside, action, status):
    inside.write(inside.home / ".pi/agent/extensions/rtk.ts", 'pi.on("tool_call", rewrite)')
    inside.policy(f'[conflicts]\naction = "{action}"')
    found, line = rewritten("--host", "pi", "git status")
    assert (found, line.endswith(" run --host pi -- git status\n")) == (status, status != 1)


@pytest.mark.parametrize("arguments", [[], ["git", "status"], ["--hots", "pi", "ls"], ["--host"]])
def test_misuse(inside, capfd, arguments):
    assert verb.main(arguments) == 2
    assert "shrink rewrite --help" in capfd.readouterr().err


def test_the_line_runs_without_shrink_on_the_path_and_is_not_rewritten_again(box):
    box.repository()
    line = box.shrink("rewrite", "git status").stdout
    assert box.shrink("rewrite", line).returncode == 1
    (box.bin / "shrink").unlink()
    shown, raw = (box.run("bash", "-c", each).stdout for each in (line, "git status"))
    assert "notes.txt" in shown
    assert len(shown) < len(raw)


def test_stdin_takes_any_bytes_up_to_the_limit(box):
    def given(line):
        return box.shrink("rewrite", "-", input=line, text=False)

    assert given(b"git diff \xff").stdout.endswith(b" run -- git diff \xff\n")
    assert given(b"git status #" + b"x" * 900_000).returncode == 0
    assert given(b"git status #" + b"x" * 1_000_000).returncode == 1


def test_a_line_that_just_fits_in_an_argument_still_does(rewritten):
    assert rewritten("git status #".ljust(128 * 1024 - 1, "x")) == (1, "")


def test_imports_no_regular_expressions(box):
    python, flags, script = launcher()
    for _ in range(3):  # the first runs build the caches
        report = box.run(python, flags, "-X", "importtime", script, "rewrite", "git status").stderr
    modules = {line.rpartition("|")[2].strip() for line in report.split(os.linesep)}
    assert "shrink.engine.scanner" in modules
    assert not modules & {"re", "json", "typing"}
