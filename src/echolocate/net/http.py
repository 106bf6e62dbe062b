"""Pooled HTTP on wreq. One request is one request: no redirect is followed here, and time limits are the caller's.

wreq never looks up a name. We do, the guard judges the answer, and the destination gets a wreq client of its own that
knows only those addresses. That client, with its connections, is kept until it fails or grows old.
"""

from __future__ import annotations

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

import wreq

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.core.version import USER_AGENT
from echolocate.net import errors, network, tls
from echolocate.net.policy import Destination, Policy, Route
from echolocate.net.reply import Reply
from echolocate.net.response import Response
from echolocate.net.url import Address, Url, locate

if TYPE_CHECKING:
    from echolocate.net.doh import Resolver
    from echolocate.net.relay import Relay, Ticket

MAX_REPLY = 32_000_000
MAX_POOLS = 128
IDLE_SECONDS = 120  # TCP keep-alives, every 15 s, hold a router's attention this long and notice a peer that has gone
ADDRESS_SECONDS = 900  # how long a vendor's addresses are used without a new look-up
VERDICT_SECONDS = 60  # the same for those that the guard judged

_STALE_SECONDS = 1.0  # a connection that the server had already closed fails within a round trip
_HEADER_VALUE = r"[\t\x20-\x7e]*"
_OUR_HEADERS = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
_CHROME = wreq.Emulation(profile=wreq.Profile.Chrome154, platform=wreq.Platform.Windows)
# Chrome's order and capitals. Over HTTP/1.1 some servers and firewalls understand no others.
_CHROME_HEADERS = """
    Host Cache-Control Authorization sec-ch-ua sec-ch-ua-mobile sec-ch-ua-platform Upgrade-Insecure-Requests User-Agent
    Accept Sec-Fetch-Site Sec-Fetch-Mode Sec-Fetch-User Sec-Fetch-Dest Accept-Encoding Accept-Language Cookie
""".split()
_AS_LENIENT_AS_A_BROWSER = wreq.Http1Options(
    allow_spaces_after_header_name_in_responses=True,
    allow_obsolete_multiline_headers_in_responses=True,
    ignore_invalid_headers_in_responses=True,
    max_headers=2000,
)
_BAD_ENDPOINT = Note(
    "Give the engine a `baseURL` like https://example.com", "请把该引擎的 `baseURL` 写成 https://example.com 的形式"
)
_BAD_KEY = Note(
    "Set the key again: it was probably pasted with a stray character", "请重新设置密钥：粘贴时可能带入了多余的字符"
)

Cookies = wreq.Jar


@dataclass
class _Pool:
    """The route to a destination, and the connections on it."""

    route: Route
    # The wall clock, because the monotonic one stops while a laptop sleeps.
    made_at: float = field(default_factory=time.time)
    used_at: float = field(default_factory=time.time)
    clients: dict[bool, wreq.Client] = field(default_factory=dict)
    """By whether each speaks as a browser."""
    has_answered: bool = False
    ticket: Ticket | None = None
    refusal: Failure | None = None
    """For a bare connection, on which we would not see it."""
    trust: wreq.CertStore | None = None
    """The roots together with the intermediate certificates that this host leaves out, if it does."""

    def is_fresh(self, guarded: bool) -> bool:
        now = time.time()
        lifetime = VERDICT_SECONDS if guarded else ADDRESS_SECONDS
        return 0 <= now - self.made_at < lifetime and now - self.used_at < IDLE_SECONDS


