"""SearXNG: the user's own metasearch server."""

from __future__ import annotations

import re
from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Fix,
    Found,
    Group,
    Hit,
    Kind,
    Limits,
    Note,
    Query,
    Text,
    base_language,
    body_of,
    covering_period,
    dig,
    hits_in,
    host_of,
    market,
    message_in,
    shortened,
    since_unapplied,
    text_of,
    unapplied,
    with_operators,
)

_MAX_CHARS, _MAX_WORDS = 2000, 32
_ADVICE = {
    401: (
        Kind.SETUP,
        "the server asks for a login",
        Fix.set("searxng.baseURL", "URL", Note("give an address that this machine may use", "改用本机有权访问的地址")),
    ),
    403: (
        Kind.SETUP,
        "JSON replies are switched off",
        Fix(
            Note(
                "add json to search.formats in the server's settings.yml",
                "在服务器的 settings.yml 中把 json 加入 search.formats",
            )
        ),
    ),
    429: (
        Kind.RATE,
        "the server's limiter refused the request",
        Fix(Note("add this machine to pass_ip in its limiter.toml", "在服务器的 limiter.toml 中把本机加入 pass_ip")),
    ),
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
        raise Failure(kind, f"HTTP {reply.status}: {message}", reply.retry_after, reply.status, fix)
    body = body_of(reply)
    if not reply.ok or dig(body, "error"):
        raise reply.failure(shortened(message_in(body)))
    hits = hits_in(body["results"], text=["content"], published=["publishedDate"]) + _side_hits(body)
    answer = dig(body, "answers", 0)
    summary = text_of(dig(answer, "answer") or answer)
    if not (hits or summary):
        summary = text_of(dig(body, "infoboxes", 0, "content"))
    if not (hits or summary) and (silent := body.get("unresponsive_engines")):
        causes = ", ".join(f"{dig(engine, 0)} ({dig(engine, 1)})" for engine in silent)
        raise Failure(Kind.SERVER, shortened(f"no results, and these of its engines did not answer: {causes}"))
    return Found(
        hits,
        summary=summary,
        unapplied=since_unapplied(query) | unapplied(region=query.region and not language),
    )


def _side_hits(body: Any) -> list[Hit]:
    """The sources of infoboxes and answers. Some of SearXNG's engines, such as Wikipedia, give nothing else."""
    hits = []
    for box in body.get("infoboxes") or []:
        url = dig(box, "id") if host_of(str(dig(box, "id"))) else dig(box, "urls", 0, "url")
        hits.append(Hit(text_of(url), text_of(dig(box, "infobox")), text_of(dig(box, "content"))))
    for answer in body.get("answers") or []:
        hits.append(Hit(text_of(dig(answer, "url")), text=text_of(dig(answer, "answer"))))
    return [hit for hit in hits if hit.url]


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
