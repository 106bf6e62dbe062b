"""Synthetic replies of Zhipu."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, DAY, QUERY, TEXT, TITLE, URL, Case
from tests.support.server import Response


def error(status, code):
    return Response({"error": {"code": code, "message": "Refused"}}, status)


CASES = {
    "zhipu": Case(
        path="/api/paas/v4/web_search",
        headers=BEARER,
        sends={"search_query": QUERY, "search_engine": "search_std", "search_intent": False, "count": 5},
        filters={
            "period": {"search_recency_filter": "oneWeek"},
            "since": {"search_recency_filter": None},  # no period reaches that far back
            "sites": {"search_domain_filter": "example.com"},
        },
        results={"search_result": [{"link": ""}, {"link": URL, "title": TITLE, "content": TEXT, "publish_date": DAY}]},
        none=error(400, "1703"),
        refusals=[
            (error(401, "1000"), Kind.AUTH),
            (error(429, "1113"), Kind.QUOTA),
            (error(429, "1302"), Kind.RATE),
            (error(200, 1701), Kind.RATE),
            (error(400, "1702"), Kind.SERVER),
            (error(400, "1301"), Kind.REQUEST),
        ],
    )
}
