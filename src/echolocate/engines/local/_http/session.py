"""One read's dealings with the web, as a browser would have them: its headers, redirects and cookies."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from string import punctuation
from urllib.parse import quote

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.local._http.budget import MemoryBudget
from echolocate.engines.local._http.download import SMALL_BYTES, Download, Size, measure, take, take_error
from echolocate.engines.local._http.language import accept_language
from echolocate.extraction.warm_up import warm_up
from echolocate.net import errors
from echolocate.net.http import Cookies, Http
from echolocate.net.response import Response
from echolocate.net.url import Url
from echolocate.process.waits import busy
from echolocate.process.workers import Workers

HTML = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
MARKDOWN_FIRST = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,application/xml;q=0.8,*/*;q=0.7"
MAX_REDIRECTS = 20
TRY_FEWER = Fix(Note("Try again, with fewer large pages at once", "请重试，并减少同时读取的大网页"))

_TRY_AGAIN = Fix(Note("Try again", "请重试"))
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_NOT_ABOUT_ACCEPT = frozenset({401, 429, 503})  # asking again would change nothing, or do harm
_DOWNLOAD_SHARE = 0.9  # of the attempt's time, so that a slow site is reported as that before the core gives up
_LONG_QUEUE = 0.1  # of the attempt's time: after such a wait, running out of time is not the site's doing


class Session:
    """Use it in a `with`, around the conversion too: a large page holds its share of memory until the end of that."""

    def __init__(self, context: EngineContext, target: Target) -> None:
        self.workers = context.resources.get(Workers)
        self.timeout = context.timeout
        self._http = context.resources.get(Http)
        self._budget = context.resources.get(MemoryBudget)
        self._policy = context.policy(guarded=not target.allow_private)
        self._ocr = target.ocr
        self._admit, self._sites, self._login = context.admit, context.sites, context.login
        self.is_crawl = context.admit is not None
        self._visited = context.visited
        self._accept = HTML if target.whole_page or self.is_crawl else MARKDOWN_FIRST
        self._headers = {"Accept-Language": accept_language(target.language, context.environ)}
        if target.fresh:
            self._headers["Cache-Control"] = "no-cache"
        self._now = asyncio.get_running_loop().time
        self._deadline = self._now() + context.timeout * _DOWNLOAD_SHARE
        self._cookies = Cookies()
        self.redirects = 0
        self._refusals: dict[str, Failure] = {}  # the hosts to which the proxy would not pass plain http
        self._seconds_queued = 0.0
        self.workers.warm(warm_up)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self._budget.shrink(self, 0)

    async def get(
        self, url: Url, accept: str = "", patience: float = 0, *, partial: bool = False
    ) -> tuple[Url, Download]:
        """Where `url` leads, and what is there. Each server has `patience` seconds to begin its answer.

        A body that is cut short is a `Failure`, unless the caller takes a `partial` one and looks at its `fault`.
        """
        accept = accept or self._accept
        while True:
            match await self._ask(url, accept, patience or self.timeout / 2):
                case str() as reference:
                    url = self.redirected(url, reference)
                case Size() as size:
                    await self._queue(size)
                case Download(status=status) if (
                    accept == MARKDOWN_FIRST and status >= 400 and status not in _NOT_ABOUT_ACCEPT
                ):
                    accept = HTML  # some sites fail in any manner of way at the mere mention of Markdown
                case Download() as download:
                    if download.fault and not (partial and download.body):
                        raise broken_off(url, download)
                    return url, download

    def redirected(self, url: Url, reference: str) -> Url:
        """The next stop after a redirect of any kind."""
        self.redirects += 1
        if self.redirects > MAX_REDIRECTS:
            raise Failure(Kind.UNREACHABLE, f"The page redirects in a loop, or more than {MAX_REDIRECTS} times.")
        try:
            return url.follow(reference)
        except ValueError:
            message = "The page redirects to something that is no http or https address."
            raise Failure(Kind.UNREACHABLE, message) from None

    def _unreachable(self, url: Url, cause: str) -> Failure:
        failure = errors.host_failure(self._policy.destination(url), cause)
        return Failure(Kind.UNREACHABLE, failure.message, fix=failure.fix)

    async def _ask(self, url: Url, accept: str, patience: float) -> Download | Size | str:
        """One request: its download, the size for which there is no room yet, or the reference that it redirects to."""
        if self._admit and self._visited:
            await self._admit(url.url)
        self._visited.append(url)
        await self._sites.wait_for(url)
        headers, jar = {**self._headers, "Accept": accept}, self._cookies
        if (of_login := self._login.cookie_header(url)) is not None:
            # The jar would pass the login's renewed cookies on to a sibling host.
            headers, jar = headers | ({"Cookie": of_login} if of_login else {}), Cookies()
        exchange = self._http.browse(url, self._policy, headers, jar)
        clock = asyncio.timeout_at(min(self._now() + patience, self._deadline))
        lateness = "did not answer in time"
        try:
            async with clock, exchange as response:
                if not clock.expired():
                    clock.reschedule(self._deadline)
                lateness = "did not finish sending the page in time"
                self._login.note_cookies(url, response.cookies)
                await self._sites.note_reply(url, response.status, response.headers)
                return await self._receive(response, url.url)
        except TimeoutError:
            was_held_up = self._seconds_queued > self.timeout * _LONG_QUEUE
            raise (busy() if was_held_up else self._unreachable(url, lateness)) from None
        except errors.NoTunnel as refusal:
            if (url.scheme, url.port) != ("http", 80) or url.host in self._refusals:
                raise
            self._refusals[url.host] = refusal
            return url._replace(scheme="https", port=443).url
        except Failure as failure:
            if failure.kind is not Kind.NETWORK or isinstance(failure, errors.ProxyFailure):
                raise
            if url.host in self._refusals:  # https was our idea
                raise self._refusals[url.host] from None
            raise Failure(Kind.UNREACHABLE, failure.message, fix=failure.fix) from None

    async def _receive(self, response: Response, url: str) -> Download | Size | str:
        if response.status in _REDIRECTS and (reference := response.headers.get("location")):
            with suppress(TimeoutError):
                async with asyncio.timeout(0.05):  # its few bytes, if at hand, so that the connection can be reused
                    await response.exceeds(64 * 1024)
            return quote(reference, punctuation, "latin-1")  # byte for byte, whatever their encoding
        if not 200 <= response.status < 300:
            return await take_error(response, url)
        size = await measure(response, url, self._ocr)
        if size.expected <= SMALL_BYTES:
            return await take(response, url, size)
        # The share follows what has arrived, not what is announced. With no room, the response is closed and asked for
        # again later. Left open, it would go on filling buffers, and over HTTP/2 use up the site's shared window.
        for arrived in range(SMALL_BYTES, size.expected, SMALL_BYTES):
            if not await response.exceeds(arrived):
                break
            if not self._budget.try_take(self, arrived + SMALL_BYTES):
                return size
        download = await take(response, url, size)
        self._budget.shrink(self, len(download.body))
        return download

    async def _queue(self, size: Size) -> None:
        began = self._now()
        try:
            async with asyncio.timeout_at(self._deadline):
                await self._budget.take(self, size.expected)
        except TimeoutError:
            raise busy() from None
        self._seconds_queued += self._now() - began


def broken_off(url: Url, download: Download) -> Failure:
    """The host answered, so neither the network nor the proxy is what to mend."""
    return Failure(Kind.UNREACHABLE, f"{url.authority} {download.fault}", fix=_TRY_AGAIN)
