"""Perplexity: its Search API or, with a model set, a cited answer."""

from __future__ import annotations

from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Found,
    Group,
    Hit,
    Kind,
    Note,
    Query,
    Reply,
    Text,
    accepted,
    answered,
    base_language,
    day_after,
    dig,
    domains,
    hits_in,
    message_in,
    number_of,
    plain_period,
    read_answer,
    refusal,
    text_of,
    unapplied,
)

_DAY = "%m/%d/%Y"
_SONAR_GONE = Note(
    "Sonar is gone, so Perplexity's Agent API answered.", "Sonar 已停用，改由 Perplexity 的 Agent API 回答。"
)


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 20, 20, together=False)
    period, before = plain_period(query), day_after(query.until)
    filters = {
        "search_domain_filter": sites.included or [f"-{site}" for site in sites.excluded],
        "search_recency_filter": period,
        "search_after_date_filter": query.since.strftime(_DAY) if query.since and not period else None,
        "search_before_date_filter": before.strftime(_DAY) if before else None,
    }
    if not context.options.model:
        found = await _list(context, query, filters)
    else:
        found = await (_sonar if context.options.model.startswith("sonar") else _agent)(context, query, filters)
        found = found._replace(unapplied=unapplied(region=query.region, language=query.language))
    return found._replace(unapplied=found.unapplied | sites.unapplied)


async def _list(context: EngineContext, query: Query, filters: dict[str, Any]) -> Found:
    language = "" if query.language_is_guess else base_language(query)  # this filter is strict
    request = {
        "query": query.text,
        "max_results": query.count,
        "max_tokens_per_page": 1024,
        "country": query.region,
        "search_language_filter": [language] if language else None,
        **filters,
    }
    body = accepted(context, await context.post("/search", request, context.bearer), _failure)
    return Found(_hits(body["results"]))


async def _sonar(context: EngineContext, query: Query, filters: dict[str, Any]) -> Found:
    instructions = [{"role": "system", "content": query.prompt}] if query.prompt else []
    request = {"model": context.options.model, "messages": [*instructions, {"role": "user", "content": query.text}]}
    reply = await context.post("/chat/completions", {**request, **filters}, context.bearer)
    if reply.status in (404, 410):  # Sonar is retired, and served only for as long as Perplexity converts its calls
        found = await _agent(context, query, filters, model="fast")
        return found._replace(warnings=[*found.warnings, _SONAR_GONE])
    body = accepted(context, reply, _failure)
    hits = _hits(body.get("search_results") or []) or [Hit(text_of(url)) for url in body.get("citations") or []]
    return answered(text_of(body["choices"][0]["message"]["content"]), hits)._replace(cost=_cost(body))


async def _agent(context: EngineContext, query: Query, filters: dict[str, Any], model: str = "") -> Found:
    model = model or context.options.model
    tool = {"type": "web_search", "filters": {name: value for name, value in filters.items() if value}}
    request = {
        "model" if "/" in model else "effort": model,  # `openai/gpt-5`, or a level such as `fast`
        "input": query.text,
        "instructions": query.prompt,
        "tools": [tool],
    }
    body = accepted(context, await context.post("/v1/agent", request, context.bearer), _failure)
    answer = read_answer(body)
    found = answered(answer.text, answer.results or answer.citations, answer.searched)
    return found._replace(warnings=answer.warnings, cost=_cost(body))


def _hits(results: Any) -> list[Hit]:
    return hits_in(results, text=["snippet"], published=["date"])


def _cost(body: Any) -> float | None:
    return number_of(dig(body, "usage", "cost", "total_cost"))


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    if dig(body, "error", "type") == "insufficient_quota":  # comes as a 401
        return refusal(context, reply, message_in(body), Kind.QUOTA)
    return refusal(context, reply, message_in(body), Kind.SERVER if reply.ok else None)


ENGINES = (
    Engine(
        id="perplexity",
        vendor="Perplexity",
        group=Group.KEYED,
        rank=24,
        search=search,
        origin="https://api.perplexity.ai",
        model="",
        filters=frozenset(Filter) - {Filter.NEWS, Filter.HANDLES},
        description=Description(
            label=Text("Perplexity", "Perplexity"),
            about=Text(
                "Ranked results; with a model set (fast, sonar or provider/model), a cited answer.",
                "返回排序后的结果；设置模型（fast、sonar 或“厂商/模型”）后给出带引用的回答。",
            ),
            cost=Text("Paid per search; an answer also costs tokens", "按次计费，生成回答另按 token 计费"),
            checked="Perplexity's SDK and a recorded Sonar answer",
        ),
        access=Access(needs="apiKey", key_env=("PERPLEXITY_API_KEY",), key_url="https://console.perplexity.ai"),
    ),
)
