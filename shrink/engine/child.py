"""The running command: its pipes, the signals meant for it, and its end."""

from __future__ import annotations

import os
import signal

from shrink.engine import process

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)


class Child:
    """Starts the command. If this raises, the command has not been started."""

    def __init__(self, argv: list[str]) -> None:
        shared = process.identity(1) == process.identity(2)  # one pipe then keeps the streams in order
        sinks = {"both": 1} if shared else {"stdout": 1, "stderr": 2}
        pipes = {name: os.pipe() for name in sinks}
        self.outputs = [(name, pipes[name][0], sink) for name, sink in sinks.items()]
        self.wake, wake_writer = os.pipe()  # readable after any signal, SIGCHLD included
        os.set_blocking(wake_writer, False)
        self.code: int | None = None
        self.signalled = False
        self._shares_group = True
        watched = {*_FORWARDED, signal.SIGCHLD}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, watched)  # until the handlers are in place
        on_child = signal.signal(signal.SIGCHLD, lambda *_: None)
        self.pid = -1
        try:
            self.pid = os.fork()
        finally:
            if self.pid <= 0:  # whichever process goes on to be the command gets the state that we were given
                signal.signal(signal.SIGCHLD, on_child)
                if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                    signal.signal(signal.SIGINT, signal.SIG_DFL)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if self.pid == 0:
            _become(argv, [writer for _, writer in pipes.values()])
        for _, writer in pipes.values():
            os.close(writer)
        self._listen(wake_writer)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {*watched, signal.SIGVTALRM})

    def _listen(self, wake_writer: int) -> None:
        signal.set_wakeup_fd(wake_writer, warn_on_full_buffer=False)
        for number in _FORWARDED:
            signal.signal(number, self._forward)
        if os.getpgrp() != os.getpid():
            # A signal to the whole group would reach the command twice, and a second interrupt often means
            # "skip the clean-up". Outside the group, we get only what was sent to us alone.
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            try:
                os.setpgid(0, 0)
            except OSError:
                return
            self._shares_group = False

    def _forward(self, number: int, _frame: object) -> None:
        self.signalled = True
        if self.code is not None:
            process.end_like(-number)  # only printing is left, and the reader may be stuck
        if not (number in _FROM_KEYBOARD and self._shares_group and _in_foreground()):
            try:
                os.kill(self.pid, number)
            except OSError:
                pass

    def poll(self, wait: bool = False) -> int | None:
        """The exit code, negative for a signal, or None while the command runs."""
        if self.code is None:
            pid, status = os.waitpid(self.pid, 0 if wait else os.WNOHANG)
            if pid:
                self.code = os.waitstatus_to_exitcode(status)
        return self.code


def _become(argv: list[str], writers: list[int]) -> None:
    try:
        os.dup2(writers[0], 1)
        os.dup2(writers[-1], 2)
        process.become(argv)
    finally:
        os._exit(126)  # a forked copy must never return into shrink


def _in_foreground() -> bool:
    for descriptor in (0, 1, 2):
        try:
            return os.tcgetpgrp(descriptor) == os.getpgrp()
        except OSError:
            continue
    return False


def hand_to_cat(source: int, sink: int) -> None:
    """Keep a pipe flowing after we exit, so that a daemon which still writes to it lives on."""
    if os.fork():
        return
    try:
        os.setsid()
        os.dup2(source, 0)
        os.dup2(sink, 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.closerange(3, 1024)
        os.chdir("/")
        process.become([process.cat()])
    finally:
        os._exit(1)
