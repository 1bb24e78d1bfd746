"""A scripted model on a loopback port, which speaks the API of each client."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_IDS = itertools.count(1)


class Call(NamedTuple):
    """A step of a script that calls a tool. A step that is a string is said to the user."""

    name: str
    arguments: dict | str
    namespace: str = ""
    prompt_tokens: int = 10  # OpenCode compacts when told that the context is full


class Model:
    """Answers each request that offers tools with the next step, and keeps those requests."""

    def __init__(self):
        self.steps, self.requests = [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def play(self, *steps):
        self.steps, self.requests = list(steps), []

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def step_for(self, request):
        if not request.get("tools"):  # the client wants a title or a summary
            return "A title"
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else "The script has ended."
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        speak = next((speak for ending, speak in _APIS.items() if path.endswith(ending)), None)
        if not speak:
            self.send_error(404)
            return
        body = speak(self.server.model.step_for(request), f"mock{next(_IDS)}", request).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Keep the tests' output clean."""


def _stream(*events):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    return "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))


def _anthropic(step, identity, request):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{identity}", "name": step.name, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    message = {"id": f"msg_{identity}", "type": "message", "role": "assistant", "model": request["model"]}
    usage = {"input_tokens": 10, "output_tokens": 5}
    return _stream(
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    )


def _responses(step, identity, request):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{identity}", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": identity, "name": step.name, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": identity, "name": step.name}
        item |= {"arguments": json.dumps(step.arguments), "namespace": step.namespace or None}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return _stream(
        {"type": "response.created", "response": {"id": identity}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": identity, "usage": usage}},
    )


def _gemini(step, identity, request):
    is_call = isinstance(step, Call)
    part = {"functionCall": {"name": step.name, "args": step.arguments}} if is_call else {"text": step}
    return _stream(
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
        }
    )


def _chat(step, identity, request):
    if isinstance(step, Call):
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": identity, "type": "function", "function": function}
        message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    else:
        message, reason = {"role": "assistant", "content": step}, "stop"
    tokens = step.prompt_tokens if isinstance(step, Call) else 10
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    events = _stream(
        {"id": identity, "choices": [{"index": 0, "delta": message}]},
        {"id": identity, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    )
    return events + "data: [DONE]\n\n"


_APIS = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/v1/chat/completions": _chat,
}
