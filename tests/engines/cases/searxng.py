"""Synthetic replies of SearXNG."""

from echolocate.core.failure import Kind
from tests.engines.contract import DAY, QUERY, TEXT, TITLE, URL, Case
from tests.support.server import Response

CASES = {
    "searxng": Case(
        path="/search",
        headers={},
        sends={"q": QUERY, "format": "json"},
        filters={
            "period": {"time_range": "week"},
            "since": {"time_range": None},  # no period reaches that far back
            "region": {"language": None},  # a region goes only with a language
            "language": {"language": "zh-TW"},
            "news": {"categories": "news"},
        },
        results={
            "results": [{"url": URL, "title": TITLE, "content": TEXT, "publishedDate": f"{DAY}T08:00:00"}],
            "answers": [{"answer": "By echo."}],
            "unresponsive_engines": [["brave", "CAPTCHA"]],
        },
        extras={"summary": "By echo."},
        none={"results": [], "answers": [], "unresponsive_engines": []},
        refusals=[
            (Response("<h1>Unauthorized</h1>", 401), Kind.SETUP),
            (Response("<h1>Forbidden</h1>", 403), Kind.SETUP),
            (Response(b"Too Many Requests", 429), Kind.RATE),
            ({"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]}, Kind.SERVER),
        ],
    )
}
