"""Pooled HTTP on wreq. One request is one request: no redirect is followed here, and time limits are the caller's.

wreq never looks up a name. We do, the guard judges the answer, and the destination gets a wreq client of its own that
knows only those addresses. That client, with its connections, is kept until it fails or grows old.
"""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from ipaddress import ip_address
from typing import Any

import wreq

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.net import errors, network, tls
from echolocate.net.policy import Destination, Policy
from echolocate.net.reply import Reply
from echolocate.net.response import Response
from echolocate.net.url import Url, locate
from echolocate.net.user_agent import USER_AGENT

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
    """A destination's addresses, and the connections to them."""

    addresses: list[str]
    """The host's, or behind a proxy the proxy's."""
    # The wall clock, because the monotonic one stops while a laptop sleeps.
    made_at: float = field(default_factory=time.time)
    used_at: float = field(default_factory=time.time)
    clients: dict[bool, wreq.Client] = field(default_factory=dict)
    """By whether each speaks as a browser."""
    has_answered: bool = False
    trust: wreq.CertStore | None = None
    """The roots together with the intermediate certificates that this host leaves out, if it does."""

    def is_fresh(self, guarded: bool) -> bool:
        now = time.time()
        lifetime = VERDICT_SECONDS if guarded else ADDRESS_SECONDS
        return 0 <= now - self.made_at < lifetime and now - self.used_at < IDLE_SECONDS


