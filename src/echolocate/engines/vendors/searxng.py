"""SearXNG: the user's own metasearch server."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.declaration import Access, Description, Engine, Filter, Found, Group, Limits, Query, Text
from echolocate.engines.kit.failures import message_in, shortened
from echolocate.engines.kit.filters import (
    base_language,
    covering_period,
    market,
    since_unapplied,
    unapplied,
    with_operators,
)
from echolocate.engines.kit.replies import body_of, dig, hits_in, text_of

if TYPE_CHECKING:
    from echolocate.engines.kit.context import EngineContext

_MAX_CHARS, _MAX_WORDS = 2000, 32
_ADVICE = {
    401: (Kind.SETUP, "the server asks for a login", "Set searxng.baseURL to an address that this machine may use."),
    403: (Kind.SETUP, "JSON replies are switched off", "Add json to search.formats in the server's settings.yml."),
    429: (Kind.RATE, "the server's limiter refused the request", "Add this machine to pass_ip in its limiter.toml."),
}


async def search(context: EngineContext, query: Query) -> Found:
    # Only some of the engines behind SearXNG heed `site:`, so sites are not among the filters that it applies.
    text, _ = with_operators(query._replace(text=_literal(query.text), exclude_sites=()), _MAX_CHARS, _MAX_WORDS)
    language = base_language(query)
    params = {
        "q": text,
        "format": "json",
        "time_range": covering_period(query),
        "language": f"{language}-{market(query)}" if language and market(query) else language,
        "categories": "news" if query.news else None,
    }
    reply = await context.get("" if context.options.base_url.endswith("/search") else "/search", params)
    if reply.status in _ADVICE:
        kind, message, fix = _ADVICE[reply.status]
        raise reply.failure(message, kind, fix=fix)
    body = body_of(reply)
    if not reply.ok or dig(body, "error"):
        raise reply.failure(shortened(message_in(body)))
    hits = hits_in(body["results"], text=["content"], published=["publishedDate"])
    if not hits and (silent := body.get("unresponsive_engines")):
        causes = ", ".join(f"{dig(engine, 0)} ({dig(engine, 1)})" for engine in silent)
        raise Failure(Kind.SERVER, shortened(f"no results, and these of its engines did not answer: {causes}"))
    answer = dig(body, "answers", 0)
    return Found(
        hits,
        summary=text_of(dig(answer, "answer") or answer),
        unapplied=since_unapplied(query) | unapplied(region=query.region and not language),
    )


def _literal(text: str) -> str:
    """Quotes the words that SearXNG would take for commands, such as `!important`, `:hover` and `<3`."""
    return re.sub(r"(?<!\S)(?:[!:]|<\d)\S*", r'"\g<0>"', text)


ENGINES = (
    Engine(
        id="searxng",
        vendor="SearXNG",
        group=Group.KEYED,
        rank=28,
        search=search,
        filters=frozenset({Filter.SINCE, Filter.REGION, Filter.LANGUAGE, Filter.NEWS}),
        scrapes=True,
        description=Description(
            label=Text("SearXNG", "SearXNG"),
            about=Text(
                "Your own metasearch server. Its settings must allow the json format.",
                "自建的元搜索服务，需在其设置中启用 json 格式。",
            ),
            cost=Text("Free, on your own server", "免费，需自行部署"),
            checked="SearXNG's source and a recorded search",
        ),
        limits=Limits(max_count=50, max_query=_MAX_CHARS),
        access=Access(
            needs="baseURL", url_env=("SEARXNG_URL",), key_url="https://docs.searxng.org/admin/installation.html"
        ),
    ),
)
