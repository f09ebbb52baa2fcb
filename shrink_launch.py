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
        from shrink.cli.main import main
    except ImportError:
        # Half removed, as in the middle of an upgrade: the command must still run.
        if sys.argv[1:2] != ["run"] or "--" not in sys.argv:
            raise
        import os
        import signal

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        command = sys.argv[sys.argv.index("--") + 1 :]
        os.execvp(command[0], command)
    main()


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
