"""Zhipu, on its mainland host or, with `baseURL`, on its international one (Z.ai)."""

from __future__ import annotations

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
    Query,
    Text,
    body_of,
    covering_period,
    dig,
    domains,
    hits_in,
    host_of,
    message_in,
    refusal,
    since_unapplied,
)
from echolocate.text.urls import within

_PERIODS = {"day": "oneDay", "week": "oneWeek", "month": "oneMonth", "year": "oneYear"}
_NOTHING_FOUND = "1703"
_KINDS = {
    **dict.fromkeys(("1000", "1001", "1003", "1220"), Kind.AUTH),
    **dict.fromkeys(("1113", "1308", "1309", "1310"), Kind.QUOTA),
    **dict.fromkeys(("1302", "1305", "1701"), Kind.RATE),
    **dict.fromkeys(("1210", "1211", "1212", "1213", "1214", "1215", "1301"), Kind.REQUEST),
    "1702": Kind.SERVER,
}


async def search(context: EngineContext, query: Query) -> Found:
    international = within(host_of(context.options.base_url), ["z.ai"])
    sites = domains(query, 1, 0)
    missed = since_unapplied(query) | (sites.unapplied - {Filter.EXCLUDE_SITES})
    request = {
        "search_query": query.text,
        "search_engine": "search-prime" if international else "search_std",
        "search_intent": False,  # or else the service may decide not to search
        "count": query.count,
        "search_recency_filter": _PERIODS.get(covering_period(query)),
        "search_domain_filter": "".join(sites.included),
    }
    reply = await context.post("/api/paas/v4/web_search", request, context.bearer)
    body = body_of(reply)
    code = str(dig(body, "error", "code"))
    if code == _NOTHING_FOUND:
        return Found([], unapplied=missed)
    if not reply.ok or dig(body, "error"):
        raise refusal(context, reply, message_in(body), _KINDS.get(code))
    results = [] if body["search_result"] is None else body["search_result"]
    results = [results] if isinstance(results, dict) else results  # as the SDK types it
    return Found(hits_in(results, url="link", text=["content"], published=["publish_date"]), unapplied=missed)


ENGINES = (
    Engine(
        id="zhipu",
        vendor="Zhipu",
        group=Group.CHINA,
        rank=46,
        search=search,
        origin="https://open.bigmodel.cn",
        filters=frozenset({Filter.SINCE, Filter.SITES}),
        description=Description(
            label=Text("Zhipu", "智谱搜索"),
            about=Text(
                "The Chinese web, for queries of up to 70 characters. For a Z.ai key, set baseURL to https://api.z.ai.",
                "中文网页搜索，查询最长 70 个字符；使用 Z.ai 的密钥时，请将接口地址（baseURL）设为 https://api.z.ai。",
            ),
            cost=Text("Paid per search", "按次计费"),
            checked="Zhipu's SDK and a copy of its OpenAPI file",
        ),
        limits=Limits(max_count=50, max_query=70),
        access=Access(
            needs="apiKey",
            chat_key_env=("ZHIPU_API_KEY", "ZHIPUAI_API_KEY", "ZAI_API_KEY"),
            key_url="https://bigmodel.cn/usercenter/proj-mgmt/apikeys",
        ),
    ),
)
