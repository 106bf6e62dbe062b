"""Reading the pages under an address that are most likely to answer a question.

    1. robots.txt, then the given page, which shows where the site keeps its search index
    2. that index, or else llms.txt, or else the sitemaps, which are also read once the pages of llms.txt run out
    3. a few of the most promising pages at a time; the links of each add to what is known of the others

It ends when a passage has nearly all of the question and no unread page promises as much, or when the budget is spent.
What comes from the cache counts against the budget too, so the same question gets the same pages.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from itertools import count
from typing import Literal

from echolocate.calls.fetch import Crawling, Fetched, fetch
from echolocate.calls.site.evidence import Evidence, references_of, study_index, study_page
from echolocate.calls.site.frontier import MOST_KNOWN, Frontier, NextPage
from echolocate.calls.site.gate import DISALLOWED, MOST_REQUESTS, Gate
from echolocate.calls.site.index_search import IndexSearch, declared_indexes
from echolocate.calls.site.scope import CrawlScope, page_key
from echolocate.core.document import Document, Index
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.results import Crawled, Progress
from echolocate.core.status import page_kind
from echolocate.engines.kit.declaration import Target
from echolocate.net.url import locate
from echolocate.process.workers import Workers
from echolocate.routing.call import Call
from echolocate.routing.health import SHORT_WAIT
from echolocate.routing.site_cooldowns import slowed_down
from echolocate.text.secrets import without_password

Ending = Literal["answered", "complete", "budget", "time", "refused"]

_AT_ONCE = 3
_MOST_REFUSALS = 3
_MOST_HOPS = 3  # for one index, so that a loop of redirects leaves requests for the pages
_INDEX_SHARE = 0.4  # of the time that is left; the rest is for pages
_HTML = re.compile(r"(?i)<(?:!doctype html|html|head|body)[\s>]")
_BARE_NAME = re.compile(r"[^?#]*/[^/.?#]+")
_MAY_HAVE_AN_INDEX = (Kind.MISSING, Kind.SCRIPT_ONLY)
_LONG_FILE = Note(
    "This is a long file, not a site. Read it without whole_site.", "这是长文件而非网站，请不使用 whole_site 读取。"
)
_UNKNOWN_FORM = Note("its form is not known", "无法识别其格式")
_NOT_AN_INDEX = Note("the site gave a web page in its place", "网站返回的是普通网页")
_LEAVES = Note("The page redirects out of the crawled address.", "该网页跳转到了抓取范围之外。")


class Crawl:
    def __init__(self, call: Call, target: Target, wordings: Sequence[str], progress: Progress) -> None:
        self.scope = CrawlScope.under(locate(target.url))
        self.frontier = Frontier(wordings, self.scope.url, self.scope.url, target.language)
        self.pages: dict[str, Fetched] = {}
        """By `page_key`, in the order of reading."""
        self.failures: list[ReadFailed | Failure] = []
        self.disallowed: set[str] = set()
        self.is_index_late = False
        self.unread_indexes: dict[str, str] = {}
        """The cause, by address."""
        self.wait_note = ""
        """How long the site is left alone, if it asked for that."""
        self._indexes: IndexSearch | None = None
        self._call, self._target, self._wordings, self._progress = call, target, wordings, progress
        self._gate = Gate(call, target)
        self._workers = call.resources.get(Workers)
        self._steps = 1  # robots.txt
        self._adds_slash: bool | None = None  # whether the site redirects /page to /page/; None until that is seen

    @property
    def extent(self) -> Crawled:
        return Crawled(self.scope.url, len(self.pages), len(self.frontier.leads), self._gate.requests)

    async def run(self) -> Ending:
        """Raises `Failure` or `ReadFailed` if the site gives nothing to start from."""
        try:
            async with asyncio.timeout(self._call.left):
                await self._begin()
                ending = await self._follow()
                if ending == "complete" and self._indexes and self._indexes.sitemaps:
                    await self._in_time(self._indexes.read_sitemaps(self._room // 2))
                    ending = await self._follow()
        except TimeoutError:
            return "time"
        if (seconds := await self._gate.sites.seconds_left(self.scope.root)) > SHORT_WAIT:
            self.wait_note = slowed_down(seconds)
        return ending

    @property
    def _room(self) -> int:
        return MOST_REQUESTS - max(self._steps, self._gate.requests)

    async def _begin(self) -> None:
        start = locate(self._target.url)
        if not await self._gate.allowed([start.url]):
            raise Failure(Kind.BLOCKED, DISALLOWED)
        self._steps += 1
        try:
            first = await self._fetch(self._target, Crawling(self._gate.admit, needs_navigation=True))
        except ReadFailed as error:
            if error.kind not in _MAY_HAVE_AN_INDEX:
                raise
            self.frontier.mark_tried(start.url)
            await self._read_indexes(())
            if len(self.frontier.leads) == 1:
                raise
            return
        document = first.copy.value.document
        self.scope = self._scope_from(document)
        self.frontier = Frontier(self._wordings, self.scope.url, document.url, self._target.language, document.title)
        await self._study(start.url, first)
        await self._read_indexes(declared_indexes(document))

    def _scope_from(self, first: Document) -> CrawlScope:
        """What lies under the given address, or under the one that it moved to, or else beside it."""
        if menus := [index.url for index in declared_indexes(first) if index.kind == "docsify"]:
            return CrawlScope.beside(locate(menus[-1]))._replace(is_docsify=True)
        landed = locate(first.url)
        if not (first.navigation or self.scope.holds(landed)):  # the file that the page draws, as Swagger UI does
            return self.scope
        scope = self.scope._replace(root=landed.root) if self.scope.holds(landed) else CrawlScope.under(landed)
        own = page_key(landed.url)
        links = references_of(first, scope)
        under = (url for one in links if (url := scope.page_at(one.url)) and page_key(url) != own)
        if scope != CrawlScope.under(landed) or next(under, None):
            return scope
        return CrawlScope.beside(landed)

    async def _read_indexes(self, declared: Sequence[Index]) -> None:
        robots = await self._gate.robots(self.scope.root)
        first = next((page.copy.value.document.url for page in self.pages.values()), "")
        language, unread = self._target.language, self.unread_indexes
        self._indexes = IndexSearch(self._read_index, self.scope, self.frontier, first, language, unread)
        await self._in_time(self._indexes.run(declared, robots, self._call.left))

    async def _in_time(self, reading_indexes: Awaitable[None]) -> None:
        try:
            async with asyncio.timeout(self._call.left * _INDEX_SHARE):
                await reading_indexes
        except TimeoutError:
            self.is_index_late = True

    async def _read_index(self, index: Index) -> Evidence:
        hops = count(1)

        async def admit(url: str) -> None:
            if not self.scope.is_own(url) or next(hops) > _MOST_HOPS:
                raise Failure(Kind.BLOCKED, _LEAVES)
            await self._gate.admit(url)

        self._steps += 1
        file = await self._gate.file(index.url, admit)
        if file.status != 200:
            raise Failure(page_kind(file.status), Note("HTTP {status}", "HTTP {status}", status=file.status))
        found = index._replace(url=file.url)
        evidence = await self._workers.run(study_index, found, file.text, self.scope, self._wordings)
        if evidence is None:
            if _HTML.search(file.text, 0, 2000):  # some sites give one for every address
                raise Failure(Kind.MISSING, _NOT_AN_INDEX)
            raise Failure(Kind.UNUSABLE, _UNKNOWN_FORM)
        await self._learn(evidence)
        return replace(evidence, is_cut=evidence.is_cut or file.is_cut or len(self.frontier.leads) >= MOST_KNOWN)

    async def _follow(self) -> Ending:
        while True:
            room = self._room
            choices = self.frontier.best(max(1, min(_AT_ONCE, room)))
            if ending := self._why_end(choices, room):
                return ending
            for choice in choices:
                self.frontier.mark_tried(choice.url)
            self._steps += len(choices)
            async with asyncio.TaskGroup() as reads:
                for choice in choices:
                    reads.create_task(self._read(choice.url))

    def _why_end(self, choices: list[NextPage], room: int) -> Ending | None:
        refusals = [failure for failure in self.failures if failure.kind is Kind.BLOCKED and failure.status]
        is_too_fast = self._gate.is_refused or any(failure.status == 429 for failure in self.failures)
        if is_too_fast or len(refusals) >= _MOST_REFUSALS:
            return "refused"
        if self._gate.is_out_of_time:
            return "time"
        if not choices:
            return "complete"
        if self.frontier.is_answered or not (self._wordings or self._may_list_more(choices[0])):
            return "answered"
        return "budget" if room <= 0 else None

    def _may_list_more(self, page: NextPage) -> bool:
        """With no question, pages are read only for their links, and only if no search index has listed them all."""
        has_index = self.frontier.has_search_index
        return not has_index and self.frontier.leads[page_key(page.url)].breadth > 0

    async def _read(self, url: str) -> None:
        try:
            fetched = await self._fetch_page(url)
            # The browser follows redirects by itself, and a cached copy may come from an ordinary read.
            landed = locate(fetched.copy.value.document.url)
            if not (self.scope.holds(landed) and await self._gate.allowed([landed.url])):
                raise Failure(Kind.BLOCKED, _LEAVES)
            await self._study(url, fetched)
        except (ReadFailed, Failure) as failure:
            is_unasked = isinstance(failure, Failure) and failure.kind is Kind.TIMEOUT
            if not (is_unasked or (failure.kind is Kind.LIMIT and not failure.status)):
                self.failures.append(failure)

    async def _fetch_page(self, url: str) -> Fetched:
        """Static hosts, such as GitHub Pages, redirect every /page to /page/, which would halve the pages read."""
        crawling = Crawling(self._admit_page, needs_scripts=self._is_in_app(url))
        if self._adds_slash and _BARE_NAME.fullmatch(url):
            try:
                return await self._fetch(self._gate.with_login(f"{url}/"), crawling)
            except ReadFailed as error:
                if error.kind is not Kind.MISSING:
                    raise
                self._adds_slash = False
        fetched = await self._fetch(self._gate.with_login(url), crawling)
        if self._adds_slash is None and fetched.copy.value.document.url == f"{url}/":
            self._adds_slash = True
        return fetched

    def _is_in_app(self, url: str) -> bool:
        """Whether every page so far needed the browser. One front page proves that only for its own routes."""
        engines = self._call.settings.engines
        in_browser = all(engines[page.copy.value.engine].stage == "browser" for page in self.pages.values())
        return in_browser and len(self.pages) >= (1 if "#" in url else 2)

    async def _admit_page(self, url: str) -> None:
        if not self.scope.holds(locate(url)):
            raise Failure(Kind.BLOCKED, _LEAVES)
        await self._gate.admit(url)

    async def _fetch(self, target: Target, crawling: Crawling) -> Fetched:
        branch = self._call.branch(self._call.left, inherit=True)
        try:
            return await fetch(branch, target, crawling=crawling)
        finally:
            url = without_password(target.url)
            self._call.attempts += [replace(attempt, url=url) for attempt in branch.attempts]

    async def _study(self, url: str, fetched: Fetched) -> None:
        document = fetched.copy.value.document
        if document.draft:
            raise Failure(Kind.UNUSABLE, _LONG_FILE)
        evidence = await self._workers.run(study_page, document, self.scope, self._wordings)
        landed = self.scope.page_at(document.url) or document.url
        self.frontier.mark_read(url, landed, evidence.best)
        await self._learn(evidence)
        if page_key(landed) not in self.pages:
            self.pages[page_key(landed)] = fetched
            self._progress(self.extent)

    async def _learn(self, evidence: Evidence) -> None:
        new = [lead.url for key, lead in evidence.leads.items() if key not in self.frontier.leads]
        self.disallowed.update(set(new) - set(await self._gate.allowed(new)))
        self.frontier.learn({key: lead for key, lead in evidence.leads.items() if lead.url not in self.disallowed})
