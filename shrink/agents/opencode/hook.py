"""What OpenCode's plugin, `opencode.js`, asks about a tool's result."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.routes.results import Results, Table


def answer(event: Table, results: Results) -> Table | None:
    tool, text = event["input"]["tool"], event["output"]["output"]
    metadata, given = event["output"].get("metadata") or {}, event["input"].get("args") or {}
    # A result that OpenCode cut for size ends in several lines of advice, and perhaps mid-file.
    is_cut, reduced = bool(metadata.get("outputPath")), text
    if tool in ("grep", "glob") and not is_cut:
        reduced = results.native(tool, text)
    elif tool in ("bash", "read") and event.get("place") and results.has_memory:
        from shrink.memory.hooks import for_extension

        command, status = (
            (given["filePath"], 0) if tool == "read" else (given["command"], metadata.get("exit"))
        )
        reduced = for_extension(
            results, event["place"], command, text, None if is_cut else status, tool == "read"
        )
    return None if reduced == text else {"output": reduced}
