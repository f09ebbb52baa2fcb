"""Constructed sessions whose cost can be worked out on paper: 4 bytes a token, and 100 tokens a reply."""

import json

from tests.reports.samples import PLACES

TIME = "2026-12-25T00:00:00Z"


def claude(box, replies, opening=10_000, cold=(), name="session", time=TIME):
    """Each reply is `(line, output)`, a list of those, or None for prose alone. A call is 50 tokens.

    A request reads the one before it from the cache and writes the rest, unless its number is in `cold`.
    """
    records, cached, context = [], 0, opening
    for number, reply in enumerate(replies):
        calls = [reply] if isinstance(reply, tuple) else reply or []
        ids = [f"{name}-{number}-{place}" for place in range(len(calls))]
        cached = 0 if number in cold else cached
        usage = {"cache_creation_input_tokens": context - cached, "cache_read_input_tokens": cached}
        uses = [
            {"type": "tool_use", "id": each, "name": "Bash", "input": {"command": line.ljust(185)}}
            for each, (line, _) in zip(ids, calls, strict=True)
        ]
        results = [
            {"type": "tool_result", "tool_use_id": each, "content": output}
            for each, (_, output) in zip(ids, calls, strict=True)
        ]
        for content, output in (([], 1), (uses, 100)):  # only a reply's last line has all of its output
            message = {
                "id": f"{name}-{number}",
                "content": content,
                "usage": usage | {"output_tokens": output},
            }
            records.append({"type": "assistant", "timestamp": time, "message": message})
        records.append({"type": "user", "timestamp": time, "message": {"content": results}})
        cached, context = context, context + 100 + sum(len(output.encode()) for _, output in calls) // 4
    return write(box, (box.home / PLACES["claude"]).with_stem(name), records)


class Rollout:
    """A Codex session. As in the real client, a reply's usage is recorded after its result."""

    def __init__(self, name="parent", opening=10_000):
        self.name, self.cached, self.context, self.total = name, 0, opening, 0
        self.records = [{"type": "session_meta", "payload": {"id": name, "cwd": "/project"}}]

    def fork(self, name):
        fork = Rollout(name)
        fork.cached, fork.context, fork.total = self.cached, self.context, self.total
        fork.records += self.records
        return fork

    def call(self, tool, typed, output):
        call = {"name": tool, "call_id": f"call_{len(self.records)}"}
        kind = "custom_tool_call" if isinstance(typed, str) else "function_call"
        call |= {"input": typed} if isinstance(typed, str) else {"arguments": json.dumps(typed)}
        blocks = (
            output if isinstance(output, str) else [{"type": "input_text", "text": each} for each in output]
        )
        self.records += [
            {"type": "response_item", "payload": {"type": kind, **call}},
            {
                "type": "response_item",
                "payload": {"type": f"{kind}_output", "call_id": call["call_id"], "output": blocks},
            },
        ]
        return self.reply(len("".join(output)))

    def reply(self, size=0):
        self.total += self.context
        usage = {"input_tokens": self.context, "cached_input_tokens": self.cached, "output_tokens": 100}
        info = {"total_token_usage": {"input_tokens": self.total}, "last_token_usage": usage}
        self.records.append({"type": "event_msg", "payload": {"type": "token_count", "info": info}})
        self.cached, self.context = self.context, self.context + 100 + size // 4
        return self

    def run(self, line, output):
        return self.call("exec_command", {"cmd": line}, f"Process exited with code 0\nOutput:\n{output}")

    def script(self, source, *blocks, seconds=0.2):
        return self.call(
            "exec", source, [f"Script completed\nWall time {seconds} seconds\nOutput:\n", *blocks]
        )

    def save(self, box, time=TIME):
        path = (box.home / PLACES["codex"]).with_stem(f"rollout-{self.name}")
        return write(box, path, [{"timestamp": time, **each} for each in self.records])


def write(box, path, records):
    return box.write(path, "".join(json.dumps(each) + "\n" for each in records))
