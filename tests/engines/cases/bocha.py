"""Synthetic replies of Bocha."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, DAY, QUERY, TEXT, TITLE, TOMORROW, URL, Case
from tests.support.server import Response

HIT = {"url": URL, "name": TITLE, "snippet": "Bats…", "summary": TEXT, "dateLastCrawled": f"{DAY}T23:00:00Z"}
CASES = {
    "bocha": Case(
        path="/v1/web-search",
        headers=BEARER,
        sends={"query": QUERY, "count": 5, "summary": True},
        filters={
            "period": {"freshness": "oneWeek"},
            "since": {"freshness": f"2024-03-01..{TOMORROW}"},
            "until": {"freshness": "2024-03-01..2024-03-31"},
            "sites": {"include": "example.com"},
            "exclude_sites": {"exclude": "example.org"},
        },
        results={"code": 200, "msg": None, "data": {"webPages": {"value": [HIT]}}},
        none={"code": 200, "data": {"_type": "SearchResponse"}},
        refusals=[
            (Response({"code": "400", "message": "The API KEY is missing"}, 400), Kind.AUTH),
            (Response({"code": "403", "message": "You do not have enough money"}, 403), Kind.QUOTA),
            ({"code": 403, "msg": "You do not have enough money"}, Kind.QUOTA),
            (Response({"code": "429", "message": "You have reached the request limit"}, 429), Kind.RATE),
        ],
    )
}
