"""Living with the functions: everything else about the shell stays as it was."""

import itertools
import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from tests import cases
from tests.processes import allow_interrupts, is_running, wait_for
from tests.sandbox import REPO
from tests.shells.harness import HINT, Machine, init_line

posix_shells = pytest.mark.parametrize("machine", ["bash", "zsh"], indirect=True)
both_modes = pytest.mark.parametrize("mode", ["shell_c", "persistent"])
# A fish that reads stdin stays raw.
reducing_modes = pytest.mark.parametrize(
    ("machine", "mode"),
    [*itertools.product(["bash", "zsh"], ["shell_c", "persistent"]), ("fish", "shell_c")],
    indirect=["machine"],
)
PASSING = cases.load("pytest/pass-verbose")


def status_of(machine):
    return "$status" if machine.shell == "fish" else "$?"


def is_shrunk_pytest(output):
    return "passed" in output and "PASSED" not in output


def test_loading_twice_is_silent(machine):
    done = machine.shell_c(f"{init_line(machine.shell)}\ngit status")
    assert (done.stderr, done.returncode) == ("", 0)
    assert HINT not in done.stdout
    assert len(machine.history()) == 1


def test_a_bare_init_detects_the_shell(machine):
    done = machine.run(machine.shell, "-c", "shrink init; true", env={"SHELL": "/bin/false"})
    assert done.stdout == machine.shrink("init", machine.shell).stdout


def test_an_unknown_shell_is_refused_with_the_choices(box):
    done = box.shrink("init", "tcsh")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bash, zsh, fish" in done.stderr


def test_a_script_that_loads_shrink_itself_is_shrunk(machine):
    script = machine.write("run.tmp", f"{init_line(machine.shell)}\ngit status\n")
    assert HINT not in machine.run(machine.shell, script).stdout
    assert len(machine.history()) == 1


@reducing_modes
def test_arguments_stdin_and_status_arrive_unchanged(machine, mode):
    machine.program("pytest", 'printf "<%s>" "$@"; cat; exit 7')
    machine.write("input.tmp", "from stdin\n")
    done = getattr(machine, mode)(f"pytest '' 'a  b' '*' -- '$x' <input.tmp; echo {status_of(machine)}")
    assert done.stdout == "<><a  b><*><--><$x>from stdin\n7\n"
    assert len(machine.history()) == 1


def test_the_command_gets_the_environment_that_it_would_have(machine):
    (machine.bin / "pytest").symlink_to(shutil.which("env"))
    done = machine.shell_c("pytest; echo ---; command pytest", env={"LANG": None, "odd-name": "kept"})
    wrapped, direct = (sorted(part.splitlines()) for part in done.stdout.split("---\n"))
    assert len(machine.history()) == 1
    assert [line for line in wrapped if not line.startswith("SHLVL")] == [
        line for line in direct if not line.startswith("SHLVL")
    ]


@posix_shells
@both_modes
def test_strict_mode_before_and_after_loading(machine, mode):
    machine.program("pytest", "exit 3")
    commands = "git status\ngit status | cat >f\npytest\necho after\n"
    text = f"set -euo pipefail\n{init_line(machine.shell)}\n{commands}"
    done = (
        machine.run(machine.shell, "-c", text)
        if mode == "shell_c"
        else machine.run(machine.shell, input=text)
    )
    assert (done.returncode, done.stderr) == (3, "")
    assert "after" not in done.stdout
    assert [record["status"] for record in machine.history()] == [0, 3]


@posix_shells
def test_an_alias_reaches_the_function(machine):
    aliases = "shopt -s expand_aliases" if machine.shell == "bash" else ""
    text = f"{aliases}\nalias git='git -c color.ui=never'\n{init_line(machine.shell)}\ngit status\n"
    done = machine.run(machine.shell, input=text)
    assert done.stderr == ""
    assert len(machine.history()) == 1


