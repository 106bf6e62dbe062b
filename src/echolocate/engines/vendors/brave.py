"""Brave Search."""

from __future__ import annotations

import re
import time
from typing import Any

from echolocate.engines.kit import (
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Found,
    Group,
    Kind,
    Limits,
    Note,
    Query,
    Rate,
    Reply,
    Text,
    accepted,
    base_language,
    dig,
    hits_in,
    is_traditional,
    market,
    message_in,
    number_of,
    period_or_range,
    refusal,
    unapplied,
    with_operators,
)

_MAX_CHARS, _MAX_WORDS = 400, 50
_FASTEST = 50  # requests a second on today's plan; an old free key has 1
_TOO_LONG = Note(
    "Brave was sent only the first {n} words of the query.", "只向 Brave 发送了查询的前 {n} 个词。", n=_MAX_WORDS
)
_PERIODS = {"day": "pd", "week": "pw", "month": "pm", "year": "py"}
# A country or a language outside Brave's lists fails the request.
_COUNTRIES = (
    "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA"
)
_LANGUAGES = (
    "ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl pt-br pt-pt "
    "ro ru sk sl sr sv ta te th tr uk vi"
)
_RESPELLED = {"zh": "zh-hans", "ja": "jp", "pt": "pt-br", "no": "nb"}
_KINDS = {
    "SUBSCRIPTION_TOKEN_INVALID": Kind.AUTH,
    "OPTION_NOT_IN_PLAN": Kind.SETUP,
    "RATE_LIMITED": Kind.RATE,
    "QUOTA_LIMITED": Kind.QUOTA,
    "USAGE_LIMIT_EXCEEDED": Kind.QUOTA,
}


class StatedPace:
    """Spaces the requests of a key whose replies state a lower rate than the declared one."""

    def __init__(self) -> None:
        self._gap: dict[str, float] = {}
        self._next_turn: dict[str, float] = {}

    def learn(self, key: str, reply: Reply) -> None:
        per_second = re.match(r"[1-9]\d{0,4}\b", reply.headers.get("x-ratelimit-limit", ""))  # the month's follows
        if per_second and int(per_second[0]) < _FASTEST:
            self._gap[key] = 1.05 / int(per_second[0])  # with a margin for uneven travel times
            self._next_turn.setdefault(key, time.monotonic() + self._gap[key])
        elif per_second:
            self._gap.pop(key, None)

    async def wait(self, key: str, at_most: float) -> None:
        import asyncio

        if key not in self._gap:
            return
        now = time.monotonic()
        seconds = max(0.0, self._next_turn[key] - now)
        if seconds > at_most:
            raise Failure(Kind.RATE, "this key's rate limit leaves no turn in time", seconds)
        self._next_turn[key] = now + seconds + self._gap[key]
        await asyncio.sleep(seconds)


async def search(context: EngineContext, query: Query) -> Found:
    words = query.text.split()
    text, missed = with_operators(query._replace(text=" ".join(words[:_MAX_WORDS])), _MAX_CHARS, _MAX_WORDS)
    country = market(query) if market(query) in _COUNTRIES.split() else ""
    language = _language(query)
    params = {
        "q": text,
        "count": query.count,
        "freshness": period_or_range(query, _PERIODS, "{first}to{last}"),
        "country": country,
        "search_lang": language,
        **({} if query.news else {"result_filter": "web", "text_decorations": "false"}),
    }
    path = "/res/v1/news/search" if query.news else "/res/v1/web/search"
    pace = context.resources.get(StatedPace)
    await pace.wait(context.key, at_most=context.timeout * 0.8)
    reply = await context.get(path, params, {"X-Subscription-Token": context.key})
    pace.learn(context.key, reply)
    body = accepted(context, reply, _failure)
    return Found(
        hits_in(_results(body, query.news), text=["description", "extra_snippets"], published=["page_age", "age"]),
        unapplied=missed | unapplied(region=query.region and not country, language=query.language and not language),
        warnings=[_TOO_LONG] if words[_MAX_WORDS:] else (),
    )


def _language(query: Query) -> str:
    if is_traditional(query):
        return "zh-hant"
    listed = [code for code in (query.language.lower(), base_language(query)) if code in _LANGUAGES.split()]
    return listed[0] if listed else _RESPELLED.get(base_language(query), "")


def _results(body: Any, news: bool) -> Any:
    if news:
        return body["results"]
    # With no hits there is no `web`, so the envelope has to vouch for the reply.
    return [] if body.get("web") is None and body["type"] == "search" else body["web"]["results"]


def _failure(context: EngineContext, reply: Reply, body: Any) -> Failure:
    error = dig(body, "error")
    kind = _KINDS.get(str(dig(error, "code")))
    allowed, used = (number_of(dig(error, "meta", name)) for name in ("quota_limit", "quota_current"))
    if allowed and used and used >= allowed:  # a spent month may come as RATE_LIMITED too; 0 is no limit
        kind = Kind.QUOTA
    resets = re.findall(r"\d{1,9}", reply.headers.get("x-ratelimit-reset", ""))  # of the second, then of the month
    reset = {Kind.RATE: resets[:1], Kind.QUOTA: resets[1:]}.get(kind) if kind else None
    return refusal(context, reply, dig(error, "detail") or message_in(body), kind, int(reset[0]) if reset else None)


ENGINES = (
    Engine(
        id="brave",
        vendor="Brave",
        group=Group.KEYED,
        rank=20,
        search=search,
        origin="https://api.search.brave.com",
        filters=frozenset(Filter) - {Filter.HANDLES},
        html_text=True,
        description=Description(
            label=Text("Brave Search", "Brave 搜索"),
            about=Text(
                "A large independent index of the web and the news, with short snippets.",
                "大型独立索引，涵盖网页和新闻，摘要较短。",
            ),
            cost=Text("Paid per search, with some free credit", "按次计费，有少量免费额度"),
            checked="Brave's API reference, its MCP server and a recorded search",
        ),
        limits=Limits(max_query=_MAX_CHARS, rate=Rate(_FASTEST)),
        access=Access(
            needs="apiKey",
            key_env=("BRAVE_SEARCH_API_KEY", "BRAVE_API_KEY"),
            key_url="https://api-dashboard.search.brave.com",
        ),
    ),
)
