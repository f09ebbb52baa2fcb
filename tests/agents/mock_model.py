"""A model on loopback that makes scripted tool calls, one a turn, and records what each gave back."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.wire import FORMATS, offered_tools

_TOKENS = 100


class MockModel(ThreadingHTTPServer):
    def __init__(self, port, calls):
        super().__init__(("127.0.0.1", port), _Handler)
        self.calls, self.received, self.offered = calls, [], set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, wire, request):
        if not request.get("tools") and not wire.results(request) and wire.path != "/responses":
            return wire.reply(0, [], _TOKENS)  # a side request, such as for a title
        results = wire.results(request)
        self.received += results[len(self.received) :]  # as first sent: clients later prune old results
        number = len(results)
        # Cline asks again until the model calls this tool.
        must_submit = "until you call one of these terminal completion tools" in json.dumps(
            request.get("messages")
        )
        last = [("submit_and_exit", {"summary": "The work is done.", "verified": True})] * must_submit
        calls = [(name, _filled(given, results)) for name, given in self.calls[number : number + 1]]
        return wire.reply(number, calls or last, _TOKENS)


def _filled(given, results):
    """In a script, `LAST_ID` stands for the number after `id=` in the latest result."""
    found = re.search(r"id=(\d+)", results[-1]) if results and isinstance(given, str) else None
    return given.replace("LAST_ID", found[1]) if found else given


class ScriptedModel(MockModel):
    """Gives its replies in order, whichever conversation asks, and records each request's results.

    A reply is `{"calls": [...], "tokens": N}`. With `"for": TEXT`, it waits for a request with that text.
    """

    def answer(self, wire, request):
        text = json.dumps([request.get("messages"), request.get("input")])
        waiting = [each for each in self.calls if "results" not in each]
        reply = next((each for each in waiting if each.get("for", "\0") in text), None)
        reply = reply or next((each for each in waiting if "for" not in each), None)
        if reply is None or not (offered_tools(request) or "for" in reply):
            return wire.reply(0, [], _TOKENS)
        reply["results"] = wire.results(request)
        self.received = [each["results"] for each in self.calls if "results" in each]
        return wire.reply(10 * len(self.received), reply["calls"], reply.get("tokens", _TOKENS))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        wire = next((each for each in FORMATS if self.path.partition("?")[0].endswith(each.path)), None)
        if wire is None:
            self.send_error(404)
            return
        request = json.loads(body)
        self.server.offered |= offered_tools(request)
        stream = "".join(map(_event, self.server.answer(wire, request))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"
