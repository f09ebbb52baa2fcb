"""What Pi's extension, `shrink.ts`, asks: whether it may rewrite, and what a result reduces to."""

from __future__ import annotations

from shrink.agents.pi import gates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.routes.results import Results, Table

_STATUS = "Command exited with code "


def answer(event: Table, results: Results) -> Table | None:
    if event["type"] == "setup":
        obstacle = gates.obstacle(results.folder, event["title"], event["argv"])
        # A program that embeds Pi may edit the context itself.
        kinds = results.settings["memory"] if results.has_memory and event["title"] in gates.TITLES else None
        tools = ["bash", *["read"] * kinds["files"]] if kinds else []
        return {
            "rewrite": not obstacle,
            "obstacle": obstacle,
            "memory": tools,
            "plugins": gates.named(event["argv"]),
        }
    # A nested call's result goes to a script.
    if event["type"] != "tool_result" or event.get("parentToolCallId") or len(event["content"]) != 1:
        return None
    (block,) = event["content"]
    reduced = _reduce(event, block["text"], results)
    return None if reduced == block["text"] else {"content": [{**block, "text": reduced}]}


def _reduce(event: Table, text: str, results: Results) -> str:
    tool, given = event["toolName"], event["input"]
    if tool == "bash":
        output, status, whole = _output(text, bool(event.get("isError")))
        reduced = output
        if status is not None and not event.get("rewritten") and not gates.loads_functions(results.folder):
            reduced = results.shell(given["command"], output, status, whole)
        return _with_memory(event, results, reduced, status if whole else None) + text[len(output) :]
    if event.get("isError"):
        return text
    if tool == "read":
        return _with_memory(event, results, text, 0)
    return results.native(tool, text) if tool in ("grep", "find", "ls") else text


def _with_memory(event: Table, results: Results, text: str, status: int | None) -> str:
    if not (event.get("place") and results.has_memory):
        return text
    from shrink.memory.hooks import for_extension

    is_read = event["toolName"] == "read"
    command = event["input"]["path" if is_read else "command"]
    return for_extension(results, event["place"], command, text, status, is_read)


def _output(text: str, failed: bool) -> tuple[str, int | None, bool]:
    """The command's own text, its status if it ran to its end, and whether Pi kept its beginning."""
    output, status = text, 0
    if failed:
        output, _, last = text.rpartition("\n\n")
        if not last.startswith(_STATUS) or not last[len(_STATUS) :].isdecimal():
            return text, None, False  # timed out, aborted or blocked
        status = int(last[len(_STATUS) :])
    before, _, last = output.rpartition("\n\n")
    truncated = last.startswith("[Showing ") and last.endswith("]") and "\n" not in last
    return before if truncated else output, None if output == "(no output)" else status, not truncated
