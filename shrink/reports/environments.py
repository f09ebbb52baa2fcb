"""The variables that this user's agents really run with, asked of the user's shell and each agent's settings.

A scheduled job has none of them, and they can switch shrink off or move everything that it stores.
"""

import json
import os
import pwd
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from io import StringIO
from pathlib import Path
from typing import TypeVar

from dotenv import dotenv_values

from shrink.edits.base import dig
from shrink.engine.snapshot import working_folder
from shrink.hostkit import bash_env, places
from shrink.hostkit.survey import Survey
from shrink.setup import status
from shrink.setup.hosts import HOSTS
from shrink.shells import SHELLS
from shrink.store import folders

T = TypeVar("T")

SECONDS = 15
_ASKING = "SHRINK_ASKING"  # a start-up file that runs shrink must not start the shell again
_CLAIM = "SHRINK_READER"  # the functions set it when they load
_PRINT = 'import json,os;print("<shrink>"+json.dumps(dict(os.environ))+"</shrink>")'
_ANSWER = re.compile(rb"<shrink>(\{.*\})</shrink>")
_MOST_BYTES = 4 << 20


@dataclass(frozen=True)
class Environment:
    variables: dict[str, str]
    sources: dict[str, str] = field(default_factory=dict)  # where each was set, unless by the caller
    problem: str = ""  # why the variables may be incomplete

    def becomes(self, variables: Mapping[str, str], source: str) -> "Environment":
        changed = {name: source for name in variables if variables[name] != self.variables.get(name)}
        return Environment(dict(variables), self.sources | changed, self.problem)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Everything in shrink reads `os.environ`, so inside this it answers as it would for an agent."""
        before = dict(os.environ)
        try:
            _become(self.variables)
            yield
        finally:
            _become(before)


def _become(variables: Mapping[str, str]) -> None:
    os.environ.clear()
    for name, value in variables.items():
        with suppress(ValueError, OSError):  # a settings file can hold what no environment can
            os.environ[name] = value


class Environments:
    """`login` is that of a new terminal, and `hosts` has that of each agent and shell that is set up."""

    def __init__(self) -> None:
        self.caller = Environment(dict(os.environ))
        self.login = _at_login(self.caller)
        with self.login.entered():
            self.installed = status.installed()
            self.hosts = {
                name: _of_host(name, self.login) for name in {each.host: 0 for each in self.installed}
            }

    def collect(self, find: Callable[[], Iterable[T]]) -> list[T]:
        """What `find` gives wherever shrink's folders may be, without repeats."""
        found: dict[tuple[str, ...], list[T]] = {}
        for environment in (self.login, self.caller, *self.hosts.values()):
            with environment.entered():
                where = tuple(top for kind in ("STATE", "CACHE", "DATA") for top in folders.candidates(kind))
                if where not in found:
                    found[where] = list(find())
        return list(dict.fromkeys(each for group in found.values() for each in group))

    def state_folders(self) -> list[str]:
        return self.collect(lambda: folders.existing("STATE"))


def _at_login(caller: Environment) -> Environment:
    """As on a desktop: the system's variables, then a login shell's, then those of a terminal's shell."""
    home = caller.variables.get("HOME", "")
    if _ASKING in caller.variables or not os.path.isdir(home):
        return caller
    if os.stat(home).st_uid not in (0, os.geteuid()):  # as under sudo, where they would run as root
        return replace(caller, problem="HOME is another user's, so its start-up files were not run")
    found, survey, etc = caller, Survey(Path("/")), places.SYSTEM_ROOT / "etc"
    drop_ins = (Path(home, ".config/environment.d"), etc / "environment.d")
    for path in (
        *(path for top in drop_ins for path in survey.files(top, ".conf")[::-1]),
        etc / "environment",
    ):
        found = _with_file(found, survey, path, ())
    shell = caller.variables.get("SHELL") or _login_shell()
    found = _after(found, shell, f"-{os.path.basename(shell)}", "-i")
    # /etc/profile may start the PATH afresh, which it does not do to a caller who has logged in already.
    kept = os.get_exec_path(found.variables)
    lost = [folder for folder in os.get_exec_path(caller.variables) if folder not in kept]
    found = replace(found, variables={**found.variables, "PATH": os.pathsep.join([*lost, *kept])})
    return _after(found, shell, shell, "-i")


