"""Synthetic replies of Baidu Qianfan."""

from dataclasses import replace

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, QUERY, TEXT, TITLE, URL, Case
from tests.support.server import Response

FOUND = {"request_id": "1", "references": [{"url": URL, "title": TITLE, "content": f"{TEXT}\x04", "date": "2024-3-15"}]}
PLAIN = Case(
    path="/v2/ai_search/web_search",
    headers=BEARER,
    sends={
        "messages": [{"role": "user", "content": QUERY}],
        "search_source": "baidu_search_v2",
        "resource_type_filter": [{"type": "web", "top_k": 5}],
        "search_filter": None,
    },
    filters={
        "period": {"search_recency_filter": "week", "search_filter": None},
        "since": {"search_filter.range.page_time.gte": "2024-03-01"},
        "until": {"search_filter.range.page_time": {"gte": "2024-03-01", "lte": "2024-03-31"}},
        "sites": {"search_filter.match.site": ["example.com"]},
        "exclude_sites": {"block_websites": ["example.org"]},
    },
    results=FOUND,
    none={"request_id": "1"},
    refusals=[
        (Response({"requestId": "1", "code": 216003, "message": "Authentication error"}, 401), Kind.AUTH),
        (Response({"code": "QUOTA_USER_DAILY_FREE", "message": "Spent"}, 429), Kind.QUOTA),
        (Response({"code": "BILLING_INSUFFICIENT_BALANCE"}, 429), Kind.QUOTA),
        (Response({"code": "RATE_LIMIT_SEARCH_QPS"}, 429), Kind.RATE),
        ({"request_id": "1", "code": "InvalidArgument", "message": "Bad field"}, Kind.REQUEST),
    ],
)
ANSWER = replace(
    PLAIN,
    path="/v2/ai_search/chat/completions",
    sends=PLAIN.sends | {"model": "ernie-4.5-turbo-32k", "search_mode": "required", "stream": False},
    results={**FOUND, "choices": [{"message": {"content": "By echo."}}]},
    extras={"summary": "By echo."},
    none={"request_id": "1", "choices": [{"message": {"content": "没有找到。"}}]},
)
CASES = {"baidu": PLAIN, "baidu-answer": ANSWER}
