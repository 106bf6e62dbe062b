"""Synthetic replies of Doubao Search and Ark."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, DAY, QUERY, TEXT, TITLE, TOMORROW, URL, Case, model_reply
from tests.support.server import Response


def error(**fields):
    return {"ResponseMetadata": {"Error": {"Message": "Refused", **fields}}, "Result": None}


def ark_error(status, code):
    return Response({"error": {"code": code, "message": "Account 2100123456 is refused"}}, status)


HIT = {"Url": URL, "Title": TITLE, "Snippet": "Bats…", "Summary": TEXT, "PublishTime": f"{DAY}T01:35:24+08:00"}
SEARCH = Case(
    path="/search_api/web_search",
    headers=BEARER,
    sends={"Query": QUERY, "SearchType": "web", "Count": 5, "NeedSummary": True, "Filter": {"NeedUrl": True}},
    filters={
        "period": {"TimeRange": "OneWeek"},
        "since": {"TimeRange": f"2024-03-01..{TOMORROW}"},
        "until": {"TimeRange": "2024-03-01..2024-03-31"},
        "sites": {"Filter.Sites": "example.com"},
        "exclude_sites": {"Filter.BlockHosts": "example.org"},
    },
    results={"ResponseMetadata": {"Error": None}, "Result": {"WebResults": [{"Title": "A card"}, HIT]}},
    none={"ResponseMetadata": {}, "Result": {"ResultCount": 0, "WebResults": None}},
    refusals=[
        (error(CodeN=700901, Code="invalid_api_key"), Kind.AUTH),
        (error(Code="10403"), Kind.SETUP),
        (error(CodeN=10406), Kind.QUOTA),
        (error(Code="FlowLimitExceeded"), Kind.RATE),
        (error(CodeN=10500), Kind.SERVER),
    ],
)
ARK = Case(
    path="/api/v3/responses",
    headers=BEARER,
    sends={"model": "doubao-seed-2-1-pro-260628", "tools.0.type": "web_search", "tools.0.limit": 5},
    filters={},
    results=model_reply("By echo.", {"url": URL, "title": TITLE, "summary": TEXT, "publish_time": "2024年03月15日"}),
    extras={"summary": "By echo."},
    none=model_reply("没有找到。"),
    refusals=[
        (ark_error(401, "AuthenticationError"), Kind.AUTH),
        (ark_error(404, "ToolNotOpen"), Kind.SETUP),
        (ark_error(403, "AccountOverdueError"), Kind.QUOTA),
        (ark_error(429, "QuotaExceeded.Free"), Kind.QUOTA),
        (ark_error(429, "ServerOverloaded"), Kind.RATE),
    ],
)
CASES = {"doubao": SEARCH, "doubao-ark": ARK}
