"""Jina: search with a key, and its Reader with or without one."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, urldefrag

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Found,
    Group,
    Kind,
    Note,
    Page,
    Query,
    Reply,
    Target,
    Text,
    dig,
    google_language,
    hits_in,
    market,
    message_in,
    number_of,
    opened,
    page_failure,
    page_in,
    refusal,
    text_of,
    unapplied,
)

_READER = "https://r.jina.ai"
_STORED = Note("The reader served a stored copy of the page.", "读取器返回的是该网页的缓存副本。")
_BLOCKED = ("SecurityCompromiseError", "AbuseAlleviationError")


async def search(context: EngineContext, query: Query) -> Found:
    params = {"q": query.text, "num": query.count, "site": query.sites, "type": "news" if query.news else None}
    locale = {"gl": market(query).lower(), "hl": google_language(query)}
    headers = {**context.bearer, "X-Respond-With": "no-content"}  # or else every hit is fetched, at a cost
    reply, body = opened(await context.get("/", {**params, **locale}, headers))
    locale_refused = reply.status == 400 and any(locale.values())  # both are checked against unpublished lists
    if locale_refused:
        reply, body = opened(await context.get("/", params, headers))
    missed = unapplied(region=locale_refused and query.region, language=locale_refused and query.language)
    if reply.status == 422 and "No search results available" in message_in(body):
        return Found([], unapplied=missed)
    if not reply.ok:
        raise _failure(context, reply, body)
    hits = hits_in(body["data"], text=["description", "content"], published=["date"])
    return Found(hits, unapplied=missed, credits=_tokens(context, body.get("meta")))


async def read(context: EngineContext, target: Target) -> Page:
    path = "/" + quote(urldefrag(target.url).url, safe="%/:?@!$&'()*+,;=[]")
    headers = {**context.bearer, "X-Retain-Images": "none", **({"X-No-Cache": "true"} if target.fresh else {})}
    reply, body = opened(await context.get(path, headers=headers, origin=_READER))
    if dig(body, "name") in _BLOCKED or reply.status == 451:
        raise page_failure(Kind.BLOCKED)
    if reply.status == 422:
        raise page_failure()
    if not reply.ok:
        raise _failure(context, reply, body)
    page = body["data"]
    warning = text_of(page.get("warning")) or ""
    if status := re.search(r"Target URL returned error (\d{3})", warning):
        raise page_failure(status=int(status[1]))
    notes, tokens = [_STORED] if "cached snapshot" in warning else (), _tokens(context, page)
    return page_in(page, page["content"], published=page.get("publishedTime"), notes=notes, credits=tokens)


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    kind = Kind.REQUEST if dig(body, "name") in _BLOCKED else None
    return refusal(context, reply, message_in(body), kind, dig(body, "retryAfter"))


def _tokens(context: EngineContext, holder: Any) -> float | None:
    return number_of(dig(holder, "usage", "tokens")) if context.key else None


ENGINES = (
    Engine(
        id="jina",
        vendor="Jina",
        group=Group.KEYED,
        rank=26,
        read_origin=_READER,
        search=search,
        read=read,
        origin="https://s.jina.ai",
        filters=frozenset({Filter.SITES, Filter.REGION, Filter.LANGUAGE, Filter.NEWS}),
        description=Description(
            label=Text("Jina", "Jina"),
            about=Text(
                "Web and news search. Reads pages in a browser, even without a key.",
                "网页和新闻搜索；用浏览器读取网页，读取无需密钥。",
            ),
            cost=Text("Paid in tokens, five times as many for news", "按 token 计费，新闻搜索为五倍"),
            checked="the source of Jina's server",
        ),
        access=Access(
            needs="apiKey", reads_without_key=True, key_env=("JINA_API_KEY",), key_url="https://jina.ai/api-dashboard"
        ),
    ),
)
