"""Synthetic replies of FxTwitter."""

from echolocate.core.failure import Kind
from tests.engines.contract import POST_URL, QUERY, TEXT, Case, Reading
from tests.support.server import Response

ID = POST_URL.rpartition("/")[2]
POST = {"type": "status", "id": ID, "url": POST_URL, "text": TEXT, "author": {"name": "Bats", "screen_name": "bats"}}
CASES = {
    "fxtwitter": Case(
        path="/2/search",
        headers={},
        sends={"q": QUERY, "feed": "top", "count": "5"},
        filters={
            "since": {"q": f"{QUERY} since:2024-03-01"},
            "until": {"q": f"{QUERY} since:2024-03-01 until:2024-04-01"},
            "handles": {"q": f"{QUERY} from:bats"},
        },
        results={"code": 200, "results": [POST]},
        url=POST_URL,
        none={"code": 200, "results": []},
        refusals=[(Response({"code": 429}, 429), Kind.RATE), (Response({"code": 404}, 404), Kind.SERVER)],
        reading=Reading(
            f"/2/thread/{ID}",
            {},
            {"code": 200, "status": POST, "thread": [POST]},
            [(Response({"code": 404}, 404), Kind.MISSING, 404), (Response({"code": 401}, 401), Kind.LOGIN, 401)],
            url=POST_URL,
        ),
    )
}
