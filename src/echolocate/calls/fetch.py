"""Getting a page's whole document, one stage of readers after another.

A site's own reader comes first, then a plain download, then the browser, and last the cloud readers that may see the
address. Each stage is a race of its own: a slow page is no reason to hand its address to a company.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from echolocate.calls import private, report
from echolocate.core import note
from echolocate.core.causes import CAUSES
from echolocate.core.document import Document, Link, Reference
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.core.picture import NOT_DRAWN
from echolocate.core.tree import Tree
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Engine, Page, Stage, Target
from echolocate.net.policy import Policy
from echolocate.net.url import Url
from echolocate.routing.attempt import Answer
from echolocate.routing.cache import Cached, Codec, cached, site_prefix
from echolocate.routing.call import Call
from echolocate.routing.ordering import fingerprint, line_up
from echolocate.routing.race import Race
from echolocate.routing.readiness import why_not_ready
from echolocate.routing.route import Route, RouteStep
from echolocate.routing.routes import read_route
from echolocate.text.clean import cut, one_line
from echolocate.text.secrets import Mask, without_password
from echolocate.text.urls import host_of

if TYPE_CHECKING:
    from echolocate.logins.visit import Visit

_AnyLink = TypeVar("_AnyLink", Link, Reference)
_MOST_CLOUD_READERS = 3
"""Once this many have met the page's own trouble, no further company gets its address."""
_WORTH_ANOTHER_WAY = (Kind.BLOCKED, Kind.SCRIPT_ONLY)
_WORTH_QUEUEING_AGAIN = 10.0  # seconds left
_FINAL = (Kind.MISSING, Kind.LOGIN, Kind.FORBIDDEN, Kind.BUSY)

_NEVER = Note("No cloud reader was asked, because cloudRead is never.", "云端读取已关闭，因此没有使用云端读取器。")
_PRIVATE = Note("No cloud reader was asked, because the page is private.", "这是私有网页，因此没有使用云端读取器。")
_ALLOW_CLOUD = Fix.set("cloudRead", "auto", Note("allow cloud reading", "允许云端读取"))
_NO_CLOUD_READER = Note("The reading route has no cloud reader.", "读取路线中没有云端读取器。")
_ADD_CLOUD = Fix.set("readChain", "local,browser,free", Note("add the free readers", "添加免费读取器"))
_RETOLD = Note(
    "A model retold this page. The wording is the model's, and parts may be missing or wrong.",
    "此网页由模型转述；措辞出自模型，可能有遗漏或错误。",
)
_NOT_READ = Note("The page could not be read.", "无法读取该网页。")
_NO_READER = Note("No reader takes this page.", "没有读取器能处理该网页。")


class Copy(NamedTuple):
    """A page as one reader gave it."""

    document: Document
    engine: str
    model: str = ""
    uncertainty: tuple[str, ...] = ()
    is_stopgap: bool = False
    """A better reader was too busy for it."""

    def to_json(self) -> list[Any]:
        return [self.document.to_json(), self.engine, self.model, list(map(note.to_json, self.uncertainty))]

    @classmethod
    def from_json(cls, value: list[Any]) -> Copy:
        document, engine, model, uncertainty = value
        return cls(Document.from_json(document), engine, model, tuple(map(note.from_json, uncertainty)))

    def is_cacheable(self) -> bool:
        """A download that broke off may be whole the next time."""
        is_broken_off = any(one.cause == "download" for one in self.document.omitted)
        return not (is_broken_off or self.document.garbled or self.is_stopgap)


class Fetched(NamedTuple):
    copy: Cached[Copy]
    route: Route


Admit = Callable[[str], Awaitable[None]]


class Crawling(NamedTuple):
    """What a crawl adds to a read. It shares the cache of ordinary reads, but asks no third party."""

    admit: Admit
    """Awaited before each request, with its address. It may raise `Failure`."""
    needs_navigation: bool = False
    needs_scripts: bool = False
    """The page is known to be part of an app, so a plain download would only use up a request."""


