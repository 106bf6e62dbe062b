"""A crawl as a result, with its best passages."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from echolocate.calls import report
from echolocate.calls.fetch import may_crawl
from echolocate.calls.site.crawl import Crawl
from echolocate.calls.site.notes import ASK_AGAIN, ENDINGS, about_the_crawl, about_the_editions, about_the_sources
from echolocate.core.document import Document
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.results import Progress, ReadResult
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.outline import listing
from echolocate.excerpt.question.site import excerpt_across
from echolocate.excerpt.view import ExcerptRequest, View
from echolocate.net.url import locate
from echolocate.process.workers import Workers
from echolocate.routing.call import Call
from echolocate.routing.routes import read_route
from echolocate.text.clean import cut, one_line, visible
from echolocate.text.secrets import without_password

_CRAWL_SHARE = 0.8  # of the call's time; the rest is for finding the passages
_MOST_PAGES = 10  # whose passages are ranked against each other

_NOT_CRAWLED = Note("The site was not crawled.", "未能抓取该网站。")
_ONE_PAGE = Note("The page itself can still be read, without whole_site.", "不使用 whole_site 时仍可读取该网页本身。")
_TOO_LATE = Note("The deadline passed before the site's passages were found.", "查找网站中的段落时超时。")


async def read_site(call: Call, target: Target, request: ExcerptRequest, progress: Progress | None) -> ReadResult:
    _check(call, target, request)
    url = without_password(target.url)
    crawling = call.branch(call.left * _CRAWL_SHARE, inherit=True)
    crawling.attempts = call.attempts
    crawl = Crawl(crawling, target, request.wordings, progress or (lambda _: None))
    try:
        ending = await crawl.run()
        if not crawl.pages:
            raise crawl.failures[0] if crawl.failures else Failure(Kind.TIMEOUT, ENDINGS["time"])
        view = await _passages(call, crawl, request) if request.wordings else _pages(crawl, request)
    except Failure as failure:
        remarks = [failure.message, *([_ONE_PAGE] if failure.kind is Kind.BLOCKED and failure.status != 429 else [])]
        fixes = [failure.fix] if failure.fix else []
        raise report.failure(ReadFailed, _NOT_CRAWLED, failure.kind, call, remarks, fixes, url=url) from None
    first = next(iter(crawl.pages.values()))
    urls = {link.url for link in view.links} | {link.url.partition("#")[0] for link in view.links}
    cited = [key for key, page in crawl.pages.items() if page.copy.value.document.url in urls]
    ages = [page.copy.age for page in crawl.pages.values() if page.copy.age is not None]
    return ReadResult(
        url=url,
        final_url=first.copy.value.document.url,
        engine=first.copy.value.engine,
        title=first.copy.value.document.title,
        content=visible(view.content),
        links=view.links,
        total_chars=sum(len(page.copy.value.document.content) for page in crawl.pages.values()),
        focused=True,
        nearest=view.nearest,
        next_more=view.next_more,
        queries=request.wordings,
        blocks=view.blocks,
        site=crawl.extent,
        duration=call.elapsed,
        warnings=report.warnings_of(
            call,
            first.route,
            first.copy,
            (
                *about_the_sources(crawl, cited),
                *view.notes,
                *about_the_crawl(crawl, ending),
                *about_the_editions(crawl, target, cited),
                *([] if view.is_answered else [ASK_AGAIN]),
            ),
        ),
        attempts=report.attempts_of(call),
        cache_age=max(ages) if len(ages) == len(crawl.pages) else None,
    )


def _check(call: Call, target: Target, request: ExcerptRequest) -> None:
    if request.offset:
        raise UsageError("An offset is a place in one page. To read on, give that page's address, not the whole site.")
    if not any(map(may_crawl, read_route(call.settings, target.url, call.engine).engines)):
        raise UsageError("A whole site is read on this machine, and the chosen readers do not include local.")
    try:
        locate(target.url)
    except ValueError as error:
        raise UsageError(f"The address cannot be read: {error}.") from None


def _pages(crawl: Crawl, request: ExcerptRequest) -> View:
    """The known pages, in the site's own order, without other versions and languages of the same page."""
    frontier = crawl.frontier
    leads = [
        lead for lead in frontier.leads.values() if frontier.editions.fit(lead.url) == 1
    ] or frontier.leads.values()
    lines = [f"- <{lead.url}> {cut(one_line(lead.name), 80)}".rstrip() for lead in leads]
    return listing(lines, request, 0, first=0)


async def _passages(call: Call, crawl: Crawl, request: ExcerptRequest) -> View:
    frontier = crawl.frontier
    standings, coverages = frontier.standings(), frontier.coverages()
    read = [frontier.leads[key].url for key in crawl.pages]
    # An older copy would add just the sentences that are no longer true.
    wanted = [key for key in crawl.pages if not frontier.editions.is_outdone(frontier.leads[key].url, read)]
    best = sorted(wanted, key=lambda key: (-standings[key] * coverages[key], key))[:_MOST_PAGES]
    pages: list[Document] = [crawl.pages[key].copy.value.document for key in best]
    pages = [replace(page, navigation=None, links=()) for page in pages]
    try:
        async with asyncio.timeout(call.left):
            return await call.resources.get(Workers).run(
                excerpt_across, pages, [standings[key] for key in best], request
            )
    except TimeoutError:
        raise Failure(Kind.TIMEOUT, _TOO_LATE) from None
