"""Which of a site's indexes a crawl reads, and in what order."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from echolocate.calls.site.evidence import Findings
from echolocate.calls.site.frontier import Frontier
from echolocate.calls.site.gate import MOST_REQUESTS, Robots
from echolocate.calls.site.scope import CrawlScope
from echolocate.core.document import Document, Index

_MOST_SITEMAPS = 3
_MOST_PARTS = 4


@dataclass
class IndexSearch:
    read: Callable[[Index], Awaitable[Findings]]
    """Downloads one file, and tells the frontier of its pages."""
    scope: CrawlScope
    frontier: Frontier
    first: str
    """The URL of the first page, if that could be read."""
    language: str

    async def run(self, declared: Sequence[Index], robots: Robots, seconds: float) -> None:
        """The first index that lists some page is enough."""
        # At a slow pace, files that may not exist would take the turns of the pages.
        may_guess = robots.delay * MOST_REQUESTS / 2 < seconds
        folders = list(dict.fromkeys((self.scope.url, self.scope.root.url))) if may_guess else []
        for index in dict.fromkeys((*declared, *(Index("llms", f"{folder}llms.txt") for folder in folders))):
            if await self._read_with_parts(index):
                self.frontier.has_search_index = index.kind not in ("llms", "docsify")
                return
        sitemaps = self._nearest_first(robots.sitemaps)
        has_contents = any(lead.is_listing for lead in self.frontier.leads.values())  # which tell more than addresses
        guesses = [] if sitemaps or has_contents else [f"{folder}sitemap.xml" for folder in folders]
        for _ in range(_MOST_SITEMAPS):
            if not (sitemaps or guesses):
                return
            findings = await self.read(Index("sitemap", (sitemaps or guesses).pop(0)))
            sitemaps = self._nearest_first(findings.sitemaps) + sitemaps
            if findings.leads:
                guesses = []

    async def _read_with_parts(self, index: Index) -> bool:
        """Whether it lists some page."""
        pending, has_pages = [index.url], False
        for _ in range(_MOST_PARTS):
            if pending:
                findings = await self.read(index._replace(url=pending.pop(0)))
                pending += self._in_wanted_languages(findings.parts)
                has_pages = has_pages or bool(findings.leads)
        return has_pages

    def _in_wanted_languages(self, parts: Sequence[str]) -> list[str]:
        """Of VitePress's indexes, the one for the first page's folder, and the one in the question's language."""
        by_name = {url.rpartition("/@localSearchIndex")[2].partition(".")[0]: url for url in parts}
        own = next((name for name in by_name if f"/{name}/" in self.first), "root")
        asked = self.language[:2].lower() or None
        names = [own, *(name for name in by_name if name[:2] == asked and name != own)]
        return [by_name[name] for name in names if name in by_name] or list(parts[:1])

    def _nearest_first(self, sitemaps: Sequence[str]) -> list[str]:
        """Those on this site. One whose address names the crawled folder is likeliest to list its pages."""
        names = [name for name in self.scope.folder.split("/") if name]
        own = [url for url in sitemaps[:1000] if self.scope.is_own(url)]
        return sorted(own, key=lambda url: -sum(name in url for name in names))


def declared_indexes(page: Document) -> Sequence[Index]:
    indexes = page.navigation.indexes if page.navigation else ()
    if [index.kind for index in indexes] == ["docsify"]:  # a translation's folder may have a menu of its own
        return [Index("docsify", page.url.rpartition("/")[0] + "/_sidebar.md"), *indexes]
    return indexes
