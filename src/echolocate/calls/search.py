"""A search of the web or of X, from its route to its result."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from echolocate.calls import hits, report
from echolocate.calls.arguments import Request
from echolocate.calls.hits import Listing, ResultOptions
from echolocate.core.errors import SearchFailed, UsageError
from echolocate.core.failure import Kind
from echolocate.core.results import Item, SearchResult
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Ability, Engine, Filter
from echolocate.routing.attempt import Answer, Run
from echolocate.routing.cache import Cache, Product
from echolocate.routing.call import Call
from echolocate.routing.ordering import fingerprint, line_up
from echolocate.routing.race import MAX_EMPTY_ANSWERS, Race
from echolocate.routing.routes import Route, search_route, x_route

FUSED_ENGINES = 3
_JUNK = "These results share no word with the query and are probably unrelated to it. No other engine had an answer."


async def search_web(call: Call, request: Request) -> SearchResult:
    chosen = call.settings.engines.get(call.engine)
    if chosen and not chosen.can("search"):
        raise UsageError(
            f"{chosen.id} cannot search the web. It can {'search X' if chosen.can('x') else 'read pages'}."
        )
    route = search_route(call.settings, call.engine, request.filters, request.query.language.startswith("zh"))
    return await _search(call, request, route, "search")


async def search_x(call: Call, request: Request, stand_in: bool) -> SearchResult:
    route = x_route(call.settings, call.engine)
    # A route that the user chose is binding; only the web engine of an `-e` can be its own stand-in.
    stand_in = stand_in and (not route.named or bool(call.engine and not route.stops and not route.skipped))
    # Leave the stand-in a share of the time.
    first = call.branch(call.left * 0.8, inherit=True) if stand_in else call
    on_x, reason = None, ""
    try:
        on_x = await _search(first, request, route, "x")
        if on_x.items or not stand_in or sum(attempt.ok for attempt in on_x.attempts) >= MAX_EMPTY_ANSWERS:
            return on_x
        reason = f"{on_x.engine} found no post"
    except SearchFailed:
        if not stand_in:
            raise
        reason = "no X engine answered" if route.stops else "no X engine is available"

    call.attempts += first.attempts
    call.warnings += [*route.skipped, *first.warnings]
    query = request.query
    text = " ".join([query.text, *(f"@{handle}" for handle in query.handles)])
    try:
        on_web = await search_web(
            call,
            request._replace(query=query._replace(text=text, handles=()), filters=request.filters - {Filter.HANDLES}),
        )
    except SearchFailed as failure:
        if on_x is None:
            text = report.failure_text("The search of X failed, and so did the web search that would stand in.", call)
            raise SearchFailed(text, failure.kind, failure.attempts) from None
        on_web = None
    if on_x and not (on_web and on_web.items):
        return replace(on_x, attempts=report.attempts_of(call), duration=call.elapsed)
    assert on_web is not None
    unfiltered = ["Filter not applied: handles. The web can only be asked to mention them."] if query.handles else []
    return replace(
        on_web,
        query=query.text,
        requested_source="x",
        status="degraded",
        uncertainty=(
            "These are web results, not a search of X. Do not present them as what X says.",
            *on_web.uncertainty,
        ),
        warnings=(f"The web stood in for X, because {reason}.", *unfiltered, *on_web.warnings),
    )


async def _search(call: Call, request: Request, route: Route, ability: Ability) -> SearchResult:
    settings = call.settings
    shaping = ResultOptions(
        request, settings.general["blockedDomains"], settings.general["truncateChars"], settings.mask, ability == "x"
    )
    fuses = settings.general["mode"] == "fuse" and ability == "search" and not call.engine

    async def ask(engine: Engine, context: EngineContext) -> Answer[Listing]:
        found = await getattr(engine, ability)(context, hits.query_for(engine, shaping))
        listing = hits.listing_of(found, engine, shaping)
        junk = engine.scrapes and hits.is_junk(request.query.text, listing.items)
        return Answer(listing, weak=not listing.items, junk=junk, cost=found.cost, credits=found.credits)

    async def produce() -> Product:
        candidates = await line_up(call, route.stops, ability)
        race = Race(call, candidates, ask, FUSED_ENGINES if fuses else 1)
        await race.run()
        if not race.good and not race.weak:
            raise _failure(call, route, ability, race)
        order = [candidate.engine for candidate in candidates]
        runs = sorted(race.good, key=lambda run: order.index(run.candidate.engine))
        value = _value((runs if fuses else runs[:1]) or [max(race.weak, key=_worth)], request.query.count, fuses)
        await call.shared_state.remember_results(item["url"] for item in value["items"])
        return Product(value, cacheable=bool(race.good))

    if not route.stops:
        raise _failure(call, route, ability, None)
    key = fingerprint(
        call,
        route,
        ability,
        request.query,
        sorted(request.filters),
        request.counted,
        shaping.blocked,
        shaping.truncate,
        fuses,
    )
    shared = await call.resources.get(Cache).get(call, key, produce)
    value = shared.value
    source: Any = "x" if ability == "x" else "web"
    return SearchResult(
        query=request.query.text,
        source=source,
        requested_source=source,
        engine=value["engine"],
        model=value["model"],
        duration=call.elapsed,
        summary=value["summary"],
        items=tuple(Item(**{**item, "found_by": tuple(item["found_by"])}) for item in value["items"]),
        uncertainty=tuple(value["uncertainty"]),
        warnings=report.warnings_of(call, route, shared, [*value["warnings"], *request.warnings]),
        attempts=report.attempts_of(call),
        cache_age=shared.age,
    )


def _worth(run: Run[Listing]) -> tuple[bool, bool]:
    """Among poor answers: an unsourced one, then an honest "none", then results about something else."""
    assert run.answer
    return not run.answer.junk, bool(run.answer.value.summary)


def _value(runs: list[Run[Listing]], count: int, fuses: bool) -> dict[str, Any]:
    answers = {run.candidate.engine.id: run.answer for run in runs if run.answer}
    listings = [answer.value for answer in answers.values()]
    rankings = {engine: answer.value.items for engine, answer in answers.items()}
    junk = [_JUNK] if any(answer.junk for answer in answers.values()) else []
    return {
        "engine": "+".join(answers),
        "model": next((run.candidate.options.model for run in runs if run.candidate.options.model), ""),
        "summary": next((listing.summary for listing in listings if listing.summary), ""),
        "items": [vars(item) for item in (hits.fused(rankings)[:count] if fuses else listings[0].items)],
        "uncertainty": junk + [doubt for listing in listings for doubt in listing.uncertainty],
        "warnings": [warning for listing in listings for warning in listing.warnings],
    }


def _failure(call: Call, route: Route, ability: Ability, race: Race[Listing] | None) -> SearchFailed:
    what = "search X" if ability == "x" else "search the web"
    if race is None:
        headline, kind = f"No engine can {what} under the present settings. Run: echolocate doctor", Kind.SETUP
    elif call.left <= 0.05 or not race.failures:
        headline, kind = f"The search timed out: no engine answered within {call.timeout:.3g} s.", Kind.TIMEOUT
    else:
        headline, kind = f"The search failed: no engine could {what}.", race.failures[0].kind
    return SearchFailed(report.failure_text(headline, call, route.skipped), kind, report.attempts_of(call))
