"""Seeded lines run in real shells with and without shrink. Only the noise that the reader sees may differ."""

import random
import shutil

import pytest

from tests.engine import awkward_lines
from tests.shells.harness import SHELLS, Machine
from tests.stress import fish_lines

NOISE = "noise that is worth dropping\n"
POLICY = """
rules.tool = { commands = "tool", filter = "tool" }
filters.tool.drop = "^noise that is worth dropping$"
"""
LINES_PER_SEED = 90


class Pair:
    def __init__(self, root, shell):
        self.plain, self.wrapped = (Machine(root / name, shell) for name in ("plain", "wrapped"))
        for machine in (self.plain, self.wrapped):
            prints = f'printf "[%s]" "$V" "$@"; printf "\\n{NOISE}"; echo warning >&2'
            machine.program("tool", f'{prints}; [ "$1" != fail ]')
        self.wrapped.policy(POLICY)
        self.wrapped.hook_start_up()

    def differs(self, line, persistent=False):
        return _outcome(self.plain, line, persistent) != _outcome(self.wrapped, line, persistent)


def _outcome(machine, line, persistent):
    shutil.rmtree(machine.project)
    machine.project.mkdir()
    if persistent:
        done = machine.run(machine.shell, input=f"{line}\n")
    else:
        done = machine.run(machine.shell, "-c", line)
    files = {path.name: _by_stream(path.read_bytes()) for path in machine.project.iterdir()}
    seen = _by_stream(done.stdout.replace(NOISE, "").encode())
    return done.returncode, seen, done.stderr.count("warning\n"), files


def _by_stream(output):
    # For `2>&1 >f | cat` zsh copies stdout in a process of its own, so stderr lands anywhere in it.
    return output.replace(b"warning\n", b""), output.count(b"warning\n")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shell", SHELLS)
def test_files_values_and_statuses_are_the_same(tmp_path, shell, seed):
    pair, generator = Pair(tmp_path, shell), random.Random(f"{shell}{seed}")
    generate = fish_lines.generate if shell == "fish" else awkward_lines.generate
    lines = [generate(generator) for _ in range(LINES_PER_SEED)]
    assert [line for line in lines if pair.differs(line, persistent=seed == 0 and shell != "fish")] == []
    assert len(pair.wrapped.history()) > LINES_PER_SEED / 3, "too few commands were shrunk to prove anything"


@pytest.mark.parametrize("line", ["tool a > f", "tool a | wc -c"])
def test_the_comparison_notices_a_wrong_shrink(tmp_path, line):
    pair = Pair(tmp_path, "bash")
    pair.wrapped.env["BASH_ENV"] = str(pair.wrapped.write("../careless", 'tool() { shrink run tool "$@"; }'))
    assert pair.differs(line)
