"""The `local` reader: the page as a browser would be given it."""

from __future__ import annotations

from dataclasses import replace

from echolocate.core.document import Document
from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.local._http.session import Session
from echolocate.extraction.convert import Redirect, read_response
from echolocate.net.url import locate


async def read(context: EngineContext, target: Target) -> Document:
    try:
        location = locate(target.url)
    except ValueError as error:
        raise Failure(Kind.UNREACHABLE, f"The address cannot be read: {error}.") from None
    visit = Session(context, target)
    visit.workers.warm()
    location = location._replace(fragment="")
    while True:
        location, (url, status, headers, body, description) = await visit.get(location)
        if description:
            return Document(description, url=url)
        outcome = await visit.workers.run(read_response, body, url, status, headers, target.whole_page, target.ocr)
        if not isinstance(outcome, Redirect):
            return replace(outcome, url=url)
        location = visit.redirected(location, outcome.url)
