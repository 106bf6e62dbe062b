"""Synthetic replies of Exa."""

import json

from echolocate.core.failure import Kind
from tests.engines.contract import (
    DAY,
    KEY,
    PAGE,
    QUERY,
    SIGN_UP,
    TEXT,
    TITLE,
    URL,
    Case,
    Reading,
    tool_result,
)
from tests.support.server import Response

LIMIT = f"You've hit Exa's free MCP rate limit. {SIGN_UP}"
FIELDS = {
    "since": {"startPublishedDate": "2024-03-01"},
    "until": {"endPublishedDate": "2024-04-01"},
    "sites": {"includeDomains": ["example.com"]},
    "exclude_sites": {"excludeDomains": ["example.org"]},
    "region": {"userLocation": "DE"},
    "news": {"category": "news"},
}
FOUND = {"results": [{"url": URL, "title": TITLE, "highlights": [TEXT], "publishedDate": f"{DAY}T00:00:00.000Z"}]}


def crawl_error(tag, status=None):
    return {"results": [], "statuses": [{"status": "error", "error": {"tag": tag, "httpStatusCode": status}}]}


def free_results(request):
    if request.params.get("tools") == "web_search_advanced_exa":
        return tool_result(json.dumps(FOUND))
    return tool_result(f"Title: {TITLE}\nURL: {URL}\nPublished: {DAY}\nAuthor: N/A\nHighlights:\n{TEXT}")


def advanced(fields):
    return {"params.name": "web_search_advanced_exa"} | {f"params.arguments.{k}": v for k, v in fields.items()}


KEYED = Case(
    path="/search",
    headers={"x-api-key": KEY},
    sends={"query": QUERY, "numResults": 5, "contents.highlights": True},
    filters=FIELDS,
    results={**FOUND, "costDollars": {"total": 0.005}},
    extras={"cost": 0.005},
    none={"results": []},
    refusals=[
        (Response({"error": "Invalid API key", "tag": "INVALID_API_KEY"}, 401), Kind.AUTH),
        (Response({"error": "x-api-key header is invalid"}, 400), Kind.AUTH),
        (
            Response({"error": "Spent", "tag": "NO_MORE_CREDITS"}, 402, {"X-RateLimit-Reset": 9 * 10**9}),
            Kind.QUOTA,
            None,
        ),
        (Response({"error": "Too fast"}, 429), Kind.RATE),
        (Response({"error": "Refused", "tag": "PROHIBITED_CONTENT"}, 403), Kind.REQUEST),
        (Response({"error": "Off", "tag": "FEATURE_DISABLED"}, 403), Kind.SETUP),
    ],
    reading=Reading(
        "/contents",
        {"urls": [URL], "text": True},
        {"results": [{"url": URL, "title": TITLE, "text": PAGE}], "statuses": [{"status": "success"}]},
        [
            (crawl_error("CRAWL_NOT_FOUND", 404), Kind.MISSING, 404),
            (crawl_error("CRAWL_TIMEOUT"), Kind.UNREACHABLE, None),
            (Response({"error": "Refused", "tag": "CONTENT_FILTER_ERROR"}, 403), Kind.BLOCKED, None),
            (Response({"error": "Could not process the URL"}, 422), Kind.UNREACHABLE, None),
        ],
    ),
)
FREE = Case(
    path="/mcp",
    headers={"accept": "application/json, text/event-stream"},
    sends={"params.name": "web_search_exa", "params.arguments": {"query": QUERY, "objective": QUERY, "numResults": 5}},
    filters={name: advanced(fields) for name, fields in FIELDS.items()}
    | {
        "exclude_sites": {"params.name": "web_search_exa"},
        "news": {"params.arguments.query": f"category:news {QUERY}"},
    },
    results=free_results,
    none=tool_result("No search results found. Please try a different query."),
    refusals=[
        (
            Response({"id": None, "error": {"code": -32000, "message": LIMIT}}, 429, {"Retry-After": 44016}),
            Kind.QUOTA,
            44016,
        ),
        (tool_result(LIMIT), Kind.RATE),
        (tool_result(LIMIT, isError=True), Kind.RATE),
        (tool_result(SIGN_UP, _meta={"ai.exa/rateLimited": True}), Kind.RATE),
        (tool_result("web_search_exa error (503): down", isError=True), Kind.SERVER),
        (tool_result("MCP error -32602: bad arguments", isError=True), Kind.REQUEST),
        (tool_result("A notice that nobody has seen yet."), Kind.UNREADABLE),
        (Response({"id": None, "error": {"code": -32000, "message": SIGN_UP}}, 401), Kind.DENIED),
    ],
    reading=Reading(
        "/mcp",
        {"params.name": "web_fetch_exa", "params.arguments": {"urls": [URL], "maxCharacters": 500_000}},
        tool_result(f"# {TITLE}\nURL: {URL}\nPublished: {DAY}\n\n{PAGE}"),
        [
            (tool_result(f"Error fetching URL(s): {URL}: CRAWL_NOT_FOUND", isError=True), Kind.MISSING, None),
            (tool_result("No content found for the provided URL(s)."), Kind.UNUSABLE, None),
        ],
    ),
)
CASES = {"exa": KEYED, "exa-free": FREE}