async def fetch(call: Call, target: Target, searched_with: str = "", crawling: Crawling | None = None) -> Fetched:
    """`searched_with` is the chosen engine of a search that goes on to read its results."""
    url, _, fragment = target.url.partition("#")
    if not fragment.startswith(("/", "!")):  # those are a single-page app's own paths
        target = target._replace(url=url)
    route = read_route(call.settings, target.url, call.engine, searched_with)
    if target.whole_page or fragment.startswith("page="):  # a site's own reader gives the content alone, unpaged
        steps = (step for step in route.steps if step.engine.is_third_party or not step.engine.hosts)
        route = replace(route, steps=tuple(steps) or route.steps)
    if target.as_file or target.screenshot:
        stage = "local" if target.as_file else "browser"
        route = replace(route, steps=tuple(step for step in route.steps if step.engine.stage == stage))
    # An answer serves only the calls that could have got it themselves.
    key = fingerprint(call, route, "read", target._replace(fresh=False), call.settings.general["cloudRead"])
    codec = Codec(Copy.to_json, Copy.from_json, Copy.is_cacheable)
    if crawling:
        steps = (step for step in route.steps if step.engine.stage == "browser" or not crawling.needs_scripts)
        route = replace(route, steps=tuple(step for step in steps if may_crawl(step.engine)))
        codec = codec._replace(decode=partial(_crawled_copy, route, crawling))
    stages = _Stages(call, route, target, crawling.admit if crawling else None)
    if stages.private_hosts:  # the cache is on disk, and a team may share it
        async with private.visit_of(call, target.url) as stages.visit:
            copy = await stages.run()
        if stages.visit and call.settings.engines[copy.engine].stage != "site":
            call.warnings += stages.visit.notes
        return Fetched(Cached(copy), route)
    return Fetched(await cached(call, site_prefix(target.url) + key, stages.run, codec), route)


def reach_of(call: Call, target: Target) -> object:
    """Equal for two reads only if the proxy and the guard let them reach the same addresses."""
    general = call.settings.general
    return Policy(general["proxy"], call.settings.environ, not target.allow_private, general["dohURL"]).name


def may_crawl(engine: Engine) -> bool:
    """A site's own reader asks an API, which lies outside the crawl."""
    return not engine.is_third_party and not engine.hosts


def _crawled_copy(route: Route, crawling: Crawling, value: list[Any]) -> Copy:
    """Raises for a cached copy that does not serve the crawl, which makes it a miss."""
    copy = Copy.from_json(value)
    stage = {engine.id: engine.stage for engine in route.engines}[copy.engine]
    if (
        crawling.needs_navigation
        and stage == "local"
        and copy.document.is_main_content
        and not copy.document.navigation
    ):
        raise LookupError("an ordinary read keeps no menus")
    return copy


