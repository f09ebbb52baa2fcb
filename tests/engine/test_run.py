"""`shrink run` is a faithful proxy."""

import os
import pty
import select
import shutil
import signal
import subprocess
import sys

import pytest

from shrink.shells.functions import launcher
from tests import cases
from tests.processes import allow_interrupts, is_running, wait_for

WRAP = ("run", "--filter", "general", "--")
FAILING = cases.load("pytest/fail-same-cause")


def wrapped(box, script, **options):
    return box.shrink(*WRAP, "sh", "-c", script, **options)


def started(box, script, **options):
    return box.start(box.bin / "shrink", *WRAP, "sh", "-c", script, preexec_fn=allow_interrupts, **options)


def read_some(stream):
    assert select.select([stream], [], [], 60)[0]
    return os.read(stream.fileno(), 65536)


@pytest.mark.parametrize("status", [0, 1, 2, 126, 127, 255])
def test_the_exit_status_is_kept_and_the_command_runs_once(box, status):
    assert wrapped(box, f"echo ran >> runs; exit {status}").returncode == status
    assert (box.project / "runs").read_text() == "ran\n"
    assert [record["status"] for record in box.history()] == [status]


@pytest.mark.parametrize("name", ["TERM", "KILL", "INT", "SEGV", "PIPE", "HUP"])
def test_death_by_signal_is_a_death_by_that_signal(box, name):
    done = wrapped(box, f"echo last words; kill -{name} $$", preexec_fn=allow_interrupts)
    assert (done.returncode, done.stdout, done.stderr) == (-signal.Signals[f"SIG{name}"], "last words\n", "")


@pytest.mark.parametrize("flags", [WRAP, ("run", "--")])
def test_launch_failures_are_126_and_127(box, flags):
    box.write("plain.txt", "")
    box.write("orphan", "#!/no/such/interpreter\n").chmod(0o755)
    for program, status in (("no-such-program", 127), ("./plain.txt", 126), ("/tmp", 126), ("./orphan", 127)):
        done = box.shrink(*flags, program)
        assert (done.returncode, done.stdout) == (status, "")
        assert program in done.stderr


def test_a_script_without_a_first_line_runs_as_in_a_shell(box):
    box.write("bare", "echo $1").chmod(0o755)
    assert box.shrink(*WRAP, "./bare", "works").stdout == "works\n"


def test_everything_after_the_program_is_its_own(box):
    box.program("pytest", 'printf "<%s>" "$@"')
    arguments = [b"-v", b"--level", b"--", b"", b"caf\xe9"]
    done = subprocess.run([box.bin / "shrink", "run", "pytest", *arguments], **box.options())
    assert done.stdout == b"<-v><--level><--><><caf\xe9>"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no command"),
        (["--level", "loud", "--", "true"], "light, standard"),
        (["--filter", "pytset", "--", "true"], "pytest"),
        (["--level"], "needs a value"),
        (["-x", "true"], "unknown option -x"),
    ],
)
def test_misuse_names_the_cause(box, arguments, cause):
    done = box.shrink("run", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "QUIT", "USR1"])
@pytest.mark.parametrize("leader", [True, False])
def test_signals_are_forwarded_and_leave_no_orphan(box, name, leader):
    number = signal.Signals[f"SIG{name}"]
    script = "ulimit -c 0; echo started; echo $$ > new; mv new pid; exec sleep 600"
    with started(box, script, start_new_session=leader) as proxy:
        wait_for((box.project / "pid").exists)
        if signal.getsignal(number) == signal.SIG_IGN and name != "INT":
            proxy.terminate()
            pytest.skip("the tests were started with this signal ignored")
        proxy.send_signal(number)
        assert proxy.communicate(timeout=60) == (b"started\n", b"")
    assert proxy.returncode == -number
    assert not is_running(int((box.project / "pid").read_text()))


@pytest.mark.parametrize("form", ["trap : TERM; {}; true", "exec {}"], ids=["member", "leader"])
def test_a_signal_to_the_group_reaches_the_command_once(box, form):
    box.write(
        "count.py",
        "import signal, time\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])\n"
        "print('ready')\n"
        "count = 0\n"
        "while not count or signal.SIGTERM in signal.sigpending():\n"
        "    signal.sigwait([signal.SIGTERM]); count += 1; time.sleep(0.5)\n"
        "print(count)\n",
    )
    line = form.format(f"shrink {' '.join(WRAP)} {sys.executable} -u count.py")
    with box.start("sh", "-c", line, start_new_session=True) as shell:
        assert read_some(shell.stdout) == b"ready\n"
        os.killpg(shell.pid, signal.SIGTERM)
        assert shell.communicate(timeout=60)[0] == b"1\n"


