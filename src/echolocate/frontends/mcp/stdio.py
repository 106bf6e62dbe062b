"""MCP over stdin and stdout."""

from __future__ import annotations

import asyncio
import os
import signal
from contextlib import aclosing

from mcp.server.stdio import stdio_server

from echolocate.client import AsyncClient
from echolocate.frontends.mcp.tools import ToolServer
from echolocate.frontends.tools.run import run_tool


def serve() -> None:
    """Until stdin closes or a signal comes. The process must then exit without waiting for its threads."""
    # `asyncio.run` would wait for the SDK's read of stdin, which nothing can cancel.
    asyncio.new_event_loop().run_until_complete(_until_stopped())


async def _until_stopped() -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with AsyncClient(environ=dict(os.environ)) as client, aclosing(ToolServer(client, run_tool)) as tools:
        serving = asyncio.create_task(_converse(tools))
        serving.add_done_callback(lambda _: stop.set())
        await stop.wait()
    if serving.done():
        serving.result()


async def _converse(tools: ToolServer) -> None:
    try:
        async with stdio_server() as (reader, writer):
            await tools.mcp.run(reader, writer, tools.mcp.create_initialization_options())
    except* BrokenPipeError:  # the client has gone
        pass
