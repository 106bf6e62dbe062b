"""One HTTP connection along one route: resolved, judged and dialled here, then spoken over by httpcore2."""

from __future__ import annotations

import ssl
from collections.abc import Callable
from typing import Any, NamedTuple

import httpcore2

from echolocate.io import network, trouble
from echolocate.io.location import address_in
from echolocate.io.proxy import Choice


class Route(NamedTuple):
    """Requests share a connection only if they agree in all of this."""

    scheme: str
    host: str
    port: int
    proxy: Choice
    guarded: bool


class Connection:
    def __init__(self, route: Route, stream: network.Stream, http: httpcore2.AsyncConnectionInterface) -> None:
        self.route = route
        self._stream = stream
        self._http = http

    @classmethod
    async def open(cls, route: Route, tls: Callable[[], ssl.SSLContext]) -> Connection:
        """Raises a Failure for the guard and the proxy, and OSError for the host."""
        context = tls() if route.scheme == "https" else None
        addresses = await _addresses(route)
        if route.proxy.url:
            proxy, stream = await _reach_proxy(route.proxy, tls)
        else:
            proxy, stream = None, await network.connect(addresses, route.port)
        # httpcore2's pool walks all its connections on every request, so it serves only to make one.
        maker = httpcore2.AsyncConnectionPool(ssl_context=context, proxy=proxy, network_backend=_Dialled(stream))
        origin = httpcore2.Origin(route.scheme.encode(), route.host.encode(), route.port)
        return cls(route, stream, maker.create_connection(origin))

    async def ask(self, request: httpcore2.Request) -> httpcore2.Response:
        """Returns once the headers are in. On any error, cancellation included, the connection is closed."""
        try:
            return await self._http.handle_async_request(request)
        except BaseException:
            self.close()
            raise

    @property
    def reusable(self) -> bool:
        return self._http.is_idle() and not self._http.is_closed()

    def close(self) -> None:
        self._stream.close()


class _Dialled(httpcore2.AsyncNetworkBackend):
    """Hands httpcore2 the connection that is already made, so that it never looks a name up again."""

    def __init__(self, stream: network.Stream) -> None:
        self._stream = stream

    async def connect_tcp(self, *_args: Any, **_kwargs: Any) -> network.Stream:
        return self._stream


async def _addresses(route: Route) -> list[str]:
    """Where a direct connection may go. There are none behind a proxy, which resolves the name itself."""
    if route.guarded:
        from echolocate.io import guard

        return await guard.admit(route.host, proxied=bool(route.proxy.url))
    return [] if route.proxy.url else await _look_up(route.host)


async def _look_up(host: str) -> list[str]:
    return [host] if address_in(host) else await network.resolve(host)


async def _reach_proxy(choice: Choice, tls: Callable[[], ssl.SSLContext]) -> tuple[httpcore2.Proxy, network.Stream]:
    try:
        place = choice.locate()
    except ValueError as error:
        raise trouble.proxy_failure(choice, f"cannot be used: {error}") from None
    url = httpcore2.URL(scheme=place.scheme, host=place.host, port=place.port, target="/")
    proxy = httpcore2.Proxy(url, place.credentials, ssl_context=tls() if place.scheme == "https" else None)
    try:
        return proxy, await network.connect(await _look_up(place.host), place.port)
    except OSError as error:
        raise trouble.proxy_failure(choice, trouble.cause_of(error)) from None
