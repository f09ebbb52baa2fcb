"""Claude Code's hooks: its search tools, and memory. Its Bash tool is filtered by the shell functions."""

from __future__ import annotations

from shrink.routes import handled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.memory.hooks import HookMemory
    from shrink.routes.results import Results, Table


def answer(event: Table, results: Results) -> Table | None:
    tool, response = event.get("tool_name"), event.get("tool_response")
    # Hooks of several scopes run side by side, each on the original.
    call = f"{event.get('session_id')} {event.get('tool_use_id')}"
    results.is_first_hook = lambda: "tool_use_id" not in event or handled.add(call)
    if tool not in ("Grep", "Glob"):
        changes = _for_memory(event, results)
    elif event.get("hook_event_name") == "PostToolUse" and isinstance(response, dict):
        changes = _changes(tool, event["tool_input"], response, results)
    else:
        return None  # Copilot runs these hooks too, with its own results
    if not isinstance(response, dict) or {**response, **changes} == response:
        return None
    updated = {**response, **changes}
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": updated}}


def _for_memory(event: Table, results: Results) -> Table:
    name, response = event.get("hook_event_name"), event.get("tool_response")
    if name in ("PreCompact", "PostCompact"):
        from shrink.memory.store import forget

        forget(str(event["session_id"]))
    if not (results.has_memory and event.get("prompt_id")):
        return {}
    from shrink.memory.hooks import HookMemory
    from shrink.memory.store import Context

    # No event tells of a rewind, but a new prompt follows each.
    context = Context(str(event["session_id"]), f"{event.get('agent_id')} {event['prompt_id']}")
    # This comes once all of a reply's calls have ended, with their results as the model gets them.
    for call in event["tool_calls"] if name == "PostToolBatch" else ():
        text = call.get("tool_response") if call["tool_name"] in ("Bash", "Read") else None
        context.note(_command(call), text if isinstance(text, str) else None, call["tool_use_id"])
    changes: Table = {}
    if name == "PostToolUse" and event["tool_name"] in ("Bash", "Read") and isinstance(response, dict):
        memory = HookMemory(results, context, event["tool_use_id"])
        changes = (_bash if event["tool_name"] == "Bash" else _read)(_command(event), response, memory)
    if name in ("PostToolUse", "PostToolUseFailure"):
        context.note(
            _command(event), None, event["tool_use_id"]
        )  # for the rest of this reply, it is the latest
    return changes


def _command(call: Table) -> str:
    given = call.get("tool_input") or {}
    return str(given.get("command") or given.get("file_path") or "")


def _bash(line: str, response: Table, memory: HookMemory) -> Table:
    is_elsewhere = any(
        map(response.get, ("interrupted", "isImage", "persistedOutputPath", "backgroundTaskId"))
    )
    return {} if is_elsewhere else {"stdout": memory.shell(line, response["stdout"], 0)}


def _read(path: str, response: Table, memory: HookMemory) -> Table:
    """Claude Code numbers the lines itself. The mark takes the number of the last one that it stands for."""
    if response.get("type") != "text":
        return {}
    file = response["file"]
    rows = [f"{number}\t{row}" for number, row in enumerate(file["content"].split("\n"), file["startLine"])]
    mark, *kept = memory.read(path, "\n".join(rows)).split("\n")
    if mark == rows[0]:
        return {}
    content = "\n".join([mark, *(row.partition("\t")[2] for row in kept)])
    start = file["startLine"] + len(rows) - len(kept) - 1
    return {"file": {**file, "content": content, "startLine": start, "numLines": len(kept) + 1}}


def _changes(tool: str, given: Table, response: Table, results: Results) -> Table:
    mode = response.get("mode")
    if mode in ("content", "count"):
        return {"content": results.hits(response["content"], given.get("path"), mode)}
    names = "\n".join(response["filenames"])
    reduced = results.hits(names, None, mode) if tool == "Grep" else results.native("glob", names)
    rows = reduced.split("\n")
    if response.get("truncated"):
        # Claude Code says how many files are shown, and how many are not, from the length of this list.
        missing = len(response["filenames"]) - len(rows)
        if missing < 0 or len(reduced) + missing >= len(names):
            return {}
        rows += [""] * missing
    return {} if reduced == names else {"filenames": rows}
