"""Pooled HTTP. One request is one request: no redirect is followed here, and time limits are the caller's."""

from __future__ import annotations

import re
import ssl
import time
from base64 import b64encode
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress

import httpcore2

from echolocate.errors import Failure, Kind
from echolocate.io import trouble
from echolocate.io.connection import Connection, Route
from echolocate.io.incoming import Incoming
from echolocate.io.location import Location, locate
from echolocate.io.proxy import choose
from echolocate.io.reply import Reply

MAX_REPLY = 32_000_000
MAX_IDLE = 128
IDLE_SECONDS = 50  # routers and proxies drop a quiet connection without a word, some after a minute

_TRANSPORT_ERRORS = (OSError, httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.ProxyError)
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\x80-\xff]*")


class Http:
    def __init__(self) -> None:
        self._idle: deque[tuple[Connection, float]] = deque()  # with the time of last use, oldest first
        self._context: ssl.SSLContext | None = None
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
        location: Location,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        proxy: str,
        environ: Mapping[str, str],
        guarded: bool,
    ) -> AsyncIterator[Incoming]:
        """A response whose headers are in. Leaving before the end of its body closes the connection."""
        route = Route(location.scheme, location.host, location.port, choose(location, proxy, environ), guarded)
        request = _request(method, location, headers, body)
        try:
            connection, response = await self._ask(route, request)
            try:
                if response.status == 407 and route.proxy.url:
                    raise trouble.login_failure(route.proxy)
                async with aclosing(response), aclosing(Incoming(response)) as incoming:
                    yield incoming
            finally:
                self._release(connection)
        except _TRANSPORT_ERRORS as error:
            raise trouble.explain(error, location.authority, route.proxy) from None

    async def aclose(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop()[0].close()

    async def _ask(self, route: Route, request: httpcore2.Request) -> tuple[Connection, httpcore2.Response]:
        if connection := self._take(route):
            # The server may have given up on a kept connection, with a 408 or without. Then a new one is made.
            with suppress(httpcore2.ConnectionNotAvailable, *_TRANSPORT_ERRORS):
                response = await connection.ask(request)
                if response.status != 408:
                    return connection, response
                connection.close()
        connection = await Connection.open(route, self._tls)
        return connection, await connection.ask(request)

    def _take(self, route: Route) -> Connection | None:
        # The wall clock, because the monotonic one stops while a laptop sleeps.
        while self._idle and time.time() - self._idle[0][1] > IDLE_SECONDS:
            self._idle.popleft()[0].close()
        for index, (connection, _) in enumerate(reversed(self._idle)):
            if connection.route == route:
                del self._idle[-1 - index]
                return connection
        return None

    def _release(self, connection: Connection) -> None:
        if self._closed or not connection.reusable:
            connection.close()
            return
        self._idle.append((connection, time.time()))
        if len(self._idle) > MAX_IDLE:
            self._idle.popleft()[0].close()

    def _tls(self) -> ssl.SSLContext:
        """Made once and on first use: loading the certificates takes longer than the rest of a search."""
        if self._context is None:
            try:
                self._context = httpcore2.default_ssl_context()
            except OSError:
                fix = "Point SSL_CERT_FILE at a file of PEM certificates, or unset it."
                raise Failure(Kind.NETWORK, "the trusted TLS certificates cannot be loaded", fix=fix) from None
        return self._context


def _request(method: str, location: Location, headers: Mapping[str, str], body: bytes | None) -> httpcore2.Request:
    # Only gzip is offered, since servers disagree on what "deflate" means.
    fields = [("Host", location.authority), *headers.items(), ("Accept-Encoding", "gzip")]
    if body is not None or method == "POST":
        fields.append(("Content-Length", str(len(body or b""))))
    if credentials := location.credentials:
        fields.append(("Authorization", "Basic " + b64encode(b":".join(credentials)).decode()))
    by_name = {name.lower(): _field(name, value) for name, value in fields}
    url = httpcore2.URL(scheme=location.scheme, host=location.host, port=location.port, target=location.target)
    return httpcore2.Request(method, url, headers=list(by_name.values()), content=body)


def _field(name: str, value: str) -> tuple[bytes, bytes]:
    if not _HEADER_VALUE.fullmatch(value := value.strip()):
        fix = "Set the key again: it was probably pasted with a stray character."
        raise Failure(Kind.SETUP, f"the {name} header holds a character that HTTP cannot carry", fix=fix)
    return name.encode(), value.encode("latin-1")
