"""One HTTP/1.1 connection along one route: resolved, judged and dialled here, and spoken over with h11."""

from __future__ import annotations

import ssl
from base64 import b64encode
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from typing import NamedTuple

import h11

from echolocate.net import errors, network, tls
from echolocate.net.proxy import Choice, choose
from echolocate.net.url import Url, address_in, locate

Fields = list[tuple[bytes, bytes]]
Tls = Callable[[], Awaitable[ssl.SSLContext]]

_MAX_HEAD = 100 * 1024
_READ = 256 * 1024


class Route(NamedTuple):
    """Requests share a connection only if they agree in all of this."""

    scheme: str
    host: str
    port: int
    proxy: Choice
    guarded: bool


class Request(NamedTuple):
    method: str
    location: Url
    fields: Fields
    body: bytes | None


class Connection:
    def __init__(self, route: Route, stream: network.Stream, relay: Url | None = None) -> None:
        """`relay` is an HTTP proxy that is handed each request whole, as plain http is."""
        self.route = route
        self._stream = stream
        self._relay = relay
        self._http = h11.Connection(h11.CLIENT, _MAX_HEAD)

    @classmethod
    async def open(cls, route: Route, tls: Tls) -> Connection:
        """Raises a Failure for the guard and the proxy, and OSError for the host."""
        context = tls() if route.scheme == "https" else None  # the certificates load while we dial
        addresses = await _addresses(route)
        if route.proxy.url:
            proxy, stream = await _reach_proxy(route.proxy, tls)
        else:
            proxy, stream = None, await network.connect(addresses, route.port)
        try:
            if proxy and proxy.scheme == "socks5h":
                from echolocate.net.socks import tunnel

                await tunnel(stream, route.proxy, route.host, route.port)
            elif proxy and context:
                await cls(route, stream)._tunnel(proxy)
            elif proxy:
                return cls(route, stream, relay=proxy)
            if context:
                await stream.start_tls(await context, route.host)
            return cls(route, stream)
        except BaseException:
            stream.close()
            raise

    async def ask(self, request: Request) -> h11.Response:
        """Returns once the headers are in. On any error, cancellation included, the connection is closed."""
        target, fields = request.location.target, request.fields
        if self._relay:
            target, fields = request.location.origin + target, fields + basic_auth(b"Proxy-Authorization", self._relay)
        try:
            if self._http.our_state is h11.DONE:
                self._http.start_next_cycle()
            return await self._exchange(request.method, target, fields, request.body)
        except BaseException:
            self.close()
            raise

    async def body(self) -> AsyncGenerator[bytes]:
        while isinstance(event := await self._next(), h11.Data):
            yield event.data

    @property
    def reusable(self) -> bool:
        finished = self._http.our_state is h11.DONE and self._http.their_state is h11.DONE
        return finished and not self._http.trailing_data[0] and not self._stream.ended

    def close(self) -> None:
        self._stream.close()

    async def _tunnel(self, proxy: Url) -> None:
        host = self.route.host
        place = f"[{host}]:{self.route.port}" if ":" in host else f"{host}:{self.route.port}"
        fields = [(b"Host", place.encode()), *basic_auth(b"Proxy-Authorization", proxy)]
        status = (await self._exchange("CONNECT", place, fields, None)).status_code
        if status in (401, 407):
            raise errors.login_failure(self.route.proxy)
        if not 200 <= status < 300:
            raise errors.host_failure(host, self.route.proxy, f"could not be reached: HTTP {status}")

    async def _exchange(self, method: str, target: str, fields: Fields, body: bytes | None) -> h11.Response:
        events = (h11.Request(method=method, target=target, headers=fields), h11.Data(body or b""), h11.EndOfMessage())
        self._stream.write(b"".join(self._http.send(event) or b"" for event in events))
        while not isinstance(event := await self._next(), h11.Response):
            if not isinstance(event, h11.InformationalResponse):
                raise EOFError
        return event

    async def _next(self) -> object:
        data = None
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                data = await self._stream.read(_READ)
                self._http.receive_data(data)
        except h11.RemoteProtocolError:
            if data == b"":
                raise EOFError from None
            raise
        return event


def basic_auth(header: bytes, location: Url) -> Fields:
    """The header for a user and password in the location, if it has them."""
    credentials = location.credentials
    return [(header, b"Basic " + b64encode(b":".join(credentials)))] if credentials else []


async def _addresses(route: Route) -> list[str]:
    """Where a direct connection may go. There are none behind a proxy, which resolves the name itself."""
    if route.guarded:
        from echolocate.net import guard

        return await guard.admit(route.host, proxied=bool(route.proxy.url))
    return [] if route.proxy.url else await _look_up(route.host)


async def _look_up(host: str) -> list[str]:
    return [host] if address_in(host) else await network.resolve(host)


async def _reach_proxy(choice: Choice, tls: Tls) -> tuple[Url, network.Stream]:
    try:
        place = choice.locate()
    except ValueError as error:
        raise errors.proxy_failure(choice, f"cannot be used: {error}") from None
    context = await tls() if place.scheme == "https" else None
    try:
        stream = await network.connect(await _look_up(place.host), place.port)
        if context:
            await stream.start_tls(context, place.host)
    except OSError as error:
        raise errors.proxy_failure(choice, errors.cause_of(error)) from None
    return place, stream


async def open_stream(url: str, proxy: str, environ: Mapping[str, str], guarded: bool) -> network.Stream:
    async def context() -> ssl.SSLContext:
        return tls.context()

    place = locate(url)
    route = Route("http", place.host, place.port, choose(place, proxy, environ), guarded)
    try:
        connection = await Connection.open(route, context)
        if connection._relay:
            await connection._tunnel(connection._relay)
    except (OSError, EOFError, h11.ProtocolError) as error:
        raise errors.explain(error, place.authority, route.proxy) from None
    return connection._stream