def test_an_existing_function_wins(machine):
    mine = "function git; echo mine; end" if machine.shell == "fish" else "git() { echo mine; }"
    assert (
        machine.run(machine.shell, "-c", f"{mine}\n{init_line(machine.shell)}\ngit status").stdout == "mine\n"
    )


def test_functions_are_not_exported(machine):
    assert HINT in machine.persistent("bash -c 'git status'").stdout


@posix_shells
def test_a_wrapper_restored_without_its_helpers_runs_the_command(machine):
    wrapper = machine.persistent("typeset -f git").stdout
    assert "__shrink_wanted" in wrapper
    done = machine.run(machine.shell, "-uc", f"{wrapper}\ngit status")
    assert (done.stdout, done.stderr) == (machine.raw_status, "")


@both_modes
def test_a_missing_tool_still_looks_missing(machine, mode):
    assert "pytest" in machine.shrink("init", "--names").stdout.split()
    lookup = "type -q pytest" if machine.shell == "fish" else "command -v pytest"
    done = getattr(machine, mode)(f"{lookup} || echo missing")
    assert done.stdout == "missing\n"
    assert getattr(machine, mode)("pytest").returncode == 127


@posix_shells
def test_a_command_shell_still_gives_the_path(machine):
    assert machine.shell_c("command -v git").stdout == machine.run("sh", "-c", "command -v git").stdout


@pytest.mark.parametrize("redirect", ["", "> log.tmp 2>&1"])
@both_modes
def test_killing_a_background_job_kills_the_command(machine, mode, redirect):
    if mode == "persistent" and sys.platform != "linux":
        pytest.skip("a documented limit of persistent shells")
    machine.program("pytest", "echo $$ > pid.new; mv pid.new pid.tmp; exec sleep 600")
    wait = "sh -c 'until [ -e pid.tmp ]; do sleep 0.05; done'"
    getattr(machine, mode)(
        f"pytest {redirect} &\n{wait}; kill {'$last_pid' if machine.shell == 'fish' else '$!'}"
    )
    wait_for(lambda: not is_running(int((machine.project / "pid.tmp").read_text())))


def test_an_interactive_fish_can_background_a_command(tmp_path):
    machine = Machine(tmp_path, "fish").hook_start_up()
    machine.program("pytest", "exec sleep 600")
    typed = "pytest &\necho back(math 1+1); kill $last_pid; wait; exit\n"
    assert "back2" in machine.capture(["fish", "-i"], "pty", typed=typed, env={"TERM": "dumb"})


@pytest.fixture
def environment(machine):
    """A real virtual environment, whose pytest prints a real capture."""
    machine.run(sys.executable, "-m", "venv", "--without-pip", ".venv", check=True)
    machine.replay(machine.project / ".venv/bin/pytest", PASSING.stdout)
    machine.write("pytest.py", f"import sys; sys.stdout.buffer.write({PASSING.stdout!r})")
    return machine


@reducing_modes
@pytest.mark.parametrize("line", ["pytest", "timeout 60 pytest", "python -m pytest", "env A=1 pytest"])
def test_the_usual_spellings_are_shrunk_after_activating(environment, mode, line):
    activate = "activate.fish" if environment.shell == "fish" else "activate"
    assert is_shrunk_pytest(getattr(environment, mode)(f"source .venv/bin/{activate} && {line}").stdout)


@posix_shells
@both_modes
def test_a_program_called_by_its_path_is_shrunk(environment, mode):
    assert is_shrunk_pytest(getattr(environment, mode)(".venv/bin/pytest").stdout)


@posix_shells
def test_a_persistent_shell_forgets_a_program_on_deactivate(environment):
    done = environment.persistent("source .venv/bin/activate; deactivate; command -v pytest || echo missing")
    assert done.stdout == "missing\n"


def stored_with(machine, python):
    """Point the stored functions at another interpreter."""
    machine.hook_start_up()
    stored = machine.functions / f"functions.{machine.shell}"
    stored.write_text(stored.read_text().replace(f"'{sys.executable}'", f"'{python}'"))


