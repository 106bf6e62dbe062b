"""Reading a page, or a search's top results: the document, then the part of it that the caller gets."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from echolocate.calls import private, report
from echolocate.calls.fetch import fetch
from echolocate.calls.query import site_operators
from echolocate.calls.site.scope import is_front_page
from echolocate.calls.workers import run_by_size
from echolocate.core.document import Document, Omission
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.note import Note
from echolocate.core.results import Attempt, Item, ReadResult, SearchResult
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.choose import chars_to_read, excerpt
from echolocate.excerpt.pictures import addresses
from echolocate.excerpt.view import ExcerptRequest, View
from echolocate.routing.call import Call
from echolocate.text.clean import visible
from echolocate.text.secrets import without_password
from echolocate.text.urls import host_of

RESULT_CHARS = 6000
"""What the passages of a search's results share."""
EXTRA_SECONDS = 10.0
"""A page that the caller did not name holds up the reply no longer than this."""
MOST_FURTHER_PAGES = 4
_MANY_LINKS = 10

_DOWNLOADED_ANEW = Note(
    "The page was downloaded anew. If it has changed since your last call, text may be repeated or skipped.", ""
)
_NEXT_FAILED = Note(
    "A further page could not be read, so it was not searched.", "后续某一页无法读取，因此没有在其中查找。"
)
_TRY_THE_SITE = Note(
    "This is a front or index page. To answer the question from the pages under it, set whole_site.",
    "这是首页或索引页。要从其下的网页中查找答案，请设置 whole_site。",
)


class _PrivateTexts:
    """A private page is never cached. The hash of its text, in memory, shows whether it has changed."""

    def __init__(self) -> None:
        self._hashes: deque[int] = deque(maxlen=100)

    def is_same(self, page: Document) -> bool:
        self._hashes.append(hash((page.url, page.content)))
        return self._hashes.count(self._hashes[-1]) > 1


async def read_page(call: Call, target: Target, request: ExcerptRequest) -> ReadResult:
    chosen = call.settings.engines.get(call.engine)
    if chosen and not chosen.can("read"):
        readers = ", ".join(engine.id for engine in call.settings.engines.values() if engine.can("read"))
        raise UsageError(f"{chosen.id} cannot read pages. These can: {readers}.")
    fetched = await fetch(call, target)
    document = fetched.copy.value.document
    further, notes = await _further_pages(call, target, document) if request.is_question else ([], [])
    document, view = await view_of(call, document, _with_fragment(request, target, document), further)
    if request.is_question and _only_leads_on(document, view):
        notes.append(_TRY_THE_SITE)
    is_same = private.opened_hosts(call, target.url) and call.resources.get(_PrivateTexts).is_same(document)
    if (request.offset or request.more) and fetched.copy.age is None and not is_same:
        notes.append(_DOWNLOADED_ANEW)
    shared = fetched.copy._replace(borrowed=False)  # only the download was shared, and not the reply
    return replace(
        result_of(document, view, request),
        url=without_password(target.url),
        final_url=document.url or without_password(target.url),
        engine=fetched.copy.value.engine,
        model=fetched.copy.value.model,
        duration=call.elapsed,
        uncertainty=fetched.copy.value.uncertainty,
        warnings=report.warnings_of(call, fetched.route, shared, (*document.notes, *view.notes, *notes)),
        attempts=report.attempts_of(call),
        cache_age=fetched.copy.age,
    )


async def view_of(
    call: Call, document: Document, request: ExcerptRequest, further: Sequence[Document] = ()
) -> tuple[Document, View]:
    """The view, and the document with the notes and omissions of all that the view is from."""
    if document.draft:
        from echolocate.calls.pages import DraftPages

        pages = DraftPages(call, document)
        view = await pages.view(request)
        return replace(document, omitted=(*document.omitted, *pages.omitted)), view
    size = sum(chars_to_read(page, request) for page in (document, *further))
    view = await run_by_size(call, size, excerpt, document, request, further)
    if further:
        read = (document, *further)
        omitted = (one for page in read for one in page.omitted if one.kind != "pages" or page is read[-1])
        notes = (note for page in read for note in page.notes)
        document = replace(document, omitted=tuple(dict.fromkeys(omitted)), notes=tuple(dict.fromkeys(notes)))
    # What is shown from outside the main content was written anew, from pieces that a key could be split over.
    return document, replace(view, content=call.settings.mask.content(view.content))


