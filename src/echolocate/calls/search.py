"""A search of the web or of X, from its route to its result."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from echolocate.calls import hits, report
from echolocate.calls.arguments import SearchRequest, with_site_operators
from echolocate.calls.hits import CleanHits, ResultOptions
from echolocate.core import note
from echolocate.core.errors import SearchFailed, UsageError
from echolocate.core.failure import Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.core.results import Item, SearchResult
from echolocate.engines.kit import Ability, Engine, EngineContext, Filter
from echolocate.routing.attempt import Answer, Run
from echolocate.routing.cache import Cache, Product
from echolocate.routing.call import Call
from echolocate.routing.ordering import fingerprint, line_up
from echolocate.routing.race import MAX_EMPTY_ANSWERS, Race
from echolocate.routing.routes import Route, search_route, x_route

FUSED_ENGINES = 3
_JUNK = Note(
    "These results share no word with the query and are probably unrelated to it. No other engine had an answer.",
    "这些结果与查询没有共同的词，很可能无关；其他引擎也没有结果。",
)
_NOT_X = Note(
    "These are web results, not a search of X. Do not present them as what X says.",
    "这些是网页搜索的结果，不是 X 的搜索结果，不能当作 X 上的说法。",
)
_NO_HANDLES = Note(
    "Filter not applied: handles. The web can only be asked to mention them.",
    "筛选未生效：handles。网页搜索只能要求提到这些账号。",
)
_BOTH_FAILED = Note(
    "The search of X failed, and so did the web search that would stand in.", "X 搜索失败，代替它的网页搜索也失败了。"
)
_X_SHARE = 0.8  # of the call's time, so that the web has some left to stand in


async def search_web(call: Call, request: SearchRequest) -> SearchResult:
    chosen = call.settings.engines.get(call.engine)
    if chosen and not chosen.can("search"):
        raise UsageError(
            f"{chosen.id} cannot search the web. It can {'search X' if chosen.can('x') else 'read pages'}."
        )
    typed, request = request.query.text, with_site_operators(request)
    route = search_route(call.settings, call.engine, request.filters, request.query.language.startswith("zh"))
    return replace(await _search(call, request, route, "search"), query=typed)


async def search_x(call: Call, request: SearchRequest, stand_in: bool) -> SearchResult:
    route = x_route(call.settings, call.engine)
    # A route that the user chose is binding. But an `-e` that names a web engine asks for that engine to stand in.
    names_web_engine = bool(call.engine) and not route.stops and not route.skipped
    if route.named and not names_web_engine:
        stand_in = False
    first = call.branch(call.left * _X_SHARE, inherit=True) if stand_in else call
    on_x, reason = None, ""
    try:
        on_x = await _search(first, request, route, "x")
        if on_x.items or not stand_in or sum(attempt.ok for attempt in on_x.attempts) >= MAX_EMPTY_ANSWERS:
            return on_x
        reason = Note("{engine} found no post", "{engine} 没有找到帖子", engine=own(on_x.engine or ""))
    except SearchFailed:
        if not stand_in:
            raise
        if route.stops:
            reason = Note("no X engine answered", "X 引擎都没有响应")
        else:
            reason = Note("no X engine is available", "没有可用的 X 引擎")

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
            raise report.failure(
                SearchFailed, _BOTH_FAILED, failure.kind, call, failure.remarks, failure.fixes
            ) from None
        on_web = None
    if on_x and not (on_web and on_web.items):
        return replace(on_x, attempts=report.attempts_of(call), duration=call.elapsed)
    assert on_web is not None
    unfiltered = [_NO_HANDLES] if query.handles else []
    stood_in = Note("The web stood in for X, because {reason}.", "由于{reason}，改用网页搜索代替。", reason=reason)
    return replace(
        on_web,
        query=query.text,
        requested_source="x",
        status="degraded",
        uncertainty=(_NOT_X, *on_web.uncertainty),
        warnings=(stood_in, *unfiltered, *on_web.warnings),
    )


async def _search(call: Call, request: SearchRequest, route: Route, ability: Ability) -> SearchResult:
    settings = call.settings
    options = ResultOptions(
        request, settings.general["blockedDomains"], settings.general["truncateChars"], settings.mask, ability == "x"
    )
    fuses = settings.general["mode"] == "fuse" and ability == "search" and not call.engine

    async def ask(engine: Engine, context: EngineContext) -> Answer[CleanHits]:
        found = await getattr(engine, ability)(context, hits.query_for(engine, options))
        one = hits.cleaned(found, engine, options)
        junk = engine.scrapes and hits.is_junk(request.query.text, one.items)
        return Answer(one, weak=not one.items, junk=junk, cost=found.cost, credits=found.credits)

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
        options.blocked,
        options.truncate,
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
        uncertainty=tuple(map(note.from_json, value["uncertainty"])),
        warnings=report.warnings_of(call, route, shared, [*map(note.from_json, value["warnings"]), *request.warnings]),
        attempts=report.attempts_of(call),
        cache_age=shared.age,
    )


def _worth(run: Run[CleanHits]) -> tuple[bool, bool]:
    """Among poor answers: an unsourced one, then an honest "none", then results about something else."""
    assert run.answer
    return not run.answer.junk, bool(run.answer.value.summary)


def _value(runs: list[Run[CleanHits]], count: int, fuses: bool) -> dict[str, Any]:
    answers = {run.candidate.engine.id: run.answer for run in runs if run.answer}
    cleaned = [answer.value for answer in answers.values()]
    rankings = {engine: answer.value.items for engine, answer in answers.items()}
    junk = [_JUNK] if any(answer.junk for answer in answers.values()) else []
    return {
        "engine": "+".join(answers),
        "model": next((run.candidate.options.model for run in runs if run.candidate.options.model), ""),
        "summary": next((one.summary for one in cleaned if one.summary), ""),
        "items": [vars(item) for item in (hits.fused(rankings)[:count] if fuses else cleaned[0].items)],
        "uncertainty": [
            note.to_json(doubt) for doubt in junk + [doubt for one in cleaned for doubt in one.uncertainty]
        ],
        "warnings": [note.to_json(warning) for one in cleaned for warning in one.warnings],
    }


def _failure(call: Call, route: Route, ability: Ability, race: Race[CleanHits] | None) -> SearchFailed:
    what = Note("search X", "搜索 X") if ability == "x" else Note("search the web", "搜索网页")
    fixes = []
    if race is None:
        kind, fixes = Kind.SETUP, [Fix(action="doctor")]
        headline = Note("No engine can {what} under the present settings.", "当前设置下没有引擎能{what}。", what=what)
    elif call.left <= 0.05 or not race.failures:
        kind = Kind.TIMEOUT
        en = "The search timed out: no engine answered within {seconds:.3g} s."
        headline = Note(en, "搜索超时：{seconds:.3g} 秒内没有引擎响应。", seconds=call.timeout)
    else:
        kind = race.failures[0].kind
        headline = Note("The search failed: no engine could {what}.", "搜索失败：没有引擎能{what}。", what=what)
    return report.failure(SearchFailed, headline, kind, call, route.skipped, fixes)
