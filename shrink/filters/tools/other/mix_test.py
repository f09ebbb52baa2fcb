"""Elixir's mix test and mix compile: warnings, failures and the counts."""

from __future__ import annotations

import re

from shrink.filters.formats import passes
from shrink.filters.job import Job
from shrink.filters.noise import Noise

SIGNATURE = r"^(?:Running ExUnit with seed: \d|Finished in [\d.]+ seconds \([\d.]+s (?:on load|async))"
_BUILD = r"(?:==> \w+\n)?Compiling \d+ files? \(\.\w+\)\nGenerated \w+ app\n|===> Compiling \w+\n"
_NOISE = Noise(r"\.{1,1000}(?=\n(?:\n  ? ?\d+\) |Finished in ))")
# With --trace, each test has a line with its time. If it failed, its report follows at once.
_TRACED = r"  \* (?:doc)?test [^\n]+ \([\d.]+ms\) \[L#\d+\]\n(?!\n  ? ?\d+\) )"
RUNS_TESTS = True


def reduce(text: str, job: Job) -> str:
    text = passes.cut(_NOISE.drop(text), _BUILD, r"^(?:Generated|===> Compiling) ", job, "compiled app")
    timed = r"ms\) \[L#\d+\]$"
    return (
        text
        if passes.are_few(len(re.findall(timed, text, re.M)), job)
        else passes.cut(text, _TRACED, timed, job)
    )