def result_of(document: Document, view: View, request: ExcerptRequest) -> ReadResult:
    return ReadResult(
        url=document.url,
        final_url=document.url,
        engine="local",
        title=document.title,
        published_at=document.published_at,
        author=document.author or None,
        content=visible(view.content),
        links=view.links,
        total_chars=view.total_chars,
        offset=view.offset,
        next_offset=view.next_offset,
        next_more=view.next_more,
        queries=request.wordings if request.is_question else (),
        focused=view.focused,
        nearest=view.focused and view.nearest,
        outline=view.outline,
        blocks=view.blocks,
        omitted=document.omitted,
        images=addresses(document, view.images),
        main_content_only=document.has_other_text,
        warnings=(*document.notes, *view.notes),
    )


async def read_results(call: Call, result: SearchResult, count: int, chars: int | None, target: Target) -> SearchResult:
    """`result` with the passages of its top pages, each read as `target` says. A page that fails keeps its snippet."""
    top = result.items[:count]
    request = ExcerptRequest(
        (site_operators(result.query).text,), max_chars=max(200, (chars or RESULT_CHARS) // max(1, len(top)))
    )
    attempts: list[Attempt] = []

    async def read(item: Item) -> Item:
        branch, page = call.branch(EXTRA_SECONDS), target._replace(url=item.url)
        try:
            copy = (await fetch(branch, page, call.engine)).copy.value
            document, view = await view_of(branch, copy.document, _with_fragment(request, page, copy.document))
        except ReadFailed as error:
            own = [attempt for attempt in error.attempts if attempt.kind is error.kind] or error.attempts
            cause = own[0].error if own else " ".join(error.remarks)
            return replace(item, read_error=f"{error.kind}: {cause or error.headline}")
        finally:
            attempts.extend(replace(attempt, url=item.url) for attempt in branch.attempts)
        if not view.focused and view.next_offset is not None:
            return replace(item, read_error="no passage of the page matches the query")
        return replace(
            item,
            content=visible(view.content),
            published_at=item.published_at or document.published_at,
            warnings=(*copy.uncertainty, *document.notes, *view.notes),
            omitted=document.omitted,
        )

    items = (*await asyncio.gather(*map(read, top)), *result.items[count:])
    return replace(result, items=items, attempts=(*result.attempts, *attempts), duration=call.elapsed)


def _with_fragment(request: ExcerptRequest, target: Target, document: Document) -> ExcerptRequest:
    return request._replace(fragment=unquote(target.url.partition("#")[2] or document.url.partition("#")[2]))


def _only_leads_on(document: Document, view: View) -> bool:
    """Whether this is a front or index page, and what it has for the question is no more than a link."""
    if not document.is_main_content:
        return False
    words = len(document.content) - sum(len(link.url) for link in document.links)
    if len(document.links) >= _MANY_LINKS and 2 * sum(len(link.text) for link in document.links) > words:
        return True
    with suppress(ValueError):  # a cloud reader may report any address
        return (view.nearest or not view.is_answered) and is_front_page(document)
    return False


async def _further_pages(call: Call, target: Target, first: Document) -> tuple[list[Document], list[str]]:
    """The answer to a question may be on any page of an article. These are the next ones, and the notes on them."""
    pages, notes = [first], list[str]()
    branch = call.branch(EXTRA_SECONDS, inherit=True)
    while len(pages) <= MOST_FURTHER_PAGES and (url := _next_page(pages)):
        try:
            pages.append((await fetch(branch, target._replace(url=url))).copy.value.document)
        except ReadFailed:
            notes.append(_NEXT_FAILED)  # the reply names that page as omitted
            break
        finally:
            call.attempts += [replace(attempt, url=url) for attempt in branch.attempts]
            branch.attempts = []
    if len(pages) > 1:
        notes.append(Note("{n} pages of the article were searched.", "已在该文章的 {n} 页中查找。", n=len(pages)))
    return pages[1:], notes


def _next_page(pages: list[Document]) -> str:
    """The address of the page after these, if it is on the same site and is not one of them."""
    further: Omission | None = next((one for one in pages[-1].omitted if one.kind == "pages"), None)
    if not (further and further.url) or further.url in (page.url for page in pages):
        return ""
    return further.url if host_of(further.url) == host_of(pages[0].url) else ""
