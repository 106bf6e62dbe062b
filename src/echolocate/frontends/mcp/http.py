"""Running the team server: its socket, its client and its graceful end."""

from __future__ import annotations

import asyncio
import os
import signal
import socket
import sys
from contextlib import aclosing

import uvicorn
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from echolocate.client import AsyncClient
from echolocate.core.errors import EcholocateError
from echolocate.frontends.mcp.access import AccessRules
from echolocate.frontends.mcp.app import BODY_SECONDS, App
from echolocate.settings.schema import variables_of

_BACKLOG = 2048
# Longer than a proxy or a client keeps an idle connection, so that none sends a request into one that is closing.
_KEEP_ALIVE_SECONDS = 95


class _Connection(H11Protocol):
    """Uvicorn would keep for ever a connection that sends nothing, or never finishes its headers."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check = self.loop.call_later(BODY_SECONDS, self._close_if_stuck, None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._check.cancel()
        super().connection_lost(exc)

    def _close_if_stuck(self, answered: object) -> None:
        """`answered` is the request that was the latest, and had its reply, at the last check."""
        if self.cycle is None or self.cycle is answered:
            self.transport.abort()
        else:
            answered = self.cycle if self.cycle.response_complete else None
            self._check = self.loop.call_later(_KEEP_ALIVE_SECONDS, self._close_if_stuck, answered)


async def serve(host: str, port: int, access: AccessRules, max_calls: int) -> None:
    """Until SIGTERM or Ctrl-C, and then until the calls in flight have their answers."""
    # The environment outranks the settings files, whatever their owner allows for themselves.
    environ = {**os.environ, variables_of("allowPrivateNetwork")[0]: "off"}
    async with AsyncClient(environ=environ, serving=True) as client:
        settings = client.settings().check()
        for trouble in await client.shared_state(settings).troubles():
            print(f"echolocate: the store is not usable ({trouble}).", file=sys.stderr)
        app = App(client, access, max_calls)
        config = uvicorn.Config(
            _for_pages(app, access),
            http=_Connection,
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=settings.general["timeoutMs"] // 1000 + BODY_SECONDS,
        )
        server = uvicorn.Server(config)
        # Uvicorn raises the signal again when it has finished, which would end the process before the client closes.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        with _listen(host, port) as listener:
            shown = f"[{host}]" if ":" in host else host
            print(f"Serving MCP at http://{shown}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
            async with aclosing(app.tools), app.transport.run():
                await server.serve([listener])


def _for_pages(app: App, access: AccessRules) -> ASGIApp:
    if not access.origins:
        return app
    return CORSMiddleware(app, allow_origins=sorted(access.origins), allow_methods=["POST"], allow_headers=["*"])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise EcholocateError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it the body of a reply waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