@pytest.mark.parametrize(
    "line",
    [
        *("SHRINK_DISABLED=1 git status", "true", "echo hi; date", "git status | wc -l", "git status | cat"),
        *(
            "cat notes.txt | head -1",
            "nl notes.txt | sed -n 1p",
            "ps | grep -v nothing",
            "grep -qi . notes.txt",
        ),
        *("git status > f", "git diff --quiet; true"),
        *(
            "./own.tmp",
            "python3 own.tmp a",
            "timeout 9 ./own.tmp",
            "env A=1 python3 -u own.tmp",
            "sh own.tmp",
        ),
    ],
)
def test_python_is_not_started(machine, line):
    if machine.shell == "fish" and line.startswith(("git status >", "git diff")):
        pytest.skip("a fish function cannot see its own redirections")
    stored_with(machine, machine.program("spy", f"touch {machine.root}/started"))
    machine.program("python3", "true")
    machine.program(machine.project / "own.tmp", "true")
    machine.run(machine.shell, "-c", line, check=True)
    assert not (machine.root / "started").exists()
    machine.run(machine.shell, "-c", "git status")
    assert (machine.root / "started").exists()


@pytest.mark.parametrize("value", ["", "0", "False", "no", "OFF"])
def test_these_values_do_not_disable(machine, value):
    assert HINT not in machine.shell_c("git status", env={"SHRINK_DISABLED": value}).stdout


@pytest.mark.parametrize("deleted", ["shrink_launch.py", "shrink", "python"])
def test_with_shrink_deleted_commands_run_raw_and_silently(machine, deleted):
    copy = machine.root / "it's a cöpy"
    for name in ("shrink", "policies", "shells"):
        shutil.copytree(REPO / name, copy / name)
    shutil.copy(REPO / "shrink_launch.py", copy)
    (copy / "python").symlink_to(os.path.realpath(sys.executable))
    init = machine.shrink("init", machine.shell).stdout
    for old, new in ((sys.executable, "python"), (REPO / "shrink_launch.py", "shrink_launch.py")):
        init = init.replace(f"'{old}'", shlex.quote(str(copy / new)))
    done = machine.run(machine.shell, "-c", f"{init}\nrm -r {shlex.quote(str(copy / deleted))}; git status")
    assert (done.stdout, done.stderr, done.returncode) == (machine.raw_status, "", 0)


@posix_shells
def test_a_policy_edit_takes_effect_on_the_next_command(machine):
    machine.policy("")
    edit = f"echo 'commands.exclude = [\"git status\"]' > {machine.user_policy}"
    first, second = machine.persistent(f"git status; echo ---; {edit}; git status").stdout.split("---\n")
    assert HINT not in first
    assert second == machine.raw_status


@posix_shells
def test_a_broken_policy_is_named_and_its_repair_needs_no_new_shell(machine):
    machine.policy("levle = 1")
    done = machine.persistent(f"git status; echo ---; rm {machine.user_policy}; git status")
    assert done.stdout.startswith(machine.raw_status + "---\n")
    assert done.stderr.count("\n") == 1
    assert str(machine.user_policy) in done.stderr
    assert len(machine.history()) == 1


def test_stored_functions_notice_a_new_command_name_whatever_its_time_stamp(machine):
    machine.hook_start_up()
    machine.program("deploy-tool", "echo Waiting for it; echo done")
    machine.policy("[rules.d]\ncommands=['deploy-tool']\nfilter='d'\n[filters.d]\ndrop=['^Waiting']\n")
    os.utime(machine.user_policy, (0, 0))
    assert machine.run(machine.shell, "-c", "deploy-tool").stdout == "done\n"
    assert " deploy-tool " in (machine.functions / f"functions.{machine.shell}").read_text()


