"""Every host, by name."""

from __future__ import annotations

from shrink.hosts import bash, claude, codex, copilot, cursor, fish, gemini, opencode, pi, vibe, vscode, zsh
from shrink.hosts.base import Host

_ALL: list[Host] = [bash, zsh, fish, claude, codex, gemini, opencode, vibe, copilot, pi, cursor, vscode]
HOSTS = {host.NAME: host for host in _ALL}
