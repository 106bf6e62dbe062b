"""Which addresses belong to a crawl, and what an address says about its page."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote

from echolocate.core.document import Document
from echolocate.net.url import Url, locate
from echolocate.text.urls import without_tracking

_LONGEST_URL = 1000
_FEW_PAGES = 3
_FOLDER_PAGE = re.compile(r"(?<=/)(?:index|default)(?:\.html?|\.php|\.aspx?|\.md)$", re.IGNORECASE)
_FRONT = re.compile(r"(?:^|/(?:docs?|documentation|manual|guide|api|reference|wiki|help|latest|stable))/?$")
_NO_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|map|json|xml|rss|atom|woff2?|ttf|mp[34]|webm|zip|t?gz|bz2|xz|zst|7z"
    r"|tar|whl|jar|exe|msi|dmg|deb|rpm|apk|iso|pdf|epub|docx?|xlsx?|pptx?|inv|ipynb|py)$"
    r"|/(?:_sources|_static|_modules|_downloads|cdn-cgi)/|/llms(?:-full)?\.txt$",
    re.IGNORECASE,
)
_ACTION = re.compile(r"/(?:log|sign)[-_]?(?:out|off)/?(?:$|\?)|[?&](?:action|do|oldid|replytocom)=", re.IGNORECASE)
_ENCODED_STEP = re.compile(r"(?:%2f|%5c)(?:\.|%2e){2}|(?:\.|%2e){2}(?:%2f|%5c)", re.IGNORECASE)


class CrawlScope(NamedTuple):
    """The pages under one folder of one host."""

    root: Url
    folder: str
    is_docsify: bool = False
    """Its pages are Markdown files, whose links start from this folder."""

    @classmethod
    def under(cls, url: Url) -> CrawlScope:
        """`/docs`, `/docs/` and `/docs/index.html` all name the folder `/docs/`."""
        return cls(url.root, _FOLDER_PAGE.sub("", url.path).removesuffix("/") + "/")

    @classmethod
    def beside(cls, url: Url) -> CrawlScope:
        return cls(url.root, url.path[: url.path.rindex("/") + 1])

    @property
    def url(self) -> str:
        return self.root.origin + self.folder

    def is_own(self, address: str) -> bool:
        """Whether `address` is anywhere on this site."""
        try:
            return self._replace(folder="/").holds(locate(address))
        except ValueError:
            return False

    def holds(self, url: Url) -> bool:
        # Sites list their own pages with and without `www.`, and under either scheme.
        is_on_site = url.authority.removeprefix("www.") == self.root.authority.removeprefix("www.")
        is_under = unquote(url.path + "/").startswith(unquote(self.folder))
        return is_on_site and is_under and not _ENCODED_STEP.search(url.path)

    def page_at(self, address: str) -> str:
        """The address at which to read the page that a link leads to; "" if that is no page of this scope."""
        try:
            url = locate(address)
        except ValueError:
            return ""
        if (
            len(address) > _LONGEST_URL
            or not self.holds(url)
            or _NO_PAGE.search(url.path)
            or _ACTION.search(url.target)
        ):
            return ""
        query = "&".join(without_tracking(url.query))
        route = url.fragment.partition("?")[0] if url.fragment.startswith(("/", "!")) else ""  # a single-page app's
        return self.root.origin + url.path + (f"?{query}" if query else "") + (f"#{route}" if route else "")


def page_key(url: str) -> str:
    """The same for the usual spellings of one page's address, once `page_at` has been applied."""
    url = _FOLDER_PAGE.sub("", url.removesuffix("#/"))
    return unquote(url).removesuffix(".md").removesuffix(".html").removesuffix("/")


def is_front_page(document: Document) -> bool:
    """Whether a page stands at the head of others, by its address or by its links."""
    url = locate(document.url)
    if _FOLDER_PAGE.search(url.path) or _FRONT.search(url.path):
        return True
    scope = CrawlScope.under(url)
    return len({page_key(page) for link in document.links[:300] if (page := scope.page_at(link.url))}) > _FEW_PAGES
