"""Starting the real command exactly as the shell would have, and ending as it ended."""

from __future__ import annotations

import errno
import os
import sys

from shrink import log
from shrink.engine.fast_imports import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")
_SHELLS = (b"bash", b"zsh", b"sh", b"dash")
_SIGIGNORE = 30  # its place in /proc/PID/stat, counted from the field after the name
_MOST_WAITS = 500
_DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"
_OWN = "SHRINK_OWN_VALUE_"


class Caller:
    """What a shell function says of its shell, which would have started the command and reported on it."""

    shell = ""
    place = ""  # how bash would begin a message, as in "bash: line 3"
    pid = status = 0  # the command's, once it has ended


def become(argv: list[str], ignored: int | None = None) -> NoReturn:
    """Replace this process with the command, or exit with the shell's 126 or 127.

    A forked copy has another parent, so it is told what `ignored_by_shell` said.
    """

    # Python ignores these two, and an ignored signal stays so across exec.
    ignored = ignored_by_shell() if ignored is None else ignored
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        if not ignored >> (number - 1) & 1:
            signal.signal(number, signal.SIG_DFL)
    _restore_locale()
    _restore_own_variables()
    path = find_program(argv[0])
    if path is None:
        log.tell(f"{argv[0]}: command not found")
        os._exit(127)
    if os.environ.get("_") in (sys.executable, sys.argv[0]):
        os.environ["_"] = path  # the shell sets it to the program that it starts
    try:
        _execute(path, argv)
    except OSError as error:
        log.tell(f"{argv[0]}: {'Is a directory' if os.path.isdir(path) else error.strerror}")
        os._exit(127 if error.errno == errno.ENOENT else 126)


def ignored_by_shell() -> int:
    """The mask of signals that the parent shell ignores, as after `trap '' PIPE`. Linux only.

    Python overwrites what it inherited for two of them. Other parents, such as Node and fish, ignore
    SIGPIPE for themselves and restore it for their children.
    """
    name, fields = _parent()
    return int(fields.split()[_SIGIGNORE]) if name in _SHELLS else 0


def may_be_followed() -> bool:
    """Whether a shell may be waiting to run more. For a line's last command, it usually becomes that one."""
    return _parent()[0] in (*_SHELLS, b"fish", b"")


def _parent() -> tuple[bytes, bytes]:
    """The parent's name, and the later fields of its status. Both are empty without /proc."""
    try:
        with open(f"/proc/{os.getppid()}/stat", "rb", buffering=0) as file:
            name, _, fields = file.read(2048).partition(b"(")[2].rpartition(b") ")
    except OSError:
        return b"", b""
    return name, fields


def _restore_own_variables() -> None:
    """Give the command its HOME and the like, which `__shrink_set_apart` kept from this process."""
    for name in [name for name in os.environ if name.startswith(_OWN)]:
        if value := os.environ.pop(name):
            os.environ[name.removeprefix(_OWN)] = value[1:]
        else:
            os.environ.pop(name.removeprefix(_OWN), None)


def _execute(path: str, argv: list[str]) -> NoReturn:
    try:
        os.execv(path, argv)
    except OSError:
        if not (os.path.isfile(path) and os.access(path, os.X_OK)):
            raise
    # Each shell has its own way with a script that has no `#!`, and its own words for a bad interpreter.
    parent = _parent()[0]
    name = Caller.shell or (parent.decode() if parent in _SHELLS else "bash")
    shell = find_program(name) or (f"/bin/{name}" if os.path.exists(f"/bin/{name}") else "/bin/sh")
    if shell.endswith("fish"):
        os.execv(shell, [name, "--no-config", "-c", "command $argv", "--", path, *argv[1:]])
    title, _, line = Caller.place.rpartition(": line ")
    text = "\n" * (int(line) - 1 if line.isdigit() else 0) + '"$@"'
    os.execv(shell, [name, "-fc" if name == "zsh" else "-c", text, title or name, path, *argv[1:]])


