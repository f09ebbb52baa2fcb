"""`shrink filter`: filter stdin as a command's output."""

from __future__ import annotations

from shrink.cli import hot, run
from shrink.engine import process
from shrink.engine.proxy import filter_stdin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.decide import Decision
    from shrink.engine.snapshot import Snapshot


def main(arguments: list[str]) -> int:
    asks_why = "--why" in arguments[: arguments.index("--") if "--" in arguments else 1]
    if asks_why:
        arguments.remove("--why")
    try:
        options, argv = hot.parse(arguments, ("--exit", *run.OPTIONS))
        status = options.get("--exit")
        if status is not None and not (status.isascii() and status.isdigit()):
            raise hot.Misuse(f"--exit takes the command's exit status, such as 1, not {status!r}")
        wrapped = hot.wrapping(options, argv, terminal=False)
        if asks_why:
            return _say_why(wrapped, None if status is None else int(status), options.get("--host", ""))
        if not wrapped:
            process.become([process.cat()])
        wrapped[1].followed = "--host" in options and options.get("--place") != "last"  # from a function
        return filter_stdin(*wrapped, None if status is None else int(status), options.get("--host", ""))
    except hot.Misuse as error:
        return hot.misuse("filter", error)
    except KeyboardInterrupt:
        process.end_like(-2)


def _say_why(wrapped: tuple[Snapshot, Decision] | None, status: int | None, host: str) -> int:
    import sys

    from shrink.reports.removals import MOST_LINES, explained

    if not wrapped:
        raise hot.Misuse("this command's output is not filtered; `shrink explain COMMAND` says why")
    sample = sys.stdin.buffer.read()
    if sample.count(b"\n") > MOST_LINES:
        raise hot.Misuse(f"--why takes up to {MOST_LINES:,} lines; shorten the sample with `head` or `tail`")
    for line in explained(*wrapped, sample, status, host):
        sys.stdout.buffer.write(f"{line}\n".encode(errors="surrogateescape"))
    sys.stdout.flush()
    return 0
