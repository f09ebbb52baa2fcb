"""How much of a command's output Copilot CLI passes on, under its present variables."""

from shrink import roster
from shrink.hostkit import own_settings


def limit(status: int | None, folder: str) -> roster.Limit | None:
    chosen = own_settings.variable("COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES")
    return roster.limit("copilot", status).resized(chosen) if chosen else None