def find_program(name: str) -> str | None:
    """The first executable of that name on the PATH; failing that, the first file, which will give 126."""
    if "/" in name:
        return name
    paths = [f"{folder or '.'}/{name}" for folder in os.environ.get("PATH", _DEFAULT_PATH).split(":")]
    unusable = None
    for path in filter(os.path.isfile, paths):
        if os.access(path, os.X_OK):
            return path
        unusable = unusable or path
    return unusable


def cat() -> str:
    return "/bin/cat" if os.path.exists("/bin/cat") else "cat"


def _restore_locale() -> None:
    """Undo the LC_CTYPE that Python sets when it starts under the C locale."""
    if os.environ.get("LC_CTYPE") not in _COERCED_LOCALES:
        return
    try:
        with open("/proc/self/environ", "rb") as file:
            given = [entry[9:] for entry in file.read().split(b"\0") if entry.startswith(b"LC_CTYPE=")]
    except OSError:
        if os.environ.get("LC_ALL") or not _coerced_locale():
            return
        given = [] if os.environ.get("LANG", "C") in ("", "C", "POSIX") else [b"C"]
    if given:
        os.environb[b"LC_CTYPE"] = given[0]
    else:
        del os.environ["LC_CTYPE"]


def _coerced_locale() -> bool:
    if sys.version_info < (3, 15):
        return bool(sys.flags.utf8_mode)  # until then, only the C locale turns that mode on
    try:
        import ctypes
    except ImportError:
        return False
    coerced = ctypes.c_int()
    ctypes.pythonapi.PyConfig_GetInt(b"coerce_c_locale", ctypes.byref(coerced))
    return bool(coerced.value)


def tie_to(parent: int) -> None:
    """Get SIGTERM when `parent` dies (Linux). After `cmd &`, `$!` is the function's subshell, not `cmd`."""
    import ctypes

    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, int(signal.SIGTERM), 0, 0, 0)
    if os.getppid() != parent:
        os.kill(os.getpid(), signal.SIGTERM)


def wait_until_read() -> None:
    """Give the reader of a socket a moment, since a held result is all written just before the exit."""
    import fcntl
    import termios
    import time

    for _ in range(_MOST_WAITS):
        try:
            if not any(any(fcntl.ioctl(each, termios.TIOCOUTQ, bytes(4))) for each in (1, 2)):
                return
        except OSError:
            return
        time.sleep(0.001)


def report_crash(code: int, argv: list[str]) -> int:
    """Say what bash would of a command that a signal ended, and return the code to end with.

    bash's own report would show shrink's arguments, and would follow the command's redirections.
    """
    if code >= 0 or not Caller.place or -code in (signal.SIGINT, signal.SIGPIPE, signal.SIGTERM):
        return code
    import shlex

    core = "(core dumped) " if os.WCOREDUMP(Caller.status) else ""
    report = f"{Caller.place}: {Caller.pid:5} {signal.strsignal(-code):<24}{core}{shlex.join(argv)}\n"
    try:
        os.write(1 if is_discarded(2) else 2, os.fsencode(report))
    except OSError:
        pass
    return shell_status(code)


def end_like(code: int) -> NoReturn:
    """Exit with a child's code; a negative one is a signal, which the shell must see as a signal."""
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # the child's core dump is the one that matters
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
    os._exit(shell_status(code))


def shell_status(code: int) -> int:
    return 128 - code if code < 0 else code


def identity(descriptor: int) -> tuple[int, int] | None:
    """Which open file this is, or None if it is closed."""
    try:
        found = os.fstat(descriptor)
    except OSError:
        return None
    return found.st_dev & 0xFFFFFFFF, found.st_ino


def is_discarded(descriptor: int) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(os.devnull))
    except OSError:
        return False


def goes_to_reader(claim: str) -> bool:
    """Whether our streams are those that a shell claimed at its start, as "DEVICE:INODE,DEVICE:INODE"."""
    try:
        pairs = [part.split(":") for part in claim.split(",")]
        # BSD stat prints device numbers signed, and at 32 bits.
        claimed = [(int(device) & 0xFFFFFFFF, int(inode) % (1 << 64)) for device, inode in pairs]
    except ValueError:
        return False
    return identity(1) == claimed[0] and (identity(2) in claimed or is_discarded(2))
