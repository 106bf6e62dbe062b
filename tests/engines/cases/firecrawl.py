"""Synthetic replies of Firecrawl."""

from dataclasses import replace

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, PAGE, QUERY, SIGN_UP, TEXT, TITLE, TOMORROW, URL, Case, Reading
from tests.support.server import Response


def error(status, message, **more):
    return Response({"success": False, "error": message, **more}, status)


def scraped(markdown, status):
    return {
        "success": True,
        "data": {"markdown": markdown, "metadata": {"title": [TITLE, "Logo"], "statusCode": status}},
    }


CAP = f"You've hit Firecrawl's keyless free tier rate limit. {SIGN_UP}"
KEYED = Case(
    path="/v2/search",
    headers=BEARER,
    sends={"query": QUERY, "limit": 5, "sources": [{"type": "web"}], "scrapeOptions": None},
    filters={
        "period": {"tbs": "qdr:w"},
        "since": {"tbs": f"cdr:1,cd_min:03/01/2024,cd_max:{TOMORROW:%m/%d/%Y}"},
        "until": {"tbs": "cdr:1,cd_min:03/01/2024,cd_max:03/31/2024"},
        "sites": {"includeDomains": ["example.com"]},
        "exclude_sites": {"excludeDomains": ["example.org"]},
        "region": {"country": "DE"},
        "news": {"sources": [{"type": "news"}]},
    },
    results={"success": True, "data": {"web": [{"url": URL, "title": TITLE, "description": TEXT}]}, "creditsUsed": 2},
    dated=False,
    extras={"credits": 2},
    none={"success": True, "data": {}},
    refusals=[
        (error(401, "Unauthorized: Invalid token"), Kind.AUTH),
        (error(402, "Insufficient credits"), Kind.QUOTA),
        (error(429, "Rate limit exceeded. Please retry after 31s, resets at noon"), Kind.RATE, 31),
    ],
    reading=Reading(
        "/v2/scrape",
        {
            "url": URL,
            "formats": ["markdown"],
            "onlyMainContent": True,
            "storeInCache": False,
            "parsers": [{"type": "pdf", "maxPages": 20}],
        },
        scraped(PAGE, 200),
        [
            (scraped(PAGE, 404), Kind.MISSING, 404),
            (error(200, "No such host", code="SCRAPE_DNS_RESOLUTION_ERROR"), Kind.UNREACHABLE, None),
            (error(403, "Not supported", code="UNSUPPORTED_SITE"), Kind.BLOCKED, None),
            (error(408, "Timed out", code="SCRAPE_TIMEOUT"), Kind.UNREACHABLE, None),
            (error(500, "Bad certificate", code="SCRAPE_SSL_ERROR"), Kind.UNREACHABLE, None),
        ],
    ),
)
FREE = replace(
    KEYED,
    headers={},
    extras={},
    refusals=[
        (error(429, CAP, retry_after_seconds=72616), Kind.QUOTA, 72616),
        (error(200, CAP), Kind.QUOTA),
        (error(429, "Too many at once"), Kind.RATE),
        (error(403, f"Unfortunately, your IP address looks suspicious. {SIGN_UP}"), Kind.DENIED),
        (error(401, "Unauthorized"), Kind.DENIED),
    ],
)
CASES = {"firecrawl": KEYED, "firecrawl-free": FREE}
