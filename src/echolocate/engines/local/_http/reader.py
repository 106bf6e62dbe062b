"""The `local` reader: the page as a browser would be given it."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.local._http.download import Download
from echolocate.engines.local._http.session import TRY_FEWER, Session, broken_off
from echolocate.engines.local._http.sources import read_source
from echolocate.extraction.convert import Redirect, read_response
from echolocate.extraction.format import Source
from echolocate.extraction.formats.pdf.sharing import plain_pages
from echolocate.net.url import locate
from echolocate.process.waits import timeout_at

_SHARE = 0.96  # of the attempt's time. The core, which would end it a moment later, could only blame the site.
_CUT = Note(
    "The site sent only a part of this page, so text is missing. Reading it again may give all of it.",
    "网站只发来了该网页的一部分，内容不完整；重新读取也许能得到全文。",
)


async def read(context: EngineContext, target: Target) -> Document:
    try:
        url = locate(target.url)._replace(fragment="")
    except ValueError as error:
        raise Failure(Kind.UNREACHABLE, f"The address cannot be read: {error}.") from None
    deadline = asyncio.get_running_loop().time() + context.timeout * _SHARE
    with Session(context, target) as session:
        while True:
            url, download = await session.get(url, partial=True)
            if target.as_file and download.status < 300:
                if download.fault:
                    raise broken_off(url, download)
                from echolocate.extraction.pictures import as_file

                return as_file(Source(download.body, download.url, download.headers.get("content-type", "")))
            try:
                outcome = await _convert(session, download, target, deadline)
            except Failure as failure:
                # Half a PDF seems damaged, and half a page seems empty. Neither is the cause.
                if download.fault and failure.kind in (Kind.UNUSABLE, Kind.SCRIPT_ONLY):
                    raise broken_off(url, download) from None
                if failure.kind is Kind.SCRIPT_ONLY:
                    return await read_source(session, url, download, target, failure)
                raise
            if not isinstance(outcome, Redirect):
                break
            url = session.redirected(url, outcome.url)
    if download.fault:
        outcome = replace(
            outcome, notes=(*outcome.notes, _CUT), omitted=(*outcome.omitted, Omission("cut", cause="download"))
        )
    return replace(outcome, url=download.url)


async def _convert(session: Session, download: Download, target: Target, deadline: float) -> Document | Redirect:
    url, status, headers, body, _ = download
    try:
        async with timeout_at(deadline):
            convert = partial(read_response, with_navigation=session.is_crawl, is_redirected=session.redirects > 0)
            convert = partial(convert, plain_pages=await plain_pages(session.workers, body))
            return await session.workers.run(convert, body, url, status, headers, target.whole_page, target.ocr)
    except TimeoutError:
        message = (
            "The site delivered the page, but the time ran out while this machine converted it."
            " It is very large or complex."
        )
        raise Failure(Kind.TIMEOUT, message, fix=TRY_FEWER) from None
