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
    from shrink.cli.main import main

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
