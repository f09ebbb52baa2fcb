"""`shrink run`: run a command and filter its output."""

from __future__ import annotations

import os

from shrink import log
from shrink.cli import hot
from shrink.engine import process
from shrink.engine.proxy import run

_FROM_FUNCTIONS = (
    "--line",  # what the agent typed
    "--place",  # "last" for a call that ends that line
    "--reader",  # the streams that the shell claimed
    "--tied",  # a subshell to die with
    "--shell",  # with --at, the `process.Caller`
    "--at",
)
OPTIONS = ("--level", "--filter", "--host", "--after", *_FROM_FUNCTIONS)


def main(arguments: list[str]) -> int:
    try:
        options, argv = hot.parse(arguments, OPTIONS)
        process.Caller.shell, process.Caller.place = options.get("--shell", ""), options.get("--at", "")
        _tie(options.get("--tied"))
        wrapped = hot.wrapping(options, argv, os.isatty(0) or os.isatty(1))
    except hot.Misuse as error:
        return hot.misuse("run", error)
    except KeyboardInterrupt:
        process.end_like(-2)
    if not wrapped:
        process.become(argv)
    wrapped[1].followed = options.get("--place") != "last" and process.may_be_followed()
    code = run(*wrapped, argv, options.get("--host", ""), hot.memory_for)
    process.end_like(process.report_crash(code, argv))


def _tie(parent: str | None) -> None:
    try:
        if parent:
            process.tie_to(int(parent))
    except Exception as error:
        log.debug("tie_failed", error=repr(error))
