"""The four model wire formats: the tool results in a request, and the events of a reply.

A reply makes one tool call, `(name, arguments)`, or ends the turn when the call is None.
"""

import json


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


class Messages:
    path = "/messages"

    @staticmethod
    def results(request):
        contents = [each["content"] for each in request["messages"] if isinstance(each["content"], list)]
        blocks = [block for content in contents for block in content if block["type"] == "tool_result"]
        return [_text(block.get("content")) for block in blocks]

    @staticmethod
    def reply(number, call):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": 100, "output_tokens": 7}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
        reason = "tool_use" if call else "end_turn"
        return [
            {"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class Chat:
    path = "/chat/completions"

    @staticmethod
    def results(request):
        return [_text(message["content"]) for message in request["messages"] if message["role"] == "tool"]

    @staticmethod
    def reply(number, call):
        delta = {"role": "assistant", "content": "done"}
        if call:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            calls = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
            delta = {"role": "assistant", "tool_calls": calls}
        chunk = {"id": f"c{number}", "created": 1, "model": "m", "object": "chat.completion.chunk"}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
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
    def reply(number, call):
        if call is None:
            content = [{"type": "output_text", "text": "done"}]
            item = {"type": "message", "role": "assistant", "id": "m1", "content": content}
        else:
            item = {"call_id": f"call_{number}", "name": call[0]}
            if isinstance(call[1], str):  # a script, in Codex's code mode
                item |= {"type": "custom_tool_call", "input": call[1]}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(call[1])}
        usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
        return [
            {"type": "response.created", "response": {"id": f"r{number}"}},
            {"type": "response.output_item.done", "item": item},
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
    def reply(number, call):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 7, "totalTokenCount": 107}
        return [{"candidates": [candidate], "usageMetadata": usage}]


FORMATS = (Messages, Chat, Responses, Gemini)
