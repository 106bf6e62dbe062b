"""The one way from an engine to the world."""

from __future__ import annotations

import json as jsonlib
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from echolocate.core.failure import Failure, Kind
from echolocate.core.resources import Resources
from echolocate.engines.kit.options import Options

if TYPE_CHECKING:
    from asyncio import StreamReader, StreamWriter

    import wreq

    from echolocate.net.policy import Policy
    from echolocate.net.reply import Reply
    from echolocate.net.url import Url


class Sites:
    """How a reader that asks a page's own site obeys its "slow down". This one remembers nothing."""

    async def wait_for(self, url: Url) -> None:
        """Await it before each request. It raises `Failure` while the site cools."""

    async def note_reply(self, url: Url, status: int, headers: Mapping[str, str]) -> None:
        """Await it with the head of each reply."""


class SignedIn:
    """What a reader on this machine needs of the user's login. This one has none."""

    def cookie_header(self, url: Url) -> str | None:
        """Call it before each request, in order. None if the request may not carry the login."""

    def note_cookies(self, url: Url, cookies: Iterable[wreq.Cookie]) -> None:
        """Call it with those that each reply sets."""

    def in_tab(self, tab: Any) -> AbstractAsyncContextManager[None]:
        """Enter it before the browser's tab goes to the page."""
        return nullcontext()


async def _stranger() -> str:
    return os.urandom(16).hex()


@dataclass(eq=False, repr=False)
class EngineContext:
    """Handed to an engine for one attempt."""

    origin: str  # the engine's own, which `options.base_url` replaces
    options: Options
    resources: Resources
    key: str = ""  # the one of `options.keys` to use now
    proxy: str = ""  # the `proxy` setting: a URL, "off", or "" for the environment's or the system's
    environ: Mapping[str, str] = field(default_factory=dict)
    doh_url: str = ""  # the `dohURL` setting
    timeout: float = 15.0  # the attempt's seconds, to pass on to a vendor; the core enforces them
    visitor: Callable[[], Awaitable[str]] = _stranger  # gives a random id that all of this user's processes share

    def __post_init__(self) -> None:
        self.last_reply: Reply | None = None
        self.sites = Sites()
        self.asked_wait: float | None = None
        """Set it when a good reply asks for a pause. The engine then cools for that many seconds."""
        self.admit: Callable[[str], Awaitable[None]] | None = None
        """Set during a crawl. A reader awaits it before each request after its first, and it may raise `Failure`."""
        self.visited: list[Url] = []
        """The addresses that a download asked for, redirects included."""
        self.login = SignedIn()
        self.private_hosts: tuple[str, ...] = ()
        """Set if the read starts on a host that the user has opened. The guard then lets these pass."""

    async def get(
        self,
        path: str,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        origin: str = "",
    ) -> Reply:
        """`origin` is for a vendor's second host. Empty parameters are left out, and a list repeats its name."""
        query = urlencode(without_empty(params or {}), doseq=True)
        return await self._send("GET", f"{path}?{query}" if query else path, headers or {}, None, origin)

    async def post(self, path: str, json: Mapping[str, Any], headers: Mapping[str, str] | None = None) -> Reply:
        """Empty fields are left out, at any depth."""
        body = jsonlib.dumps(without_empty(json), ensure_ascii=False, default=str).encode()
        return await self._send("POST", path, {"Content-Type": "application/json", **(headers or {})}, body, "")

    @property
    def bearer(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    async def open_stream(self, url: str, head: bytes = b"", *, guarded: bool) -> tuple[StreamReader, StreamWriter]:
        """A TCP stream to the URL's host and port, through the user's proxy. Raises only `Failure`.

        If the stream is for one plain HTTP request, give that request's `head`. It is sent for you.
        """
        from echolocate.net.http import Http
        from echolocate.net.url import locate

        try:
            place = locate(url)
        except ValueError as error:
            raise Failure(Kind.UNREACHABLE, f"The address cannot be read: {error}.") from None
        return await self.resources.get(Http).open_stream(place, self.policy(guarded=guarded), head)

    def policy(self, *, guarded: bool) -> Policy:
        from echolocate.net.policy import Policy

        return Policy(self.proxy, self.environ, guarded, self.doh_url, self.private_hosts)

    async def _send(self, method: str, path: str, headers: Mapping[str, str], body: bytes | None, origin: str) -> Reply:
        from echolocate.net.http import Http

        self.last_reply = await self.resources.get(Http).send(
            method,
            (self.options.base_url or origin or self.origin) + path,
            {"Accept": "application/json", **headers},
            body,
            proxy=self.proxy,
            environ=self.environ,
        )
        return self.last_reply


def without_empty(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`fields` less its None, "" and empty collections, so that an engine can write every field down."""
    kept = {name: without_empty(value) if isinstance(value, Mapping) else value for name, value in fields.items()}
    return {name: value for name, value in kept.items() if value not in (None, "", (), [], {})}
