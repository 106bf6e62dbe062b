"""Synthetic replies of Keenable."""

from dataclasses import replace

from echolocate.core.failure import Kind
from tests.engines.contract import KEY, PAGE, QUERY, SIGN_UP, TEXT, TITLE, URL, Case, Reading
from tests.support.server import Response


def error(status, code=None, **more):
    return Response({"error": "Refused", "message": SIGN_UP, "code": code, **more}, status)


KEYED = Case(
    path="/v1/search",
    headers={"x-api-key": KEY},
    sends={"query": QUERY, "max_results": 5},
    filters={
        "since": {"published_after": "2024-03-01"},
        "until": {"published_before": "2024-03-31"},
        "sites": {"site": "example.com"},
    },
    results={"results": [{"url": URL, "title": TITLE, "description": "", "snippet": TEXT, "published_at": 1710504000}]},
    none={"results": []},
    refusals=[
        (error(401), Kind.AUTH),
        (error(403, "credentials_forbidden"), Kind.AUTH),
        (error(402), Kind.QUOTA),
        (error(429), Kind.RATE),
    ],
    reading=Reading(
        "/v1/fetch",
        {"url": URL, "live": "true"},
        {"url": URL, "title": TITLE, "content": PAGE},
        [
            (error(403, "target_blocked"), Kind.BLOCKED, None),
            (error(404), Kind.MISSING, None),
            (error(422, "target_paywalled"), Kind.LOGIN, None),
            (error(504, "target_timeout"), Kind.UNREACHABLE, None),
        ],
    ),
)
FREE = replace(
    KEYED,
    path="/v1/search/public",
    headers={"x-keenable-title": "echolocate", "x-api-key": None},
    refusals=[
        (error(429, "public_rate_limit_hourly", retry_after_seconds=90), Kind.QUOTA, 90),
        (error(429, "public_rate_limit_per_second", retry_after_seconds=1), Kind.RATE, 1),
        (error(403), Kind.DENIED),
        (error(529, "search_overloaded"), Kind.SERVER),
    ],
    reading=replace(KEYED.reading, path="/v1/fetch/public"),
)
CASES = {"keenable": KEYED, "keenable-free": FREE}