class _Stages:
    def __init__(self, call: Call, route: Route, target: Target, admit: Admit | None) -> None:
        self._call, self._route, self._target, self._admit = call, route, target, admit
        self.private_hosts = private.opened_hosts(call, target.url)
        self.visit: Visit | None = None
        self._failures: list[Failure] = []
        self._visited: list[Url] = []  # by the plain download
        self._seen_here: Failure | None = None  # by a reader on this machine, whose view of the page we trust most
        self._remarks: list[str] = list(route.skipped)
        self._fixes: list[Fix] = list(route.fixes)

    async def run(self) -> Copy:
        unscripted: Copy | None = None  # the answer, unless the browser does better
        for stage, group in groupby(self._route.steps, lambda step: step.engine.stage):
            steps = list(group)
            if unscripted and stage != "browser":
                break
            if not await self._may_ask(stage):
                continue
            if self._admit:  # before the attempt, whose time is not for waiting
                await self._admit(self._target.url)
            race = await self._race(steps)
            # One attempt has half of the call's time, and a long queue for the browser may need the other half.
            was_busy = stage == "browser" and any(failure.kind is Kind.BUSY for failure in race.failures)
            if was_busy and self._call.left > _WORTH_QUEUEING_AGAIN:
                race = await self._race(steps)
            if race.good and (answer := race.good[0].answer):
                copy = answer.value._replace(
                    model=race.good[0].candidate.options.model if answer.value.uncertainty else ""
                )
                if not copy.document.needs_scripts:
                    return copy
                if not unscripted or len(copy.document.content) > len(unscripted.document.content):
                    unscripted = copy
            elif race.failures and self._is_over(stage, race.failures):
                break
        if unscripted and self._seen_here and self._seen_here.kind is Kind.BUSY:
            document = replace(unscripted.document, notes=(*unscripted.document.notes, CAUSES[Kind.BUSY].what))
            return unscripted._replace(document=document, is_stopgap=True)
        if unscripted:
            return unscripted
        raise await self._failure()

    async def _race(self, steps: list[RouteStep]) -> Race[Copy]:
        race = Race(self._call, await line_up(self._call, steps, "read"), self._ask, is_final=_is_final)
        await race.run()
        return race

    async def _ask(self, engine: Engine, context: EngineContext) -> Answer[Copy]:
        assert engine.read
        context.admit = self._admit
        context.private_hosts = self.private_hosts
        if engine.stage == "local":
            self._visited = context.visited
        if self.visit:
            context.login, self.visit.has_left = self.visit, False
        page, mask = await engine.read(context, self._target), self._call.settings.mask
        if isinstance(page, Document):
            return Answer(Copy(masked(page, mask), engine.id))
        document = masked(_checked(engine, page, self._target), mask)
        copy = Copy(document, engine.id, uncertainty=(_RETOLD,) if page.retold else ())
        return Answer(copy, cost=page.cost, credits=page.credits)

    async def _may_ask(self, stage: Stage) -> bool:
        if stage == "browser":  # which reads pages, and not the files that a download could not convert
            worth_it = (Kind.SCRIPT_ONLY,) if self._admit else _WORTH_ANOTHER_WAY  # a crawl takes no for an answer
            return self._seen_here is None or self._seen_here.kind in worth_it
        if stage == "site":  # which would ask an API, without the login
            return not self.private_hosts or bool(self._call.engine)
        if stage != "cloud":
            return True
        if self._call.settings.general["cloudRead"] == "never":
            await self._explain_no_cloud()
            return False
        refusal = await self._why_not_cloud()
        self._remarks += [refusal] if refusal else []
        return not refusal

    async def _why_not_cloud(self) -> str:
        from echolocate.routing.cloud import why_not_cloud

        if self.private_hosts:
            return _PRIVATE
        settings = self._call.settings
        is_always = settings.general["cloudRead"] == "always"
        return await why_not_cloud(
            self._target.url,
            trust="always" if is_always else "named" if self._route.named else "auto",
            from_search=await self._call.shared_state.was_result(self._target.url),
            wall=bool(self._seen_here and self._seen_here.wall),
            proxy=settings.general["proxy"],
            environ=settings.environ,
        )

    def _is_over(self, stage: Stage, failures: list[Failure]) -> bool:
        """Take note of a stage that failed, and tell whether any later one could do better."""
        self._failures += failures
        latest = failures[-1]
        if stage == "local" or (stage == "browser" and (latest.kind in _FINAL or self._seen_here is None)):
            self._seen_here = latest
        if stage == "site" and latest.kind is Kind.FORBIDDEN:
            return False  # an API's host was refused, and the page's own has yet to be judged
        if stage == "site" and latest.kind is Kind.SCRIPT_ONLY:
            return True  # it has seen the page, and any other reader would take the page's buttons for its text
        if latest.kind is Kind.LOGIN or (stage != "cloud" and latest.kind in _FINAL):
            return True
        return stage == "local" and not self._route.named and not _is_for_others(latest)

    async def _failure(self) -> ReadFailed:
        call, route, seen = self._call, self._route, self._seen_here
        is_for_pictures = self._target.as_file or self._target.screenshot
        may_try_more = (seen and seen.kind in _WORTH_ANOTHER_WAY) or self._target.screenshot
        if may_try_more and not call.engine and not self._admit:
            await self._explain_absent_stages()
        cause = seen or next((failure for failure in self._failures if failure.kind.concerns_page), None)
        if cause or self._failures:
            kind = (cause or self._failures[0]).kind
        else:
            kind = Kind.TIMEOUT if call.left <= 0 else Kind.SETUP
        url, status = without_password(self._target.url), cause.status if cause else None
        if kind is Kind.MISSING and not (self._target.allow_private or self.private_hosts):
            en = "The Internet Archive has not been asked, and may have an old copy: https://web.archive.org/web/{url}"
            zh = "互联网档案馆可能存有旧副本（尚未向其发送请求）：https://web.archive.org/web/{url}"
            self._remarks.append(Note(en, zh, url=url))
        # A site may hide a page from strangers as missing, or send them to a sign-in host that is private.
        is_refused = kind in (Kind.LOGIN, Kind.MISSING, Kind.BLOCKED) and status != 429
        if kind is Kind.LOGIN and (elsewhere := private.wall_elsewhere(self._visited)):
            remarks, fixes = private.advice_elsewhere(call, elsewhere)
            self._remarks += remarks
            self._fixes += fixes
        elif self.visit and (is_refused or self.visit.has_left):
            self._fixes += [CAUSES[kind].step] if kind is Kind.MISSING else []  # a wrong address is likelier
            self._fixes.append(self.visit.fix)
        elif kind is Kind.LOGIN:
            remarks, fixes = private.advice_at_a_wall(call, self._target.url)
            self._remarks += remarks
            self._fixes += fixes
        headline = _NOT_READ if route.steps else _NO_READER
        if kind.concerns_page or kind is Kind.BUSY:
            headline = CAUSES[kind].what
        if is_for_pictures and kind in (Kind.UNUSABLE, Kind.SETUP):
            headline = NOT_DRAWN
        return report.failure(ReadFailed, headline, kind, call, self._remarks, self._fixes, status=status, url=url)

    async def _explain_absent_stages(self) -> None:
        settings, stages = self._call.settings, {step.engine.stage for step in self._route.steps}
        is_too_fast = self._seen_here and self._seen_here.status == 429 and not self._seen_here.wall
        for engine in () if is_too_fast else settings.engines.values():
            if (
                engine.stage == "browser"
                and "browser" not in stages
                and (why := why_not_ready(settings, engine, "read"))
            ):
                self._remarks.append(Note("No browser was used: {why}.", "没有使用浏览器：{why}。", why=why.cause))
                self._fixes += [why.fix] if why.fix else []
        if "cloud" not in stages and not self._target.screenshot:
            await self._explain_no_cloud()

    async def _explain_no_cloud(self) -> None:
        """Cloud readers are offered only for an address that they would then be given."""
        if refusal := await self._why_not_cloud():
            self._remarks.append(refusal)
            return
        general = self._call.settings.general
        is_off = general["cloudRead"] == "never"
        self._remarks.append(_NEVER if is_off else _NO_CLOUD_READER)
        self._fixes += [_ALLOW_CLOUD] if is_off else []
        is_narrowed = (
            general["readChain"] or general["chain"] or general["mode"] == "single" or not general["keylessRead"]
        )
        if (is_narrowed or not is_off) and all(step.engine.stage != "cloud" for step in self._route.steps):
            self._fixes.append(_ADD_CLOUD)


