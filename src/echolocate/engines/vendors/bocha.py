"""Bocha."""

from __future__ import annotations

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
    Kind,
    Limits,
    Query,
    Reply,
    Text,
    body_of,
    dig,
    domains,
    hits_in,
    message_in,
    period_or_range,
    refusal,
)

_PERIODS = {"day": "oneDay", "week": "oneWeek", "month": "oneMonth", "year": "oneYear"}


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 20, 20)
    request = {
        "query": query.text,
        "count": query.count,
        "summary": True,
        "freshness": period_or_range(query, _PERIODS, "{first}..{last}"),
        "include": "|".join(sites.included),
        "exclude": "|".join(sites.excluded),
    }
    reply = await context.post("/v1/web-search", request, context.bearer)
    body = body_of(reply)
    code = str(dig(body, "code"))
    if not reply.ok or code not in ("200", "None"):
        raise _failure(context, reply._replace(status=int(code)) if re.fullmatch(r"[45]\d\d", code) else reply, body)
    pages = body["data"].get("webPages") if code == "200" else body["data"]["webPages"]  # absent when empty
    # `dateLastCrawled` is the time of publication, despite its name.
    results = (pages.get("value") or []) if pages else []
    hits = hits_in(results, title="name", text=["summary", "snippet"], published=["datePublished", "dateLastCrawled"])
    return Found(hits, unapplied=sites.unapplied)


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    message = message_in(body)
    kind = None
    if reply.status == 403 and dig(body, "code"):  # Bocha's own 403 is about money; a gateway's is not
        kind = Kind.QUOTA
    elif "API KEY" in message.upper():
        kind = Kind.AUTH
    return refusal(context, reply, message, kind)


ENGINES = (
    Engine(
        id="bocha",
        vendor="Bocha",
        group=Group.CHINA,
        rank=44,
        search=search,
        origin="https://api.bochaai.com",
        filters=frozenset({Filter.SINCE, Filter.UNTIL, Filter.SITES, Filter.EXCLUDE_SITES}),
        description=Description(
            label=Text("Bocha", "博查"),
            about=Text(
                "The Chinese web, with long summaries.",
                "中文网页搜索，摘要较长。",
            ),
            cost=Text("Paid per search", "按次计费"),
            checked="Bocha's MCP server and the examples of its API reference",
        ),
        limits=Limits(max_count=50),
        access=Access(needs="apiKey", key_env=("BOCHA_API_KEY",), key_url="https://open.bochaai.com"),
    ),
)
