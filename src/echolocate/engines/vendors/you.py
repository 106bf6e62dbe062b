"""You.com's hosted MCP tool, without a key."""

from __future__ import annotations

import json

from echolocate.engines.kit import (
    Description,
    Engine,
    EngineContext,
    Filter,
    Found,
    Group,
    Kind,
    Limits,
    Query,
    Text,
    base_language,
    call_tool,
    domains,
    hits_in,
    is_traditional,
    kind_in,
    market,
    period_or_range,
    refusal,
    tool_text,
    unapplied,
    wait_in,
)

_PERIODS = {period: period for period in ("day", "week", "month", "year")}
# A country or a language outside You.com's lists fails the request.
_COUNTRIES = "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US"
_LANGUAGES = (
    "AR BG BN CA CS DA DE EL EN EN-GB ES ET EU FI FR GL GU HE HI HR HU IS IT JA KN KO LT LV ML MR MS NB NL PA PL PT-BR"
    " PT-PT RO RU SK SL SR SV TA TE TH TR UK VI"
)
_SPELLINGS = {"pt": "PT-BR", "no": "NB"}


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 100, 100, together=False)
    country = market(query) if market(query) in _COUNTRIES.split() else ""
    language = _language(query)
    arguments = {
        "query": query.text,
        "count": query.count,
        "extraction": "none",
        "freshness": period_or_range(query, _PERIODS, "{first}to{last}"),
        "exclude_domains": sites.excluded,
    }
    meta = {"com.you.com/search": {"include_domains": sites.included, "country": country, "language": language}}
    reply, result = await call_tool(context, "/mcp?profile=free", "you-search", arguments, meta=meta)
    if result.get("isError"):
        said = tool_text(result)
        raise refusal(context, reply, kind=kind_in(said) or Kind.SERVER, wait=wait_in(said))
    sections = (result.get("structuredContent") or json.loads(tool_text(result)))["results"]
    web, news = (
        hits_in(sections.get(name) or [], text=["snippets", "description"], published=["page_age"])
        for name in ("web", "news")
    )
    missed = unapplied(region=query.region and not country, language=query.language and not language)
    return Found(news + web if query.news else web + news, unapplied=sites.unapplied | missed)


def _language(query: Query) -> str:
    language = base_language(query)
    if language == "zh":
        return "ZH-HANT" if is_traditional(query) else "ZH-HANS"
    codes = (query.language.upper(), _SPELLINGS.get(language, language.upper()))
    return next((code for code in codes if code in _LANGUAGES.split()), "")


ENGINES = (
    Engine(
        id="you-free",
        vendor="You.com",
        group=Group.FREE,
        rank=65,
        search=search,
        origin="https://api.you.com",
        filters=frozenset(Filter) - {Filter.NEWS, Filter.HANDLES},
        description=Description(
            label=Text("You.com (no key)", "You.com（免密钥）"),
            about=Text(
                "A result's date may be the day that it was crawled.",
                "结果的日期可能是抓取日期。",
            ),
            cost=Text("Free, 100 searches a day", "免费，每天 100 次"),
            checked="You.com's documentation and a recorded search",
        ),
        limits=Limits(max_count=100, max_query=400),
    ),
)
