"""The `local` reader: a site's shortcut if it has one that works, else the page as a browser would be given it."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import replace

from echolocate.engine import Target
from echolocate.errors import Failure, Kind
from echolocate.io.handle import Io
from echolocate.io.location import Location, locate
from echolocate.reading.convert import Redirect, read_response
from echolocate.reading.document import Document
from echolocate.reading.sites import shortcut_for
from echolocate.reading.visit import Visit

_SHORTCUT_SHARE = 0.4  # of the attempt's time


async def read(io: Io, target: Target) -> Document:
    try:
        location = locate(target.url)
    except ValueError as error:
        raise Failure(Kind.UNREACHABLE, f"The address cannot be read: {error}.") from None
    visit = Visit(io, target)
    visit.workers.warm()
    document = None if target.whole_page else await _by_shortcut(visit, location)
    return document or await _ordinarily(visit, location._replace(fragment=""), target.whole_page)


async def _by_shortcut(visit: Visit, location: Location) -> Document | None:
    shortcut = shortcut_for(location)
    if shortcut is None:
        return None
    try:
        async with asyncio.timeout(visit.timeout * _SHORTCUT_SHARE):
            document = await shortcut(visit, location)
    except Exception as error:  # a site may change or close any of its back doors, in any way
        logging.getLogger(__name__).debug("The shortcut for %s failed: %r", location.host, error)
        return None
    return replace(document, url=location.origin + location.target) if document and document.content.strip() else None


async def _ordinarily(visit: Visit, location: Location, whole_page: bool) -> Document:
    while True:
        location, (url, status, headers, body, description) = await visit.get(location)
        if description:
            return Document(description, url=url)
        outcome = await visit.workers.run(read_response, body, url, status, headers, whole_page)
        if not isinstance(outcome, Redirect):
            return replace(outcome, url=url)
        location = visit.redirected(location, outcome.url)
