"""Synthetic replies of DeepSeek."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, DAY, PAGE, QUERY, TEXT, TITLE, URL, Case, Reading
from tests.support.server import Response


def error(status):
    return Response({"error": {"message": "Refused"}}, status)


CASES = {
    "deepseek": Case(
        path="/v1/tools/search",
        headers=BEARER,
        sends={"query": QUERY, "count": 5, "localization": None},
        filters={
            "since": {"query": f"{QUERY} after:2024-02-29"},
            "until": {"query": f"{QUERY} after:2024-02-29 before:2024-04-01"},
            "sites": {"query": f"{QUERY} site:example.com"},
            "exclude_sites": {"query": f"{QUERY} -site:example.org"},
            "language": {"query": f"{QUERY} lang:zh"},
        },
        results={"results": [{"url": URL, "title": TITLE, "snippet": "", "summary": TEXT, "date": f"{DAY}T08:00:00Z"}]},
        none={"results": []},
        refusals=[
            (error(400), Kind.REQUEST),
            (error(401), Kind.AUTH),
            (error(402), Kind.QUOTA),
            (error(429), Kind.RATE),
        ],
        reading=Reading(
            "/v1/tools/fetch",
            {"url": URL},
            {"title": TITLE, "content": PAGE},
            [
                (error(403), Kind.BLOCKED, None),
                (error(404), Kind.UNREACHABLE, None),
                (error(500), Kind.UNREACHABLE, None),
            ],
        ),
    )
}
