"""A scripted model for driving DeepSeek Harness (dsh) in tests. Standard library only.

It listens on loopback, plays a list of tool calls, ends with a text answer, and
records what the model was offered and what came back from each tool.

    with ScriptedModel([{"name": "web_search", "arguments": {"queries": ["bats"]}}]) as model:
        subprocess.run(["dsh", "headless", "go"], env={**os.environ, **model.env})
        print(model.results[0]["text"])

A step is one call, {"name": ..., "arguments": {...}}, or a list of calls issued
in the same reply. A call's optional "before" is a function to run just before
the call is issued. The position in the script is read from the conversation that
dsh sends, so a retried request gets the same reply and every new conversation
starts at the first step. Requests that offer no tools (conversation titles) get
a short text. Both wire formats are served: Messages (`.../messages`) and Chat
Completions (`.../chat/completions`).
"""

from __future__ import annotations

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _text(content) -> str:
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content or [])


def _tool_results(messages):
    """Yield (call id, text, is_error); Chat Completions has no error flag, so None."""
    for message in messages:
        if message.get("role") == "tool":
            yield message["tool_call_id"], _text(message.get("content")), None
        elif isinstance(message.get("content"), list):
            for block in message["content"]:
                if block.get("type") == "tool_result":
                    yield block["tool_use_id"], _text(block.get("content")), bool(block.get("is_error"))


def _messages_stream(calls, text):
    blocks = [
        {"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["arguments"]} for call in calls
    ] or [{"type": "text", "text": text}]
    events = [{"type": "message_start", "message": {"usage": {}}}]
    for index, block in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}})
    events.append({"type": "message_stop"})
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _chat_stream(calls, text):
    delta = {"role": "assistant", "content": text}
    if calls:
        delta = {
            "role": "assistant",
            "tool_calls": [
                {
                    "index": index,
                    "id": call["id"],
                    "type": "function",
                    "function": {"name": call["name"], "arguments": json.dumps(call["arguments"])},
                }
                for index, call in enumerate(calls)
            ],
        }
    chunks = [
        {"choices": [{"index": 0, "delta": delta}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}]},
    ]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


class ScriptedModel:
    """After a turn, read `results`, `tools`, `system` and the raw `requests`."""

    def __init__(self, steps, final_text: str = "done", port: int = 0):
        self.offers: list[dict[str, dict]] = []  # the tools of each request that had any
        self.requests: list[dict] = []  # {"path", "body"}, title requests included
        self.tools: dict[str, dict] = {}  # by name, as last offered
        self.system = ""
        self._results: dict[str, dict] = {}
        self._sent_at: dict[str, float] = {}
        self._scripts = 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), self._handler())
        self.play(steps, final_text)

    def play(self, steps, final_text: str = "done") -> None:
        """Replace the script. The next turn starts at its first step, even in a conversation that has begun."""
        self._scripts += 1
        self.steps = [
            [
                {"id": f"call_{self._scripts}_{i}_{j}", "name": call["name"], "arguments": call.get("arguments", {})}
                for j, call in enumerate(step if isinstance(step, list) else [step])
            ]
            for i, step in enumerate(steps)
        ]
        self._before = [
            [call["before"] for call in (step if isinstance(step, list) else [step]) if "before" in call]
            for step in steps
        ]
        self.final_text = final_text

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    @property
    def env(self) -> dict[str, str]:
        """What dsh needs to talk to this model, with its telemetry off."""
        return {
            "DEEPSEEK_BASE_URL": self.url,
            "DEEPSEEK_API_KEY": "scripted",
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DSH_TELEMETRY_DISABLED": "1",
        }

    @property
    def results(self) -> list[dict]:
        """One {id, name, arguments, text, is_error, ms} per answered call, in script order."""
        return [self._results[c["id"]] for step in self.steps for c in step if c["id"] in self._results]

    def _reply(self, path: str, body: dict) -> str:
        stream = _chat_stream if path.endswith("/chat/completions") else _messages_stream
        with self._lock:
            self.requests.append({"path": path, "body": body})
            if not body.get("tools"):
                return stream([], "Scripted turn")
            now = time.monotonic()
            messages = body["messages"]
            self.tools = {tool.get("function", tool)["name"]: tool for tool in body["tools"]}
            self.offers.append(self.tools)
            self.system = _text(body.get("system")) or "\n".join(
                _text(m["content"]) for m in messages if m["role"] == "system"
            )
            answered = {call_id: (text, failed) for call_id, text, failed in _tool_results(messages)}
            position = 0
            for index, step in enumerate(self.steps):
                for call in step:
                    if call["id"] not in answered:
                        continue
                    position = index + 1
                    if call["id"] in self._sent_at:  # first sight: dsh may shorten old results later
                        text, failed = answered[call["id"]]
                        ms = round((now - self._sent_at.pop(call["id"])) * 1000, 1)
                        self._results[call["id"]] = {**call, "text": text, "is_error": failed, "ms": ms}
            calls = self.steps[position] if position < len(self.steps) else []
            for action in self._before[position] if calls else ():
                action()
            self._sent_at.update((call["id"], time.monotonic()) for call in calls)
            return stream(calls, self.final_text)

    def _handler(self):
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("content-length", 0)))
                path = self.path.partition("?")[0]
                if not path.endswith(("/messages", "/chat/completions")):
                    self.send_error(404)
                    return
                payload = model._reply(path, json.loads(raw)).encode()
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.send_header("content-length", str(len(payload)))
                self.end_headers()
                self.wfile.write(payload)

            def log_message(self, *args):
                pass

        return Handler

    def __enter__(self) -> ScriptedModel:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc) -> None:
        self._server.shutdown()
        self._server.server_close()
