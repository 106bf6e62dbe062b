"""Serper, which relays Google's results."""

from __future__ import annotations

import re
from typing import Any

from echolocate.engines.kit import (
    GOOGLE_PERIODS,
    Access,
    Description,
    Engine,
    EngineContext,
    Filter,
    Found,
    Group,
    Kind,
    Limits,
    Note,
    Query,
    Reply,
    Text,
    body_of,
    covering_period,
    dig,
    google_language,
    hits_in,
    market,
    message_in,
    number_of,
    refusal,
    since_unapplied,
    text_of,
    unapplied,
    with_operators,
)

_MAX_CHARS, _MAX_WORDS = 2000, 32  # Google ignores the words after these
_OPERATORS_REFUSED = "pattern not allowed"
_SENT_PLAIN = Note(
    "Serper's free plan takes no quotes or operators, so the query was sent without them.",
    "Serper 的免费套餐不支持引号和运算符，已去掉后发送。",
)


async def search(context: EngineContext, query: Query) -> Found:
    text, missed = with_operators(query, _MAX_CHARS, _MAX_WORDS)
    warnings = []
    reply, body = await _ask(context, query, text)
    if _OPERATORS_REFUSED in message_in(body) and (plain := _plain(query.text)) not in (text, ""):
        reply, body = await _ask(context, query, plain)
        missed = unapplied(sites=query.sites, exclude_sites=query.exclude_sites)
        if plain != query.text:
            warnings.append(_SENT_PLAIN)
    if not reply.ok or dig(body, "message"):
        message = message_in(body)
        raise refusal(context, reply, message, Kind.QUOTA if "enough credits" in message else None)
    name = "news" if query.news else "organic"
    results = body.get(name, []) if "searchParameters" in body else body[name]
    return Found(
        hits_in(results, url="link", text=["snippet"], published=["date"]),
        summary=text_of(dig(body, "answerBox", "answer") or dig(body, "answerBox", "snippet")),
        unapplied=missed | since_unapplied(query),
        warnings=warnings,
        credits=number_of(body.get("credits")),
    )


async def _ask(context: EngineContext, query: Query, text: str) -> tuple[Reply, Any]:
    request = {  # no `num`: free accounts are refused more than the default ten
        "q": text,
        "tbs": GOOGLE_PERIODS.get(covering_period(query)),
        "gl": market(query).lower(),
        "hl": google_language(query),
    }
    reply = await context.post("/news" if query.news else "/search", request, {"X-API-KEY": context.key})
    return reply, body_of(reply)


def _plain(text: str) -> str:
    """`text` less its quotes and exclusions, and with each other operator's value as an ordinary word."""
    words = (word for word in re.sub(r'["“”]', " ", text).split() if word != "OR" and not re.match(r"-\w", word))
    return " ".join(re.sub(r"^(?:site|filetype|ext|(?:all)?in(?:url|title|text)):", "", word) for word in words)


ENGINES = (
    Engine(
        id="serper",
        vendor="Serper",
        group=Group.KEYED,
        rank=22,
        search=search,
        origin="https://google.serper.dev",
        filters=frozenset(Filter) - {Filter.UNTIL, Filter.HANDLES},
        description=Description(
            label=Text("Serper (Google)", "Serper（谷歌）"),
            about=Text(
                "Google's web and news results, ten at a time, with short snippets.",
                "谷歌的网页和新闻结果，每次十条，摘要较短。",
            ),
            cost=Text("1 credit a search", "每次搜索 1 积分"),
            checked="third parties' clients and an example reply",
        ),
        limits=Limits(max_count=10, max_query=_MAX_CHARS),
        access=Access(needs="apiKey", key_env=("SERPER_API_KEY",), key_url="https://serper.dev/api-keys"),
    ),
)