def _is_for_others(failure: Failure) -> bool:
    """Whether another reader might get text where the plain download did not: past a wall, by scripts, from a file."""
    return failure.kind in _WORTH_ANOTHER_WAY or failure.unconverted


def _is_final(failures: list[Failure]) -> bool:
    kinds = [failure.kind for failure in failures if failure.kind.concerns_page]
    return Kind.LOGIN in kinds or len(kinds) >= _MOST_CLOUD_READERS


def _checked(engine: Engine, page: Page, target: Target) -> Document:
    """A vendor's "success" may be a wall or an error page like any other."""
    from echolocate.extraction.convert import from_markdown

    url = page.url if page.url and host_of(page.url) else target.url
    document = from_markdown(
        page.markdown, url=url, title=page.title or "", status=page.status, published=page.published
    )
    reader = Note("Read by {vendor}.", "由 {vendor} 读取。", vendor=own(engine.vendor))
    return replace(document, url=url, notes=(*document.notes, *page.notes, reader), omitted=tuple(page.omitted))


def masked(document: Document, mask: Mask) -> Document:
    navigation = document.navigation
    packed = document.tree.packed if document.tree else ""
    safe = mask.content(packed)
    return replace(
        document,
        content=mask.content(document.content),
        tree=document.tree and Tree(packed=safe),
        outline=document.outline if safe == packed else None,  # a heading may be cut inside a key
        title=cut(one_line(mask.content(document.title)), 300),
        author=one_line(mask.content(document.author)),
        links=_without_secrets(document.links, mask),
        url=without_password(mask.content(document.url)),
        omitted=tuple(
            one._replace(url=one.url and without_password(mask.content(one.url))) for one in document.omitted
        ),
        notes=tuple(map(mask.message, document.notes)),
        navigation=navigation and navigation._replace(references=_without_secrets(navigation.references, mask)),
    )


def _without_secrets(links: tuple[_AnyLink, ...], mask: Mask) -> tuple[_AnyLink, ...]:
    """One search of all the links is much quicker than one of each, and nearly always finds nothing."""
    texts = list(map(" ".join, links))
    if not mask.finds(" ".join(texts)):
        return links
    return tuple(link for link, text in zip(links, texts, strict=True) if not mask.finds(text))
