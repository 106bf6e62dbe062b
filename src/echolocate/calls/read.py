"""Reading a page, or a search's top results: the document, then the part of it that the caller gets."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from echolocate.calls import report
from echolocate.calls.fetch import Fetched, fetch, masked
from echolocate.calls.query import site_operators
from echolocate.calls.site.scope import is_front_page
from echolocate.core.document import Document, Omission
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.results import Attempt, Item, ReadResult, SearchResult
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.joining import joined
from echolocate.excerpt.paging import FOCUS_CHARS, MOST_LINKS, PART_BYTES, WEAK_MATCH, ExcerptRequest, View, excerpt
from echolocate.excerpt.prose import is_listing
from echolocate.excerpt.repeats import without_repeats
from echolocate.excerpt.rest import match_of
from echolocate.process.workers import Workers
from echolocate.routing.call import Call
from echolocate.text.clean import visible
from echolocate.text.secrets import without_password
from echolocate.text.urls import host_of

RESULT_CHARS = 6000
"""What the passages of a search's results share."""
EXTRA_SECONDS = 10.0
"""A page that the caller did not name holds up the reply no longer than this."""
MOST_FURTHER_PAGES = 4
_INLINE_CHARS = 300_000
_SAMPLE_CHARS = 100_000
_ENOUGH_COVERAGE = 0.6
_LEAST_TOGETHER = 0.3  # of a question, in one line
_AFTER_MAIN_CONTENT = "[End of the main content. Passages from the whole page follow.]"

_DOWNLOADED_ANEW = Note(
    "The page was downloaded for this part. If it has changed since you got the offset, text has shifted.",
    "",
)
_FROM_THE_REST = Note(
    "Text outside the main content matches, so this comes from the whole page, with comments and side bars.",
    "正文之外的文字与问题匹配，因此这些内容取自整个网页（含评论和侧栏）。",
)
_NEXT_FAILED = Note(
    "A further page could not be read, so it was not searched.", "后续某一页无法读取，因此没有在其中查找。"
)
_WHOLE_OFFSETS = Note("These offsets need whole_page.", "")
_TRY_THE_SITE = Note(
    "This is a front or index page. To answer the question from the pages under it, set whole_site.",
    "这是首页或索引页。要从其下的网页中查找答案，请设置 whole_site。",
)
_TOO_LATE = Note(
    "The page was read, but the deadline passed before the reply was made from it.", "网页已读取，但整理回复时超时。"
)
_TOO_LARGE = Note("The page is too large to search.", "网页太大，无法查找。")


class Reading(NamedTuple):
    fetched: Fetched
    document: Document
    """What `view` was taken from: the fetched document, and any further pages."""
    view: View
    further_pages: int = 0
    """How many were read."""


async def read_page(call: Call, target: Target, request: ExcerptRequest) -> ReadResult:
    chosen = call.settings.engines.get(call.engine)
    if chosen and not chosen.can("read"):
        readers = ", ".join(engine.id for engine in call.settings.engines.values() if engine.can("read"))
        raise UsageError(f"{chosen.id} cannot read pages. These can: {readers}.")
    call.downloads = {}  # the whole page, if it is needed, comes from the same download
    reading = await _read(call, target, request)
    if request.question and not request.offset:
        reading = await _with_further_pages(call, target, request, reading)
        reading = await _with_the_rest(call, target, request, reading)
    fetched, document, view, _ = reading
    try_the_site = [_TRY_THE_SITE] if request.question and not request.offset and _only_leads_on(document, view) else []
    anew = [_DOWNLOADED_ANEW] if request.offset and fetched.copy.age is None else []
    return replace(
        result_of(document, view),
        url=without_password(target.url),
        final_url=document.url or without_password(target.url),
        engine=fetched.copy.value.engine,
        model=fetched.copy.value.model,
        duration=call.elapsed,
        uncertainty=fetched.copy.value.uncertainty,
        warnings=report.warnings_of(
            call, fetched.route, fetched.copy, (*document.notes, *view.notes, *anew, *try_the_site)
        ),
        attempts=report.attempts_of(call),
        cache_age=fetched.copy.age,
    )


