"""Whose report this is, and running a verb as each person on this machine."""

import hmac
import json
import os
import pwd
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path

import shrink
from shrink.policy.merging.overrides import user_name
from shrink.reports.figures import Table, stamp
from shrink.shells.functions import launcher

_FIRST_ID = 501 if sys.platform == "darwin" else 1000
_HOMES = ("/home/*", "/Users/*")
_PATH = "/usr/local/bin:/usr/bin:/bin"
_SECONDS = 120
_AT_ONCE = 4


def identity() -> dict[str, str]:
    return {
        "host": os.uname().nodename,
        "machine_id": _machine_id(),
        "user": user_name(os.geteuid()),
        "time": stamp(time.time()),
        "shrink": shrink.__version__,
    }


@cache
def _machine_id() -> str:
    """A keyed hash, since the system's own id is meant to stay on the machine. A container may have none."""
    own = b""
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "darwin":
            listing = subprocess.check_output(
                ["/usr/sbin/ioreg", "-rd1", "-cIOPlatformExpertDevice"], timeout=10
            )
            own = b"".join(re.findall(rb'"IOPlatformUUID" = "(.+)"', listing))
        else:
            own = Path("/etc/machine-id").read_bytes().strip()
    return hmac.digest(own or os.fsencode(os.uname().nodename), b"shrink", "sha256").hex()[:32]


def people() -> list[str]:
    """Accounts that can log in. A directory may refuse to list its own, but their home folders show them."""
    return list(
        {
            account.pw_name: None
            for account in (*pwd.getpwall(), *_owners_of_homes())
            if account.pw_uid >= _FIRST_ID
            and not account.pw_shell.endswith(("nologin", "false"))
            and os.path.isdir(account.pw_dir)
        }
    )


def _owners_of_homes() -> Iterator[pwd.struct_passwd]:
    for home in sorted(path for pattern in _HOMES for path in glob(pattern)):
        with suppress(OSError, KeyError):
            yield pwd.getpwuid(os.stat(home).st_uid)


def reports(names: Sequence[str], arguments: list[str], key: str) -> list[Table]:
    """What a verb prints as each account. One that has no `key` is replaced by a report with an `error`."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(lambda name: _report(name, arguments, key), names))


def _report(name: str, arguments: list[str], key: str) -> Table:
    """Root says whose report it is, so that an account cannot speak for another."""
    who = {**identity(), "user": name}
    try:
        done = _run(pwd.getpwnam(name), [*launcher(), *arguments, "--json"])
        with suppress(ValueError, RecursionError):
            if isinstance(report := json.loads(done.stdout), dict) and key in report:
                return report | who
        error = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it printed no report"
    except KeyError:
        error = "there is no such account"
    except subprocess.TimeoutExpired:
        error = f"it gave no answer in {_SECONDS} s"
    except (OSError, ValueError) as problem:
        error = f"it could not run as this user: {problem}"
    return {"version": 1, **who, "error": error}


def _run(account: pwd.struct_passwd, argv: list[str]) -> subprocess.CompletedProcess[bytes]:
    """Root never reads a user's files itself. The session is new, to keep root's terminal out of reach."""
    name, home = account.pw_name, account.pw_dir
    return subprocess.run(
        argv,
        user=account.pw_uid,
        group=account.pw_gid,
        extra_groups=os.getgrouplist(name, account.pw_gid),
        env={
            "HOME": home,
            "USER": name,
            "LOGNAME": name,
            "SHELL": account.pw_shell,
            "PATH": f"{home}/.local/bin:{_PATH}",
        },
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_SECONDS,
        start_new_session=True,
    )
