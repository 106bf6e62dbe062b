"""Parallel: its API with a key, and its hosted MCP tools without."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from echolocate.core.failure import Kind
from echolocate.engines.kit.declaration import (
    Access,
    Description,
    Engine,
    Filter,
    Found,
    Group,
    Hit,
    Page,
    Query,
    Target,
    Text,
)
from echolocate.engines.kit.failures import message_in, refusal
from echolocate.engines.kit.filters import domains
from echolocate.engines.kit.hosted_tool import call_tool, tool_text
from echolocate.engines.kit.pages import cache_notes, page_failure, page_text
from echolocate.engines.kit.replies import body_of, dig, hits_in, text_of

if TYPE_CHECKING:
    from echolocate.engines.kit.context import EngineContext

_MAX_KEYWORDS = 200


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 200, 200, together=False)
    policy = {"after_date": query.since, "include_domains": sites.included, "exclude_domains": sites.excluded}
    request = {
        "objective": query.text,
        "search_queries": [query.text[:_MAX_KEYWORDS]],
        "mode": "fast",  # the default is the slow and dear one
        "advanced_settings": {"max_results": query.count, "source_policy": policy, "location": query.region.lower()},
    }
    return Found(_hits(await _call(context, "/v1/search", request)), unapplied=sites.unapplied)


async def read(context: EngineContext, target: Target) -> Page:
    request = {"urls": [target.url], "advanced_settings": {"full_content": True}}
    return _page(await _call(context, "/v1/extract", request), target)


async def search_free(context: EngineContext, query: Query) -> Found:
    # The tool has no filters, but it heeds its objective, which leaves the core more results to keep.
    objective = f"{query.text}\nUse only these sites: {', '.join(query.sites[:20])}" if query.sites else query.text
    arguments = {"objective": objective, "search_queries": [query.text[:_MAX_KEYWORDS]]}
    return Found(_hits(await _tool(context, "web_search", arguments)))


async def read_free(context: EngineContext, target: Target) -> Page:
    return _page(await _tool(context, "web_fetch", {"urls": [target.url], "full_content": True}), target)


def _hits(body: Any) -> list[Hit]:
    return hits_in(body["results"], text=["excerpts"], published=["publish_date"])


def _page(body: Any, target: Target) -> Page:
    if error := dig(body, "errors", 0):
        raise page_failure(status=error.get("http_status_code"), detail=error.get("error_type"))
    if body["results"] == []:
        raise page_failure()
    page = body["results"][0]
    return Page(
        page_text(page.get("full_content")),  # excerpts would pass for the whole page
        text_of(page.get("title")),
        text_of(page.get("url")),
        published=page.get("publish_date"),
        notes=cache_notes(target),
    )


async def _call(context: EngineContext, path: str, request: dict[str, Any]) -> Any:
    reply = await context.post(path, request, {"x-api-key": context.key})
    body = body_of(reply)
    if not reply.ok or dig(body, "error"):
        raise refusal(context, reply, message_in(body))
    return body


async def _tool(context: EngineContext, tool: str, arguments: dict[str, Any]) -> Any:
    # Parallel counts its free limit on `session_id`, and asks that it stay the same from call to call.
    reply, result = await call_tool(context, "/mcp", tool, {**arguments, "session_id": await context.visitor()})
    if result.get("isError"):
        raise refusal(context, reply, kind=Kind.SERVER)
    return result.get("structuredContent") or json.loads(tool_text(result))


ENGINES = (
    Engine(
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
    ),
    Engine(
        id="parallel-free",
        vendor="Parallel",
        group=Group.FREE,
        rank=61,
        search=search_free,
        read=read_free,
        origin="https://search.parallel.ai",
        description=Description(
            label=Text("Parallel (no key)", "Parallel（免密钥）"),
            about=Text(
                "About ten results with long excerpts, and page reading, without an account. No filters of its own.",
                "无需账号，返回约十条带长摘录的结果，可读取网页；自身不支持筛选。",
            ),
            cost=Text("Free, up to an unpublished limit", "免费，有上限（未公布）"),
            checked="a recorded search and third parties' notes",
        ),
    ),
)
