"""pre-commit: hooks with the same result share a line, and what a hook printed goes to its own filter."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.blocks import Block, Filtered, blocks_of, under
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split
from shrink.filters.tools.javascript import eslint
from shrink.filters.tools.other import shellcheck
from shrink.filters.tools.python import flake8, mypy, pylint, ruff

SIGNATURE = r"^[^\n]{1,200}\.{4}(?:Passed|Failed|\(no files to check\)Skipped)$"
_RESULTS = ("Passed", "Failed", "(no files to check)Skipped", "Skipped")
_DOTTED_RESULTS = tuple("." + result for result in _RESULTS)
_NOISE = Noise(
    r"\[INFO\] (?:Initializing|Installing) environment for \S+",
    r"\[INFO\] Once installed this environment will be reused\.",
    r"\[INFO\] This may take a few minutes\.\.\.",
)
COMMAND = "pre-commit run"


def reduce(text: str, job: Job) -> Filtered:
    blocks: list[Block] = []
    for result, run in groupby(split(_NOISE.drop(text)), _result):
        if not result:
            output = blocks_of(_hook_output(join(list(run)), job))
            blocks += under(blocks.pop(), output) if blocks else output
            continue
        names = [line.removesuffix(result).rstrip(".") for line in run]
        blocks += [
            Block([f"{each}...{result}"], gist=each + "..." + result)
            for each in (names if result == "Failed" else [", ".join(names)])
        ]
    return blocks


def _result(line: str) -> str:
    if not line.endswith(_DOTTED_RESULTS) or ".." not in line:
        return ""
    return next(result for result in _RESULTS if line.endswith(result))


def _hook_output(text: str, job: Job) -> Filtered:
    if "\nAll changes made by hooks:\n" in "\n" + text:  # a patch follows
        return text
    for tool in (ruff, mypy, flake8, pylint, eslint, shellcheck):
        if re.search(tool.SIGNATURE, text, re.MULTILINE):
            reduced: Filtered = tool.reduce(text, job)
            return reduced
    return text
