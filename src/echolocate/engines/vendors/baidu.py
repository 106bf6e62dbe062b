"""Baidu Qianfan: plain search, and search with a model's answer."""

from __future__ import annotations

import time
from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Filter,
    Found,
    Group,
    Hit,
    Kind,
    Limits,
    Note,
    Query,
    Text,
    answered,
    body_of,
    date_range,
    dig,
    domains,
    hits_in,
    message_in,
    plain_period,
    refusal,
    text_of,
)

_MAX_WIDTH = 72  # a Chinese character counts twice
_TOO_LONG = Note(
    "Baidu reads only the first {n} Chinese characters of a query.",
    "百度只读取查询的前 {n} 个汉字。",
    n=_MAX_WIDTH // 2,
)
_DAY, _BEIJING = 86_400, 8 * 3600
_KINDS_BY_PREFIX = {
    "216003": Kind.AUTH,
    "QUOTA_": Kind.QUOTA,
    "BILLING_": Kind.QUOTA,
    "RATE_LIMIT_": Kind.RATE,
    "InvalidArgument": Kind.REQUEST,
}


async def search(context: EngineContext, query: Query) -> Found:
    request, missed = _request(query)
    body = await _call(context, "/v2/ai_search/web_search", request)
    # An empty reply may lack the list, so the envelope has to vouch for it.
    references = (body.get("references") or []) if "request_id" in body else body["references"]
    too_long = sum(1 if character.isascii() else 2 for character in query.text) > _MAX_WIDTH
    return Found(_hits(references), unapplied=missed, warnings=[_TOO_LONG] if too_long else ())


async def answer(context: EngineContext, query: Query) -> Found:
    request, missed = _request(query)
    request |= {
        "model": context.options.model,
        "instruction": query.prompt,
        "search_mode": "required",  # or else the model may answer from memory
        "stream": False,
        "enable_corner_markers": False,  # their numbers would not survive filtering and merging
    }
    body = await _call(context, "/v2/ai_search/chat/completions", request)
    text, hits = text_of(dig(body, "choices", 0, "message", "content")), _hits(body.get("references") or [])
    if not (text or hits or "choices" in body or body.get("references") == []):
        raise ValueError("the reply holds no answer")
    return answered(text, hits)._replace(unapplied=missed)


def _request(query: Query) -> tuple[dict[str, Any], frozenset[Filter]]:
    sites = domains(query, 100, 20)
    period = "" if query.period == "day" else plain_period(query)  # there is none for a day
    ends = None if period else date_range(query)
    request = {
        "messages": [{"role": "user", "content": query.text}],
        "search_source": "baidu_search_v2",
        "resource_type_filter": [{"type": "web", "top_k": query.count}],
        "search_recency_filter": period,
        "search_filter": {
            "match": {"site": sites.included},
            "range": {"page_time": {"gte": ends[0], "lte": ends[1]} if ends else None},
        },
        "block_websites": sites.excluded,
    }
    return request, sites.unapplied


def _hits(references: Any) -> list[Hit]:
    return hits_in(references, text=["content", "snippet"], published=["date"])


async def _call(context: EngineContext, path: str, request: dict[str, Any]) -> Any:
    reply = await context.post(path, request, context.bearer)
    body = body_of(reply)
    code = str(dig(body, "code") or dig(body, "error", "code") or "")
    if reply.ok and code in ("", "0"):
        return body
    kind = next((kind for prefix, kind in _KINDS_BY_PREFIX.items() if code.startswith(prefix)), None)
    until_midnight = _DAY - (time.time() + _BEIJING) % _DAY
    raise refusal(context, reply, message_in(body) or code, kind, until_midnight if "_DAILY_" in code else None)


_COMMON: dict[str, Any] = {
    "vendor": "Baidu",
    "group": Group.CHINA,
    "origin": "https://qianfan.baidubce.com",
    "filters": frozenset({Filter.SINCE, Filter.UNTIL, Filter.SITES, Filter.EXCLUDE_SITES}),
}

ENGINES = (
    Engine(
        id="baidu",
        rank=40,
        search=search,
        description=Description(
            label=Text("Baidu", "百度搜索"),
            about=Text(
                "Baidu's index of the Chinese web. Reads only the first 36 Chinese characters of a query.",
                "百度的中文网页索引；查询只取前 36 个汉字。",
            ),
            cost=Text("1,500 free searches a month, given in daily shares", "每月免费 1500 次，按天发放"),
            checked="Baidu's SDK and a copy of its API reference",
        ),
        limits=Limits(max_count=50, max_query=_MAX_WIDTH),
        access=Access(
            needs="apiKey",
            key_env=("BAIDU_API_KEY",),
            chat_key_env=("QIANFAN_API_KEY",),
            key_url="https://console.bce.baidu.com/qianfan/ais/console/apiKey",
        ),
        **_COMMON,
    ),
    Engine(
        id="baidu-answer",
        rank=50,
        search=answer,
        model="ernie-4.5-turbo-32k",
        description=Description(
            label=Text("Baidu AI answer", "百度智能搜索生成"),
            about=Text("Baidu's results with a model's answer. Slower.", "百度搜索结果加模型生成的回答，速度较慢。"),
            cost=Text("Paid per search, plus the model's tokens", "按次计费，另按模型 token 计费"),
            checked="Baidu's SDK and a copy of its API reference",
        ),
        access=Access(
            needs="apiKey",
            chat_key_env=("BAIDU_API_KEY", "QIANFAN_API_KEY"),
            key_url="https://console.bce.baidu.com/qianfan/ais/console/apiKey",
        ),
        **_COMMON,
    ),
)
