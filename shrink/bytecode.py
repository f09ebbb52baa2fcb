"""Compiling the package ahead of use. uv writes no bytecode, and an agent's sandbox may forbid it later."""

import os
import subprocess
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent


def ensure() -> None:
    tag = sys.implementation.cache_tag
    compiled = (path.parent / "__pycache__" / f"{path.stem}.{tag}.pyc" for path in _PACKAGE.rglob("*.py"))
    if os.access(_PACKAGE, os.W_OK) and not all(map(Path.exists, compiled)):
        # Started as the hot path is, so that no PYTHON* variable sends the result elsewhere.
        command = [sys.executable, "-IS", "-m", "compileall", "-qq", str(_PACKAGE)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
