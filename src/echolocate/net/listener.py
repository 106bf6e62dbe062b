"""A server on a free loopback port, whose connections end with it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine

from echolocate.core.tasks import Tasks

Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[None, None, None]]
_MAX_HEAD = 256 << 10


class Listener:
    def __init__(self, serve: Serve) -> None:
        self._serve = serve
        self._server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._connections = Tasks()

    async def port(self) -> int:
        """It listens from the first call on."""
        async with self._starting:
            self._server = self._server or await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=_MAX_HEAD)
        return int(self._server.sockets[0].getsockname()[1])

    async def aclose(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        await self._connections.aclose()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._server:
            self._connections.start(self._serve(reader, writer)).add_done_callback(lambda _: writer.close())
        else:
            writer.close()
