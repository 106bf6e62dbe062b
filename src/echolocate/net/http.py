"""Pooled HTTP. One request is one request: no redirect is followed here, and time limits are the caller's."""

from __future__ import annotations

import asyncio
import re
import ssl
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import aclosing, asynccontextmanager

import h11

from echolocate.core.failure import Failure, Kind
from echolocate.net import errors, tls
from echolocate.net.connection import Connection, Request, Route, basic_auth
from echolocate.net.proxy import choose
from echolocate.net.reply import Reply
from echolocate.net.response import Response
from echolocate.net.url import Url, locate

MAX_REPLY = 32_000_000
MAX_IDLE = 128
IDLE_SECONDS = 50  # routers and proxies drop a quiet connection without a word, some after a minute

_STALE_SECONDS = 1.0  # a connection that the server had already closed fails within a round trip
_TRANSPORT_ERRORS = (OSError, EOFError, h11.ProtocolError)
_HEADER_VALUE = r"[\t\x20-\x7e\x80-\xff]*"


class Http:
    def __init__(self) -> None:
        self._idle: deque[tuple[Connection, float]] = deque()  # with the time of last use, oldest first
        self._context: asyncio.Future[ssl.SSLContext] | None = None
        self._closed = False

    async def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        proxy: str,
        environ: Mapping[str, str],
    ) -> Reply:
        """A whole exchange with an endpoint that the user configured, which the guard leaves alone."""
        try:
            location = locate(url)
        except ValueError as error:
            fix = "Give the engine a `baseURL` like https://example.com."
            raise Failure(Kind.SETUP, f"the endpoint's address cannot be used: {error}", fix=fix) from None
        async with self.open(method, location, headers, body, proxy=proxy, environ=environ, guarded=False) as incoming:
            received = await incoming.whole(MAX_REPLY)
        if received is None:
            raise Failure(Kind.UNREADABLE, f"the reply is larger than {MAX_REPLY // 10**6} MB", status=incoming.status)
        return Reply(incoming.status, incoming.headers, received)

    @asynccontextmanager
    async def open(
        self,
        method: str,
        location: Url,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        proxy: str,
        environ: Mapping[str, str],
        guarded: bool,
    ) -> AsyncIterator[Response]:
        """A response whose headers are in. Leaving before the end of its body closes the connection."""
        route = Route(location.scheme, location.host, location.port, choose(location, proxy, environ), guarded)
        request = _request(method, location, headers, body)
        try:
            connection, response = await self._ask(route, request)
            try:
                if response.status_code == 407 and route.proxy.url:
                    raise errors.login_failure(route.proxy)
                async with aclosing(Response(response, connection.body())) as incoming:
                    yield incoming
            finally:
                self._release(connection)
        except _TRANSPORT_ERRORS as error:
            raise errors.explain(error, location.authority, route.proxy) from None

    async def aclose(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop()[0].close()

    async def _ask(self, route: Route, request: Request) -> tuple[Connection, h11.Response]:
        if connection := self._take(route):
            # The server may have given up on a kept connection, with a 408 or without. Then a new one is made, but
            # not once the server has been at work: that would spend a second request behind the caller's back.
            sent = time.monotonic()
            try:
                response = await connection.ask(request)
                if response.status_code != 408:
                    return connection, response
                connection.close()
            except _TRANSPORT_ERRORS:
                if time.monotonic() - sent > _STALE_SECONDS:
                    raise
        connection = await Connection.open(route, self._tls)
        return connection, await connection.ask(request)

    def _take(self, route: Route) -> Connection | None:
        # The wall clock, because the monotonic one stops while a laptop sleeps.
        while self._idle and time.time() - self._idle[0][1] > IDLE_SECONDS:
            self._idle.popleft()[0].close()
        for index in reversed(range(len(self._idle))):
            if (connection := self._idle[index][0]).route == route:
                del self._idle[index]
                if connection.reusable:
                    return connection
                connection.close()
        return None

    def _release(self, connection: Connection) -> None:
        if self._closed or not connection.reusable:
            connection.close()
            return
        self._idle.append((connection, time.time()))
        if len(self._idle) > MAX_IDLE:
            self._idle.popleft()[0].close()

    def _tls(self) -> Awaitable[ssl.SSLContext]:
        """Made once, on first use and off the loop: loading the certificates takes longer than the rest of a search."""
        if self._context is None or (self._context.done() and self._context.exception()):
            self._context = asyncio.get_running_loop().run_in_executor(None, tls.context)
        shielded = asyncio.shield(self._context)
        shielded.add_done_callback(lambda done: done.cancelled() or done.exception())  # the dial may fail first
        return shielded


def _request(method: str, location: Url, headers: Mapping[str, str], body: bytes | None) -> Request:
    # Only gzip is offered, since servers disagree on what "deflate" means.
    named = [("Host", location.authority), *headers.items(), ("Accept-Encoding", "gzip")]
    if body is not None or method == "POST":
        named.append(("Content-Length", str(len(body or b""))))
    fields = [*(_field(name, value) for name, value in named), *basic_auth(b"Authorization", location)]
    return Request(method, location, list({field[0].lower(): field for field in fields}.values()), body)


def _field(name: str, value: str) -> tuple[bytes, bytes]:
    if not re.fullmatch(_HEADER_VALUE, value := value.strip()):
        fix = "Set the key again: it was probably pasted with a stray character."
        raise Failure(Kind.SETUP, f"the {name} header holds a character that HTTP cannot carry", fix=fix)
    return name.encode(), value.encode("latin-1")
