"""One MCP message over HTTP and its reply, on the SDK's stateless transport."""

from __future__ import annotations

import asyncio

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Send


async def answer(manager: StreamableHTTPSessionManager, request: Request, body: bytes, send: Send) -> None:
    """Cancelled if the caller hangs up, which the SDK does only for the newest protocol."""
    unread: asyncio.Queue[Message] = asyncio.Queue()
    unread.put_nowait({"type": "http.request", "body": body})

    async def watch() -> None:
        await request.receive()  # with the body read, only the disconnection is left
        work.cancel()

    async def reply(message: Message) -> None:
        watcher.cancel()  # the end of a reply reads as a disconnection too
        await send(message)

    work = asyncio.create_task(manager.handle_request(request.scope, unread.get, reply))
    watcher = asyncio.create_task(watch())
    try:
        await asyncio.wait([work])
    finally:
        watcher.cancel()
        work.cancel()
    if not work.cancelled():
        work.result()
