"""Synthetic replies of Perplexity's Search API."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, DAY, QUERY, TEXT, TITLE, URL, Case
from tests.support.server import Response

CASES = {
    "perplexity": Case(
        path="/search",
        headers=BEARER,
        sends={"query": QUERY, "max_results": 5},
        filters={
            "period": {"search_recency_filter": "week", "search_after_date_filter": None},
            "since": {"search_after_date_filter": "03/01/2024"},
            "until": {"search_before_date_filter": "04/01/2024"},
            "sites": {"search_domain_filter": ["example.com"]},
            "exclude_sites": {"search_domain_filter": ["-example.org"]},
            "region": {"country": "DE"},
            "language": {"search_language_filter": ["zh"]},
        },
        results={"id": "1", "results": [{"url": URL, "title": TITLE, "snippet": TEXT, "date": DAY}]},
        none={"id": "1", "results": []},
        refusals=[
            (Response({"error": {"message": "Invalid", "type": "invalid_api_key"}}, 401), Kind.AUTH),
            (Response({"error": {"message": "Spent", "type": "insufficient_quota"}}, 401), Kind.QUOTA),
            (Response({"error": {"message": "Too fast", "type": "request_rate_limit_exceeded"}}, 429), Kind.RATE),
        ],
    )
}
