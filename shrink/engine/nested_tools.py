"""What the policy says of a tool also holds where `auto` finds that tool behind `make` or a script."""

from __future__ import annotations

from shrink.engine import outcomes
from shrink.engine.decide import decide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.snapshot import Snapshot


def level_and_filter(snapshot: Snapshot, command: str) -> tuple[str, str]:
    """The level that is set for this tool alone, and the filter put in its place; each may be empty."""
    decision = decide(snapshot, command.split(), environment={})
    if decision.outcome == outcomes.EXCLUDED:
        # `commands.only` lists the commands that are wrapped, and the one that ran this tool is among them.
        return ("off" if decision.detail.startswith("commands.exclude") else ""), ""
    if not decision.wrapped:
        return "off", ""
    level = decision.level if decision.level != snapshot.settings["level"] else ""
    is_replaced = (
        decision.filter in ("plain", "general") or snapshot.custom_filter(decision.filter) is not None
    )
    return level, decision.filter if is_replaced else ""