def test_what_is_held_goes_out_on_a_signal_that_the_command_survives(box):
    """A report is held for longer than this takes, and SIGKILL often follows SIGTERM."""
    box.write("report", FAILING.stdout)
    box.program("pytest", "trap '' TERM; cat report; touch up; until [ -e stop ]; do sleep 0.05; done")
    with box.start(box.bin / "shrink", "run", "--", "pytest") as proxy:
        wait_for((box.project / "up").exists)
        proxy.terminate()
        shown = read_some(proxy.stdout)
        box.write("stop", "")
    assert b"[early]" not in shown and b" failed" in shown


def test_stdin_is_inherited_and_not_consumed(box):
    box.write("lines", "one\ntwo\n")
    line = f"{{ shrink {' '.join(WRAP)} sh -c 'read a; echo $a'; cat; }} < lines"
    assert box.run("sh", "-c", line).stdout == "one\ntwo\n"


@pytest.mark.parametrize("flags", [WRAP, ("run", "--")])
@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "C"}, {"LC_CTYPE": "C.UTF-8"}, {"LC_ALL": "C"}])
def test_python_leaks_no_variable(box, flags, locale):
    env = {"LANG": None, "odd name": "kept", **locale}
    assert box.shrink(*flags, "env", env=env).stdout == box.run("env", env=env).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("flags", [WRAP, ("run", "--")])
@pytest.mark.parametrize("ignored", [(), (signal.SIGINT, signal.SIGHUP, signal.SIGCHLD)])
def test_python_leaks_no_signal_setting_or_descriptor(box, flags, ignored):
    options = {"preexec_fn": lambda: [signal.signal(number, signal.SIG_IGN) for number in ignored]}
    for probe in (["grep", "^Sig[BI]", "/proc/self/status"], ["sh", "-c", "ls -m /proc/$$/fd; true"]):
        assert box.shrink(*flags, *probe, **options).stdout == box.run(*probe, **options).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("flags", [WRAP, ("run", "--")])
def test_a_shell_that_ignores_sigpipe_passes_that_on(box, flags):
    direct, proxied = (
        box.run("bash", "-c", f"trap '' PIPE; {prefix} grep SigIgn /proc/self/status; true").stdout
        for prefix in ("", f"shrink {' '.join(flags)}")
    )
    assert proxied == direct
    assert int(direct.split()[1], 16) >> (signal.SIGPIPE - 1) & 1


def test_a_discarded_stderr_is_neither_piped_nor_counted(box):
    script = "echo out; echo unseen >&2; [ -p /dev/stderr ] || echo direct"
    with open(box.root / "out", "w") as out:
        found = os.fstat(out.fileno())
        claim = f"{found.st_dev}:{found.st_ino},1:1"
        box.shrink(
            "run", "--reader", claim, *WRAP[1:], "sh", "-c", script, stdout=out, stderr=subprocess.DEVNULL
        )
    assert (box.root / "out").read_text() == "out\ndirect\n"
    assert [record["raw"] for record in box.history()] == [len("out\ndirect\n")]


def test_a_fifo_in_the_place_of_a_state_file_blocks_nothing(box):
    box.repository()
    first = box.shrink("run", "--", "git", "status").stdout
    box.write(box.state / "history/2001-01-01.jsonl", "")
    for path in [*filter(os.path.isfile, box.state.rglob("*")), box.state / "history/totals.json"]:
        if "2001" not in path.name:
            path.unlink(missing_ok=True)
            os.mkfifo(path)
    assert box.shrink("run", "--", "git", "status", timeout=30).stdout == first


def test_streams_stay_apart_or_in_order(box):
    script = "echo one; echo two >&2; echo three"
    apart = wrapped(box, script)
    assert (apart.stdout, apart.stderr) == ("one\nthree\n", "two\n")
    assert wrapped(box, script, stderr=subprocess.STDOUT).stdout == "one\ntwo\nthree\n"


def test_both_streams_are_drained_together(box):
    done = box.shrink("run", "--filter", "plain", "--", "sh", "-c", "seq 300000 >&2; seq 300000")
    assert done.stdout == done.stderr == "".join(f"{n}\n" for n in range(1, 300001))


def test_a_prompt_shows_while_the_command_waits(box):
    with started(
        box, "echo listening; printf 'Name? '; read name; echo $name", stdin=subprocess.PIPE
    ) as proxy:
        shown = b""
        while not shown.endswith(b"? "):
            shown += read_some(proxy.stdout)
        assert shown + proxy.communicate(b"dev\n", timeout=60)[0] == b"listening\nName? dev\n"


@pytest.mark.parametrize("say", ["echo tick", "printf ."])
@pytest.mark.slow
def test_a_command_that_is_never_silent_shows_too(box, say):
    with started(box, f"until [ -e stop ]; do {say}; sleep 0.2; done") as proxy:
        assert read_some(proxy.stdout)
        box.write("stop", "")
        proxy.communicate(timeout=60)


def test_a_daemon_holding_the_pipe_neither_delays_the_exit_nor_dies(box):
    daemon = "(until [ -e go ]; do sleep 0.05; done; echo later; echo again; touch alive) &"
    with started(box, f"{daemon} echo done; exit 4") as proxy:
        assert proxy.wait(timeout=60) == 4
        box.write("go", "")
        assert proxy.stdout.read() == b"done\nlater\nagain\n"
    wait_for((box.project / "alive").exists)