class Http:
    def __init__(self) -> None:
        self._pools: dict[Destination, _Pool] = {}  # the least recently used first
        self._roots: dict[bool, wreq.CertStore] = {}  # by whether they are the public ones alone
        self._loading_roots = asyncio.Lock()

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
        """A whole exchange, under our own name, with an endpoint that the user configured. It is not guarded."""
        try:
            endpoint = locate(url)
        except ValueError as error:
            message = f"the endpoint's address cannot be used: {error}"
            raise Failure(Kind.SETUP, message, fix=Fix(_BAD_ENDPOINT)) from None
        policy = Policy(proxy, environ)
        headers = {**_OUR_HEADERS, **headers}
        async with self._exchange(method, endpoint, policy, headers, as_browser=False, body=body) as response:
            received = await response.whole(MAX_REPLY)
        if received is None:
            raise Failure(Kind.UNREADABLE, f"the reply is larger than {MAX_REPLY // 10**6} MB", status=response.status)
        if response.fault:
            raise errors.host_failure(policy.destination(endpoint), response.fault)
        return Reply(response.status, response.headers, received)

    def browse(
        self, url: Url, policy: Policy, headers: Mapping[str, str], cookies: Cookies
    ) -> AbstractAsyncContextManager[Response]:
        """A GET with Chrome's handshake and headers. The response's headers are in; its body is read on demand."""
        return self._exchange("GET", url, policy, headers, as_browser=True, cookie_provider=cookies)

    async def open_stream(self, url: Url, policy: Policy, head: bytes = b"") -> network.Stream:
        """A bare connection to the URL's host and port, for a program that speaks HTTP and TLS itself."""
        from echolocate.net import tunnel

        pool = await self._pool(policy.destination(url), policy)
        if pool.refusal and not pool.has_answered:
            raise pool.refusal
        if pool.route.needs_public_certificate and not pool.has_answered:  # that program trusts more authorities
            try:
                await tunnel.handshake(pool.route, await asyncio.to_thread(tls.context, public=True))
                pool.has_answered = True
            except ssl.SSLError:
                pool = await self._by_address(pool, policy)
            except OSError as error:
                raise errors.explain(error, pool.route.destination) from None
        return await tunnel.open_stream(pool.route, head)

    async def aclose(self) -> None:
        for pool in list(self._pools.values()):
            self._forget(pool)
        if "_relay" in vars(self):
            await self._relay.aclose()
        vars(self).pop("_runtime", None)  # its threads end with the last reference

    @asynccontextmanager
    async def _exchange(
        self, method: str, url: Url, policy: Policy, headers: Mapping[str, str], *, as_browser: bool, **options: Any
    ) -> AsyncIterator[Response]:
        destination = policy.destination(url)
        options["headers"] = _checked({**headers, **url.basic_auth("Authorization")})

        async def ask(pool: _Pool) -> wreq.Response:
            request = getattr(wreq.Method, method), url.origin + url.target
            return await (await self._client(pool, as_browser)).request(*request, **options)

        pool = await self._pool(destination, policy)
        answer, may_retry, may_complete = None, pool.has_answered, as_browser
        while answer is None:
            try:
                answer = await self._try(ask, pool, may_retry)
                if answer is None:
                    pool = await self._pool(pool.route.destination, policy)
            except errors.UntrustedCertificate:
                if pool.route.needs_public_certificate:
                    pool = await self._by_address(pool, policy)
                elif may_complete and (completed := await self._complete_chain(pool.route, policy)):
                    pool, may_complete = completed, False
                else:
                    raise
            may_retry = False
        async with answer, aclosing(Response(answer)) as response:
            if await _is_proxys_refusal(response.status, pool.route):
                raise errors.login_failure(destination.proxy)
            yield response

    async def _try(
        self, ask: Callable[[_Pool], Awaitable[wreq.Response]], pool: _Pool, may_retry: bool
    ) -> wreq.Response | None:
        """None if a new connection should be tried.

        A server may give up on a kept connection, with a 408 or without, or move to another address. There is no
        second try once it has been at work: that would spend a second request behind the caller's back.
        """
        stale_by = time.monotonic() + _STALE_SECONDS
        try:
            answer = await ask(pool)
        except asyncio.CancelledError:
            if time.monotonic() > stale_by:  # a dead HTTP/2 connection would swallow every later request too
                self._forget(pool)
            raise
        except errors.WREQ_ERRORS as error:
            self._forget(pool)
            if may_retry and time.monotonic() < stale_by:
                return None
            is_connecting = isinstance(error, errors.WREQ_CONNECT_ERRORS)
            diagnosis = await _diagnose(pool.route) if is_connecting else None
            failure = diagnosis or errors.explain(error, pool.route.destination)
            if not diagnosis and pool.route.checked_address and pool.route.destination.url.scheme == "http":
                failure = errors.dropped_tunnel(failure)
                self._pools[pool.route.destination] = _Pool(pool.route, pool.made_at, refusal=failure)
            raise failure from None
        if may_retry and answer.status.as_int() == 408 and time.monotonic() < stale_by:
            self._forget(pool)
            return None
        pool.has_answered = True
        return answer

    async def _by_address(self, pool: _Pool, policy: Policy) -> _Pool:
        """The other way to prove a host public. Later requests take it at once."""
        self._forget(pool)
        return await self._pool(pool.route.destination._replace(by_address=True), policy)

    async def _complete_chain(self, route: Route, policy: Policy) -> _Pool | None:
        """A pool that trusts the host after all, with the intermediate certificates that it should have sent."""
        from echolocate.net import issuers

        async def download(address: str) -> bytes:  # a stranger's address, so it is guarded as the page is
            async with self._exchange("GET", locate(address), policy, _OUR_HEADERS, as_browser=False) as response:
                return await response.whole(issuers.MAX_BYTES) or b""

        if not (missing := await issuers.missing_issuers(route, download)):
            return None
        trust = await asyncio.to_thread(lambda: wreq.CertStore(der_certs=[*tls.trusted_roots(), *missing]))
        pool = await self._pool(route.destination, policy)
        if pool.route.needs_public_certificate:  # DNS has changed meanwhile
            return None
        pool.trust = trust
        pool.clients.clear()
        return pool

    async def _pool(self, destination: Destination, policy: Policy) -> _Pool:
        for other, kept in list(self._pools.items()):
            if not kept.is_fresh(other.guarded):
                self._forget(kept)
        if destination._replace(by_address=True) in self._pools:
            destination = destination._replace(by_address=True)
        pool = self._pools.get(destination) or _Pool(await self._route(destination, policy))
        pool = self._pools.pop(destination, pool)  # another request may have made one meanwhile
        pool.used_at = time.time()
        self._pools[destination] = pool
        if len(self._pools) > MAX_POOLS:
            self._forget(next(iter(self._pools.values())))
        return pool

    def _forget(self, pool: _Pool) -> None:
        """The next request looks the name up and connects anew. Those under way go on.

        A client's connections close with the last reference to it, and a failure's traceback may keep `pool` for long.
        """
        pool.clients.clear()
        if self._pools.get(pool.route.destination) is pool:
            del self._pools[pool.route.destination]

    async def _route(self, destination: Destination, policy: Policy) -> Route:
        url, proxy = destination.url, destination.proxy

        async def get(address: str, headers: Mapping[str, str]) -> Reply:
            return await self.send("GET", address, headers, proxy=policy.proxy, environ=policy.environ)

        async def doh(can_do_without: bool) -> list[Address]:
            return await self._resolver.look_up(url.host, policy.doh_url, get, can_do_without=can_do_without)

        addresses: list[str] = []
        is_unseen = False
        try:
            if destination.guarded:
                from echolocate.net import guard

                addresses, is_unseen = await guard.admit(destination, doh)
            elif not proxy.url:
                addresses = await network.addresses_of(url.host)
        except OSError as error:
            raise errors.explain(error, destination) from None
        if not proxy.url:
            return Route(destination, addresses, "", is_unseen)
        checked = addresses[0] if addresses and not is_unseen and addresses != [url.host] else ""
        try:
            return Route(destination, await network.addresses_of(errors.usable_proxy(proxy).host), checked, is_unseen)
        except OSError as error:
            raise errors.proxy_failure(proxy, errors.cause_of(error)) from None

    async def _client(self, pool: _Pool, as_browser: bool) -> wreq.Client:
        route, destination = pool.route, pool.route.destination
        proxy = destination.proxy.locate() if destination.proxy.url else None
        uses_tls = "https" in (destination.url.scheme, proxy and proxy.scheme)
        roots = await self._trusted_roots(route.needs_public_certificate) if uses_tls else wreq.CertStore()
        # wreq has one set of roots for the host and for its proxy, whose certificate need not be a public one.
        if route.checked_address or (route.needs_public_certificate and proxy and proxy.scheme == "https"):
            ticket = pool.ticket or await self._relay.ticket(route)
            pool.ticket = pool.ticket or ticket
        if as_browser not in pool.clients:
            pinned = wreq.DnsOptions(system_dns=True)
            pinned.add_resolve((proxy or destination.url).host, [ip_address(address) for address in route.addresses])
            options: dict[str, Any] = {"no_proxy": True}
            if proxy:
                options = {"proxies": [pool.ticket.proxy if pool.ticket else _wreq_proxy(proxy)]}
            if as_browser:
                options |= {"emulation": _CHROME, "orig_headers": _CHROME_HEADERS}
            pool.clients[as_browser] = wreq.Client(
                runtime=self._runtime,
                dns_options=pinned,
                tls_verify=pool.trust or roots,
                redirect=wreq.redirect.Policy.none(),
                http1_options=_AS_LENIENT_AS_A_BROWSER,
                pool_idle_timeout=timedelta(seconds=IDLE_SECONDS),
                gzip=False,  # `Response` inflates these two: wreq drops a second gzip member without a word
                deflate=False,
                **options,
            )
        return pool.clients[as_browser]

    @cached_property
    def _runtime(self) -> wreq.Runtime:
        """Not wreq's shared one, which has a thread for each core and does not survive a fork."""
        return wreq.Runtime(workers=2)

    @cached_property
    def _relay(self) -> Relay:
        from echolocate.net.relay import Relay

        return Relay()

    @cached_property
    def _resolver(self) -> Resolver:
        from echolocate.net.doh import Resolver

        return Resolver()

    async def _trusted_roots(self, public: bool) -> wreq.CertStore:
        load = tls.public_roots if public else tls.trusted_roots
        async with self._loading_roots:
            if public not in self._roots:
                self._roots[public] = await asyncio.to_thread(lambda: wreq.CertStore(der_certs=load()))
            return self._roots[public]


async def _diagnose(route: Route) -> Failure | None:
    from echolocate.net.tunnel import diagnose

    return await diagnose(route)


async def _is_proxys_refusal(status: int, route: Route) -> bool:
    """Some proxies say 401 for 407. Over plain http that looks like the site's, but they refuse a tunnel as well."""
    if not route.destination.proxy.url or route.destination.url.scheme != "http":
        return False
    return status == 407 or (status == 401 and isinstance(await _diagnose(route), errors.ProxyFailure))


def _wreq_proxy(proxy: Url) -> wreq.Proxy:
    if not proxy.credentials:
        return wreq.Proxy.all(proxy.origin)
    user, password = (part.decode(errors="replace") for part in proxy.credentials)
    return wreq.Proxy.all(proxy.origin, username=user, password=password)


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    """One value for each name, whatever its capitals."""
    for name, value in headers.items():
        if not re.fullmatch(_HEADER_VALUE, value.strip()):
            message = f"the {name} header holds a character that HTTP cannot carry"
            raise Failure(Kind.SETUP, message, fix=Fix(_BAD_KEY))
    return {name.lower(): value.strip() for name, value in headers.items()}
