"""Tavily, with a key or without."""

from __future__ import annotations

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
    Kind,
    Limits,
    Page,
    Query,
    Rate,
    Target,
    Text,
    body_of,
    cache_notes,
    day_after,
    dig,
    domains,
    google_language,
    hits_in,
    market,
    message_in,
    number_of,
    page_failure,
    page_in,
    plain_period,
    refusal,
    text_of,
    unapplied,
)

# Tavily takes a country's name, from a closed list.
# fmt: off
_COUNTRIES = {
    "AE": "united arab emirates", "AR": "argentina", "AT": "austria", "AU": "australia", "BD": "bangladesh",
    "BE": "belgium", "BG": "bulgaria", "BR": "brazil", "CA": "canada", "CH": "switzerland", "CL": "chile",
    "CN": "china", "CO": "colombia", "CZ": "czech republic", "DE": "germany", "DK": "denmark", "EG": "egypt",
    "ES": "spain", "FI": "finland", "FR": "france", "GB": "united kingdom", "GR": "greece", "HU": "hungary",
    "ID": "indonesia", "IE": "ireland", "IL": "israel", "IN": "india", "IR": "iran", "IT": "italy", "JP": "japan",
    "KE": "kenya", "KR": "south korea", "KZ": "kazakhstan", "MA": "morocco", "MX": "mexico", "MY": "malaysia",
    "NG": "nigeria", "NL": "netherlands", "NO": "norway", "NZ": "new zealand", "PE": "peru", "PH": "philippines",
    "PK": "pakistan", "PL": "poland", "PT": "portugal", "RO": "romania", "RU": "russia", "SA": "saudi arabia",
    "SE": "sweden", "SG": "singapore", "TH": "thailand", "TR": "turkey", "TW": "taiwan", "UA": "ukraine",
    "US": "united states", "VN": "vietnam", "ZA": "south africa",
}
# fmt: on


async def search(context: EngineContext, query: Query) -> Found:
    period = plain_period(query)
    sites = domains(query, 300, 150)
    country = None if query.news else _COUNTRIES.get(market(query))  # only the general topic takes one
    request = {
        "query": query.text,
        "max_results": query.count,
        "search_depth": "basic",
        "topic": "news" if query.news else "general",
        "time_range": period,
        "start_date": None if period else query.since,
        "end_date": day_after(query.until),
        "include_domains": sites.included,
        "exclude_domains": sites.excluded,
        "country": country,
        "language": google_language(query),
        "include_answer": True,
        "include_published_date": True,
        "include_usage": True,
    }
    body = await _call(context, "/search", request)
    return Found(
        hits_in(_results(body), text=["content"], published=["published_date"]),
        summary=text_of(body.get("answer")),
        unapplied=sites.unapplied | unapplied(region=query.region and not country),
        credits=_credits(context, body),
    )


async def read(context: EngineContext, target: Target) -> Page:
    timeout = min(max(int(context.timeout) - 1, 1), 60)
    request = {"urls": [target.url], "format": "markdown", "timeout": timeout, "include_usage": True}
    body = await _call(context, "/extract", request)
    if not (results := _results(body)):
        error = text_of(dig(body, "failed_results", 0, "error")) or ""
        status = re.search(r"(?:^|\b(?:HTTP|status|code|error):? )([45]\d\d)\b", error, re.IGNORECASE)
        raise page_failure(status=status and int(status[1]), detail=error)
    return page_in(results[0], results[0]["raw_content"], notes=cache_notes(target), credits=_credits(context, body))


async def _call(context: EngineContext, path: str, request: dict[str, Any]) -> Any:
    reply = await context.post(path, request, context.bearer or {"X-Tavily-Access-Mode": "keyless"})
    body = body_of(reply)
    if reply.ok and not dig(body, "error"):
        return body
    message = dig(body, "detail", "error") or dig(body, "detail", 0, "msg") or message_in(body)
    spent = reply.status in (432, 433) or "_cap_reached" in str(dig(body, "error", "code"))  # hourly, daily or monthly
    raise refusal(context, reply, message, Kind.QUOTA if spent else None, dig(body, "error", "retry_after_seconds"))


def _results(body: Any) -> Any:
    # An empty reply may lack the list, so the envelope has to vouch for it.
    return body.get("results", []) if "response_time" in body else body["results"]


def _credits(context: EngineContext, body: Any) -> float | None:
    return number_of(dig(body, "usage", "credits")) if context.key else None


ENGINES = Engine(
    id="tavily",
    vendor="Tavily",
    group=Group.KEYED,
    rank=10,
    search=search,
    read=read,
    origin="https://api.tavily.com",
    filters=frozenset(Filter) - {Filter.HANDLES},
    description=Description(
        label=Text("Tavily", "Tavily"),
        about=Text(
            "Search built for models, with a short answer and every filter. Reads pages.",
            "为模型设计的搜索，附简短回答，支持全部筛选条件，可读取网页。",
        ),
        cost=Text("1 credit a search; a free monthly plan", "每次搜索 1 积分，有每月免费额度"),
        checked="Tavily's SDK and a recorded search",
    ),
    limits=Limits(max_count=20, max_query=400, rate=Rate(100, 60)),
    access=Access(needs="apiKey", key_env=("TAVILY_API_KEY",), key_url="https://app.tavily.com"),
).with_free_twin(
    rank=64,
    about=Text("Search built for models. Reads pages.", "为模型设计的搜索，可读取网页。"),
    cost=Text("Free, up to unpublished hourly, daily and monthly quotas", "免费，每小时、每日、每月均有上限（未公布）"),
    checked="Tavily's SDK and a recorded keyed search",
    limits=Limits(max_count=20, max_query=400),
)
