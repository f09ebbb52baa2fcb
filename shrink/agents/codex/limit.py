"""How much of a result Codex passes on: the least of its setting, the call's own limit and the script's."""

from __future__ import annotations

from shrink import roster
from shrink.agents.codex.rollout import (
    ALLOWANCE,
    DEFAULT_TOKENS,
    FAULTS,
    POLL,
    RUN,
    TOKEN_BYTES,
    Call,
    Rollout,
)
from shrink.hostkit import own_settings

_OWN = "max_output_tokens"
_HEADER_TOKENS = 25  # of a script's answer


def limit(status: int | None, folder: str) -> roster.Limit:
    try:
        rollout = Rollout()
        tokens = _allowed(rollout, rollout.token_limit() or _configured(folder))
    except FAULTS:
        tokens = min(_configured(folder), DEFAULT_TOKENS)
    return roster.Limit(tokens * TOKEN_BYTES)


def _configured(folder: str) -> int:
    files = ["/etc/codex/config.toml", f"{roster.AGENTS['codex'].settings_folder()}/config.toml"]
    files += [*own_settings.project_files(folder, ".codex/config.toml"), "/etc/codex/managed_config.toml"]
    return max(own_settings.number(files, "tool_output_token_limit") or 0, 0) or DEFAULT_TOKENS


def _allowed(rollout: Rollout, setting: int) -> int:
    """Where several calls could be the one that reads this command, the most that any of them takes."""
    if rollout.scripts and not rollout.direct:
        return min(max(map(_of_script, rollout.scripts)), int(setting * ALLOWANCE) - _HEADER_TOKENS)
    is_waiting = rollout.direct and rollout.direct.is_running
    calls = (
        [rollout.direct]
        if is_waiting
        else [each for each in rollout.calls if each.name == POLL and each.is_running]
    )
    asked = [_tokens(call.arguments().get(_OWN), DEFAULT_TOKENS) for call in calls if call]
    return min(max(asked, default=DEFAULT_TOKENS), setting)


def _of_script(call: Call) -> int:
    """A script gets all of a command's output unless it asks for less, but what it prints has a limit."""
    script = call.script()
    asked = call.wait.arguments().get("max_tokens") if call.wait else script.options.get(_OWN)
    most = _tokens(asked, DEFAULT_TOKENS)
    taken = [_tokens(given.get(_OWN), most) for name, given in script.calls if name in (RUN, POLL)]
    return min(most, max(taken, default=most))


def _tokens(asked: object, default: int) -> int:
    return asked if isinstance(asked, int) and asked > 0 else default
