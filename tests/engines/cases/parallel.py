"""Synthetic replies of Parallel."""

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

GOAL = f"Find pages that answer or explain this: {QUERY}"
FOUND = {"results": [{"url": URL, "title": TITLE, "publish_date": DAY, "excerpts": [TEXT]}]}
READ = {"results": [{"url": URL, "title": TITLE, "full_content": PAGE}], "errors": []}
TROUBLES = [
    ({"results": [], "errors": [{"url": URL, "error_type": "http_error", "http_status_code": 403}]}, Kind.BLOCKED, 403),
    ({"results": [], "errors": []}, Kind.UNREACHABLE, None),
    ({"results": [{"url": URL, "excerpts": [TEXT], "full_content": None}]}, Kind.UNUSABLE, None),
]
LIMIT = f"You've hit the free-tier rate limit for Parallel Search MCP. {SIGN_UP}"
KEYED = Case(
    path="/v1/search",
    headers={"x-api-key": KEY},
    sends={
        "objective": GOAL,
        "search_queries": ["bats echolocate"],
        "mode": "fast",
        "advanced_settings": {"max_results": 5},
    },
    filters={
        "since": {"advanced_settings.source_policy.after_date": "2024-03-01"},
        "sites": {"advanced_settings.source_policy.include_domains": ["example.com"]},
        "exclude_sites": {"advanced_settings.source_policy.exclude_domains": ["example.org"]},
        "region": {"advanced_settings.location": "de"},
    },
    results=FOUND,
    none={"results": []},
    refusals=[
        (Response({"code": 16, "message": "Invalid API key (C.1)"}, 401), Kind.AUTH),
        (Response({"type": "error", "error": {"message": "No credit"}}, 402), Kind.QUOTA),
        (Response({"type": "error", "error": {"message": "Too fast"}}, 429), Kind.RATE),
    ],
    reading=Reading("/v1/extract", {"urls": [URL], "advanced_settings.full_content": True}, READ, TROUBLES),
)
FREE = Case(
    path="/mcp",
    headers={"accept": "application/json, text/event-stream"},
    sends={
        "params.name": "web_search",
        "params.arguments.objective": GOAL,
        "params.arguments.search_queries": ["bats echolocate"],
    },
    filters={},
    results={"jsonrpc": "2.0", "id": 1, "result": {"structuredContent": FOUND}},
    none=tool_result('{"results": []}'),
    refusals=[
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": LIMIT}}, Kind.RATE),
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "Crashed"}}, Kind.SERVER),
        (Response({"code": 16, "message": SIGN_UP}, 401), Kind.DENIED),
    ],
    reading=Reading(
        "/mcp",
        {"params.name": "web_fetch", "params.arguments.urls": [URL], "params.arguments.full_content": True},
        tool_result(json.dumps(READ)),
        [(tool_result(json.dumps(body)), kind, status) for body, kind, status in TROUBLES],
    ),
)
CASES = {"parallel": KEYED, "parallel-free": FREE}
