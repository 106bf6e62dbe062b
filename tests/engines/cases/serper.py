"""Synthetic replies of Serper."""

from echolocate.core.failure import Kind
from tests.engines.contract import KEY, QUERY, TEXT, TITLE, URL, Case
from tests.support.server import Response

HITS = [{"link": URL, "title": TITLE, "snippet": TEXT, "date": "Mar 15, 2024"}]
CASES = {
    "serper": Case(
        path="/search",
        headers={"x-api-key": KEY},
        sends={"q": QUERY, "num": None},
        filters={
            "period": {"tbs": "qdr:w"},
            "since": {"tbs": None},  # no period reaches that far back
            "sites": {"q": f"{QUERY} site:example.com"},
            "exclude_sites": {"q": f"{QUERY} -site:example.org"},
            "region": {"gl": "de"},
            "language": {"hl": "zh-tw", "gl": "tw"},
            "news": {"path": "/news"},
        },
        results={"organic": HITS, "news": HITS, "answerBox": {"answer": "By echo."}, "credits": 1},
        extras={"summary": "By echo.", "credits": 1},
        none={"organic": []},
        refusals=[
            (Response({"message": "Unauthorized.", "statusCode": 403}, 403), Kind.AUTH),
            (Response({"message": "Not enough credits", "statusCode": 400}, 400), Kind.QUOTA),
            (Response({"message": "Too fast", "statusCode": 429}, 429), Kind.RATE),
        ],
    )
}
