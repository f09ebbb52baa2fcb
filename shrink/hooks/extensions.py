"""The files that run inside an agent, with this installation's paths filled in."""

from __future__ import annotations

import json
import os

_FILES = {"opencode": "opencode.js", "pi": "shrink.ts"}


def render(agent: str, command: list[str], env_file: str | None = None) -> str:
    """`command` starts shrink. `env_file` is the value for BASH_ENV, which only OpenCode's plugin sets."""
    with open(os.path.join(os.path.dirname(__file__), _FILES[agent]), encoding="utf-8") as file:
        source = file.read()
    source = source.replace('const BASH_ENV = "";', f"const BASH_ENV = {json.dumps(env_file or '')};", 1)
    return source.replace('const SHRINK = ["shrink"];', f"const SHRINK = {json.dumps(command)};", 1)
