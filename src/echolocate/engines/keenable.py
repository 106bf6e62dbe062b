"""Keenable, with a key or without."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from echolocate.engine import Engine, Filter, Found, Group, Page, Query, Rate, Target, Text
from echolocate.engines._failures import limit_wait, message_in, refusal
from echolocate.engines._filters import day_after, domains
from echolocate.engines._pages import page_failure, page_text
from echolocate.engines._replies import body_of, dig, hits_in, number_of, text_of
from echolocate.errors import Failure, Kind

if TYPE_CHECKING:
    from echolocate.io.handle import Io
    from echolocate.io.reply import Reply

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


async def search(io: Io, query: Query) -> Found:
    sites = domains(query, 1, 0)
    request = {  # any field that Keenable does not know is a 400
        "query": query.text,
        "max_results": query.count,
        "site": "".join(sites.included),
        "published_after": query.since,
        "published_before": day_after(query.until),
    }
    reply = await io.post(_path(io, "search"), request, _headers(io))
    body = body_of(reply)
    if not reply.ok or dig(body, "error"):
        raise _failure(io, reply, body)
    hits = hits_in(body["results"], text=["snippet", "description"], published=["published_at"])
    return Found(hits, unapplied=sites.unapplied - {Filter.EXCLUDE_SITES}, credits=_credits(body))


async def read(io: Io, target: Target) -> Page:
    # Without `live`, a page that is not in Keenable's index would pass for one that does not exist.
    params = {"url": target.url, "max_chars": _MAX_PAGE, "live": "true"}
    reply = await io.get(_path(io, "fetch"), params, _headers(io))
    body = body_of(reply)
    if not reply.ok or dig(body, "error"):
        raise _page_failure(reply, body) or _failure(io, reply, body)
    return Page(
        page_text(body["content"]),
        text_of(body.get("title")),
        text_of(body.get("url")),
        published=body.get("published_at"),
        credits=_credits(body),
    )


def _path(io: Io, call: str) -> str:
    return f"/v1/{call}" if io.key else f"/v1/{call}/public"


def _headers(io: Io) -> dict[str, str]:
    return {"X-Keenable-Title": "echolocate", **({"X-API-Key": io.key} if io.key else {})}


def _credits(body: Any) -> float | None:
    return number_of(dig(body, "usage", "credits"))


def _page_failure(reply: Reply, body: Any) -> Failure | None:
    code = text_of(dig(body, "code"))
    kind = _PAGE_KINDS.get(code or "")
    if not code and dig(body, "error"):  # Keenable's own error, not the 404 of a wrong `baseURL`
        kind = _PAGE_KINDS_WITHOUT_CODE.get(reply.status)
    return page_failure(kind, detail=code) if kind else None


def _failure(io: Io, reply: Reply, body: Any) -> Failure:
    kind = Kind.QUOTA if dig(body, "code") == "public_rate_limit_hourly" else None
    return refusal(io, reply, message_in(body), kind, dig(body, "retry_after_seconds") or limit_wait(reply))


_COMMON: dict[str, Any] = {
    "vendor": "Keenable",
    "search": search,
    "read": read,
    "origin": "https://api.keenable.ai",
    "filters": frozenset({Filter.SINCE, Filter.UNTIL, Filter.SITES}),
    "max_count": 50,
    "rate": Rate(10),
}

ENGINES = (
    Engine(
        id="keenable",
        group=Group.KEYED,
        rank=18,
        label=Text("Keenable", "Keenable"),
        about=Text(
            "An independent index; filters by date and by one site. Reads pages.",
            "独立索引，可按日期和单个站点筛选，可读取网页。",
        ),
        cost=Text("100,000 free requests a month", "每月免费 10 万次"),
        checked="Keenable's SDK, its OpenAPI file and a recorded search",
        needs="apiKey",
        key_env=("KEENABLE_API_KEY",),
        key_url="https://keenable.ai/console",
        **_COMMON,
    ),
    Engine(
        id="keenable-free",
        group=Group.FREE,
        rank=63,
        label=Text("Keenable (no key)", "Keenable（免密钥）"),
        about=Text(
            "Keenable's search and page reading without an account.", "无需账号即可使用 Keenable 的搜索和网页读取。"
        ),
        cost=Text("Free, 1,000 calls an hour for each IP address", "免费，每个 IP 每小时 1000 次"),
        checked="Keenable's SDK, its OpenAPI file and a recorded search",
        **_COMMON,
    ),
)
