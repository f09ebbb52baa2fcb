"""Events as each agent sends them, and a way to hand one to `shrink hook` in this process."""

import json

from shrink.cli import hook

STATUS = """On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
\tmodified:   app.py

no changes added to commit (use "git add" and/or "git commit -a")
"""
HINT = "to update what will be committed"
PATHS = [f"src/package/module_{number}.py" for number in range(30)]
HITS = [f"{path}:{line}:    needle({line})" for path in PATHS for line in (3, 9)]


def ask(agent, event):
    reply = hook.answer(agent, json.dumps(event).encode())
    return json.loads(reply) if reply else None


def claude(tool, response, **given):
    event = {"session_id": "s", "tool_use_id": "toolu_1", "hook_event_name": "PostToolUse"}
    return {**event, "tool_name": tool, "tool_input": given, "tool_response": response}


def copilot(tool, text, **given):
    result = {"resultType": "success", "textResultForLlm": text}
    return {"sessionId": "s", "timestamp": 1, "toolName": tool, "toolArgs": given, "toolResult": result}


def opencode(tool, text):
    return {"input": {"tool": tool, "args": {}}, "output": {"metadata": {"truncated": False}, "output": text}}


def pi(tool, text, failed=False, **given):
    content = [{"type": "text", "text": text}]
    return {"type": "tool_result", "toolName": tool, "input": given, "content": content, "isError": failed}
