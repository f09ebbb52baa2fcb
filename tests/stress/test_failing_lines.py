"""Seeded lines in which things go wrong. Each must fail in the same way and words as without shrink."""

import itertools
import random
import re
import shlex
import shutil

import pytest

from tests.shells.harness import Machine

NOISE = "noise that is worth dropping\n"
POLICY = """
limits.min_bytes = 0
rules.tool = { commands = ["tool", "bare", "orphan", "crlf", "crash", "absent"], filter = "tool" }
filters.tool.drop = "^noise that is worth dropping$"
"""
TOOL = f"""printf "[%s]" "$@"; echo; env | grep -E '^(HOME|XDG_|LD_|DYLD_|SHRINK_OWN)' | sort
printf "{NOISE}"; [ "$1" != fail ]"""
FILES = {
    "bare": 'names=(a b); echo "${names[1]}"\n',
    "orphan": "#!/no/such/interpreter\n",
    "crlf": "#!/bin/sh\r\necho hello\r\n",
}
PROGRAMS = ["tool"] * 6 + ["bare", "orphan", "crlf", "crash", "absent"]
ARGUMENTS = [*("", "", "a", "fail", "'*.none'", "*.none", "*.txt", "a?c", "[xy]z", "--in=*.none", "$v*.none")]
VARIABLES = [
    *[""] * 8,
    *("HOME=$PWD/own ", "XDG_STATE_HOME=$PWD/own XDG_CACHE_HOME=$PWD/own ", "DYLD_LIBRARY_PATH=own "),
    "LD_LIBRARY_PATH=own ",
]
REDIRECTIONS = [*[""] * 6, " 2>&1", " 2>/dev/null", " < absent.txt", " > no/such/file"]
FORMS = [
    *("{0} || {1}", "{0} && {1}", "{0}; {1}", "{0}\n{1}", "if {0}; then {1}; else echo else; fi"),
    *("( {0}; {1} )", "{{ {0}; }} || {1}", "for i in 1 2; do {0}; done", "cd . && {0}", "true && ! {0}"),
    *("f() {{ {0}; echo in f; }}; f; {1}", "{{ true; }} && {0} || {1}", "eval {2}; {1}", ". {3} && {1}"),
]
PREAMBLES = [
    *[""] * 6,
    *("readonly word=x claim=y name=z; ", "readonly IFS; ", "export HOME=$PWD/own; ", "unset HOME; "),
    *("set -e; ", "trap 'echo bye $?' EXIT; ", "XDG_UNEXPORTED=1; "),
]
STARTS = {
    # bash would become its last command, and so could not report that one's crash.
    "-c": lambda machine, line: machine.run(machine.shell, "-c", line + "; exit" * (machine.shell == "bash")),
    "eval": lambda machine, line: machine.run(machine.shell, "-c", f"eval {shlex.quote(line)} && pwd >| cwd"),
    "stdin": lambda machine, line: machine.run(machine.shell, input=f"{line}\n"),
}
LINES = 30
# Where a message comes from differs inside a function, and so does how a crashed command is spelled.
_PLACE = re.compile(r"^(?:[^\s:]+: line \d+|\S*bash|[^\s:]+:\d+|zsh|environment|f): ", re.MULTILINE)
_CRASH = re.compile(r" *\d+ (Segmentation fault).*")


def generate(generator):
    """A line, and the scripts that it sources."""
    scripts = {}

    def call():
        variables, program, argument, redirection = map(
            generator.choice, (VARIABLES, PROGRAMS, ARGUMENTS, REDIRECTIONS)
        )
        return f"{variables}{program} {argument}{redirection}"

    def part():
        form, name = generator.choice(FORMS), f"./part{len(scripts)}.sh"
        scripts[name] = f"{call()} || echo in script\n"
        return form.format(call(), call(), shlex.quote(f"{call()} || echo in eval"), name)

    ending = generator.choice(["", "; echo $? >status", f"; {part()}"])
    return generator.choice(PREAMBLES) + part() + ending, scripts


def prepared(root, shell):
    machine = Machine(root, shell)
    machine.program("tool", TOOL)
    machine.program("crash", "ulimit -c 0; echo about to; kill -SEGV $$")
    for name, text in FILES.items():
        machine.write(machine.bin / name, text).chmod(0o755)
    return machine


def outcome(machine, start, line, scripts):
    shutil.rmtree(machine.project)
    for name, text in {"one.txt": "", **scripts}.items():
        machine.write(name, text)
    done = STARTS[start](machine, line)
    # A crash's report goes to stdout when stderr is discarded, since the shell's own is then out of reach.
    lines = (done.stdout.replace(NOISE, "") + done.stderr).replace(str(machine.root), "")
    seen = sorted(_CRASH.sub(r"\1", _PLACE.sub("", lines)).splitlines())
    files = {path.name: path.is_file() and path.read_text() for path in machine.project.iterdir()}
    status = 128 - done.returncode if done.returncode < 0 else done.returncode
    return status, seen, {**files, "cwd": "cwd" in files}


@pytest.mark.parametrize(("shell", "start"), [*itertools.product(["bash", "zsh"], STARTS)])
def test_a_failing_line_does_what_it_would_without_shrink(tmp_path, shell, start):
    plain, wrapped = (prepared(tmp_path / name, shell) for name in ("plain", "wrapped"))
    wrapped.policy(POLICY)
    wrapped.hook_start_up()
    generator, differences = random.Random(f"{shell} {start}"), []
    for _ in range(LINES):
        case = generate(generator)
        wanted, got = (outcome(machine, start, *case) for machine in (plain, wrapped))
        if wanted != got:
            differences.append(f"{case}\n  without: {wanted}\n  with:    {got}")
    assert not differences, "\n".join(differences)
    assert len(wrapped.history()) > LINES / 3, "too few commands were shrunk to prove anything"
