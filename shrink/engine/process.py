"""Starting the real command exactly as the shell would have, and ending as it ended."""

from __future__ import annotations

import errno
import os
import sys

from shrink import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")
_DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"


def become(argv: list[str]) -> NoReturn:
    """Replace this process with the command, or exit with the shell's 126 or 127."""
    import signal

    # Python ignores these two, and an ignored signal stays so across exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    _restore_locale()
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


def _execute(path: str, argv: list[str]) -> NoReturn:
    try:
        os.execv(path, argv)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        with open(path, "rb") as file:
            if b"\0" in file.readline(80):
                raise
    os.execv("/bin/sh", ["sh", path, *argv[1:]])  # shells run a text file with no `#!` as a script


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
        if not sys.flags.utf8_mode or os.environ.get("LC_ALL"):
            return  # the C locale turns UTF-8 mode on, so Python set nothing
        given = [] if os.environ.get("LANG", "C") in ("", "C", "POSIX") else [b"C"]
    if given:
        os.environb[b"LC_CTYPE"] = given[0]
    else:
        del os.environ["LC_CTYPE"]


def tie_to(parent: int) -> None:
    """Get SIGTERM when `parent` dies (Linux). After `cmd &`, `$!` is the function's subshell, not `cmd`."""
    import ctypes
    import signal

    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, int(signal.SIGTERM), 0, 0, 0)
    if os.getppid() != parent:
        os.kill(os.getpid(), signal.SIGTERM)


def end_like(code: int) -> NoReturn:
    """Exit with a child's code; a negative one is a signal, which the shell must see as a signal."""
    if code < 0:
        import resource
        import signal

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


def goes_to_reader(claim: str) -> bool:
    """Whether our streams are those that a shell claimed at its start, as "DEVICE:INODE,DEVICE:INODE"."""
    try:
        pairs = [part.split(":") for part in claim.split(",")]
        # BSD stat prints device numbers signed, and at 32 bits.
        claimed = [(int(device) & 0xFFFFFFFF, int(inode) % (1 << 64)) for device, inode in pairs]
    except ValueError:
        return False
    return identity(1) == claimed[0] and identity(2) in claimed
