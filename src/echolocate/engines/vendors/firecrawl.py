"""Firecrawl: one API, with a key, without one, or self-hosted."""

from __future__ import annotations

import re
from typing import Any

from echolocate.engines.kit import (
    GOOGLE_PERIODS,
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Found,
    Group,
    Kind,
    Limits,
    Note,
    Omission,
    Page,
    Query,
    Reply,
    Target,
    Text,
    body_of,
    dig,
    domains,
    hits_in,
    market,
    message_in,
    number_of,
    page_failure,
    page_text,
    period_or_range,
    refusal,
    text_of,
    unapplied,
)

_DATE_RANGE = "cdr:1,cd_min:{first:%m/%d/%Y},cd_max:{last:%m/%d/%Y}"
_MAX_PDF_PAGES = 20  # each costs a credit
_FIRST_PAGES = Note(
    "Only the PDF's first {n} pages were read, since Firecrawl charges for each.",
    "Firecrawl 按页计费，因此只读取了 PDF 的前 {n} 页。",
    n=_MAX_PDF_PAGES,
)
_MAX_AGE_MS = 3_600_000  # by default, a copy may be two days old


async def search(context: EngineContext, query: Query) -> Found:
    source = "news" if query.news else "web"
    sites = domains(query, 20, 20, together=False)  # they become operators in the query, so few fit
    request = {
        "query": query.text,
        "limit": query.count,
        "sources": [{"type": source}],
        "tbs": None if query.news else period_or_range(query, GOOGLE_PERIODS, _DATE_RANGE),  # news ignores it
        "includeDomains": sites.included,
        "excludeDomains": sites.excluded,
        "country": market(query),
    }
    reply = await context.post("/v2/search", request, context.bearer)
    body = body_of(reply)
    if not reply.ok or not body["success"]:
        raise _failure(context, reply, body)
    return Found(
        hits_in(body["data"].get(source, []), text=["description", "snippet"], published=["date"]),
        unapplied=sites.unapplied | unapplied(since=query.news and query.since, until=query.news and query.until),
        credits=number_of(body.get("creditsUsed")) if context.key else None,
    )


async def read(context: EngineContext, target: Target) -> Page:
    request = {
        "url": target.url,
        "formats": ["markdown"],
        "onlyMainContent": not target.whole_page,
        "maxAge": 0 if target.fresh else _MAX_AGE_MS,
        "parsers": [{"type": "pdf", "maxPages": _MAX_PDF_PAGES}],
        "storeInCache": False,  # what a user reads stays out of the cache that all customers share
        "timeout": min(max(int(context.timeout) - 1, 1), 300) * 1000,
    }
    reply = await context.post("/v2/scrape", request, context.bearer)
    body = body_of(reply)
    if not reply.ok or not body["success"]:
        raise _page_failure(body) or _failure(context, reply, body)
    about = body["data"].get("metadata") or {}
    status = about.get("statusCode")
    if isinstance(status, int) and status >= 400:
        raise page_failure(status=status)
    title = about.get("title")
    pages_read, pages = number_of(about.get("numPages")) or 0, number_of(about.get("totalPages"))
    is_cut = pages > _MAX_PDF_PAGES if pages else pages_read >= _MAX_PDF_PAGES
    return Page(
        page_text(body["data"].get("markdown")),
        text_of(dig(title, 0) if isinstance(title, list) else title),
        text_of(about.get("url") or about.get("sourceURL")),
        status if isinstance(status, int) else None,
        about.get("publishedTime"),
        notes=[_FIRST_PAGES] if is_cut else (),
        omitted=[Omission("cut")] if is_cut else (),
        credits=number_of(about.get("creditsUsed")) if context.key else None,
    )


def _page_failure(body: Any) -> Failure | None:
    code = text_of(dig(body, "code")) or ""
    if code == "UNSUPPORTED_SITE":
        return page_failure(Kind.BLOCKED, detail=code)
    return page_failure(detail=code) if code.startswith("SCRAPE_") else None


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    message = message_in(body)
    stated = re.search(r"retry after (\d{1,9})s", message)
    wait = dig(body, "retry_after_seconds") or (int(stated[1]) if stated else None)
    return refusal(context, reply, message, Kind.QUOTA if "keyless free tier rate limit" in message else None, wait)


ENGINES = Engine(
    id="firecrawl",
    vendor="Firecrawl",
    group=Group.KEYED,
    rank=14,
    search=search,
    read=read,
    origin="https://api.firecrawl.dev",
    filters=frozenset(Filter) - {Filter.LANGUAGE, Filter.HANDLES},
    description=Description(
        label=Text("Firecrawl", "Firecrawl"),
        about=Text(
            "Web and news search. Reads pages in a browser, scripts included. Can be self-hosted.",
            "网页和新闻搜索；用浏览器读取网页，支持脚本渲染；可自行部署。",
        ),
        cost=Text(
            "2 credits for 10 results, 1 for a web page or a page of a PDF",
            "每 10 条结果 2 积分，每个网页或每页 PDF 1 积分",
        ),
        checked="Firecrawl's OpenAPI file, its server's source and recorded replies",
    ),
    limits=Limits(max_count=100, max_query=500),
    access=Access(
        needs="apiKey",
        keyless_twin="firecrawl-free",
        key_env=("FIRECRAWL_API_KEY",),
        url_env=("FIRECRAWL_API_URL",),
        key_url="https://www.firecrawl.dev/app/api-keys",
    ),
).with_free_twin(
    rank=62,
    about=Text(
        "Refuses many VPN and proxy IPs. Reads pages.",
        "常拒绝 VPN 和代理的 IP；可读取网页。",
    ),
    cost=Text("Free, up to an unpublished daily quota for each IP address", "免费，每个 IP 每日有上限（未公布）"),
    checked="the source of Firecrawl's server and recorded keyed replies",
)
