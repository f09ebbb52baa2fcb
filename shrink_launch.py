"""The `shrink` command. It sits outside the package so that a `shrink.py` on PYTHONPATH cannot shadow it.

Shell functions and hooks run this file as `python -IS shrink_launch.py`, which ignores PYTHON* variables
and the working directory from the start. Being compiled on each such run, it stays short.
"""

import sys


def main() -> None:
    if sys.flags.no_site:
        sys.path.append(__file__.rpartition("/")[0])
    elif not sys.flags.isolated:
        _leave_foreign_paths()
    try:
        from shrink.cli.main import load

        start = load()
    except Exception:
        _stand_aside(sys.argv[1:])
        raise
    start()


def _stand_aside(words: list[str]) -> None:
    """Half removed, as in the middle of an upgrade: the command must still run, and its output show."""
    import os
    import signal

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if words[:1] == ["hook"]:
        sys.exit()
    if words[:1] in (["run"], ["filter"]) and "--" in words:
        command = words[words.index("--") + 1 :] if words[0] == "run" else ["cat"]
        for name in [name for name in os.environ if name.startswith("SHRINK_OWN_VALUE_")]:
            os.environ.pop(name[17:], None)
            if value := os.environ.pop(name):
                os.environ[name[17:]] = value[1:]
        os.execvp(command[0], command)


def _leave_foreign_paths() -> None:
    import os  # built into the interpreter, so no path can shadow it

    given = os.environ.get("PYTHONPATH")
    foreign = (
        {os.path.realpath(path) for path in given.split(":") if os.path.exists(path or ".")} if given else ()
    )
    own = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if not foreign or os.path.realpath(path) not in foreign] + [own]


if __name__ == "__main__":
    main()
