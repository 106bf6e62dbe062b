"""Synthetic replies of xAI."""

from echolocate.core.failure import Kind
from tests.engines.contract import BEARER, POST_URL, TEXT, Case, model_reply
from tests.support.server import Response

CASES = {
    "xai": Case(
        path="/v1/responses",
        headers=BEARER,
        sends={"model": "grok-4.6", "tools": [{"type": "x_search"}], "store": False},
        filters={
            "since": {"tools.0.from_date": "2024-03-01"},
            "until": {"tools.0.to_date": "2024-04-01"},
            "handles": {"tools.0.allowed_x_handles": ["bats"]},
        },
        results=model_reply(f"By echo.\n{POST_URL} | {TEXT}", {"url": POST_URL}, call="x_search_call"),
        url=POST_URL,
        extras={"summary": "By echo."},
        none=model_reply("NO POSTS", call="x_search_call"),
        refusals=[
            (Response({"error": "Incorrect API key provided"}, 400), Kind.AUTH),
            (Response({"error": "Your team has used all available credits"}, 429), Kind.QUOTA),
            (Response({"error": "Too many requests"}, 429), Kind.RATE),
        ],
    )
}
