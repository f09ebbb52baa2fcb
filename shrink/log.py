"""Diagnostics on stderr, through structlog, which is imported only when SHRINK_LOG asks for them."""

from __future__ import annotations

import os
import sys


def enable_dependencies() -> None:
    """Make installed packages importable. The isolated launcher skips this step, to start faster."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()


def debug(event: str, **fields: object) -> None:
    if os.environ.get("SHRINK_LOG", "").lower() != "debug":
        return
    try:
        enable_dependencies()
        import structlog

        steps = structlog.processors
        structlog.wrap_logger(
            structlog.PrintLogger(sys.stderr),
            processors=[steps.TimeStamper("iso"), steps.LogfmtRenderer(key_order=["timestamp", "event"])],
        ).debug(f"shrink.{event}", **fields)
    except Exception:
        pass  # a diagnostic must never be what stops a command


def tell(message: str) -> None:
    """One line on stderr, for the person or agent who ran the command."""
    try:
        os.write(2, os.fsencode(f"shrink: {' '.join(message.splitlines())}\n"))
    except OSError:
        pass
