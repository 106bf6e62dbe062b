"""Exa: its API with a key, and its hosted MCP tools without."""

from __future__ import annotations

import json
import re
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
    Limits,
    Page,
    Query,
    Rate,
    Reply,
    Target,
    Text,
    accepted,
    cache_notes,
    call_tool,
    cut_at,
    day_after,
    dig,
    domains,
    hits_in,
    limit_wait,
    message_in,
    number_of,
    page_failure,
    page_in,
    page_text,
    refusal,
    text_of,
    tool_text,
    unapplied,
)
from echolocate.engines.vendors._exa_text import parse_page, parse_results

_MAX_PAGE = 500_000
_MAX_PASSAGES = 2000
_ADVANCED = "web_search_advanced_exa"
_PAGE_KINDS = {
    "CRAWL_NOT_FOUND": Kind.MISSING,
    "SOURCE_NOT_AVAILABLE": Kind.BLOCKED,
    "UNSUPPORTED_URL": Kind.UNUSABLE,
}
_CONTENT_REFUSED = ("PROHIBITED_CONTENT", "CONTENT_FILTER_ERROR")


async def search(context: EngineContext, query: Query) -> Found:
    fields, missed = _search_fields(query)
    request = {**fields, "type": "auto", "contents": {"highlights": True}}
    body = accepted(context, await context.post("/search", request, {"x-api-key": context.key}), _failure)
    return Found(_hits(body), unapplied=missed, cost=_cost(body))


async def read(context: EngineContext, target: Target) -> Page:
    request = {"urls": [target.url], "text": True, "maxAgeHours": 0 if target.fresh else None}
    body = accepted(context, await context.post("/contents", request, {"x-api-key": context.key}), _read_failure)
    if dig(body, "statuses", 0, "status") == "error":
        error = dig(body, "statuses", 0, "error")
        raise _page_failure(text_of(dig(error, "tag")) or "", dig(error, "httpStatusCode"))
    if body["results"] == []:
        raise page_failure(Kind.UNUSABLE)
    page = body["results"][0]
    return page_in(page, page.get("text"), published=page.get("publishedDate"), cost=_cost(body))


async def search_free(context: EngineContext, query: Query) -> Found:
    # The plain tool is the dependable one. Exclusions alone are no reason to leave it: the core applies them as well.
    if query.since or query.until or query.sites or query.region:
        fields, missed = _search_fields(query)
        # Without the two limits, whole pages come back.
        sizes = {"highlightsMaxCharacters": _MAX_PASSAGES, "textMaxCharacters": _MAX_PASSAGES}
        text = await _tool(context, _ADVANCED, {**fields, "enableHighlights": True, **sizes}, f"/mcp?tools={_ADVANCED}")
    else:
        asked = f"category:news {query.text}" if query.news else query.text
        text = await _tool(
            context, "web_search_exa", {"query": asked, "objective": query.text, "numResults": query.count}
        )
        missed = unapplied(exclude_sites=query.exclude_sites)
    hits = _hits(json.loads(text)) if text.startswith("{") else parse_results(text)
    if hits is None:
        raise ValueError("the text is neither results nor a known notice")
    return Found(hits, unapplied=missed)


async def read_free(context: EngineContext, target: Target) -> Page:
    text = await _tool(context, "web_fetch_exa", {"urls": [target.url], "maxCharacters": _MAX_PAGE})
    if text.startswith("No content found"):
        raise page_failure(Kind.UNUSABLE)
    page = parse_page(text)
    if page is None:
        raise ValueError("the text is neither a page nor a known notice")
    return page._replace(markdown=page_text(page.markdown), notes=cache_notes(target), omitted=cut_at(_MAX_PAGE, text))


def _search_fields(query: Query) -> tuple[dict[str, Any], frozenset[Filter]]:
    sites = domains(query, 1200, 1200)
    fields = {
        "query": query.text,
        "numResults": query.count,
        "startPublishedDate": query.since,
        "endPublishedDate": day_after(query.until),  # a bare date means its first moment
        "includeDomains": sites.included,
        "excludeDomains": sites.excluded,
        "userLocation": query.region,
        "category": "news" if query.news else None,
    }
    return fields, sites.unapplied


def _hits(body: Any) -> list[Hit]:
    return hits_in(body["results"], text=["highlights", "summary", "text"], published=["publishedDate"])


def _cost(body: Any) -> float | None:
    return number_of(dig(body, "costDollars", "total"))


def _read_failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    if dig(body, "tag") in _CONTENT_REFUSED:
        return page_failure(Kind.BLOCKED, detail=body["tag"])
    return page_failure(detail=message_in(body)) if reply.status == 422 else _failure(context, reply, body)


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    message, tag = message_in(body), dig(body, "tag")
    kind = None
    if tag in _CONTENT_REFUSED:
        kind = Kind.REQUEST
    elif tag == "FEATURE_DISABLED":
        kind = Kind.SETUP
    elif reply.status == 400 and "x-api-key" in message:
        kind = Kind.AUTH
    return refusal(context, reply, message, kind, limit_wait(reply))


def _page_failure(tag: str, status: object = None) -> Failure:
    return page_failure(_PAGE_KINDS.get(tag), status, tag)


async def _tool(context: EngineContext, tool: str, arguments: dict[str, Any], path: str = "/mcp") -> str:
    reply, result = await call_tool(context, path, tool, arguments, {"x-exa-source": "echolocate"})
    if dig(result, "_meta", "ai.exa/rateLimited"):
        raise refusal(context, reply, kind=Kind.RATE)
    text = tool_text(result)
    if text.startswith("Error fetching"):
        raise _page_failure(text.split()[-1])
    if not result.get("isError"):
        return text
    if upstream := re.match(r"\w+ error \(([45]\d\d)\)", text):
        raise refusal(context, reply._replace(status=int(upstream[1])))
    raise refusal(context, reply, kind=Kind.SERVER)


ENGINES = Engine(
    id="exa",
    vendor="Exa",
    group=Group.KEYED,
    rank=12,
    filters=frozenset(Filter) - {Filter.LANGUAGE, Filter.HANDLES},
    search=search,
    read=read,
    origin="https://api.exa.ai",
    description=Description(
        label=Text("Exa", "Exa"),
        about=Text(
            "Searches by meaning; strong on code, papers and long questions. Reads pages.",
            "按语义搜索，擅长代码、论文和长问题，可读取网页。",
        ),
        cost=Text("Paid per search; each reply states its cost", "按次计费，每次返回实际费用"),
        checked="Exa's SDK, its OpenAPI file and recorded replies",
    ),
    limits=Limits(max_count=100, rate=Rate(10)),
    access=Access(needs="apiKey", key_env=("EXA_API_KEY",), key_url="https://dashboard.exa.ai/api-keys"),
).with_free_twin(
    rank=60,
    about=Text(
        "Searches by meaning. Reads pages.",
        "按语义搜索，可读取网页。",
    ),
    cost=Text("Free, about 50 calls a day for each IP address", "免费，每个 IP 每天约 50 次"),
    checked="the source of Exa's MCP server and a recorded search",
    search=search_free,
    read=read_free,
    origin="https://mcp.exa.ai",
    limits=Limits(max_count=100, rate=Rate(2)),
)
