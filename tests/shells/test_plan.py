"""The real functions reduce exactly the commands that `plan` says they do."""

import itertools
import shlex

import pytest

from shrink import roster
from shrink.engine.snapshot import Snapshot, pack
from shrink.policy import proposals
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from tests.shells.harness import SHELLS, Machine

COMMANDS = ["pytest -q", "git log", "rg needle", "./ci.sh", "bash ci.sh", "in-house", "nl notes", "cat notes"]
ENDINGS = [
    *("", " 2>&1", " 2>/dev/null", " > out.tmp", " 2>&1 | tail -40", " | head -5", " | sed -n 1,9p"),
    *(" | sort | uniq", " | cat", " | wc -l", " | sed s/a/b/", " | head -c 9", " | tail -3 > out.tmp"),
]
EVERYWHERE = [
    *(command + ending for command, ending in itertools.product(COMMANDS, ENDINGS)),
    'rg "type Config" . && pytest',
    "sed 's/&str/x/' notes && pytest",
    "echo 'a | b; which c' && pytest | tail -5",
    "pytest # which & why",
    "pytest | tail -5; git log | tail -9",
    "pytest | tail -5; nl notes | tail -5",
    "pytest | tail -5; pytest | tail -5",
    "git log | head -3; pytest",
    "ps | head -1; pytest | tail -2",
    "which sh; pytest",
    "sleep 0 & pytest",
    "A=1 timeout 9 pytest | tail -1",
    "SHRINK_DISABLED=1 pytest | tail -1",
    "cd . && pytest -k 'a or b' | tail -n 20",
    "echo y | pytest",
    "true || pytest; git log",
]
POSIX_ONLY = [
    "cat > new.tmp <<'END'\nwhich one & \"why\nEND\npytest",
    "cat > new.tmp <<-END\n\ttype it's\n\tEND\npytest | tail -4",
    'echo "$(cat <<\'END\'\nsay "a & type x"\nEND\n)"; pytest',
    "echo $((1 << 2)); pytest",
    "x=$(which sh); pytest",
    '[ -x "$(command -v sh)" ] && pytest',
    "(cd . && pytest 2>&1 | grep -v x | tail -3)",
    "{ nl notes; pytest; } | tail -3",
    "for i in 1; do pytest | head -2; done",
    "pytest $HOME | tail -3",
    "pytest |\n  tail -3",
    "pytest \\\n  -q | grep -E 'a|b'",
    "pytest <<END\ninput\nEND",
    "nl notes | while read -r x; do pytest; done",
    "grep -rn x . ; nl notes | grep x",
    "grep -q x notes; git diff --quiet",
    ". ./settings.sh && pytest | tail -3",
    "'pytest' -q",
    "pytest note*; git log",
    "git log; pytest note*",
    "pytest note* | tail -3; true",
    "for i in 1; do grep -c x notes; git log | head -1; head -1 a.log; done",
    "for i in 1; do rg x; done; grep -c x notes",
    "git -C $(pwd) log; git rev-parse HEAD",
    "HOME=$PWD/own.tmp pytest",
    f"echo {'a' * 4000}; pytest",
    f"cat >new.tmp <<END\n{'a' * 9000}\nEND\npytest",
]
POLICIES = ["", "commands.others = 'general'", "commands.pipelines = false", "commands.exclude = ['tail']"]
POLICIES.append("rules.script.level = 'standard'")
STARTS = {
    "command": lambda machine, line: machine.run(machine.shell, "-c", line),
    "eval": lambda machine, line: machine.run(
        machine.shell, "-c", f". /dev/null && eval {shlex.quote(line)} < /dev/null && pwd >| cwd.tmp"
    ),
    "argument": lambda machine, line: machine.run(machine.shell, "-c", 'builtin eval "$1"', "--", line),
    "stdin": lambda machine, line: machine.run(machine.shell, input=f"{line}\n"),
}


def prepared(tmp_path, shell, policy):
    machine = Machine(tmp_path, shell)
    machine.policy(policy)
    for name in ("pytest", "rg", "in-house", machine.project / "ci.sh"):
        machine.program(name, "echo one; echo two")
    machine.write("notes", "x\n")
    machine.write("settings.sh", "command -v sh >/dev/null\n")
    return machine.hook_start_up()


def check(machine, start, lines):
    gate = Gate(Snapshot(pack(proposals.alone(str(machine.user_policy)).policy)))
    found = []
    for line in lines:
        steps = plan(line, "", gate, str(machine.project), machine.shell, roster.FUNCTIONS).steps
        never_runs = line.startswith("true ||")
        planned = [step.decision.rule for step in steps if step.reduced][never_runs:]
        before = len(machine.history())
        STARTS[start](machine, line)
        real = [record["rule"] for record in machine.history()[before:]]
        if real != planned:
            found.append(f"{line!r}: planned {planned}, but got {real}")
    assert not found, "\n".join(found)


def lines_for(shell):
    return EVERYWHERE if shell == "fish" else EVERYWHERE + POSIX_ONLY


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("shell", SHELLS)
def test_a_command_shell(tmp_path, shell, policy):
    check(prepared(tmp_path, shell, policy), "command", lines_for(shell))


@pytest.mark.parametrize("start", ["eval", "argument"])
@pytest.mark.parametrize("shell", ["bash", "bash-portable", "zsh"])
def test_a_line_that_an_agent_wraps(tmp_path, shell, start):
    check(prepared(tmp_path, shell, ""), start, lines_for(shell))


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_pipelines_in_a_persistent_shell(tmp_path, shell):
    lines = [command + ending for command in COMMANDS[:3] + COMMANDS[4:] for ending in ENDINGS]
    check(prepared(tmp_path, shell, ""), "stdin", lines)
