"""The four model wire formats: the tool results in a request, and the events of a reply.

A reply makes its tool calls, each `(name, arguments)`, or ends the turn when there are none. `number` makes
the first call's id, and `tokens` is the size that it reports for the context.
"""

import json


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def offered_tools(request):
    """The names of the tools that a model may call, in any of the formats."""
    items = request.get("input") if isinstance(request.get("input"), list) else []
    tools = [*(request.get("tools") or ()), *(tool for item in items for tool in item.get("tools", ()))]
    for tool in tools:
        tools += tool.get("tools") or tool.get("functionDeclarations") or ()
    return {name for tool in tools if (name := tool.get("function", tool).get("name"))}


class Messages:
    path = "/messages"

    @staticmethod
    def results(request):
        contents = [each["content"] for each in request["messages"] if isinstance(each["content"], list)]
        blocks = [block for content in contents for block in content if block["type"] == "tool_result"]
        return [_text(block.get("content")) for block in blocks]

    @staticmethod
    def reply(number, calls, tokens):
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{each}", "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for each, (name, arguments) in enumerate(calls, number)
        ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "<summary>done</summary>"})]
        usage = {"input_tokens": tokens, "output_tokens": 7}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
        events = [{"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage}}]
        for index, (block, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        return [*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]


class Chat:
    path = "/chat/completions"

    @staticmethod
    def results(request):
        return [_text(message["content"]) for message in request["messages"] if message["role"] == "tool"]

    @staticmethod
    def reply(number, calls, tokens):
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
        made = [
            {"index": index, "id": f"call_{number + index}", "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]
        delta = {"role": "assistant", **({"tool_calls": made} if made else {"content": "done"})}
        chunk = {"id": f"c{number}", "created": 1, "model": "m", "object": "chat.completion.chunk"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 7, "total_tokens": tokens + 7}
        last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
        return [
            {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
            {**chunk, "choices": [last], "usage": usage},
            "[DONE]",
        ]


class Responses:
    path = "/responses"

    @staticmethod
    def results(request):
        items = request["input"]
        return [_text(item["output"]) for item in items if item.get("type", "").endswith("call_output")]

    @staticmethod
    def reply(number, calls, tokens):
        content = [{"type": "output_text", "text": "done"}]
        items = [] if calls else [{"type": "message", "role": "assistant", "id": "m1", "content": content}]
        for each, (name, arguments) in enumerate(calls, number):
            namespace, _, name = name.rpartition("/")
            item = {
                "call_id": f"call_{each}",
                "name": name,
                **({"namespace": namespace} if namespace else {}),
            }
            if isinstance(arguments, str):  # a script, in Codex's code mode
                items.append({**item, "type": "custom_tool_call", "input": arguments})
            else:
                items.append({**item, "type": "function_call", "arguments": json.dumps(arguments)})
        usage = {"input_tokens": tokens, "output_tokens": 7, "total_tokens": tokens + 7}
        return [
            {"type": "response.created", "response": {"id": f"r{number}"}},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
        ]


class Gemini:
    path = ":streamGenerateContent"

    @staticmethod
    def results(request):
        parts = [part for content in request["contents"] for part in content["parts"]]
        responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        return ["\n".join(map(str, response.values())) for response in responses]

    @staticmethod
    def reply(number, calls, tokens):
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
        candidate = {
            "content": {"role": "model", "parts": parts or [{"text": "done"}]},
            "finishReason": "STOP",
        }
        usage = {"promptTokenCount": tokens, "candidatesTokenCount": 7, "totalTokenCount": tokens + 7}
        return [{"candidates": [candidate], "usageMetadata": usage}]


FORMATS = (Messages, Chat, Responses, Gemini)
