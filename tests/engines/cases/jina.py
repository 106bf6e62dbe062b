"""Synthetic replies of Jina."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, PAGE, QUERY, TEXT, TITLE, URL, Case, Reading
from tests.support.server import Response


def error(code, name, message="Refused", http=None, **more):
    return Response({"data": None, "code": code, "name": name, "message": message, **more}, http or code)


CASES = {
    "jina": Case(
        path="/",
        headers={**BEARER, "accept": "application/json"},
        sends={"q": QUERY, "num": "5"},
        filters={
            "sites": {"site": "example.com"},
            "region": {"gl": "de"},
            "language": {"hl": "zh-tw"},
            "news": {"type": "news"},
        },
        results={"code": 200, "data": [{"url": URL, "title": TITLE, "description": TEXT, "date": "Mar 15, 2024"}]},
        none=error(422, "AssertionFailureError", f"No search results available for query {QUERY}"),
        refusals=[
            (error(401, "AuthenticationRequiredError"), Kind.AUTH),
            (error(402, "InsufficientBalanceError"), Kind.QUOTA),
            (error(402, "InsufficientBalanceError", http=200), Kind.QUOTA),
            (error(429, "RateLimitTriggeredError", retryAfter=12), Kind.RATE, 12),
            (error(422, "AssertionFailureError"), Kind.REQUEST),
        ],
        reading=Reading(
            f"/{URL}",
            {},
            {"code": 200, "data": {"url": URL, "title": TITLE, "content": PAGE}},
            [
                ({"data": {"content": PAGE, "warning": "Target URL returned error 404: Not Found"}}, Kind.MISSING, 404),
                (error(451, "SecurityCompromiseError"), Kind.BLOCKED, None),
                (error(403, "AbuseAlleviationError"), Kind.BLOCKED, None),
                (error(422, "AssertionFailureError"), Kind.UNREACHABLE, None),
            ],
        ),
    )
}
