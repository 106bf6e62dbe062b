"""DeepSeek's search and fetch API, on the key that also pays for its chat models."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Filter,
    Found,
    Group,
    Kind,
    Limits,
    Note,
    Page,
    Query,
    Rate,
    Reply,
    Target,
    Text,
    accepted,
    base_language,
    body_of,
    cache_notes,
    day_after,
    hits_in,
    message_in,
    page_failure,
    page_text,
    text_of,
    with_operators,
)

_MAX_CHARS = 128  # operators included
_PAGE_KINDS = {403: Kind.BLOCKED, 404: Kind.UNREACHABLE, 500: Kind.UNREACHABLE}  # 500: the host does not resolve
_PLAIN_TEXT = Note("This reader may lose links and the marks around code.", "该读取器可能丢失链接和代码块的标记。")


async def search(context: EngineContext, query: Query) -> Found:
    text, missed = _with_filters(query)
    body = accepted(context, await _post(context, "search", {"query": text, "count": query.count}))
    return Found(hits_in(body["results"], text=["summary", "snippet"], published=["date"]), unapplied=missed)


async def read(context: EngineContext, target: Target) -> Page:
    reply = await _post(context, "fetch", {"url": target.url})
    if reply.status in _PAGE_KINDS and (message := message_in(body_of(reply))):  # DeepSeek's own error, not a gateway's
        raise page_failure(_PAGE_KINDS[reply.status], detail=message)
    body = accepted(context, reply)
    return Page(page_text(body["content"]), text_of(body.get("title")), notes=[_PLAIN_TEXT, *cache_notes(target)])


def _with_filters(query: Query) -> tuple[str, frozenset[Filter]]:
    """The query with as many operators as fit, and the filters that did not. The query's own words come first."""
    text, missed = with_operators(query._replace(exclude_sites=()), _MAX_CHARS, _MAX_CHARS)
    # It is not documented whether the dates are inclusive. So they are a day wider, and the core trims the results.
    day_before = query.since - timedelta(days=1) if query.since and query.since > date.min else None
    operators = (
        (Filter.SINCE, "after:", day_before),
        (Filter.UNTIL, "before:", day_after(query.until)),
        (Filter.LANGUAGE, "lang:", "" if query.language_is_guess else base_language(query)),
        *((Filter.EXCLUDE_SITES, "-site:", site) for site in query.exclude_sites),
    )
    for name, operator, value in operators:
        if not value:
            continue
        if len(longer := f"{text} {operator}{value}") <= _MAX_CHARS:
            text = longer
        else:
            missed |= {name}
    return text, missed


async def _post(context: EngineContext, tool: str, request: dict[str, Any]) -> Reply:
    # DEEPSEEK_BASE_URL is often set for a chat client, with that client's path on its end.
    base_url = re.sub(r"(?:/(?:v1|beta|anthropic))+$", "", context.options.base_url)
    context.options = context.options._replace(base_url=base_url)
    return await context.post(f"/v1/tools/{tool}", request, context.bearer)


ENGINES = (
    Engine(
        id="deepseek",
        vendor="DeepSeek",
        group=Group.CHINA,
        rank=68,  # after `free`: a paid last resort
        search=search,
        read=read,
        origin="https://api.deepseek.com",
        filters=frozenset({Filter.SINCE, Filter.UNTIL, Filter.SITES, Filter.EXCLUDE_SITES, Filter.LANGUAGE}),
        description=Description(
            label=Text("DeepSeek", "DeepSeek"),
            about=Text(
                "Search with long summaries, for 128 characters of query and filters. Reads pages. Uses your chat key.",
                "摘要较长的搜索，查询最长 128 个字符；可读取网页；使用对话所用的密钥。",
            ),
            cost=Text("¥5 for 1,000 searches or pages", "每 1000 次搜索或读取 5 元"),
            checked="DeepSeek's guide and its client in dsh; no recorded reply",
        ),
        limits=Limits(max_count=50, max_query=_MAX_CHARS, rate=Rate(25)),
        access=Access(
            needs="apiKey", chat_key_env=("DEEPSEEK_API_KEY",), key_url="https://platform.deepseek.com/api_keys"
        ),
    ),
)
