"""What dsh's browser draws for a tool call. One null in any of it would fail the whole call."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from echolocate.core.errors import CallFailed, EcholocateError, SettingsError
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.core.results import Crawled, Item, ReadResult, Result, SearchResult
from echolocate.excerpt.omissions import describe
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.readable import readable
from echolocate.frontends.tools.run import QueriesFailed, ToolReply
from echolocate.frontends.tools.text import Outcome
from echolocate.settings.current import Settings
from echolocate.text.clean import cut

Card = dict[str, Any]

_SNIPPET_CHARS = 500
_EXCERPT_CHARS = 600
_ANSWER_CHARS = 4000
_MOST_OMISSIONS = 8
_BAD_CALL = Note("The call was not made", "调用未执行")
_BAD_SETTINGS = Note("The settings cannot be used", "设置无法使用")
_SEE_PAGE = Fix(Note("see the notice at the top of Plugins › echolocate", "请查看“插件 › echolocate”页面顶部的提示"))


def of_reply(settings: Settings, reply: ToolReply) -> Card:
    if isinstance(first := reply.results[0], ReadResult):
        return page(first)
    return _search(settings, reply.outcomes, reply.truncated)


def of_error(settings: Settings, error: EcholocateError) -> Card:
    if isinstance(error, QueriesFailed):
        return _search(settings, error.outcomes, truncated=False)
    if isinstance(error, CallFailed):
        return {"failure": explain.failed_call(settings, error)}
    cause, fixes = _BAD_CALL, []
    if isinstance(error, SettingsError):
        cause, fixes = _BAD_SETTINGS, [explain.fix(settings, fix) for fix in error.fixes or [_SEE_PAGE]]
    return {"failure": {"cause": explain.said(cause), "details": explain.notes([words_of(error)]), "fixes": fixes}}


def words_of(error: EcholocateError) -> str:
    """Without the command that its text may end in."""
    return error.args[0] if error.args and isinstance(error.args[0], str) else str(error)


def sources(items: Iterable[Item], snippet_chars: int = _SNIPPET_CHARS) -> list[dict[str, str]]:
    """In the shape of dsh's own, each address once."""
    found: dict[str, dict[str, str]] = {}
    for item in items:
        fields = {"title": item.title, "snippet": cut(item.snippet, snippet_chars), "publishedAt": item.published_at}
        found.setdefault(item.url, {"url": item.url, **{name: value for name, value in fields.items() if value}})
    return list(found.values())


def page(result: ReadResult, excerpt_chars: int = _EXCERPT_CHARS) -> Card:
    omitted = [
        {
            "text": explain.said(Note("Left out: {what}", "未包含：{what}", what=describe(omission))),
            **({"url": omission.url} if omission.url else {}),
        }
        for omission in result.omitted[:_MOST_OMISSIONS]
    ]
    return {
        "url": result.final_url,
        "title": result.title,
        "engine": result.engine or "",
        "totalChars": result.total_chars,
        "offset": result.offset,
        **({} if result.next_offset is None else {"nextOffset": result.next_offset}),
        "focused": result.focused,
        "nearest": result.nearest,
        "excerpt": cut(readable(result.content), excerpt_chars),
        "omitted": omitted,
        **(_site(result, result.site) if result.site else {}),
        "notes": notes(result),
    }


def _site(result: ReadResult, site: Crawled) -> Card:
    """How much of the site was read, and the pages that the passages come from."""
    pages = [{"url": link.url, "title": link.text} for link in result.links]
    return {"site": {"read": site.pages_read, "known": site.pages_known, "sources": pages}}


def notes(result: Result) -> list[explain.Said]:
    texts = [*result.uncertainty, *result.warnings]
    if result.cache_age is not None:
        texts.append(Note("From the cache, {age} s old.", "来自 {age} 秒前的缓存。", age=round(result.cache_age)))
    return explain.notes(texts)


def _search(settings: Settings, outcomes: Sequence[Outcome], truncated: bool) -> Card:
    results = [outcome for _, outcome in outcomes if isinstance(outcome, SearchResult)]
    answer = "\n\n".join(readable(result.summary) for result in results if result.summary)
    return {
        "sources": sources(item for result in results for item in result.items),
        "truncated": truncated,
        "queries": [{"query": query, **_outcome(settings, outcome)} for query, outcome in outcomes],
        **({"answer": cut(answer, _ANSWER_CHARS)} if answer else {}),
    }


def _outcome(settings: Settings, outcome: SearchResult | CallFailed) -> Card:
    if isinstance(outcome, CallFailed):
        return {"failure": explain.failed_call(settings, outcome)}
    return {
        "count": len(outcome.items),
        "posts": outcome.source == "x",
        "degraded": outcome.status == "degraded",
        "engine": outcome.engine or "",
        "notes": notes(outcome),
    }
