"""Keenable, with a key or without."""

from __future__ import annotations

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
    Page,
    Query,
    Rate,
    Reply,
    Target,
    Text,
    accepted,
    cut_at,
    dig,
    domains,
    hits_in,
    limit_wait,
    message_in,
    number_of,
    page_failure,
    page_in,
    refusal,
    text_of,
)

_MAX_PAGE = 200_000
_PAGE_KINDS = {
    "page_not_found": Kind.MISSING,
    "target_blocked": Kind.BLOCKED,
    "private_url_not_allowed": Kind.BLOCKED,
    "target_paywalled": Kind.LOGIN,
    "content_not_extracted": Kind.UNUSABLE,
    "target_unreachable": Kind.UNREACHABLE,
    "target_timeout": Kind.UNREACHABLE,
}
_PAGE_KINDS_WITHOUT_CODE = {404: Kind.MISSING, 422: Kind.UNUSABLE}


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 1, 0)
    request = {  # any field that Keenable does not know is a 400
        "query": query.text,
        "max_results": query.count,
        "site": "".join(sites.included),
        "published_after": query.since,
        "published_before": query.until,  # a bare date takes in the whole day
    }
    body = accepted(context, await context.post(_path(context, "search"), request, _headers(context)), _failure)
    hits = hits_in(body["results"], text=["snippet", "description"], published=["published_at"])
    return Found(hits, unapplied=sites.unapplied - {Filter.EXCLUDE_SITES}, credits=_credits(body))


async def read(context: EngineContext, target: Target) -> Page:
    # Without `live`, a page that is not in Keenable's index would pass for one that does not exist.
    params = {"url": target.url, "max_chars": _MAX_PAGE, "live": "true"}
    body = accepted(context, await context.get(_path(context, "fetch"), params, _headers(context)), _read_failure)
    page = page_in(body, body["content"], published=body.get("published_at"), credits=_credits(body))
    return page._replace(omitted=cut_at(_MAX_PAGE, page.markdown))


def _path(context: EngineContext, call: str) -> str:
    return f"/v1/{call}" if context.key else f"/v1/{call}/public"


def _headers(context: EngineContext) -> dict[str, str]:
    return {"X-Keenable-Title": "echolocate", **({"X-API-Key": context.key} if context.key else {})}


def _credits(body: Any) -> float | None:
    return number_of(dig(body, "usage", "credits"))


def _read_failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    code = text_of(dig(body, "code"))
    kind = _PAGE_KINDS.get(code or "")
    if not code and dig(body, "error"):  # Keenable's own error, not the 404 of a wrong `baseURL`
        kind = _PAGE_KINDS_WITHOUT_CODE.get(reply.status)
    return page_failure(kind, detail=code) if kind else _failure(context, reply, body)


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    kind = Kind.QUOTA if dig(body, "code") == "public_rate_limit_hourly" else None
    return refusal(context, reply, message_in(body), kind, dig(body, "retry_after_seconds") or limit_wait(reply))


ENGINES = Engine(
    id="keenable",
    vendor="Keenable",
    group=Group.KEYED,
    rank=18,
    search=search,
    read=read,
    origin="https://api.keenable.ai",
    filters=frozenset({Filter.SINCE, Filter.UNTIL, Filter.SITES}),
    description=Description(
        label=Text("Keenable", "Keenable"),
        about=Text(
            "An independent index; filters by date and by one site. Reads pages.",
            "独立索引，可按日期和单个站点筛选，可读取网页。",
        ),
        cost=Text("100,000 free requests a month", "每月免费 10 万次"),
        checked="Keenable's SDK, its OpenAPI file and a recorded search",
    ),
    limits=Limits(max_count=50, rate=Rate(10)),
    access=Access(needs="apiKey", key_env=("KEENABLE_API_KEY",), key_url="https://keenable.ai/console"),
).with_free_twin(
    rank=63,
    about=Text("An independent index. Reads pages.", "独立索引，可读取网页。"),
    cost=Text("Free, 1,000 calls an hour for each IP address", "免费，每个 IP 每小时 1000 次"),
    checked="Keenable's SDK, its OpenAPI file and a recorded search",
)
