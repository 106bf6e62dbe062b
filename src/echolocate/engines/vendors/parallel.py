"""Parallel: its API with a key, and its hosted MCP tools without."""

from __future__ import annotations

import json
import re
from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Filter,
    Found,
    Group,
    Hit,
    Kind,
    Page,
    Query,
    Target,
    Text,
    accepted,
    cache_notes,
    call_tool,
    dig,
    domains,
    hits_in,
    page_failure,
    page_in,
    refusal,
    tool_text,
)

_MAX_KEYWORD_CHARS, _MAX_KEYWORDS = 200, 8
_FRESHEST = 600  # seconds: the least age that Parallel accepts for a stored copy


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 200, 200, together=False)
    policy = {"after_date": query.since, "include_domains": sites.included, "exclude_domains": sites.excluded}
    request = {
        "objective": _objective(query),
        "search_queries": _keyword_queries(query.text),
        "mode": "fast",  # the default is the slow and dear one
        "advanced_settings": {"max_results": query.count, "source_policy": policy, "location": query.region.lower()},
    }
    return Found(_hits(await _call(context, "/v1/search", request)), unapplied=sites.unapplied)


async def read(context: EngineContext, target: Target) -> Page:
    settings = {"full_content": True, "fetch_policy": {"max_age_seconds": _FRESHEST} if target.fresh else None}
    return _page(await _call(context, "/v1/extract", {"urls": [target.url], "advanced_settings": settings}))


async def search_free(context: EngineContext, query: Query) -> Found:
    # The tool has no filters, but it heeds its objective, which leaves the core more results to keep.
    only = f"\nUse only these sites: {', '.join(query.sites[:20])}" if query.sites else ""
    arguments = {"objective": _objective(query) + only, "search_queries": _keyword_queries(query.text)}
    return Found(_hits(await _tool(context, "web_search", arguments)))


async def read_free(context: EngineContext, target: Target) -> Page:
    page = _page(await _tool(context, "web_fetch", {"urls": [target.url], "full_content": True}))
    return page._replace(notes=cache_notes(target))


def _objective(query: Query) -> str:
    """Parallel wants a goal here, and short keyword queries beside it, not one text twice."""
    return f"Find {'news reports' if query.news else 'pages'} that answer or explain this: {query.text}"


def _keyword_queries(text: str) -> list[str]:
    """The words and quoted phrases that carry the subject, as they were typed. A long question gives two queries."""
    from echolocate.text.terms import keywords

    telling = set(keywords(text))
    words = [word.strip(",?，？") for word in re.findall(r'"[^"]+"|\S+', text) if telling.intersection(keywords(word))]
    half = _MAX_KEYWORDS // 2
    queries = [words] if len(words) <= _MAX_KEYWORDS else [words[:_MAX_KEYWORDS], words[:half] + words[-half:]]
    return [(" ".join(chosen) or text)[:_MAX_KEYWORD_CHARS] for chosen in queries]


def _hits(body: Any) -> list[Hit]:
    return hits_in(body["results"], text=["excerpts"], published=["publish_date"])


def _page(body: Any) -> Page:
    if error := dig(body, "errors", 0):
        raise page_failure(status=error.get("http_status_code"), detail=error.get("error_type"))
    if body["results"] == []:
        raise page_failure()
    page = body["results"][0]
    # Its excerpts would pass for the whole page.
    return page_in(page, page.get("full_content"), published=page.get("publish_date"))


async def _call(context: EngineContext, path: str, request: dict[str, Any]) -> Any:
    return accepted(context, await context.post(path, request, {"x-api-key": context.key}))


async def _tool(context: EngineContext, tool: str, arguments: dict[str, Any]) -> Any:
    # Parallel counts its free limit on `session_id`, and asks that it stay the same from call to call.
    reply, result = await call_tool(context, "/mcp", tool, {**arguments, "session_id": await context.visitor()})
    if result.get("isError"):
        raise refusal(context, reply, kind=Kind.SERVER)
    return result.get("structuredContent") or json.loads(tool_text(result))


ENGINES = Engine(
    id="parallel",
    vendor="Parallel",
    group=Group.KEYED,
    rank=16,
    search=search,
    read=read,
    origin="https://api.parallel.ai",
    filters=frozenset({Filter.SINCE, Filter.SITES, Filter.EXCLUDE_SITES, Filter.REGION}),
    description=Description(
        label=Text("Parallel", "Parallel"),
        about=Text("Long excerpts chosen for the question. Reads pages.", "返回针对问题挑选的长摘录，可读取网页。"),
        cost=Text("Paid per search", "按次计费"),
        checked="Parallel's SDK",
    ),
    access=Access(needs="apiKey", key_env=("PARALLEL_API_KEY",), key_url="https://platform.parallel.ai"),
).with_free_twin(
    rank=61,
    about=Text(
        "About ten results with long excerpts, and no filters. Reads pages.",
        "返回约十条带长摘录的结果，可读取网页；自身不支持筛选。",
    ),
    cost=Text("Free, up to an unpublished quota", "免费，有上限（未公布）"),
    checked="a recorded search and third parties' notes",
    search=search_free,
    read=read_free,
    origin="https://search.parallel.ai",
    filters=frozenset(),
)
