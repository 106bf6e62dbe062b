"""Getting a page's whole document: our own reader first, then the cloud readers that may see its URL."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from echolocate.calls import report
from echolocate.core.document import Document
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Engine, Page, Target
from echolocate.routing.attempt import Answer, Run
from echolocate.routing.cache import Cache, Product, Shared
from echolocate.routing.call import Call
from echolocate.routing.ordering import fingerprint, line_up
from echolocate.routing.race import Race
from echolocate.routing.routes import Route
from echolocate.text.clean import cut, one_line
from echolocate.text.secrets import Mask, without_password
from echolocate.text.urls import host_of

_CLOUD_OPINIONS = 3
"""Once this many cloud readers have met the page's own trouble, no further company gets its URL."""
_FOR_THE_CLOUD = (Kind.BLOCKED, Kind.SCRIPT_ONLY)
_NEVER = "No cloud reader was asked, because cloudRead is never. To allow it: echolocate config set cloudRead auto"
_NO_READER = "The reading route has no cloud reader. To add the free ones: echolocate config set readChain local,free"
_RETOLD = "A model retold this page. The wording is the model's, and parts may be missing or wrong."
_HEADLINES = {
    Kind.MISSING: "The page is missing",
    Kind.BLOCKED: "The page is blocked",
    Kind.LOGIN: "The page needs a login",
    Kind.SCRIPT_ONLY: "The page is script-only: it has no text until its scripts run",
    Kind.UNREACHABLE: "The site did not deliver the page",
    Kind.UNUSABLE: "The file cannot be turned into text",
    Kind.FORBIDDEN: "The address is refused",
}


class Fetched(NamedTuple):
    document: Document
    engine: str
    model: str
    uncertainty: Sequence[str]


async def fetch(call: Call, route: Route, target: Target) -> tuple[Fetched, Shared]:
    async def produce() -> Product:
        run = await _read(call, route, target)
        assert run.answer
        document, retold = run.answer.value
        value = {
            "document": document.to_json(),
            "engine": run.candidate.engine.id,
            "model": run.candidate.options.model if retold else "",
            "uncertainty": [_RETOLD] if retold else [],
        }
        return Product(value, cacheable=not document.garbled)

    key = fingerprint(call, route, "read", target._replace(fresh=False), call.settings.general["cloudRead"])
    shared = await call.resources.get(Cache).get(call, key, produce)
    document = Document.from_json(shared.value["document"])
    return Fetched(**{**shared.value, "document": document}), shared


async def _read(call: Call, route: Route, target: Target) -> Run[tuple[Document, bool]]:
    async def ask(engine: Engine, context: EngineContext) -> Answer[tuple[Document, bool]]:
        assert engine.read
        page = await engine.read(context, target)
        if isinstance(page, Page):
            document = _masked(await _checked(engine, page, target), call.settings.mask)
            return Answer((document, page.retold), cost=page.cost, credits=page.credits)
        return Answer((_masked(page, call.settings.mask), False))

    failures: list[Failure] = []
    own: Failure | None = None  # our own reader's, whose view of the page we trust most
    remarks = list(route.skipped)
    # Each stage is a race of its own: a slow page is no reason to hand its URL to a company.
    for stage, group in groupby(route.stops, lambda stop: stop.engine.stage):
        stops = list(group)
        if stage == "cloud" and (objection := await _objection(call, route, target.url, own)):
            remarks.append(objection)
            continue
        race = Race(call, await line_up(call, stops, "read"), ask, is_final=_is_final)
        await race.run()
        if race.good:
            return race.good[0]
        failures += race.failures
        latest = race.failures[-1] if race.failures else None
        own = latest if stage == "local" else own
        is_a_shortcut = stage == "site" and not any(stop.engine.is_third_party for stop in stops)
        if latest and not is_a_shortcut and _ends_route(latest.kind, stage, route.named):
            break

    if own and own.kind in _FOR_THE_CLOUD and all(stop.engine.stage != "cloud" for stop in route.stops):
        remarks.append(_NEVER if call.settings.general["cloudRead"] == "never" else _NO_READER)
    cause = own or next((failure for failure in failures if failure.kind.concerns_page), None)
    kind = cause.kind if cause else failures[0].kind if failures else Kind.TIMEOUT if call.left <= 0 else Kind.SETUP
    headline = _HEADLINES.get(kind, "The page could not be read" if route.stops else "No reader takes this page")
    text = report.failure_text(f"{headline}: {without_password(target.url)[:300]}", call, remarks)
    raise ReadFailed(text, kind, report.attempts_of(call), cause.status if cause else None)


def _ends_route(kind: Kind, stage: str, named: bool) -> bool:
    if kind is Kind.LOGIN or (stage != "cloud" and kind in (Kind.MISSING, Kind.FORBIDDEN)):
        return True
    return stage == "local" and not named and kind not in _FOR_THE_CLOUD


def _is_final(failures: list[Failure]) -> bool:
    kinds = [failure.kind for failure in failures if failure.kind.concerns_page]
    return Kind.LOGIN in kinds or len(kinds) >= _CLOUD_OPINIONS


async def _objection(call: Call, route: Route, url: str, own: Failure | None) -> str:
    from echolocate.routing.cloud import objection

    rule = call.settings.general["cloudRead"]
    if rule == "never":
        return _NEVER
    return await objection(
        url,
        trust="always" if rule == "always" else "named" if route.named else "auto",
        from_search=await call.shared_state.was_result(url),
        wall=own is not None and bool(own.wall),
        proxy=call.settings.general["proxy"],
        environ=call.settings.environ,
    )


async def _checked(engine: Engine, page: Page, target: Target) -> Document:
    """A vendor's "success" may be a wall or an error page like any other."""
    from echolocate.extraction.convert import from_markdown

    url = page.url if page.url and host_of(page.url) else target.url
    document = from_markdown(
        page.markdown, url=url, title=page.title or "", status=page.status, published=page.published
    )
    return replace(document, url=url, notes=(*document.notes, *page.notes, f"Read by {engine.vendor}."))


def _masked(document: Document, mask: Mask) -> Document:
    return replace(
        document,
        content=mask.content(document.content),
        title=cut(one_line(mask.content(document.title)), 300),
        links=tuple(link for link in document.links if not mask.finds(link.text + link.url)),
        url=without_password(mask.content(document.url)),
        anchors=dict(document.anchors),
    )
