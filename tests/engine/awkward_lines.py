"""Awkward shell lines, and a check in real bash that rewriting one changes only what the reader sees.

The lines hold no slash, dot or tilde, so whatever they write stays in their folder.
For a longer fuzz run: `python -m tests.engine.awkward_lines SEED COUNT`.
"""

import contextlib
import itertools
import os
import random
import shutil
import signal
import sys
import tempfile

from shrink.roster import REWRITE
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from shrink.routes.rewrite import rewritten
from tests import cases
from tests.sandbox import Sandbox

MARK = "<shrunk>\n"
_ARGUMENTS = [
    *("a", "fail", "-x", "a#b", "$v", "${v:-a b}", "$((1 << 2))", "{a,b}", "a\\ b", "\\;", "\\\n  b", "''"),
    *(
        "'; tool a'",
        '"&& tool \\" | b"',
        "'a\ntool b'",
        '"a\ntool b"',
        "$'a\\'; tool b'",
        '"it\'s"',
        "done",
        "}",
    ),
]
_REDIRECTIONS = [
    "2>&1",
    "> {0}",
    ">>{0}",
    "&> {0}",
    "2>{0}",
    ">{0} 2>&1",
    "2>&1 >{0}",
    "1>{0}",
    "<<< a",
    ">|{0}",
]
_HEREDOCS = [
    "cat <<END >{0}\ntool a\n END\ntool b\nEND\n:",
    "cat <<-'END' >{0}; tool a\n\ttool $(\n\tEND\n:",
    'cat <<"A B" <<C >{0}\ntool a\nA B\ntool b\nC\n:',
    "cat <<END >{0}\n$(tool a) \\\nEND\ntool b\nEND\n:",
    "tool \"$(cat <<'END'\n) it's\ntool a\nEND\n)\" >{0}",
    "cat >{0} <<END &&\ntool a\nEND\ntool b",
]
_FORMS = [
    *(
        "{1} | cat >{0}",
        "{1} |& wc -c",
        "{1} | sort",
        "{1} | sort | tail -9 >{0}",
        "{1} | grep -v b | wc -c",
        "{1} |\n wc -l",
        "{{ {1}\n}}",
        "( {1}\n)",
        "{{ {1}\n}} >{0}",
        "( {1}\n) | wc -c",
    ),
    *(
        'v=$( {1}\n); echo "$v" >{0}',
        'echo "$( {1}\n)" >{0}',
        # No shell waits for a process substitution, but `cat` does while the `:` keeps its pipe open.
        "cat <( ( {1}\n); :) >{0}",
        "v=`tool a; tool b`; echo $v >{0}",
    ),
    *(
        "if {1}\nthen {2}\nelse tool c; fi",
        "if {1}\nthen {2}\nfi >{0}",
        "for i in a tool; do {1}\ndone",
        "! tool fail",
    ),
    *(
        "for i in a b\ndo {1}\ndone | wc -c",
        "while tool a; do {1}\nbreak; done >{0}",
        "{{ {{ {1}\n}} >{0} & wait; }}",
    ),
    *(
        "tool a # ; tool ' \\\n{1}",
        "# tool a\n{1}",
        "command tool a",
        "{1} && {2}",
        "{1} ||\n{2}",
        "{1}; {2}",
    ),
]
_TRAPS = [
    *("exec >{0}; {1}", "eval 'exec >{0}'; {1}", "tool() {{ echo own; }}; {1}", "f() {{ {1}\n}}; f >{0}"),
    *("case a in a) {1}\n;; esac >{0}", "a=(\ntool a\n); echo ${{a[@]}} >{0}", "[[ a &&\ntool ]]; {1}"),
    *("e=exec; $e >{0}; {1}", "shopt -s expand_aliases; alias tool=echo\n{1}", "((\ntool + 1)); {1}"),
]
_FRAGMENTS = [
    *"\n\n\\\\''\"\"`$(){}[]<>|&;#!= \t2-",
    "\\\n",
    "$(",
    "${",
    "<<",
    "END",
    "\nEND\n",
    " tool a ",
    "done",
    "fi",
]


def generate(generator):
    files = (f"f{number}" for number in itertools.count())

    def command(depth):
        roll = generator.random()
        if depth and roll < 0.65:
            form = generator.choice(_TRAPS if roll < 0.04 else _FORMS)
            return form.format(next(files), command(depth - 1), command(depth - 1))
        if roll > 0.9:
            return generator.choice(_HEREDOCS).format(next(files))
        words = ["tool", *generator.choices(_ARGUMENTS, k=generator.randrange(3))]
        if generator.random() < 0.2:
            words.insert(0, generator.choice(["V=1", "V='a tool'", 'V="$v" W=']))
        if generator.random() < 0.3:
            words.insert(
                generator.choice([0, len(words)]), generator.choice(_REDIRECTIONS).format(next(files))
            )
        return " ".join(words)

    return generator.choice(["\n", "; ", " && "]).join(command(2) for _ in range(generator.randint(1, 3)))


def damage(generator, line):
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(line) + 1)
        line = line[:at] + generator.choice([*_FRAGMENTS, "", "", ""]) + line[at + generator.randrange(2) :]
    return line


class _ToolAsMake(Gate):
    def decide(self, stages, agent, folder):
        renamed = [["make" if word == "tool" else word for word in stage] for stage in stages]
        return super().decide(renamed, agent, folder)


class Comparison:
    """The prefix adds a mark to the output, so any that reaches a file, a pipe or a variable shows."""

    def __init__(self, box):
        self._box = box
        box.program("tool", 'printf "[%s]" "$V" "$@"; echo; echo warning >&2; [ "$1" != fail ]')
        box.program("prefix", f'printf "{MARK}"; [ "$1" = -- ] || shift 2; shift; exec "$@"')

    def rewritten(self, line):
        return rewritten(plan(line, "", _ToolAsMake(cases.builtin_policy()), route=REWRITE), ["prefix"])

    def outcome(self, line):
        """The status, the reader's lines without marks, and every file written."""
        box = self._box
        shutil.rmtree(box.project)
        box.project.mkdir()
        shell = box.start("bash", "-c", line, start_new_session=True, text=True, errors="replace")
        try:
            printed, _errors = shell.communicate(timeout=10)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        files = {path.name: path.read_bytes() for path in box.project.iterdir()}
        return shell.returncode, printed.replace(MARK, ""), files

    def differs(self, line):
        changed = self.rewritten(line)
        return changed != line and (
            self.rewritten(changed) != changed or self.outcome(changed) != self.outcome(line)
        )


def _fuzz(seed, count):
    generator, rewritten = random.Random(seed), 0
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(Sandbox(folder))
        for _ in range(count):
            line = damage(generator, generate(generator))
            rewritten += comparison.rewritten(line) != line
            try:
                # Damage can make two commands race, so a difference has to show every time.
                if all(comparison.differs(line) for _ in range(4)):
                    print("differs:", repr(comparison.rewritten(line)), flush=True)
            except Exception as error:
                print(f"{type(error).__name__}:", repr(line), flush=True)
    print(f"{count} lines, {rewritten} rewritten")


if __name__ == "__main__":
    _fuzz(*map(int, sys.argv[1:]))
