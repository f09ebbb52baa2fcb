"""A limit on processor time, so that no pattern can hang a command."""

from __future__ import annotations

from shrink.engine.fast_imports import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Value = TypeVar("Value")

_MEGABYTE = 1 << 20


class Overrun(BaseException):
    """Not an Exception, so that no filter can catch it by accident."""


def within(seconds: float, size: int, work: Callable[[], Value]) -> Value:
    """Run `work` on `size` bytes, with that many seconds for each megabyte. A busy machine uses none up."""

    def overrun(*_: object) -> None:
        raise Overrun

    signal.signal(signal.SIGVTALRM, overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds * max(1, size / _MEGABYTE))
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
