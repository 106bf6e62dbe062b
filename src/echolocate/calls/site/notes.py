"""What a whole-site reply warns of: pages that were not read and other editions."""

from __future__ import annotations

from collections.abc import Iterator

from echolocate.calls.site.crawl import Crawl, Ending
from echolocate.calls.site.editions import changes_edition
from echolocate.calls.site.gate import MOST_REQUESTS
from echolocate.core.note import Note
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.omissions import describe

_MOST_WORDS = 8
_MOST_FILES = 3

_NO_OTHER_PAGE = Note(
    "No other page was found under this URL. To search more of the site, give the URL of its front page.",
    "该 URL 下没有找到其他网页。要查找网站的更多内容，请给出其首页的 URL。",
)
ASK_AGAIN = Note(
    "If the answer is not here, ask again in the words that the site would use, such as the name of a command or "
    "setting, or give the URL of one section.",
    "如果这里没有答案，请改用网站的用词（例如命令或设置的名称）再问，或给出某个栏目的 URL。",
)
_INDEX_LATE = Note(
    "The site's index took too long, so pages were found by their links alone.",
    "读取网站的索引耗时过长，因此只按链接查找网页。",
)
ENDINGS = {
    "budget": Note("The crawl stopped at its limit of {n} requests.", "抓取已达到 {n} 次请求的上限。", n=MOST_REQUESTS),
    "time": Note(
        "The crawl stopped early: the deadline came, at the pace that the site allows.",
        "按网站允许的速度，抓取因超时而提前结束。",
    ),
    "refused": Note(
        "The crawl stopped early, because the site refused its requests.", "网站拒绝了请求，抓取提前结束。"
    ),
}


def about_the_sources(crawl: Crawl, cited: list[str]) -> Iterator[str]:
    """What a read of each cited page would have warned of."""
    for key in cited:
        document = crawl.pages[key].copy.value.document
        missing = [describe(one) for one in document.omitted if one.kind in ("cut", "paywall")]
        notes = [*document.notes, *(Note("Not included: {what}.", "未包含：{what}。", what=one) for one in missing)]
        yield from (Note("{url}: {note}", "{url}：{note}", url=document.url, note=note) for note in notes)


def about_the_editions(crawl: Crawl, target: Target, cited: list[str]) -> Iterator[str]:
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


def about_the_crawl(crawl: Crawl, ending: Ending) -> Iterator[str]:
    if ending in ENDINGS:
        yield ENDINGS[ending]
    if crawl.wait_note:
        yield crawl.wait_note
    if crawl.is_index_late:
        yield _INDEX_LATE
    if unread := crawl.unread_indexes:
        named = [f"{url[:200]} ({cause.rstrip('.')})" for url, cause in list(unread.items())[:_MOST_FILES]]
        yield Note(
            "The site may have more pages than are known. Files of its index that were not read whole: {n:,}. {named}",
            "网站的网页可能多于已知的数量。有 {n:,} 个索引文件未能完整读取。{named}",
            n=len(unread),
            named="; ".join(named),
        )
    if crawl.failures:
        yield Note("Pages that could not be read: {n}.", "有 {n} 个网页无法读取。", n=len(crawl.failures))
    if crawl.disallowed:
        yield Note(
            "Pages that robots.txt rules out: {n:,}.", "有 {n:,} 个网页被 robots.txt 排除。", n=len(crawl.disallowed)
        )
    if ending == "complete" and len(crawl.frontier.leads) == 1 and not (crawl.disallowed or unread):
        yield _NO_OTHER_PAGE
