"""Synthetic replies of You.com."""

from echolocate.core.failure import Kind
from tests.engines.contract import DAY, QUERY, SIGN_UP, TEXT, TITLE, TOMORROW, URL, Case, tool_result
from tests.support.server import Response

HIT = {"url": URL, "title": TITLE, "description": "Bats", "snippets": [TEXT], "page_age": f"{DAY}T05:02:26"}


def meta(**fields):
    return {"params._meta": {"com.you.com/search": fields}}


CASES = {
    "you-free": Case(
        path="/mcp",
        headers={"accept": "application/json, text/event-stream"},
        sends={
            "profile": "free",
            "params.name": "you-search",
            "params.arguments": {"query": QUERY, "count": 5, "extraction": "none"},
            "params._meta": None,
        },
        filters={
            "period": {"params.arguments.freshness": "week"},
            "since": {"params.arguments.freshness": f"2024-03-01to{TOMORROW}"},
            "until": {"params.arguments.freshness": "2024-03-01to2024-03-31"},
            "sites": meta(include_domains=["example.com"]),
            "exclude_sites": {"params.arguments.exclude_domains": ["example.org"]},
            "region": meta(country="DE"),
            "language": meta(country="TW", language="ZH-HANT"),
        },
        results=tool_result("", structuredContent={"results": {"web": [HIT]}}),
        none=tool_result('{"results": {}}'),
        refusals=[
            (Response({"error": "Too many requests"}, 429), Kind.RATE),
            (Response({"error": f"Daily limit reached. {SIGN_UP}"}, 429), Kind.QUOTA),
            (Response({"error": SIGN_UP}, 402), Kind.QUOTA),
            (Response({"error": SIGN_UP}, 401), Kind.DENIED),
            (tool_result(f"Error: daily limit reached, resets in 2h. {SIGN_UP}", isError=True), Kind.QUOTA, 7200),
            (tool_result("Error: the search broke", isError=True), Kind.SERVER),
        ],
    )
}
