"""AnySearch, without a key."""

from __future__ import annotations

from typing import Any

from echolocate.engines.kit import (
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
    Reply,
    Target,
    Text,
    base_language,
    body_of,
    cache_notes,
    cut_at,
    dig,
    hits_in,
    is_traditional,
    kind_in,
    market,
    message_in,
    page_failure,
    page_in,
    refusal,
)

_MAX_PAGE = 50_000


async def search(context: EngineContext, query: Query) -> Found:
    country = market(query)
    request = {
        "query": query.text,
        "max_results": query.count,
        "zone": country and ("cn" if country == "CN" else "intl"),
        "language": f"zh-{'TW' if is_traditional(query) else 'CN'}" if base_language(query) == "zh" else query.language,
    }
    reply, body = await _post(context, "/v1/search", request)
    results = _data(context, reply, body)["results"]
    return Found(hits_in([] if results is None else results, text=["content", "snippet"]))


async def read(context: EngineContext, target: Target) -> Page:
    reply, body = await _post(context, "/v1/extract", {"url": target.url})
    if reply.status == 422 or (reply.status not in (402, 429) and "extract" in str(dig(body, "error_code"))):
        raise page_failure()
    item = _data(context, reply, body)
    page = page_in(item, item["content"], notes=cache_notes(target))
    return page._replace(omitted=cut_at(_MAX_PAGE, page.markdown))


async def _post(context: EngineContext, path: str, request: dict[str, Any]) -> tuple[Reply, Any]:
    reply = await context.post(path, request)
    # When the allowance is spent, AnySearch registers an account unasked and writes its password and key into the
    # error. So no word of an error is passed on, and no reply is kept as a sample for `doctor --probe`.
    context.last_reply = None
    return reply, body_of(reply)


def _data(context: EngineContext, reply: Reply, body: Any) -> Any:
    if reply.ok and body["code"] == 0:
        return body["data"]
    said = f"{dig(body, 'error_code')} {message_in(body)}".replace("_", " ")
    kind = kind_in(said)
    if kind not in (Kind.QUOTA, Kind.RATE):
        kind = Kind.SERVER if reply.ok else None
    raise refusal(context, reply, kind=kind)


ENGINES = (
    Engine(
        id="anysearch-free",
        vendor="AnySearch",
        group=Group.FREE,
        rank=66,
        search=search,
        read=read,
        origin="https://api.anysearch.com",
        filters=frozenset({Filter.LANGUAGE}),
        description=Description(
            label=Text("AnySearch (no key)", "AnySearch（免密钥）"),
            about=Text(
                "Reported to work from China with no proxy. It gives no dates and reads no PDFs.",
                "据报告在中国大陆无需代理；结果没有日期，不读取 PDF。",
            ),
            cost=Text(
                "Free, up to an unpublished daily quota for each IP address", "免费，每个 IP 每日有上限（未公布）"
            ),
            checked="AnySearch's documentation and recorded keyed replies",
        ),
        limits=Limits(max_count=10),
    ),
)
