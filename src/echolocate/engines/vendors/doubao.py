"""Volcengine: Doubao Search, and a Doubao model on Ark with its search tool. Their keys differ."""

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
    Fix,
    Found,
    Group,
    Kind,
    Limits,
    Note,
    Query,
    Rate,
    Reply,
    Text,
    accepted,
    answered,
    body_of,
    dig,
    domains,
    hits_in,
    message_in,
    own,
    period_or_range,
    read_answer,
    refusal,
    search_prompt,
)

_PERIODS = {"day": "OneDay", "week": "OneWeek", "month": "OneMonth", "year": "OneYear"}
_KINDS = {
    **dict.fromkeys(("700901", "invalid_api_key", "10401"), Kind.AUTH),
    **dict.fromkeys(("10402", "10403", "10409", "10410", "100013"), Kind.SETUP),
    **dict.fromkeys(("10406", "10407", "10408", "10412"), Kind.QUOTA),
    **dict.fromkeys(("700429", "FlowLimitExceeded"), Kind.RATE),
    "10400": Kind.REQUEST,
    "10500": Kind.SERVER,
}
_CONSOLE = "https://console.volcengine.com/search-infinity/api-key"
_FIXES = {
    Kind.AUTH: Fix.set(
        "doubao.apiKey",
        advice=Note(
            "an Ark key does not work here; get a Doubao Search key at {url}",
            "方舟密钥不可用；请在 {url} 获取豆包搜索的密钥",
            url=own(_CONSOLE),
        ),
    ),
    Kind.SETUP: Fix(
        Note(
            "check that Doubao Search is switched on, and its plan current, at {url}",
            "请在 {url} 确认豆包搜索已开通且套餐有效",
            url=own(_CONSOLE),
        )
    ),
}
_ARK_KINDS_BY_PREFIX = {
    "AuthenticationError": Kind.AUTH,
    "ToolNotOpen": Kind.SETUP,
    "ModelNotOpen": Kind.SETUP,
    "AccountOverdueError": Kind.QUOTA,
    "SetLimitExceeded": Kind.QUOTA,
    "QuotaExceeded": Kind.QUOTA,
}
_ARK_FIX = Fix.set(
    "doubao-ark.model",
    "MODEL",
    Note(
        "switch on the web search plugin (联网内容插件) and the model in Ark's console, or name another model",
        "在方舟控制台开通联网内容插件和该模型，或改用其他模型",
    ),
)
_ARK_REPLY = "Answer briefly in the language of the query, and cite your sources."


async def search(context: EngineContext, query: Query) -> Found:
    sites = domains(query, 20, 5)
    request = {
        "Query": query.text,
        "SearchType": "web",
        "Count": query.count,
        "NeedSummary": True,
        "TimeRange": period_or_range(query, _PERIODS, "{first}..{last}"),
        "Filter": {"NeedUrl": True, "Sites": "|".join(sites.included), "BlockHosts": "|".join(sites.excluded)},
    }
    reply = await context.post("/search_api/web_search", request, context.bearer)
    body = body_of(reply)
    error = dig(body, "ResponseMetadata", "Error")
    if error or not reply.ok:
        kind = _KINDS.get(str(dig(error, "CodeN"))) or _KINDS.get(str(dig(error, "Code")))
        fix = _FIXES.get(kind) if kind else None
        raise refusal(context, reply, dig(error, "Message") or message_in(body), kind, fix=fix)
    results = body["Result"].get("WebResults") or []
    hits = hits_in(results, url="Url", title="Title", text=["Summary", "Snippet", "Content"], published=["PublishTime"])
    return Found(hits, unapplied=sites.unapplied)


async def ask_ark(context: EngineContext, query: Query) -> Found:
    request = {
        "model": context.options.model,
        "input": [
            {
                "role": "user",
                "content": [{"type": "input_text", "text": search_prompt("Search the web.", query, _ARK_REPLY)}],
            }
        ],
        "tools": [{"type": "web_search", "limit": query.count, "max_keyword": 2}],  # each keyword is billed
        "max_tool_calls": 1,
        "thinking": {"type": "disabled"},
    }
    reply = await context.post("/api/v3/responses", request, context.bearer)
    answer = read_answer(accepted(context, reply, _ark_failure))
    return answered(answer.text, answer.citations, answer.searched)._replace(warnings=answer.warnings)


def _ark_failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    code = str(dig(body, "error", "code") or "")
    by_status = Kind.SERVER if reply.ok else Kind.SETUP if reply.status == 404 else None
    kind = next((kind for prefix, kind in _ARK_KINDS_BY_PREFIX.items() if code.startswith(prefix)), by_status)
    message = re.sub(r"(?<![\w-])\d{8,}(?![\w-])", "…", message_in(body))  # Ark quotes the account's number
    return refusal(context, reply, f"{code} {message}", kind, fix=_ARK_FIX if kind is Kind.SETUP else None)


ENGINES = (
    Engine(
        id="doubao",
        vendor="Volcengine",
        group=Group.CHINA,
        rank=42,
        search=search,
        origin="https://open.feedcoopapi.com",
        filters=frozenset({Filter.SINCE, Filter.UNTIL, Filter.SITES, Filter.EXCLUDE_SITES}),
        description=Description(
            label=Text("Doubao Search", "豆包搜索"),
            about=Text(
                "The Chinese web, with long summaries. It needs its own key; an Ark key does not work.",
                "中文网页搜索，摘要较长；需使用豆包搜索的密钥，方舟密钥不可用。",
            ),
            cost=Text("500 free searches a month", "每月免费 500 次"),
            checked="Volcengine's own clients and a copy of its API reference",
        ),
        limits=Limits(max_count=50, max_query=100, rate=Rate(5)),
        access=Access(
            needs="apiKey", key_env=("DOUBAO_SEARCH_API_KEY",), chat_key_env=("DOUBAO_API_KEY",), key_url=_CONSOLE
        ),
    ),
    Engine(
        id="doubao-ark",
        vendor="Volcengine",
        group=Group.CHINA,
        rank=52,
        search=ask_ark,
        origin="https://ark.cn-beijing.volces.com",
        model="doubao-seed-2-1-pro-260628",
        description=Description(
            label=Text("Doubao on Ark", "豆包（火山方舟）"),
            about=Text(
                "A Doubao model searches and answers. Slower; the account needs Ark's web search plugin.",
                "由豆包模型联网搜索并回答，速度较慢；账号需开通联网内容插件。",
            ),
            cost=Text("Paid per keyword searched, plus the model's tokens", "按搜索关键词计费，另按模型 token 计费"),
            checked="Volcengine's SDK",
        ),
        limits=Limits(max_count=50),
        access=Access(needs="apiKey", chat_key_env=("ARK_API_KEY",), key_url="https://console.volcengine.com/ark"),
    ),
)
