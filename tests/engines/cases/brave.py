"""Synthetic replies of Brave."""

from echolocate.core.failure import Kind
from tests.engines.contract import DAY, KEY, QUERY, TEXT, TITLE, TOMORROW, URL, Case
from tests.support.server import Response

HIT = {"url": URL, "title": TITLE, "description": TEXT.replace("Bats", "<strong>Bats</strong>"), "page_age": DAY}


def error(status, code, **meta):
    body = {"type": "ErrorResponse", "error": {"code": code, "detail": "Refused", "meta": meta}}
    return Response(body, status, {"X-RateLimit-Reset": "1, 183945"})


def results(request):
    return (
        {"type": "news", "results": [HIT]} if "news" in request.path else {"type": "search", "web": {"results": [HIT]}}
    )


CASES = {
    "brave": Case(
        path="/res/v1/web/search",
        headers={"x-subscription-token": KEY},
        sends={"q": QUERY, "count": "5", "text_decorations": "false", "search_lang": None},
        filters={
            "period": {"freshness": "pw"},
            "since": {"freshness": f"2024-03-01to{TOMORROW}"},
            "until": {"freshness": "2024-03-01to2024-03-31"},
            "sites": {"q": f"{QUERY} site:example.com"},
            "exclude_sites": {"q": f"{QUERY} -site:example.org"},
            "region": {"country": "DE"},
            "language": {"search_lang": "zh-hant", "country": "TW"},
            "news": {"path": "/res/v1/news/search", "result_filter": None},
        },
        results=results,
        none={"type": "search", "query": {"original": QUERY}},
        refusals=[
            (error(422, "SUBSCRIPTION_TOKEN_INVALID"), Kind.AUTH),
            (error(422, "VALIDATION"), Kind.REQUEST),
            (error(400, "OPTION_NOT_IN_PLAN"), Kind.SETUP),
            (error(429, "RATE_LIMITED", quota_limit=0, quota_current=9), Kind.RATE, 1),
            (error(429, "RATE_LIMITED", quota_limit=2000, quota_current=2000), Kind.QUOTA, 183945),
            (error(429, "QUOTA_LIMITED"), Kind.QUOTA, 183945),
        ],
    )
}
