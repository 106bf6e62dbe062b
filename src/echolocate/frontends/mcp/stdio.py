"""MCP over stdin and stdout."""

from __future__ import annotations

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from mcp.server.stdio import stdio_server

from echolocate.client import AsyncClient
from echolocate.frontends.mcp.tools import ToolServer
from echolocate.frontends.pipes import Pipes
from echolocate.frontends.tools.run import run_tool

_LAST_REPLIES_SECONDS = 0.1
"""The end of the input cancels every call. A script that closes it right after `tools/list` still gets that reply."""


class PipesAsFile:
    """Our pipes as the SDK's file. Its own goes to a thread and back three times for each call."""

    def __init__(self, pipes: Pipes) -> None:
        self._pipes = pipes

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._pipes.read_line():
            yield line.decode(errors="replace")
        await asyncio.sleep(_LAST_REPLIES_SECONDS)

    async def write(self, text: str) -> None:
        self._pipes.write(text)

    async def flush(self) -> None:
        pass


def serve() -> None:
    """Until stdin closes or a signal comes. The process must then exit without waiting for its threads."""
    asyncio.new_event_loop().run_until_complete(_until_stopped())


async def _until_stopped() -> None:
    pipes = Pipes()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: pipes.close())
    file: Any = PipesAsFile(pipes)
    async with (
        AsyncClient(environ=dict(os.environ)) as client,
        aclosing(ToolServer(client, run_tool)) as tools,
        stdio_server(file, file) as (reader, writer),
    ):
        await tools.mcp.run(reader, writer, tools.mcp.create_initialization_options())
