"""What every request of a crawl must pass: robots.txt, the budget of requests, and the host's pace."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from echolocate.calls.fetch import Admit, reach_of
from echolocate.calls.private import opened_hosts
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.kit.options import Options, Rate
from echolocate.engines.local.http import download
from echolocate.extraction.format import MAX_TEXT_BYTES
from echolocate.net.url import Url, locate
from echolocate.process.workers import Workers
from echolocate.routing.cache import Codec, cached, site_prefix
from echolocate.routing.call import Call
from echolocate.routing.shared_state import digest
from echolocate.routing.site_cooldowns import SiteCooldowns

if TYPE_CHECKING:
    from protego import Protego

MOST_REQUESTS = 20
RATE = Rate(4, 1.0)
"""For one host, over all of the user's calls and processes."""
AGENT = "echolocate"
"""The name that robots.txt can give rules for."""
_ROBOTS_CHARS = 512_000
_LONGEST_DELAY = 3600.0

DISALLOWED = Note("The site's robots.txt does not allow crawling this address.", "网站的 robots.txt 不允许抓取该地址。")
_NO_ROBOTS = Note(
    "The site failed to give its robots.txt, so it may not be crawled now.",
    "网站未能返回 robots.txt，因此现在不能抓取。",
)
_REFUSED = Note("The site refused the crawl's requests (HTTP 429).", "网站拒绝了抓取请求（HTTP 429）。")
_DAMAGED = Note("it cannot be unpacked", "无法解压")
_SPENT = Note("The crawl has made all of its requests.", "本次抓取的请求次数已用完。")
_NO_TURN = Note("The site's pace leaves no turn before the deadline.", "按该网站的限速，截止前轮不到本次请求。")


class SiteFile(NamedTuple):
    url: str
    status: int
    text: str
    is_cut: bool

    def is_settled(self) -> bool:
        """A file that is absent is remembered too. One that the site failed to give is asked for again."""
        return self.status < 500 and self.status != 429


class Robots(NamedTuple):
    text: str = ""
    delay: float = 0.0
    sitemaps: Sequence[str] = ()


class Gate:
    """One crawl's. Its methods raise `Failure`."""

    def __init__(self, call: Call, target: Target) -> None:
        self.requests = 0
        self.is_out_of_time = False
        self.is_refused = False
        """The site has said "slow down", so the crawl asks it for nothing more."""
        self.sites = SiteCooldowns(call)
        self._call, self._target = call, target
        self._workers = call.resources.get(Workers)
        self._robots: dict[str, Robots] = {}

    async def admit(self, address: str) -> None:
        """Returns when the request may be sent."""
        url = locate(address)
        if not await self.allowed([url.url]):
            raise Failure(Kind.BLOCKED, DISALLOWED)
        await self._take_turn(address)

    async def allowed(self, urls: list[str]) -> list[str]:
        """Those of one origin's `urls` that its robots.txt allows."""
        robots = await self.robots(locate(urls[0])) if urls else Robots()
        return await self._workers.run(_allowed, robots.text, urls) if robots.text else urls

    async def robots(self, url: Url) -> Robots:
        if url.origin not in self._robots:
            file = await self.file(url.origin + "/robots.txt", self._take_turn)
            if not file.is_settled():
                await self.sites.wait_for(url)  # which names the wait, if the site set one
                raise Failure(Kind.UNREACHABLE, _NO_ROBOTS, status=file.status)
            text = file.text[:_ROBOTS_CHARS]
            self._robots[url.origin] = await self._workers.run(_parse_robots, text) if text else Robots()
        return self._robots[url.origin]

    async def file(self, url: str, admit: Admit) -> SiteFile:
        key = site_prefix(url) + digest("file", url, reach_of(self._call, self._target), self._start.credentials)
        produce = partial(self._download, url, admit)
        return (await cached(self._call, key, produce, Codec(list, SiteFile._make, SiteFile.is_settled))).value

    def with_login(self, url: str) -> Target:
        """The target for `url`. A user and password in the crawl's address go only to that origin."""
        there = self._start.follow(url)
        if there.userinfo:
            url = url.replace("://", f"://{there.userinfo}@", 1)
        return self._target._replace(url=url)

    @property
    def _start(self) -> Url:
        return locate(self._target.url)

    async def _download(self, url: str, admit: Admit) -> SiteFile:
        await admit(url)
        call, general = self._call, self._call.settings.general
        context = EngineContext(
            "",
            Options(),
            call.resources,
            proxy=general["proxy"],
            environ=call.settings.environ,
            doh_url=general["dohURL"],
            timeout=min(call.left, general["attemptTimeoutMs"] / 1000),
        )
        context.admit, context.sites = admit, self.sites
        context.private_hosts = opened_hosts(call, self._target.url)
        got = await download(context, self.with_login(url))
        self.is_refused = self.is_refused or got.status == 429
        body, is_cut = _unpacked(got.body) if got.status == 200 else (b"", False)
        return SiteFile(got.url, got.status, body.decode("utf-8-sig", errors="replace"), is_cut)

    async def _take_turn(self, address: str) -> None:
        if self.is_refused:
            raise Failure(Kind.BLOCKED, _REFUSED, status=429)
        url, shared_state = locate(address), self._call.shared_state
        try:
            await self.sites.wait_for(url)
        except Failure:
            self.is_refused = True
            raise
        delay = self._robots.get(url.origin, Robots()).delay
        rate = Rate(1, delay) if delay > RATE.seconds / RATE.requests else RATE
        # robots.txt has turns of its own, since the delay that it sets is not known when it is asked for.
        key = f"site:{digest(url.authority.removeprefix('www.'), url.origin in self._robots)}"
        if self.requests >= MOST_REQUESTS:
            raise Failure(Kind.LIMIT, _SPENT)
        self.requests += 1
        slot = await shared_state.reserve(key, rate, 0, max(0.0, self._call.left - 1))
        if slot is None:
            self.requests -= 1
            self.is_out_of_time = True
            raise Failure(Kind.TIMEOUT, _NO_TURN)
        try:
            await asyncio.sleep(slot - shared_state.clock())
        except asyncio.CancelledError:
            self.requests -= 1
            await shared_state.release(key, slot)
            raise


def _unpacked(body: bytes) -> tuple[bytes, bool]:
    """The contents of a file such as sitemap.xml.gz, and whether its end is missing."""
    if not body.startswith(b"\x1f\x8b"):
        return body, False
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        return unpacker.decompress(body, MAX_TEXT_BYTES), not unpacker.eof
    except zlib.error:
        raise Failure(Kind.UNUSABLE, _DAMAGED) from None


@lru_cache(maxsize=2)
def _rules(text: str) -> Protego:
    """A worker keeps them, since a crawl asks about each page and a long file takes seconds to parse."""
    from protego import Protego

    return Protego.parse(text)


def _parse_robots(text: str) -> Robots:
    rules = _rules(text)
    rate = rules.request_rate(AGENT)
    delay = max(rules.crawl_delay(AGENT) or 0.0, rate.seconds / rate.requests if rate and rate.requests else 0.0)
    return Robots(text, min(delay, _LONGEST_DELAY), list(rules.sitemaps))


def _allowed(text: str, urls: list[str]) -> list[str]:
    rules = _rules(text)
    return [url for url in urls if rules.can_fetch(url.partition("#")[0], AGENT)]