def test_functions_that_cannot_be_rewritten_ask_for_the_names_once(machine):
    stored_with(machine, machine.program("spy", f'echo >>{machine.root}/starts; exec {sys.executable} "$@"'))
    machine.functions.chmod(0o777)  # shrink refreshes only a folder of the user's alone
    machine.policy("rules.d = { commands = 'deploy-tool', filter = 'general' }")
    machine.program("deploy-tool", "true")
    for line in ("true", "true", "true", "deploy-tool"):
        machine.run(machine.shell, "-c", line, check=True)
    assert len((machine.root / "starts").read_text()) == 2
    assert len(machine.history()) == 1


@both_modes
@pytest.mark.parametrize(
    "name", ["x;touch${IFS}pwned", "$(touch${IFS}pwned)", "a'b", "cd", "echo", "-n", "*"]
)
def test_names_from_a_policy_stay_text(machine, mode, name):
    machine.policy(f"[rules.odd]\ncommands = [{json.dumps(name)}]\nfilter = 'general'\n")
    done = getattr(machine, mode)("cd .git; echo $PWD")
    assert done.stdout == f"{machine.project}/.git\n"
    assert not list(machine.root.rglob("pwned"))


def test_the_recall_line_works_without_shrink_on_the_path(machine):
    machine.hook_start_up()
    (machine.bin / "shrink").unlink()
    assert machine.run(machine.shell, "-c", "git status; shrink recall").stdout.endswith(machine.raw_status)


@posix_shells
def test_an_agents_own_grep_is_kept_and_its_output_filtered(machine):
    machine.hook_start_up()
    hits = cases.load("search/grep-many").stdout
    machine.replay("ugrep", hits, status=3)
    load = f'grep() {{ ugrep "$@"; }}; __shrink_host=claude; . {machine.functions}/functions.{machine.shell}'
    (machine.home / ".zshenv").unlink()
    done = machine.run(
        machine.shell,
        "-c",
        f"{load}; {load.split('}; ')[1]}; grep -rn logger services >f; grep -rn logger services",
        env={"BASH_ENV": None},
    )
    assert done.returncode == 3
    assert (machine.project / "f").read_bytes() == hits
    assert 0 < len(done.stdout) < len(hits)
    assert [record["host"] for record in machine.history()] == ["claude"]


@posix_shells
def test_an_interrupt_ends_a_loop(machine):
    machine.program("pytest", "echo run >> runs.tmp; exec sleep 600")
    text = f"{init_line(machine.shell)}; for i in 1 2 3; do pytest; done"
    with machine.start(
        machine.shell, "-c", text, start_new_session=True, preexec_fn=allow_interrupts
    ) as shell:
        wait_for((machine.project / "runs.tmp").exists)
        os.killpg(shell.pid, signal.SIGINT)
        shell.communicate(timeout=60)
    assert shell.returncode in (-signal.SIGINT, 130)
    assert (machine.project / "runs.tmp").read_text() == "run\n"


def test_completion_still_works(machine):
    completion = "/usr/share/bash-completion/bash_completion"
    if machine.shell == "bash" and (not os.path.exists(completion) or "SHRINK_TEST_BASH" in os.environ):
        pytest.skip("needs bash-completion")
    setup = {"bash": f". {completion}", "zsh": "autoload compinit; compinit -u", "fish": "true"}[
        machine.shell
    ]
    machine.run("git", "branch", "feature-unmistakable")
    ours, theirs = pty.openpty()
    streams = {
        "stdin": theirs,
        "stdout": theirs,
        "stderr": theirs,
        "preexec_fn": lambda: os.login_tty(os.dup(0)),
    }
    with machine.start(machine.shell, "-i", env={"TERM": "dumb"}, **streams) as shell:
        os.set_blocking(ours, False)

        def once(condition):
            with open(ours, "rb", buffering=0, closefd=False) as screen:
                wait_for(lambda: (screen.read(), condition())[1])

        try:
            os.write(ours, f"{setup}; {init_line(machine.shell)}; touch ready.tmp\n".encode())
            once((machine.project / "ready.tmp").exists)
            os.write(ours, b"git checkout feature-unm\t\n")
            once(lambda: "feature-unmistakable" in (machine.project / ".git/HEAD").read_text())
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)
    assert machine.history() == []


