"""Synthetic replies of Tavily."""

from dataclasses import replace

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, PAGE, QUERY, SIGN_UP, TEXT, TITLE, URL, Case, Reading
from tests.support.server import Response

HIT = {"url": URL, "title": TITLE, "content": TEXT, "published_date": "Fri, 15 Mar 2024 17:00:00 GMT"}
KEYED = Case(
    path="/search",
    headers=BEARER,
    sends={"query": QUERY, "max_results": 5, "topic": "general", "include_answer": True, "country": None},
    filters={
        "period": {"time_range": "week", "start_date": None},
        "since": {"start_date": "2024-03-01", "time_range": None},
        "until": {"end_date": "2024-04-01"},
        "sites": {"include_domains": ["example.com"]},
        "exclude_sites": {"exclude_domains": ["example.org"]},
        "region": {"country": "germany"},
        "language": {"language": "zh-tw", "country": "taiwan", "filter_by_language": None},
        "news": {"topic": "news"},
    },
    results={"results": [None, HIT, {"title": "No address"}], "answer": "By echo.", "usage": {"credits": 1}},
    extras={"summary": "By echo.", "credits": 1},
    none={"query": QUERY, "response_time": 0.2},
    refusals=[
        (Response({"detail": {"error": "Unauthorized"}}, 401), Kind.AUTH),
        (Response({"detail": {"error": "Plan limit"}}, 432), Kind.QUOTA),
        (Response({"detail": {"error": "Spending limit"}}, 433), Kind.QUOTA),
        (Response({"detail": {"error": "Too fast"}}, 429), Kind.RATE),
        (Response({"detail": [{"msg": "Field required"}]}, 422), Kind.REQUEST),
    ],
    reading=Reading(
        "/extract",
        {"urls": [URL], "format": "markdown"},
        {"results": [{"url": URL, "title": TITLE, "raw_content": PAGE}]},
        [
            ({"results": [], "failed_results": [{"url": URL, "error": "404 page not found"}]}, Kind.MISSING, 404),
            ({"results": [], "failed_results": [{"url": URL, "error": "Failed to fetch"}]}, Kind.UNREACHABLE, None),
        ],
    ),
)
CAP = {"error": {"code": "daily_cap_reached", "message": SIGN_UP, "retry_after_seconds": 60}}
FREE = replace(
    KEYED,
    headers={"x-tavily-access-mode": "keyless"},
    extras={"summary": "By echo."},
    refusals=[
        (Response(CAP, 429), Kind.QUOTA, 60),
        (Response({"error": {"message": SIGN_UP}}, 429), Kind.RATE),
        (Response({"detail": {"error": SIGN_UP}}, 401), Kind.DENIED),
    ],
)
CASES = {"tavily": KEYED, "tavily-free": FREE}
