"""One MCP message over HTTP and its reply, on the SDK's stateless transport."""

from __future__ import annotations

import asyncio
from contextlib import AbstractAsyncContextManager
from typing import Any

from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Send


class Exchanges:
    def __init__(self, server: Server[Any]) -> None:
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def answer(self, request: Request, body: bytes, send: Send) -> None:
        """Cancelled if the caller hangs up, which the SDK does only for the newest protocol."""
        work = asyncio.create_task(self._transport(request, body, send))
        hung_up = asyncio.ensure_future(request.receive())  # with the body read, no other message is left
        try:
            await asyncio.wait([work, hung_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            hung_up.cancel()
            work.cancel()
        if work.done():
            work.result()

    async def _transport(self, request: Request, body: bytes, send: Send) -> None:
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": body})
        await self._manager.handle_request(request.scope, unread.get, send)
