"""How much of a command's output Cline passes on, under its present variables."""

from shrink import roster
from shrink.hostkit import own_settings

_MOST = 48_000  # its shell tool keeps no more


def limit(status: int | None, folder: str) -> roster.Limit | None:
    chosen = own_settings.variable("CLINE_MESSAGE_BUILDER_MAX_TOOL_RESULT_CHARS")
    return roster.Limit(min(chosen, _MOST)) if chosen else None
