"""The running command: its pipes, the signals meant for it, and its end."""

from __future__ import annotations

import os

from shrink.engine import process
from shrink.engine.fast_imports import signal

_FORWARDED = (
    signal.SIGINT,
    signal.SIGQUIT,
    signal.SIGTERM,
    signal.SIGHUP,
    signal.SIGUSR1,
    signal.SIGUSR2,
    signal.SIGALRM,
)
_ANSWER_SECONDS = 1


class Child:
    """Starts the command. If this raises, the command has not been started."""

    def __init__(self, argv: list[str]) -> None:
        sinks = _sinks()
        ignored = process.ignored_by_shell()
        pipes = {name: os.pipe() for name in sinks}
        self.outputs = [(name, pipes[name][0], sink) for name, sink in sinks.items()]
        self.wake, wake_writer = os.pipe()  # readable after any signal, SIGCHLD included
        os.set_blocking(wake_writer, False)
        self.code: int | None = None
        self.signalled = False
        self._witness: _Witness | None = None
        watched = {*_FORWARDED, signal.SIGCHLD}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, watched)  # until the handlers are in place
        on_child = signal.signal(signal.SIGCHLD, lambda *_: None)
        self.pid = -1
        try:
            self.pid = os.fork()  # posix_spawn is faster, but glibc's leaves two signals ignored in the child
        finally:
            if self.pid <= 0:  # whichever process goes on to be the command gets the state that we were given
                signal.signal(signal.SIGCHLD, on_child)
                if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                    signal.signal(signal.SIGINT, signal.SIG_DFL)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if self.pid == 0:
            writers = {sink: pipes[name][1] for name, sink in sinks.items()}
            _become(argv, {**writers, 2: writers[1]} if "both" in sinks else writers, ignored)
        for _, writer in pipes.values():
            os.close(writer)
        self._listen(wake_writer)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {*watched, signal.SIGVTALRM})

    def _listen(self, wake_writer: int) -> None:
        signal.set_wakeup_fd(wake_writer, warn_on_full_buffer=False)
        for number in _FORWARDED:
            signal.signal(number, self._forward)
        signal.signal(signal.SIGURG, self._note_shell_is_ending)
        # A signal to the whole group would reach the command twice, and a second interrupt often means
        # "skip the clean-up". Outside the group we get only what is sent to us, but a leader cannot leave.
        try:
            if os.getpgrp() == os.getpid():
                self._witness = _Witness()
            else:
                signal.signal(signal.SIGTTOU, signal.SIG_IGN)
                os.setpgid(0, 0)
        except OSError:
            pass

    def _note_shell_is_ending(self, _number: int, _frame: object) -> None:
        self.signalled = True  # `__shrink_linger` sends this, and waits for what is held

    def _forward(self, number: int, _frame: object) -> None:
        self.signalled = True
        if self.code is not None:
            process.end_like(-number)  # only printing is left, and the reader may be stuck
        if not (self._witness and self._witness.also_got(number)):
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
                process.Caller.pid, process.Caller.status = pid, status
                if self._witness:
                    self._witness.dismiss()
        return self.code


class _Witness:
    """A process in our group that nobody addresses, so a signal that it has was sent to the whole group.

    It inherits the blocked signals, and ends when we do.
    """

    def __init__(self) -> None:
        questions, self._ask = os.pipe()
        self._answers, answer = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            self._serve(questions, answer)
        os.close(questions)
        os.close(answer)

    @staticmethod
    def _serve(questions: int, answer: int) -> None:
        try:
            os.dup2(questions, 0)
            os.dup2(answer, 1)
            os.closerange(2, 1024)
            while asked := os.read(0, 1):
                got = asked[0] in signal.sigpending()
                if got:
                    signal.sigwait([asked[0]])
                os.write(1, bytes([got]))
        finally:
            os._exit(0)

    def also_got(self, number: int) -> bool:
        import select

        try:
            os.write(self._ask, bytes([number]))
            answered = select.select([self._answers], [], [], _ANSWER_SECONDS)[0]
            return bool(answered) and os.read(self._answers, 1) == b"\1"
        except OSError:
            return False

    def dismiss(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)


def _sinks() -> dict[str, int]:
    """The descriptor for each stream that is read. Nobody would have seen a discarded one."""
    if process.identity(1) == process.identity(2):
        return {"both": 1}  # one pipe keeps the streams in order
    return {"stdout": 1} if process.is_discarded(2) else {"stdout": 1, "stderr": 2}


def _become(argv: list[str], writers: dict[int, int], ignored: int) -> None:
    try:
        for descriptor, writer in writers.items():
            os.dup2(writer, descriptor)
        process.become(argv, ignored)
    finally:
        os._exit(126)  # a forked copy must never return into shrink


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
        process.become([process.cat()], ignored=0)
    finally:
        os._exit(1)
