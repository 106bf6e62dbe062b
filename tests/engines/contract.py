"""What a file in `cases/` says about each engine of its module. Every reply in those files is synthetic."""

import json
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib import import_module

from echolocate.core.resources import Resources
from echolocate.engines import discover
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.options import Options
from tests.support.client import configure
from tests.support.server import Response

KEY = "test-key-0123456789abcdef"
BEARER = {"authorization": f"Bearer {KEY}"}
QUERY = "how bats echolocate"
URL = "https://example.com/bats"
POST_URL = "https://x.com/bats/status/1768608079672246272"  # its id falls on DAY
TITLE = "How bats echolocate"
TEXT = "Bats echolocate by calling and listening for the echo."
DAY = "2024-03-15"
TOMORROW = date.today() + timedelta(days=1)
PAGE = "# How bats echolocate\n\n" + "\n\n".join(f"{TEXT} This is part {n} of the story." for n in range(12))
SIGN_UP = "Sign up at vendor.example and paste your key."

# The client's options for each filter. A case names the ones that its vendor takes.
FILTERS = {
    "period": {"since": "week"},
    "since": {"since": "2024-03-01"},
    "until": {"since": "2024-03-01", "until": "2024-03-31"},
    "sites": {"sites": ["example.com"]},
    "exclude_sites": {"exclude_sites": ["example.org"]},
    "region": {"region": "DE"},
    "language": {"language": "zh-TW"},
    "news": {"news": True},
    "handles": {"handles": ["bats"]},
}


@dataclass(frozen=True)
class Reading:
    path: str
    sends: dict
    page: object
    troubles: list
    """(reply, kind, the page's own status)"""
    url: str = URL


@dataclass(frozen=True)
class Case:
    path: str
    headers: dict
    sends: dict
    """Fields by dotted path, for QUERY and five results. `path` is the request's own; None means absent."""
    filters: dict
    results: object
    """One hit: `url`, TITLE, TEXT and, if `dated`, DAY."""
    none: object
    refusals: list
    """(reply, kind), or (reply, kind, wait)"""
    reading: Reading | None = None
    url: str = URL
    dated: bool = True
    extras: dict = field(default_factory=dict)
    """The summary, cost and credits in `results`."""


def case_of(engine):
    module = (engine.search or engine.x).__module__.rpartition(".")[2]
    return import_module(f"tests.engines.cases.{module}").CASES[engine.id]


def tool_result(text, **more):
    """An MCP tool's result, as an event stream."""
    message = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}], **more}}
    stream = f"event: message\ndata: {json.dumps(message, ensure_ascii=False)}\n\n"
    return Response(stream.encode(), headers={"content-type": "text/event-stream"})


def model_reply(text, *annotations, call="web_search_call"):
    """A reply of the Responses API."""
    part = {"type": "output_text", "text": text, "annotations": [{"type": "url_citation", **a} for a in annotations]}
    return {"status": "completed", "output": [{"type": call}, {"type": "message", "content": [part]}]}


def point_at(server, engine_id, answer):
    """Set the engine up as a user would, with `server` giving `answer` to whatever it asks."""
    server.on("/", answer)
    key = {f"{engine_id}.apiKey": KEY} if discover()[engine_id].takes_key else {}
    configure({f"{engine_id}.baseURL": server.url, **key})


async def call_directly(server, engine_id, answer, asked, ability="search", **options):
    """The engine's own function, for what the client does not show: waits, unapplied filters, raw hits."""
    engine, resources = discover()[engine_id], Resources()
    server.on("/", answer)
    given = Options(base_url=server.url, model=engine.model or "")._replace(**options)
    try:
        context = EngineContext(engine.origin, given, resources, key=KEY if engine.takes_key else "", proxy="off")
        return await getattr(engine, ability)(context, asked)
    finally:
        await resources.aclose()


def sent(request, *names):
    """The request's fields of those dotted names."""
    fields = {"path": request.path, **request.params, **(request.json if request.body else {})}
    return {name: _follow(fields, name.split(".")) for name in names}


def _follow(value, steps):
    for step in steps:
        value = value[int(step)] if isinstance(value, list) else (value or {}).get(step)
    return value
