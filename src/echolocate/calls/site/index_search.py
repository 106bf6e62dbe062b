"""Which of a site's indexes a crawl reads, in what order, and what it did not read of them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from echolocate.calls.site.evidence import Evidence
from echolocate.calls.site.frontier import Frontier
from echolocate.calls.site.gate import MOST_REQUESTS, Robots
from echolocate.calls.site.scope import CrawlScope
from echolocate.core.document import Document, Index
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note

_MOST_SITEMAPS = 8
_MOST_PARTS = 4
_TOO_MANY = Note("the crawl's other requests are kept for pages", "其余请求留给了网页")
_ELSEWHERE = Note("it is on another site", "它位于其他网站")
_CUT = Note("it is so long that only its start was read", "文件过长，只读取了开头")


@dataclass
class IndexSearch:
    read: Callable[[Index], Awaitable[Evidence]]
    """Downloads one file, and tells the frontier of its pages. Raises `Failure`."""
    scope: CrawlScope
    frontier: Frontier
    first: str
    """The URL of the first page, if that could be read."""
    language: str
    unread: dict[str, str]
    """Filled with the cause for each file that was not read whole."""
    sitemaps: list[str] = field(default_factory=list)
    """Those that the site names, and that have not been asked for."""

    async def run(self, declared: Sequence[Index], robots: Robots, seconds: float) -> None:
        """The first index that lists some page is enough to start with."""
        # At a slow pace, files that may not exist would take the turns of the pages.
        may_guess = robots.delay * MOST_REQUESTS / 2 < seconds
        folders = list(dict.fromkeys((self.scope.url, self.scope.root.url))) if may_guess else []
        self.sitemaps = self._nearest_first(robots.sitemaps)
        for index in dict.fromkeys((*declared, *(Index("llms", f"{folder}llms.txt") for folder in folders))):
            if await self._read_with_parts(index):
                self.frontier.has_search_index = index.kind not in ("llms", "docsify")
                if self.frontier.has_search_index:  # which has every page, where llms.txt has a selection
                    self.sitemaps = []
                return
        has_contents = any(lead.is_listing for lead in self.frontier.leads.values())  # which tell more than addresses
        if not has_contents and not any(map(self.scope.is_own, self.sitemaps)):
            for folder in folders:
                evidence = await self._try(Index("sitemap", f"{folder}sitemap.xml"), is_guess=True)
                self.sitemaps = self._nearest_first(evidence.sitemaps) + self.sitemaps
                if evidence.leads or evidence.sitemaps:
                    break
        await self.read_sitemaps(_MOST_SITEMAPS)

    async def read_sitemaps(self, most: int) -> None:
        pending, self.sitemaps = self.sitemaps[::-1], []
        asked: set[str] = set()
        while pending:
            if (url := pending.pop()) in asked:
                continue
            if len(asked) >= most:
                self.unread[url] = _TOO_MANY
            elif not self.scope.is_own(url):
                self.unread[url] = _ELSEWHERE
            else:
                asked.add(url)
                evidence = await self._try(Index("sitemap", url), is_guess=False)
                pending += reversed(self._nearest_first(evidence.sitemaps))

    async def _try(self, index: Index, is_guess: bool) -> Evidence:
        try:
            evidence = await self.read(index)
        except Failure as failure:  # the links still lead somewhere
            if not (is_guess and failure.kind in (Kind.MISSING, Kind.BLOCKED, Kind.LOGIN)):
                self.unread[index.url] = failure.message
            return Evidence({})
        if evidence.is_cut:
            self.unread[index.url] = _CUT
        return evidence

    async def _read_with_parts(self, index: Index) -> bool:
        """Whether it lists some page."""
        pending, has_pages = [index.url], False
        for number in range(_MOST_PARTS):
            if pending:
                evidence = await self._try(index._replace(url=pending.pop(0)), is_guess=number == 0)
                pending += self._in_wanted_languages(evidence.parts)
                has_pages = has_pages or bool(evidence.leads)
        self.unread.update(dict.fromkeys(pending, _TOO_MANY))
        return has_pages

    def _in_wanted_languages(self, parts: Sequence[str]) -> list[str]:
        """Of VitePress's indexes, the one for the first page's folder, and the one in the question's language."""
        by_name = {url.rpartition("/@localSearchIndex")[2].partition(".")[0]: url for url in parts}
        own = next((name for name in by_name if f"/{name}/" in self.first), "root")
        asked = self.language[:2].lower() or None
        names = [own, *(name for name in by_name if name[:2] == asked and name != own)]
        return [by_name[name] for name in names if name in by_name] or list(parts[:1])

    def _nearest_first(self, sitemaps: Sequence[str]) -> list[str]:
        """One whose address names the crawled folder is likeliest to list its pages."""
        names = [name for name in self.scope.folder.split("/") if name]
        return sorted(sitemaps, key=lambda url: -sum(name in url for name in names))


def declared_indexes(page: Document) -> Sequence[Index]:
    indexes = page.navigation.indexes if page.navigation else ()
    if [index.kind for index in indexes] == ["docsify"]:  # a translation's folder may have a menu of its own
        return [Index("docsify", page.url.rpartition("/")[0] + "/_sidebar.md"), *indexes]
    return indexes