def _only_leads_on(document: Document, view: View) -> bool:
    """Whether this is a front or index page, and what it has for the question is no more than a link."""
    if document.is_source or document.draft:
        return False
    is_unanswered = view.coverage < _ENOUGH_COVERAGE or view.absent > 0
    if document.is_main_content and is_listing(document.content[:_SAMPLE_CHARS]):
        return True
    with suppress(ValueError):  # a cloud reader may report any address
        return is_unanswered and is_front_page(document)
    return False


def result_of(document: Document, view: View) -> ReadResult:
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
        focused=view.focused,
        nearest=view.focused and view.absent > 0,
        outline=view.outline,
        omitted=document.omitted,
        main_content_only=document.rest not in document.title,  # the headline has a field of its own
        warnings=(*document.notes, *view.notes),
    )


async def read_results(call: Call, result: SearchResult, count: int, chars: int | None, target: Target) -> SearchResult:
    """`result` with the passages of its top pages, each read as `target` says. A page that fails keeps its snippet."""
    top = result.items[:count]
    request = ExcerptRequest(
        site_operators(result.query).text, max_chars=max(200, (chars or RESULT_CHARS) // max(1, len(top)))
    )
    attempts: list[Attempt] = []

    async def read(item: Item) -> Item:
        branch = call.branch(EXTRA_SECONDS)
        try:
            fetched, document, view, _ = await _read(branch, target._replace(url=item.url), request, call.engine)
        except ReadFailed as error:
            own = [attempt for attempt in error.attempts if attempt.kind is error.kind] or error.attempts
            cause = own[0].error if own else " ".join(error.remarks)
            return replace(item, read_error=f"{error.kind}: {cause or error.headline}")
        finally:
            attempts.extend(replace(attempt, url=item.url) for attempt in branch.attempts)
        if not view.focused and view.next_offset is not None:
            where = "main content" if view.rest.notes else "page"
            return replace(item, read_error=f"no passage of the {where} matches the query")
        return replace(
            item,
            content=visible(view.content),
            published_at=item.published_at or document.published_at,
            warnings=(*fetched.copy.value.uncertainty, *document.notes, *view.notes),
            omitted=document.omitted,
        )

    items = (*await asyncio.gather(*map(read, top)), *result.items[count:])
    return replace(result, items=items, attempts=(*result.attempts, *attempts), duration=call.elapsed)


async def view_of(call: Call, document: Document, request: ExcerptRequest) -> View:
    view = await _excerpt(call, replace(document, draft=None), request)
    if not document.draft:
        return view
    from echolocate.calls.pages import DraftPages

    async def show(pages: Document, question: str, offset: int | None) -> View:
        return await _excerpt(call, pages, request._replace(question=question, offset=offset, fragment=""))

    draft = DraftPages(call, document, show, lambda pages: masked(pages, call.settings.mask))
    return await draft.finish(view, request.question.strip(), request.offset)


async def _excerpt(call: Call, document: Document, request: ExcerptRequest) -> View:
    if len(document.content) + len(document.rest) <= _INLINE_CHARS:
        return excerpt(document, request)
    try:  # ranking a book's passages here would stall every other call
        async with asyncio.timeout(call.left):
            return await call.resources.get(Workers).run(excerpt, document, request)
    except TimeoutError:
        raise report.failure(ReadFailed, _TOO_LATE, Kind.TIMEOUT, call) from None
    except Failure as failure:
        raise report.failure(ReadFailed, _TOO_LARGE, failure.kind, call, [failure.message]) from None


async def _read(call: Call, target: Target, request: ExcerptRequest, searched_with: str = "") -> Reading:
    fetched = await fetch(call, target, searched_with)
    document = fetched.copy.value.document
    fragment = target.url.partition("#")[2] or document.url.partition("#")[2]
    return Reading(fetched, document, await view_of(call, document, request._replace(fragment=unquote(fragment))))


async def _with_further_pages(
    call: Call, target: Target, request: ExcerptRequest, first: Reading, most: int = MOST_FURTHER_PAGES
) -> Reading:
    """The answer to a question may be on any page of an article."""
    pages = [first.document]
    branch = call.branch(EXTRA_SECONDS, inherit=True)
    while len(pages) <= most and (url := _next_page(pages)):
        try:
            pages.append((await fetch(branch, target._replace(url=url))).copy.value.document)
        except ReadFailed:
            call.warnings.append(_NEXT_FAILED)  # the reply names that page as omitted
            break
        finally:
            call.attempts += [replace(attempt, url=url) for attempt in branch.attempts]
            branch.attempts = []
    if len(pages) == 1:
        return first
    first = first._replace(further_pages=len(pages) - 1)
    document = joined(pages[0], pages[1:])
    view = await view_of(call, document, request)
    if not view.focused and view.next_offset is not None:
        searched = Note("Nor does anything on its next {n} pages.", "其后 {n} 页中也没有。", n=len(pages) - 1)
        return first._replace(view=replace(first.view, notes=(*first.view.notes, searched), rest=view.rest))
    omitted = [one for page in pages for one in page.omitted if one.kind != "pages" or page is pages[-1]]
    note = Note("This covers {n} pages of the article.", "以上涵盖该文章的 {n} 页。", n=len(pages))
    # Only the first page's offsets lead anywhere from the caller's address.
    outline = tuple(heading for heading in view.outline if heading.offset < first.view.total_chars)
    view = replace(view, outline=outline, notes=(*view.notes, note))
    return first._replace(document=replace(document, omitted=tuple(dict.fromkeys(omitted))), view=view)


def _next_page(pages: list[Document]) -> str:
    """The address of the page after these, if it is on the same site and is not one of them."""
    further: Omission | None = next((one for one in pages[-1].omitted if one.kind == "pages"), None)
    if not (further and further.url) or further.url in (page.url for page in pages):
        return ""
    return further.url if host_of(further.url) == host_of(pages[0].url) else ""


async def _with_the_rest(call: Call, target: Target, request: ExcerptRequest, main: Reading) -> Reading:
    """What the main content lacks may be in the comments or a side bar."""
    if not main.view.rest.is_promising:
        return main
    branch, target = call.branch(EXTRA_SECONDS, inherit=True), target._replace(whole_page=True)
    lead, narrower = _room_for(main.view, request)
    try:
        whole = await _read(branch, target, narrower)
        whole = await _with_further_pages(branch, target, narrower, whole, main.further_pages)
    except ReadFailed:
        return main  # its notes say that there is more
    finally:
        call.attempts += branch.attempts
    before, after = (match_of(f"{main.document.title}\n{one.view.content}", request.question) for one in (main, whole))
    settles_a_phrase = main.view.absent and main.view.rest.phrases
    if after <= before and not settles_a_phrase:
        notes = tuple(note for note in main.view.notes if note not in main.view.rest.notes)
        return main._replace(view=replace(main.view, notes=notes))
    is_weak = after.together < _LEAST_TOGETHER and not settles_a_phrase
    if is_weak and _NEXT_FAILED in call.warnings:  # the answer is more likely there than among the comments
        return main
    call.warnings += [warning for warning in branch.warnings if warning not in call.warnings]
    # The frames of the whole page are mostly advertisements.
    omitted = tuple(one for one in main.document.omitted if one.url or one.kind not in ("rest", "comments"))
    omitted += tuple(one for one in whole.document.omitted if one.kind == "cut" and one not in omitted)
    view = whole.view
    doubts = [WEAK_MATCH] if is_weak and view.focused and WEAK_MATCH not in view.notes else []
    view = replace(view, notes=(*view.notes, *doubts, _FROM_THE_REST, _WHOLE_OFFSETS))
    if lead and view.focused:
        links = tuple(dict.fromkeys((*main.view.links, *view.links)))[:MOST_LINKS]
        view = replace(view, content=lead + without_repeats(view.content, main.view.content), links=links)
    return Reading(whole.fetched, replace(whole.document, omitted=omitted), view)


def _room_for(main: View, request: ExcerptRequest) -> tuple[str, ExcerptRequest]:
    """A short main content to go before the whole page's passages, and the request for what then fits.

    It may answer in other words than the question's: a product's own price is bare, and the others' say "price".
    """
    lead = f"{main.content}\n\n{_AFTER_MAIN_CONTENT}\n\n"
    chars, size = request.max_chars or FOCUS_CHARS, len(lead.encode(errors="replace"))
    is_short = 2 * len(lead) <= chars and 2 * size <= (request.max_bytes or PART_BYTES)
    if main.focused or main.offset or main.next_offset is not None or not is_short:
        return "", request
    return lead, request._replace(max_chars=chars - len(lead), max_bytes=request.max_bytes and request.max_bytes - size)
