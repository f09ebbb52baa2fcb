"""The interpreter's own modules, for the hot path. Their public wrappers load `enum` and `re`, which take
as long as all the rest of a run."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import Any
else:
    try:
        import _signal as signal
    except ImportError:
        import signal

__all__ = ["parse_json", "signal"]


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = array_hook = None  # Python 3.15 asks for the last
    parse_float = parse_constant = float
    parse_int = int


def parse_json(text: str) -> Any:
    """As `json.loads`, which also gives the error for a text that is not one plain document."""
    try:
        from _json import make_scanner

        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if not text[end:].strip():
            return value
    except Exception:
        pass
    import json

    return json.loads(text)
