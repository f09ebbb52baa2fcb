"""Building shrink, and installing it outside the checkout as a user would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.sandbox import REPO

UV = Path(sys.executable).with_name("uv")
# Installers need the way to their package index, and nothing else of the real environment.
_INDEX_SETTINGS = ("PIP_", "UV_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "REQUESTS_CA")


def installer(box, *argv, **env):
    settings = {name: value for name, value in os.environ.items() if name.upper().startswith(_INDEX_SETTINGS)}
    tools = {"UV_PYTHON": os.path.realpath(sys.executable), "UV_CACHE_DIR": str(REPO / ".tools/uv-cache")}
    done = box.run(*argv, env={**settings, **tools, **env}, stderr=subprocess.STDOUT, timeout=280)
    assert done.returncode == 0, done.stdout


def source_copy(box):
    """A git repository of the files that make up the package, as they are now."""
    source = box.root / "source"
    for name in ("shrink", "policies", "shells"):
        shutil.copytree(REPO / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "shrink_launch.py"):
        shutil.copy(REPO / name, source)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Package"]):
        box.run("git", *step, cwd=source, check=True)
    return source


def build_wheel(box):
    installer(box, UV, "build", "--out-dir", box.root / "dist", source_copy(box))
    (wheel,) = (box.root / "dist").glob("*.whl")
    return wheel


def install(box, tool, package, folder):
    """Install with "uv", "pipx" or "pip" into `folder`, and make that the sandbox's `shrink`."""
    (box.bin / "shrink").unlink()
    if tool == "uv":
        installer(box, UV, "tool", "install", package, UV_TOOL_DIR=str(folder), UV_TOOL_BIN_DIR=str(box.bin))
    elif tool == "pipx":
        places = {"PIPX_HOME": str(folder), "PIPX_BIN_DIR": str(box.bin)}
        installer(box, sys.executable, "-m", "pipx", "install", package, **places)
    else:
        installer(box, sys.executable, "-m", "venv", folder)
        installer(box, folder / "bin/python", "-m", "pip", "install", package)
        (box.bin / "shrink").symlink_to(folder / "bin/shrink")
