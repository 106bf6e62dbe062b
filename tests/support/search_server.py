"""A search server on the official SDK. As a script it speaks stdio; `over_http` serves it on loopback.

Its one result tells what it was asked and which process answered. Some queries are orders.
"""

import asyncio
import contextlib
import json
import os
import socket
import sys
import threading
import time
from pathlib import Path

from mcp.server.mcpserver import MCPServer


def build(other_names=()):
    """The search tool also goes under each of `other_names`."""
    server = MCPServer("stand-in", log_level="CRITICAL")

    @server.tool()
    async def web_search(query: str, max_results: int = 5, include_domains: list[str] | None = None) -> list[dict]:
        if query == "crash":
            print("Error: the index is corrupt", file=sys.stderr, flush=True)
            os._exit(3)
        if query == "hang":
            await asyncio.sleep(600)
        told = {"pid": os.getpid(), "count": max_results, "sites": include_domains}
        told["keys"] = sorted(name for name in os.environ if name.endswith("_KEY"))
        return (
            [] if query == "nothing" else [{"url": "https://example.com/a", "title": query, "text": json.dumps(told)}]
        )

    @server.tool()
    def image_search(query: str) -> str:
        return "No results found."

    for name in other_names:
        server.add_tool(web_search, name=name)
    return server


class Front:
    """Records each request, and answers it itself while `refusal` is (status, headers, body)."""

    def __init__(self, other_names=()):
        self.requests = []
        self.refusal = None
        self.forgotten = set()  # sessions
        self._app = build(other_names).streamable_http_app()

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.requests.append({"method": scope["method"], "query": scope["query_string"].decode(), **headers})
        refusal = (404, {}, "") if headers.get("mcp-session-id") in self.forgotten else self.refusal
        if not refusal:
            path = "/mcp" + scope["path"].partition("/mcp")[2]  # as behind a gateway, or a proxy
            return await self._app({**scope, "path": path}, receive, send)
        status, sent, body = refusal
        pairs = [(name.encode(), value.encode()) for name, value in sent.items()]
        await send({"type": "http.response.start", "status": status, "headers": pairs})
        return await send({"type": "http.response.body", "body": body.encode()})

    @property
    def sessions(self):
        return {request["mcp-session-id"] for request in self.requests if "mcp-session-id" in request}


@contextlib.contextmanager
def over_http(other_names=()):
    import uvicorn

    front = Front(other_names)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        front.port = listener.getsockname()[1]
        front.url = f"http://127.0.0.1:{front.port}/mcp"
        server = uvicorn.Server(uvicorn.Config(front, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield front
        finally:
            server.should_exit = True
            thread.join(10)


if __name__ == "__main__":
    print("starting up", file=sys.stderr, flush=True)
    if gate := os.environ.get("STAND_IN_GATE"):  # it notes its start, then waits to be let in
        with Path(gate).open("a") as starts:
            print(os.getpid(), file=starts)
        while not Path(f"{gate}.open").exists():
            time.sleep(0.02)
    build(sys.argv[1:]).run()