def _login_shell() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_shell or "/bin/sh"
    except KeyError:
        return "/bin/sh"


def _of_host(name: str, login: Environment) -> Environment:
    if name in SHELLS:
        return _of_shell(name, login)
    found, survey = login, Survey(places.project_root(Path(working_folder() or "/")))
    for path, keys in getattr(HOSTS[name], "variable_files", lambda _: ())(survey):
        found = _with_file(found, survey, path, keys)
    if bash_env.foreign(found.variables.get(bash_env.NAME)) and (bash := shutil.which("bash")):
        return _after(found, bash, bash)
    return found


def _of_shell(name: str, login: Environment) -> Environment:
    """Started as an agent starts it, so that it also shows whether shrink's line is ever reached."""
    shell = shutil.which(name)
    if not shell or _ASKING in login.variables:
        return login
    unclaimed = {key: value for key, value in login.variables.items() if key != _CLAIM}
    found = _after(replace(login, variables={**unclaimed, "SHRINK_AGENT": "audit"}), shell, shell, "-i")
    if found.problem or _CLAIM in found.variables:
        return found
    return replace(found, problem=f"{name} starts without loading shrink's functions")


def _with_file(base: Environment, survey: Survey, path: Path, keys: tuple[str, ...]) -> Environment:
    """The table at `keys` overrides what is there. With no keys, it is a `.env` file, which does not."""
    table = dig(survey.table(path), *keys) if keys else _assignments(survey.text(path))
    given = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in (table if isinstance(table, dict) else {}).items()
        if value is not None
    }
    return base.becomes(base.variables | given if keys else given | base.variables, str(path))


def _assignments(text: str) -> Mapping[str, str | None]:
    return dotenv_values(stream=StringIO(text))


def _after(base: Environment, shell: str, *argv: str) -> Environment:
    """The variables once a shell has read its start-up files. A name that starts with `-` means a login."""
    if base.problem or _ASKING in base.variables:
        return base
    name = os.path.basename(shell)
    try:
        variables = _ask(shell, argv, {**base.variables, _ASKING: "1"})
    except TimeoutError:
        return replace(base, problem=f"{name} gave no answer in {SECONDS} s, so its variables are unknown")
    except (OSError, ValueError, EOFError):
        return replace(base, problem=f"{name} ended before it gave an answer, so its variables are unknown")
    variables.pop(_ASKING, None)
    return base.becomes(variables, f"{name}'s start-up files")


def _ask(shell: str, argv: tuple[str, ...], variables: dict[str, str]) -> dict[str, str]:
    """Through a pipe, since variables hold secrets. A session of its own keeps the shell off a terminal."""
    command = shlex.join([sys.executable, "-ISc", _PRINT])
    with subprocess.Popen(
        [*argv, "-c", command],
        executable=shell,
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as process:
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError), process.stdin:  # for a start-up file that ends in `exec zsh`
                process.stdin.write(os.fsencode(f"{command}\n"))
            return _answer(process.stdout.fileno())
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGHUP)  # as when a terminal is closed
            try:
                process.wait(1)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)


def _answer(pipe: int) -> dict[str, str]:
    """Start-up files may print anything, and may leave a daemon that holds the pipe open."""
    printed, deadline = b"", time.monotonic() + SECONDS
    while not (found := _ANSWER.search(printed)):
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([pipe], [], [], left)[0]:
            raise TimeoutError
        if not (more := os.read(pipe, 1 << 16)):
            raise EOFError
        printed = printed[-_MOST_BYTES:] + more
    return dict(json.loads(found[1]))
