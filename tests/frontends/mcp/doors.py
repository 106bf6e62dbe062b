"""The real `echolocate mcp` and `echolocate serve`, and callers for them."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters

from tests.support.programs import until

COMMAND = [sys.executable, "-m", "echolocate"]
HEADERS = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}


def over_stdio(mode="legacy"):
    return Client(
        StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ)), mode=mode
    )


def request(name, arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


class Served:
    def __init__(self, process, port, http, log):
        self.process, self.port, self.http, self._log = process, port, http, log
        self.url = f"http://127.0.0.1:{port}/mcp"

    @property
    def log(self):
        return _text_of(self._log)

    def post(self, message=None, **headers):
        message = message or {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return self.http.post("/mcp", json=message, headers=headers)

    async def call(self, name, **arguments):
        """The result's text, after `ERROR ` if it is marked as one."""
        result = (await self.post(request(name, arguments))).json()["result"]
        return "ERROR " * result["isError"] + result["content"][0]["text"]

    def search(self, query):
        return self.call("web_search", queries=[query])


@asynccontextmanager
async def serve(*flags, **environ):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        process = _start([*COMMAND, "serve", "--port", "0", *map(str, flags)], environ, log)
        try:
            await until(lambda: "/mcp\n" in _text_of(log) or process.poll() is not None)
            found = re.search(r":(\d+)/mcp", _text_of(log))
            assert found, _text_of(log)
            async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{found[1]}", headers=HEADERS, timeout=60) as http:
                yield Served(process, int(found[1]), http, log)
            assert "Traceback" not in _text_of(log)
        finally:
            process.kill()
            process.wait()


def _start(command, environ, log):
    with log.open("wb") as stderr:
        return subprocess.Popen(command, env=os.environ | environ, stderr=stderr)


def _text_of(log):
    return log.read_text("utf-8", "replace")
