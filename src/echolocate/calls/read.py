"""Reading a page, or a search's top results: the document, then the part of it that the caller gets."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from echolocate.calls import report
from echolocate.calls.fetch import fetch
from echolocate.core.document import Document
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.failure import Failure, Kind
from echolocate.core.results import Attempt, Item, ReadResult, SearchResult
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.paging import View, view
from echolocate.process.workers import Workers
from echolocate.routing.call import Call
from echolocate.routing.routes import read_route
from echolocate.text.secrets import without_password

PART_CHARS = 8000
FOCUS_CHARS = 4000
PART_BYTES = 16_000
"""A default part also fits the hosts that count bytes, where Chinese takes three a character."""
RESULT_CHARS = 6000
"""What the passages of a search's results share."""
RESULT_SECONDS = 10.0
"""One slow site holds up a search's reply no longer than this."""
_INLINE_CHARS = 300_000
_DOWNLOADED_ANEW = (
    "The page was downloaded for this part. If it has changed since you got the offset, text has shifted."
)


class ExcerptRequest(NamedTuple):
    question: str = ""
    offset: int | None = None
    max_chars: int | None = None
    max_bytes: int | None = None


async def read_page(call: Call, target: Target, want: ExcerptRequest, searched_with: str = "") -> ReadResult:
    chosen = call.settings.engines.get(call.engine)
    if chosen and not chosen.can("read"):
        readers = ", ".join(engine.id for engine in call.settings.engines.values() if engine.can("read"))
        raise UsageError(f"{chosen.id} cannot read pages. These can: {readers}.")
    url, _, fragment = target.url.partition("#")
    if fragment.startswith(("/", "!")):  # a single-page app's own path, which a cloud reader needs
        url = target.url
    route = read_route(call.settings, url, call.engine, searched_with)
    if target.whole_page and not call.engine:  # a site's own reader gives the content alone
        route = route._replace(stops=tuple(s for s in route.stops if s.engine.is_third_party or not s.engine.hosts))
    fetched, shared = await fetch(call, route, target._replace(url=url))
    document = fetched.document
    part = await _view(call, document, want, unquote(fragment or document.url.partition("#")[2]))
    anew = [_DOWNLOADED_ANEW] if want.offset and shared.age is None else []
    return ReadResult(
        url=without_password(target.url),
        final_url=document.url or without_password(url),
        engine=fetched.engine,
        model=fetched.model,
        duration=call.elapsed,
        title=document.title,
        published_at=document.published_at,
        content=part.content,
        links=part.links,
        total_chars=part.total_chars,
        offset=part.offset,
        next_offset=part.next_offset,
        focused=part.focused,
        outline=part.outline,
        omitted=document.omitted,
        uncertainty=tuple(fetched.uncertainty),
        warnings=report.warnings_of(call, route, shared, (*document.notes, *part.notes, *anew)),
        attempts=report.attempts_of(call),
        cache_age=shared.age,
    )


async def read_results(call: Call, result: SearchResult, count: int, chars: int | None) -> SearchResult:
    """`result` with the passages of its top pages. A page that fails keeps its snippet."""
    top = result.items[:count]
    want = ExcerptRequest(result.query, max_chars=max(200, (chars or RESULT_CHARS) // max(1, len(top))))
    attempts: list[Attempt] = []

    async def read(item: Item) -> Item:
        branch = call.branch(RESULT_SECONDS)
        target = Target(item.url, fresh=call.fresh, allow_private=call.settings.general["allowPrivateNetwork"])
        try:
            page = await read_page(branch, target, want, call.engine)
        except ReadFailed as error:
            cause = error.attempts[0].error if error.attempts else " ".join(str(error).splitlines()[1:])
            return replace(item, read_error=f"{error.kind}: {cause or error}")
        finally:
            attempts.extend(replace(attempt, url=item.url) for attempt in branch.attempts)
        if not page.focused and page.next_offset is not None:
            return replace(item, read_error="no passage of the page matches the query")
        content = "\n".join([*page.uncertainty, page.content])
        return replace(item, content=content, published_at=item.published_at or page.published_at)

    items = (*await asyncio.gather(*map(read, top)), *result.items[count:])
    return replace(result, items=items, attempts=(*result.attempts, *attempts), duration=call.elapsed)


async def _view(call: Call, document: Document, want: ExcerptRequest, fragment: str) -> View:
    if len(document.content) <= _INLINE_CHARS:
        return _fitted(document, want, fragment)
    try:  # ranking a book's passages here would stall every other call
        async with asyncio.timeout(call.left):
            return await call.resources.get(Workers).run(_fitted, document, want, fragment)
    except TimeoutError:
        raise ReadFailed(
            "The page was read, but the deadline passed before its passages were found.", Kind.TIMEOUT
        ) from None
    except Failure as failure:
        raise ReadFailed(f"The page is too large to search: {failure}", failure.kind) from None


def _fitted(document: Document, want: ExcerptRequest, fragment: str) -> View:
    chars = want.max_chars or (FOCUS_CHARS if want.question and not want.offset else PART_CHARS)
    most_bytes = want.max_bytes if want.max_chars else min(want.max_bytes or PART_BYTES, PART_BYTES)
    while True:
        part = view(document, question=want.question, offset=want.offset, fragment=fragment, max_chars=chars)
        size = len(part.content.encode(errors="replace"))
        if not most_bytes or size <= most_bytes or chars == 1:
            return part
        chars = max(1, min(chars - 1, len(part.content) * most_bytes // size))