@posix_shells
def test_tracing_shows_few_lines_for_a_call(machine):
    done = machine.shell_c("set -x; git status", stderr=subprocess.PIPE)
    assert HINT not in done.stdout
    assert len(done.stderr.splitlines()) == 2


@posix_shells
@pytest.mark.parametrize("lookup", ["command -v git", "type git", "command -V git"])
def test_a_sourced_script_is_told_the_path(machine, lookup):
    machine.write("lookup.tmp", f"{lookup}\ncommand echo done\n")
    plain = machine.run(machine.shell, "-c", ". ./lookup.tmp").stdout
    shown = machine.shell_c(". ./lookup.tmp && git status").stdout
    assert shown.startswith(plain) and "notes.txt" in shown and HINT not in shown


@posix_shells
@pytest.mark.parametrize("name", ["HUP", "TERM"])
def test_a_background_job_is_the_program_itself(machine, name):
    machine.program("make", "trap 'echo $0 >got.tmp; exit 7' $1; touch up.tmp; while sleep 0.05; do :; done")
    wait = "sh -c 'until [ -e up.tmp ]; do sleep 0.05; done'"
    done = machine.persistent(f"make {name} >log.tmp 2>&1 &\n{wait}\nkill -{name} $!; wait $!; echo $?")
    assert done.stdout == "7\n"


@posix_shells
def test_a_background_group_runs_to_its_end(machine):
    machine.program("make", "echo made")
    assert machine.persistent("{ make; echo after; } &\nwait\nmake && echo then &\nwait").stdout == (
        "made\nafter\nmade\nthen\n"
    )


@both_modes
def test_an_endless_producer_ends_with_its_reader(machine, mode):
    machine.program("make", "exec yes")
    assert getattr(machine, mode)("make | head -1").stdout == "y\n"


@posix_shells
@both_modes
def test_a_pipelines_statuses_are_unchanged(machine, mode):
    machine.program("pytest", "echo one; exit 3")
    statuses = "${PIPESTATUS[*]}" if machine.shell == "bash" else "$pipestatus"
    text = f"pytest | tail -1\necho {statuses}\nset -o pipefail\npytest | tail -1\necho $?"
    assert getattr(machine, mode)(text).stdout == "one\n3 0\none\n3\n"
    assert len(machine.history()) == 2


def test_the_persistent_bash_expands_no_history(tmp_path):
    machine = Machine(tmp_path)
    assert machine.persistent('echo "a!b" !!\ngit status >f').stdout == "a!b !!\n"
    assert not (machine.home / ".bash_history").exists()


def test_no_pattern_is_matched_while_ifs_holds_its_characters():
    """bash 3.2 quotes the characters of IFS, so `*` would then match only itself."""
    for script in ("line.sh", "shrink.bash", "guard.sh"):
        values = re.findall(r"IFS=(\$?'[^']*'|\S*)", (REPO / "shells" / script).read_text())
        assert values and not [value for value in values if set(value) & set("*?[]")]


@pytest.mark.parametrize(
    "verb", [["explain", "git status"], ["run", "--", "git", "status"], ["init", "--names"]]
)
@pytest.mark.parametrize("project", ["levle = [", "shell.activate = 'always'"])
def test_a_project_never_changes_the_shared_functions(tmp_path, verb, project):
    machine = Machine(tmp_path)
    machine.policy("rules.mine = { commands = 'deploy-tool', filter = 'general' }")
    machine.shrink("install", "bash", check=True)
    before = {path.name: path.read_bytes() for path in machine.functions.glob("[fa]*")}
    machine.write(".shrink.toml", project)
    machine.shrink(*verb, env={"SHRINK_POLICY": str(machine.write("extra.tmp", project))})
    assert {path.name: path.read_bytes() for path in machine.functions.glob("[fa]*")} == before
