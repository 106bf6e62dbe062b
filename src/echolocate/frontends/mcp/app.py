"""The team server as an ASGI application: its three paths, and the limits in front of MCP."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from echolocate.client import AsyncClient
from echolocate.core.errors import EcholocateError, ReadFailed, SettingsError
from echolocate.core.failure import Kind
from echolocate.core.results import Progress
from echolocate.core.version import __version__
from echolocate.frontends.mcp import exchange
from echolocate.frontends.mcp.access import AccessRules, Refusal
from echolocate.frontends.mcp.metrics import Metrics
from echolocate.frontends.mcp.tools import ToolServer
from echolocate.frontends.tools.run import ToolReply
from echolocate.frontends.tools.text import on_a_server

MAX_BODY = 2**18
BODY_SECONDS = 10
_SHARE = 3  # a caller may hold this many times the places that are still free: three quarters, when it is alone
_REFUSED = -32000  # the first of JSON-RPC's codes for a server's own errors
_PATH = Refusal(404, "path", "MCP is served at /mcp.")
_METHOD = Refusal(405, "method", "This server keeps no sessions: send each message as a POST.", {"Allow": "POST"})
_SIZE = Refusal(413, "size", f"The request is over {MAX_BODY >> 10} KB.", {"Connection": "close"})
_SLOW = Refusal(408, "slow", f"The request did not arrive within {BODY_SECONDS} s.", {"Connection": "close"})
_BUSY = Refusal(
    503, "overload", "The server has no room for more of your calls. Try again shortly.", {"Retry-After": "1"}
)
_log = logging.getLogger("echolocate")


class App:
    def __init__(self, client: AsyncClient, access: AccessRules, max_calls: int) -> None:
        self._client = client
        self._access = access
        self._max_calls = max_calls
        self._in_flight: Counter[tuple[str, ...]] = Counter()
        self._metrics = Metrics()
        self._metrics.in_flight.set_function(lambda: self._in_flight.total())
        self._metrics.store_up.set_function(lambda: self._status() == "ok")
        self.tools = ToolServer(client, self._run_tool, on_a_server)
        self.transport = StreamableHTTPSessionManager(self.tools.mcp, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self._route(Request(scope, receive), send)
        if isinstance(answer, Refusal):
            self._metrics.refusals.labels(answer.reason).inc()
            error = {"jsonrpc": "2.0", "id": None, "error": {"code": _REFUSED, "message": answer.message}}
            answer = JSONResponse(error, answer.status, answer.headers)
        if answer:
            await answer(scope, receive, send)

    async def _route(self, request: Request, send: Send) -> Response | Refusal | None:
        path = request.scope["path"].rstrip("/")
        if path == "/healthz":  # open, since a load balancer has no token and may use any name
            status = self._status()
            return JSONResponse({"status": status, "version": __version__}, 503 if status == "broken" else 200)
        if refusal := self._access.refusal(request.headers):
            return refusal
        if path == "/metrics":
            return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)
        if path != "/mcp":
            return _PATH
        if request.method != "POST":
            return _METHOD
        caller = _caller_of(request)
        if self._in_flight[caller] >= _SHARE * (self._max_calls - self._in_flight.total()):
            return _BUSY
        self._in_flight[caller] += 1
        try:
            body = await _body_of(request)
            if isinstance(body, Refusal):
                return body
            await exchange.answer(self.transport, request, body, send)
        except ClientDisconnect:
            pass
        finally:
            self._in_flight -= Counter([caller])  # which also forgets a caller that has no call left
        return None

    def _status(self) -> str:
        try:
            return "degraded" if self._client.shared_state(self._client.settings().check()).warnings else "ok"
        except SettingsError:
            return "broken"

    async def _run_tool(self, client: AsyncClient, name: str, arguments: object, progress: Progress) -> ToolReply:
        """Two kinds of error describe the server's own machine, and so are for its owner alone."""
        try:
            return await self._metrics.run_tool(client, name, arguments, progress)
        except SettingsError as error:
            _log.error("%s", error)
            raise EcholocateError("The server's settings are broken. Ask its owner to run: echolocate doctor") from None
        except ReadFailed as error:
            if error.kind is not Kind.FORBIDDEN:
                raise
            raise EcholocateError("This shared server reads only public web pages, and that is not one.") from None


def _caller_of(request: Request) -> tuple[str, ...]:
    """One program on one computer. It has shown the token, so its headers are believed."""
    address = request.client.host if request.client else ""
    return address, request.headers.get("x-forwarded-for", ""), request.headers.get("user-agent", "")


async def _body_of(request: Request) -> bytes | Refusal:
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        return _SIZE
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY:
                    return _SIZE
    except TimeoutError:
        return _SLOW
    return bytes(body)
