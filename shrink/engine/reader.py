"""How much output the agent passes on whole: by the policy, by its own settings, or by default."""

from __future__ import annotations

from shrink import log, modules, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.settings import Settings

# No agent is set up to take less than this, so shorter output needs no look at its settings.
ALWAYS_FITS = 1_000


def limit(
    settings: Settings, host: str, status: int | None, folder: str, replayed: bool = False
) -> roster.Limit:
    """`settings` are the agent's own. `replayed` output is from another time, so this machine has no say."""
    agent, default = roster.agent(host), roster.limit(host, status)
    if host in settings["agents"] and (size := settings["agents"][host]["output_limit"]):
        # An agent that cuts failures shorter does so under any setting.
        return default.resized(size if default is agent.limit else min(size, default.size))
    if replayed or not agent.own_limit:
        return default
    try:
        own: roster.Limit | None = modules.load(f"agents.{host}.limit").limit(status, folder)
    except Exception as error:  # another program's settings must never cost a result
        log.debug("limit_unread", host=host, error=repr(error))
        return default
    return own or default
