"""A crawl as a result: its best passages, and an account of what was not read."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from echolocate.calls import report
from echolocate.calls.fetch import may_crawl
from echolocate.calls.site.crawl import Crawl, Ending
from echolocate.calls.site.editions import changes_edition
from echolocate.calls.site.gate import MOST_REQUESTS
from echolocate.core.document import Document
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note, own
from echolocate.core.results import Progress, ReadResult
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.across import excerpt_across
from echolocate.excerpt.omissions import describe
from echolocate.excerpt.paging import ExcerptRequest, View
from echolocate.net.url import locate
from echolocate.process.workers import Workers
from echolocate.routing.call import Call
from echolocate.routing.routes import read_route
from echolocate.text.clean import visible
from echolocate.text.secrets import without_password
from echolocate.text.terms import is_unspaced, keywords, stem

_CRAWL_SHARE = 0.8  # of the call's time; the rest is for finding the passages
_MOST_WORDS = 8
_MOST_PAGES = 10  # whose passages are ranked against each other

_NOT_CRAWLED = Note("The site was not crawled.", "未能抓取该网站。")
_ONE_PAGE = Note("The page itself can still be read, without whole_site.", "不使用 whole_site 时仍可读取该网页本身。")
_TOO_LATE = Note("The deadline passed before the site's passages were found.", "查找网站中的段落时超时。")
_NO_OTHER_PAGE = Note(
    "No other page was found under this URL. To search more of the site, give the URL of its front page.",
    "该 URL 下没有找到其他网页。要查找网站的更多内容，请给出其首页的 URL。",
)
_ASK_AGAIN = Note(
    "If the answer is not here, ask again in the words that the site would use, such as the name of a command or "
    "setting, or give the URL of one section.",
    "如果这里没有答案，请改用网站的用词（例如命令或设置的名称）再问，或给出某个栏目的 URL。",
)
_INDEX_LATE = Note(
    "The site's index took too long, so pages were found by their links alone.",
    "读取网站的索引耗时过长，因此只按链接查找网页。",
)
_ENDINGS = {
    "budget": Note("The crawl stopped at its limit of {n} requests.", "抓取已达到 {n} 次请求的上限。", n=MOST_REQUESTS),
    "time": Note(
        "The crawl stopped early: the deadline came, at the pace that the site allows.",
        "按网站允许的速度，抓取因超时而提前结束。",
    ),
    "refused": Note(
        "The crawl stopped early, because the site refused its requests.", "网站拒绝了请求，抓取提前结束。"
    ),
}


async def read_site(call: Call, target: Target, request: ExcerptRequest, progress: Progress | None) -> ReadResult:
    _check(call, target, request)
    url = without_password(target.url)
    crawling = call.branch(call.left * _CRAWL_SHARE, inherit=True)
    crawling.attempts = call.attempts
    crawl = Crawl(crawling, target, request.question, progress or (lambda _: None))
    try:
        ending = await crawl.run()
        if not crawl.pages:
            raise crawl.failures[0] if crawl.failures else Failure(Kind.TIMEOUT, _ENDINGS["time"])
        view = await _passages(call, crawl, request)
    except Failure as failure:
        remarks = [failure.message, *([_ONE_PAGE] if failure.kind is Kind.BLOCKED else [])]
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
        nearest=view.absent > 0,
        site=crawl.extent,
        duration=call.elapsed,
        warnings=report.warnings_of(
            call,
            first.route,
            first.copy,
            (
                *_about_the_sources(crawl, cited),
                *view.notes,
                *_account(crawl, ending),
                *_about_the_editions(crawl, target, cited),
                *_about_the_match(crawl, request.question, cited),
            ),
        ),
        attempts=report.attempts_of(call),
        cache_age=max(ages) if len(ages) == len(crawl.pages) else None,
    )


def _check(call: Call, target: Target, request: ExcerptRequest) -> None:
    if not request.question:
        raise UsageError("Reading a whole site needs a query: the question to answer from its pages.")
    if request.offset:
        raise UsageError("An offset is a place in one page. To read on, give that page's address, not the whole site.")
    if not any(map(may_crawl, read_route(call.settings, target.url, call.engine).engines)):
        raise UsageError("A whole site is read on this machine, and the chosen readers do not include local.")
    try:
        locate(target.url)
    except ValueError as error:
        raise UsageError(f"The address cannot be read: {error}.") from None


async def _passages(call: Call, crawl: Crawl, request: ExcerptRequest) -> View:
    frontier = crawl.frontier
    standings, weights = frontier.standings(), frontier.weights()
    read = [frontier.leads[key].url for key in crawl.pages]
    # An older copy would add just the sentences that are no longer true.
    wanted = [key for key in crawl.pages if not frontier.editions.is_outdone(frontier.leads[key].url, read)]
    best = sorted(wanted, key=lambda key: (-standings[key] * frontier.coverage(key, weights), key))[:_MOST_PAGES]
    pages: list[Document] = [crawl.pages[key].copy.value.document for key in best]
    pages = [replace(page, navigation=None, links=()) for page in pages]
    try:
        async with asyncio.timeout(call.left):
            return await call.resources.get(Workers).run(
                excerpt_across, pages, [standings[key] for key in best], request
            )
    except TimeoutError:
        raise Failure(Kind.TIMEOUT, _TOO_LATE) from None


def _about_the_sources(crawl: Crawl, cited: list[str]) -> Iterator[str]:
    """What a read of each cited page would have warned of."""
    for key in cited:
        document = crawl.pages[key].copy.value.document
        missing = [describe(one) for one in document.omitted if one.kind in ("cut", "paywall")]
        notes = [*document.notes, *(Note("Not included: {what}.", "未包含：{what}。", what=one) for one in missing)]
        yield from (Note("{url}: {note}", "{url}：{note}", url=document.url, note=note) for note in notes)


def _about_the_editions(crawl: Crawl, target: Target, cited: list[str]) -> Iterator[str]:
    if changes_edition(target.url, next(iter(crawl.pages.values())).copy.value.document.url):
        yield Note(
            "The URL that you gave redirects to another version or language of the site.",
            "所给的 URL 跳转到了该网站的另一个版本或语言。",
        )
    editions = (crawl.frontier.editions.to_mention(crawl.frontier.leads[key].url) for key in cited)
    if names := [str(edition) or "default" for edition in dict.fromkeys(editions) if edition is not None]:
        yield Note(
            "The site has several versions or languages, so check the URLs. There are passages from: {names}.",
            "该网站有多个版本或语言，请核对每个段落的 URL。其中有段落来自：{names}。",
            names="; ".join(names),
        )
    urls = (crawl.frontier.leads[key].url for key in cited)
    if folders := next(filter(None, map(crawl.frontier.editions.parallel_folders, urls)), None):
        yield Note(
            "The site has the same pages in several folders: {names}. They may differ, so check each passage's URL, "
            "or give the URL of one folder.",
            "该网站的多个目录下有同名网页：{names}。内容可能不同，请核对每个段落的 URL，或给出其中一个目录的 URL。",
            names=", ".join(f"/{folder[:40]}/" for folder in folders[:_MOST_WORDS]),
        )


def _about_the_match(crawl: Crawl, question: str, cited: list[str]) -> Iterator[str]:
    lacking = crawl.frontier.lacking(cited)
    if lacking is None:
        return
    if cited:
        words = list(dict.fromkeys(_words_with(lacking, question)))[:_MOST_WORDS]
        which = Note(" The closest one lacks: {words}.", "最接近的段落中没有：{words}。", words=own(", ".join(words)))
        yield Note(
            "These passages may not answer the question.{which}",
            "这些段落可能没有回答问题。{which}",
            which=which if words else own(""),
        )
    yield _ASK_AGAIN


def _words_with(terms: set[str], question: str) -> Iterator[str]:
    """The question's own words for these terms. A Han character alone is seldom a word."""
    for word in keywords(question):
        if is_unspaced(word):
            runs = "".join(letter if letter in terms else " " for letter in word).split()
            yield from (run for run in runs if len(run) > 1)
        elif stem(word) in terms:
            yield word


def _account(crawl: Crawl, ending: Ending) -> Iterator[str]:
    if ending in _ENDINGS:
        yield _ENDINGS[ending]
    if crawl.is_index_late:
        yield _INDEX_LATE
    if crawl.failures:
        yield Note("Pages that could not be read: {n}.", "有 {n} 个网页无法读取。", n=len(crawl.failures))
    if crawl.disallowed:
        yield Note(
            "Pages that robots.txt rules out: {n:,}.", "有 {n:,} 个网页被 robots.txt 排除。", n=len(crawl.disallowed)
        )
    if ending == "complete" and len(crawl.frontier.leads) == 1 and not crawl.disallowed:
        yield _NO_OTHER_PAGE