class Http:
    def __init__(self) -> None:
        self._pools: dict[Destination, _Pool] = {}  # the least recently used first
        self._roots: wreq.CertStore | None = None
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

    @asynccontextmanager
    async def browse(
        self, url: Url, policy: Policy, headers: Mapping[str, str], cookies: Cookies
    ) -> AsyncIterator[Response]:
        """A GET with Chrome's handshake and headers. The response's headers are in; its body is read on demand."""
        async with self._exchange("GET", url, policy, headers, as_browser=True, cookie_provider=cookies) as response:
            yield response

    async def open_stream(self, url: Url, policy: Policy, head: bytes = b"") -> network.Stream:
        """A bare connection to the URL's host and port, for a program that speaks HTTP and TLS itself."""
        from echolocate.net.tunnel import open_stream

        destination = policy.destination(url)
        return await open_stream(destination, (await self._pool(destination, policy)).addresses, head)

    async def aclose(self) -> None:
        for destination, pool in list(self._pools.items()):
            self._forget(destination, pool)
        vars(self).pop("_runtime", None)  # its threads end with the last reference

    @asynccontextmanager
    async def _exchange(
        self, method: str, url: Url, policy: Policy, headers: Mapping[str, str], *, as_browser: bool, **options: Any
    ) -> AsyncIterator[Response]:
        destination = policy.destination(url)
        options["headers"] = _checked({**headers, **url.basic_auth("Authorization")})

        async def ask(pool: _Pool) -> wreq.Response:
            request = getattr(wreq.Method, method), url.origin + url.target
            return await (await self._client(destination, pool, as_browser)).request(*request, **options)

        pool = await self._pool(destination, policy)
        try:
            answer = await self._try(ask, destination, pool, may_retry=pool.has_answered)
        except errors.UntrustedCertificate:
            if not (as_browser and await self._complete_chain(destination, policy)):
                raise
            answer = None
        if answer is None:
            pool = await self._pool(destination, policy)
            answer = await self._try(ask, destination, pool, may_retry=False)
        assert answer
        async with answer, aclosing(Response(answer)) as response:
            if destination.proxy.url and await _is_proxys_refusal(response.status, destination, pool):
                raise errors.login_failure(destination.proxy)
            yield response

    async def _try(
        self, ask: Callable[[_Pool], Awaitable[wreq.Response]], destination: Destination, pool: _Pool, may_retry: bool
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
                self._forget(destination, pool)
            raise
        except errors.WREQ_ERRORS as error:
            self._forget(destination, pool)
            if may_retry and time.monotonic() < stale_by:
                return None
            is_connecting = isinstance(error, errors.WREQ_CONNECT_ERRORS)
            diagnosis = await _diagnose(destination, pool) if is_connecting else None
            raise diagnosis or errors.explain(error, destination) from None
        if may_retry and answer.status.as_int() == 408 and time.monotonic() < stale_by:
            self._forget(destination, pool)
            return None
        pool.has_answered = True
        return answer

    async def _complete_chain(self, destination: Destination, policy: Policy) -> bool:
        """Whether the host can be trusted after all, with the intermediate certificates that it should have sent."""
        from echolocate.net import issuers

        async def download(address: str) -> bytes:  # a stranger's address, so it is guarded as the page is
            async with self._exchange("GET", locate(address), policy, _OUR_HEADERS, as_browser=False) as response:
                return await response.whole(issuers.MAX_BYTES) or b""

        pool = await self._pool(destination, policy)
        if not (missing := await issuers.missing_issuers(destination, pool.addresses, download)):
            return False
        trust = await asyncio.to_thread(lambda: wreq.CertStore(der_certs=[*tls.trusted_roots(), *missing]))
        pool = await self._pool(destination, policy)  # another request's failure may have ended the last one
        pool.trust = trust
        pool.clients.clear()
        return True

    async def _pool(self, destination: Destination, policy: Policy) -> _Pool:
        for other, kept in list(self._pools.items()):
            if not kept.is_fresh(other.guarded):
                self._forget(other, kept)
        addresses = [] if destination in self._pools else await self._addresses(destination, policy)
        pool = self._pools.pop(destination, None) or _Pool(addresses)  # another request may have made one meanwhile
        pool.used_at = time.time()
        self._pools[destination] = pool
        if len(self._pools) > MAX_POOLS:
            self._forget(*next(iter(self._pools.items())))
        return pool

    def _forget(self, destination: Destination, pool: _Pool) -> None:
        """The next request looks the name up and connects anew. Those under way go on.

        A client's connections close with the last reference to it, and a failure's traceback may keep `pool` for long.
        """
        pool.clients.clear()
        if self._pools.get(destination) is pool:
            del self._pools[destination]

    async def _addresses(self, destination: Destination, policy: Policy) -> list[str]:
        """Where to connect: the host's addresses, or those of the proxy, which looks up the host itself."""
        url, proxy = destination.url, destination.proxy
        try:
            if destination.guarded:
                from echolocate.net import doh, guard

                async def get(address: str, headers: Mapping[str, str]) -> Reply:
                    return await self.send("GET", address, headers, proxy=policy.proxy, environ=policy.environ)

                judged = await guard.admit(url, proxied=bool(proxy.url), doh=doh.Resolver(policy.doh_url, get).look_up)
                if not proxy.url:
                    return judged
            elif not proxy.url:
                return await network.addresses_of(url.host)
        except OSError as error:
            raise errors.explain(error, destination) from None
        try:
            return await network.addresses_of(errors.usable_proxy(proxy).host)
        except OSError as error:
            raise errors.proxy_failure(proxy, errors.cause_of(error)) from None

    async def _client(self, destination: Destination, pool: _Pool, as_browser: bool) -> wreq.Client:
        proxy = destination.proxy.locate() if destination.proxy.url else None
        uses_tls = "https" in (destination.url.scheme, proxy and proxy.scheme)
        roots = await self._trusted_roots() if uses_tls else wreq.CertStore()
        if as_browser not in pool.clients:
            pinned = wreq.DnsOptions(system_dns=True)
            pinned.add_resolve((proxy or destination.url).host, [ip_address(address) for address in pool.addresses])
            options: dict[str, Any] = {"proxies": [_wreq_proxy(proxy)]} if proxy else {"no_proxy": True}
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

    async def _trusted_roots(self) -> wreq.CertStore:
        async with self._loading_roots:
            if self._roots is None:
                self._roots = await asyncio.to_thread(lambda: wreq.CertStore(der_certs=tls.trusted_roots()))
            return self._roots


async def _diagnose(destination: Destination, pool: _Pool) -> Failure | None:
    from echolocate.net.tunnel import diagnose

    return await diagnose(destination, pool.addresses)


async def _is_proxys_refusal(status: int, destination: Destination, pool: _Pool) -> bool:
    """Some proxies say 401 for 407. Over plain http that looks like the site's, but they refuse a tunnel as well."""
    if destination.url.scheme == "http" and status == 401:
        return isinstance(await _diagnose(destination, pool), errors.ProxyFailure)
    return destination.url.scheme == "http" and status == 407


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
