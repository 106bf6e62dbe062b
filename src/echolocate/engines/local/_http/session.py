"""One read's dealings with the web, as a browser would have them: its headers, redirects and cookies."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from string import punctuation
from urllib.parse import quote

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.local._http.cookies import Cookies
from echolocate.engines.local._http.download import Download, take
from echolocate.net import errors
from echolocate.net.http import Http
from echolocate.net.proxy import choose
from echolocate.net.response import Response
from echolocate.net.url import Url
from echolocate.process.workers import Workers

HTML = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
MARKDOWN_FIRST = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,application/xml;q=0.8,*/*;q=0.7"
MAX_REDIRECTS = 20

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_DOWNLOAD_SHARE = 0.9  # of the attempt's time, so that a slow site is reported as that before the core gives up
_BROWSER = {
    "User-Agent": (
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko)"
        " Chrome/150.0.0.0 Safari/537.36"
    ),
    "Accept-Language": "en-US,en;q=0.9,zh-CN;q=0.8,zh;q=0.7",
    "Upgrade-Insecure-Requests": "1",
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Site": "none",
    "Sec-Fetch-User": "?1",
}


class Session:
    def __init__(self, context: EngineContext, target: Target) -> None:
        self.workers = context.resources.get(Workers)
        self.timeout = context.timeout
        self._context = context
        self._guarded = not target.allow_private
        self._accept = HTML if target.whole_page else MARKDOWN_FIRST
        self._freshness = {"Cache-Control": "no-cache"} if target.fresh else {}
        self._deadline = asyncio.get_running_loop().time() + context.timeout * _DOWNLOAD_SHARE
        self._cookies = Cookies()
        self._redirects = 0
        self._downloads: dict[tuple[Url, str], tuple[Url, Download]] = {}

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self._downloads.clear()

    async def get(self, location: Url, accept: str = "", patience: float = 0) -> tuple[Url, Download]:
        """Where `location` leads, and what is there. Each server has `patience` seconds to begin its answer.

        What a shortcut has downloaded in vain is not downloaded again for the ordinary read.
        """
        asked = location, accept or self._accept
        if asked not in self._downloads:
            while isinstance(answer := await self._ask(location, asked[1], patience or self.timeout / 2), str):
                location = self.redirected(location, answer)
            self._downloads[asked] = location, answer
        return self._downloads[asked]

    def redirected(self, location: Url, reference: str) -> Url:
        """The next stop after a redirect of any kind."""
        self._redirects += 1
        self._downloads.clear()  # a page that is come back to may answer differently, now that cookies are set
        if self._redirects > MAX_REDIRECTS:
            raise Failure(Kind.UNREACHABLE, f"The page redirects in a loop, or more than {MAX_REDIRECTS} times.")
        try:
            return location.follow(reference)
        except ValueError:
            raise Failure(
                Kind.UNREACHABLE, "The page redirects to something that is no http or https address."
            ) from None

    async def _ask(self, location: Url, accept: str, patience: float) -> Download | str:
        """One request: its download, or the reference that it redirects to."""
        context = self._context
        headers = {**_BROWSER, "Accept": accept, **self._freshness, **self._cookies.headers_for(location)}
        exchange = context.resources.get(Http).open(
            "GET", location, headers, proxy=context.proxy, environ=context.environ, guarded=self._guarded
        )
        clock = asyncio.timeout_at(min(asyncio.get_running_loop().time() + patience, self._deadline))
        lateness = "did not answer in time"
        try:
            async with clock, exchange as incoming:
                if not clock.expired():
                    clock.reschedule(self._deadline)
                lateness = "did not finish sending the page in time"
                self._cookies.keep(location, incoming.fields)
                if incoming.status in _REDIRECTS and (reference := incoming.headers.get("location")):
                    await _skip_body(incoming)
                    return quote(reference, punctuation, "latin-1")  # byte for byte, whatever their encoding
                return await take(incoming, location.url)
        except TimeoutError:
            failure = errors.host_failure(
                location.authority, choose(location, context.proxy, context.environ), lateness
            )
        except Failure as error:
            if error.kind is not Kind.NETWORK or isinstance(error, errors.ProxyFailure):
                raise
            failure = error
        raise Failure(Kind.UNREACHABLE, failure.message, fix=failure.fix)


async def _skip_body(incoming: Response) -> None:
    """Read a redirect's few bytes if they are at hand, so that its connection can serve the next request."""
    with suppress(Exception):
        async with asyncio.timeout(0.05):
            await incoming.whole(64 * 1024)