# The command ends before the first read, and the wait for its pipes is over before it begins.
HELD_UP = """from shrink.cli.main import load
from shrink.engine import child, proxy
poll = child.Child.poll
child.Child.poll = lambda self, wait=False: poll(self, wait=True)
proxy._DRAIN_SECONDS = 0
load()()"""


def test_a_proxy_that_a_busy_machine_holds_up_gives_the_same_result(box):
    box.replay("pytest", FAILING.stdout, status=1)
    usual = box.shrink("run", "--", "pytest").stdout
    assert len(usual) < len(FAILING.stdout)
    assert box.run(sys.executable, "-c", HELD_UP, "run", "--", "pytest").stdout == usual


@pytest.mark.parametrize("data", [b"ok\xff\0\n", b"\xff\xfe caf\xe9\n", b"no newline", b""])
def test_odd_bytes_come_through(box, data):
    box.replay("pytest", data)
    assert box.shrink("run", "--", "pytest", text=False).stdout == data


def test_a_reader_that_leaves_ends_the_run_quietly(box):
    with box.start(box.bin / "shrink", "run", "--filter", "plain", "--", "seq", "1000000000") as proxy:
        assert proxy.stdout.readline() == b"1\n"
        proxy.stdout.close()
        assert proxy.wait(timeout=60) == -signal.SIGPIPE
        assert proxy.stderr.read() == b""


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&-"])
def test_a_closed_stream_changes_nothing(box, closing):
    command = f"sh -c 'echo out; echo err >&2; exit 3' {closing}"
    direct, proxied = (box.run("sh", "-c", prefix + command) for prefix in ("", f"shrink {' '.join(WRAP)} "))
    assert (proxied.returncode, proxied.stdout, proxied.stderr) == (3, direct.stdout, direct.stderr)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_lost_output_is_not_a_success(box):
    with open("/dev/full", "w") as full:
        done = wrapped(box, "echo hi", stdout=full)
    assert done.returncode == 1
    assert "No space left" in done.stderr


def test_on_a_terminal_a_command_that_may_prompt_keeps_it(box):
    box.program("git", "[ -t 1 ] && echo terminal > seen || echo pipe > seen")
    ours, theirs = pty.openpty()
    for subcommand, seen in (("commit", "terminal\n"), ("status", "pipe\n")):
        box.shrink("run", "--", "git", subcommand, stdout=theirs, stderr=theirs)
        assert (box.project / "seen").read_text() == seen
    os.close(ours)
    os.close(theirs)


def test_a_filter_that_overruns_yields_raw_output(box):
    box.policy("limits.filter_seconds = 0.2\n[filters.slow]\ndrop = ['^noise$', '^(a|a)+(a|a)+$']\n")
    text = "noise\n" + "a" * 80 + "b\n"
    box.replay("tool", text.encode(), status=5)
    done = box.shrink("run", "--filter", "slow", "--", "tool")
    assert (done.stdout, done.stderr, done.returncode) == (text, "", 5)


def test_filter_reduces_stdin_as_run_would(box):
    box.replay("pytest", FAILING.stdout, status=1)
    ran = box.shrink("run", "--", "pytest", text=False)
    piped = box.shrink("filter", "--exit", "1", "--", "pytest", input=FAILING.stdout, text=False)
    assert (piped.stdout, piped.returncode) == (ran.stdout, 0)
    assert len(ran.stdout) < len(FAILING.stdout) / 2
    assert box.shrink("filter", "--", "no-rule", input=FAILING.stdout, text=False).stdout == FAILING.stdout


def test_diagnostics_go_to_stderr(box):
    box.repository()
    quiet = box.shrink("run", "--", "git", "status")
    loud = box.run(*launcher(), "run", "--", "git", "status", env={"SHRINK_LOG": "debug"})
    assert (loud.stdout, quiet.stderr) == (quiet.stdout, "")
    assert "rule=git-status" in loud.stderr


@pytest.mark.parametrize(
    "arguments",
    [["run", "--", "git", "status"], ["filter", "--", "pytest"], ["rewrite", "git log"], ["init", "zsh"]],
)
def test_a_warm_run_imports_nothing_heavy(box, arguments):
    box.repository()
    box.shrink(*arguments)
    python, *rest = launcher()
    report = box.run(python, "-X", "importtime", *rest, *arguments).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "shrink" in imported
    heavy = {"pydantic", "pydantic_settings", "tomlkit", "tomllib", "structlog", "shellingham", "click"}
    assert not imported & {*heavy, "typing", "dataclasses", "pathlib", "subprocess", "json", "site"}


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_the_child_is_started_before_filters_load(box):
    box.repository()
    box.shrink("run", "--", "git", "status")
    trace = box.run(
        "strace", "-e", "openat,clone,clone3,fork", *launcher(), "run", "--", "git", "status"
    ).stderr
    assert trace.index("clone") < trace.index("git_status")
