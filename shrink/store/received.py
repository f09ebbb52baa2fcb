"""How much of a command's output an agent passes on to its model, at the agent's default settings."""

from __future__ import annotations

# For each host: the most bytes that it passes on whole, and about what it passes on of anything longer.
_LIMITS = {
    "claude": (30_000, 2_250),
    "codex": (40_000, 40_000),
    "copilot": (20_480, 900),
    "gemini": (40_000, 40_000),
    "opencode": (51_200, 51_200),
    "pi": (51_200, 51_200),
    "vibe": (16_000, 9_000),
}
_CLAUDE_FAILURE = (10_000, 10_000)
_UNKNOWN_HOST = (30_000, 30_000)
LARGEST = max(limit for limit, _ in _LIMITS.values())


def received(host: str, size: int, status: int | None) -> int:
    limit, kept = _CLAUDE_FAILURE if host == "claude" and status else _LIMITS.get(host, _UNKNOWN_HOST)
    return size if size <= limit else kept
