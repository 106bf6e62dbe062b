"""What dsh's browser draws for a tool call. One null in any of it would fail the whole call."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from echolocate.core.results import Item, ReadResult, Result, SearchResult
from echolocate.frontends.tools.run import ToolReply
from echolocate.text.clean import cut

_SNIPPET_CHARS = 500
_EXCERPT_CHARS = 600
_ANSWER_CHARS = 4000


def card(tool: str, reply: ToolReply) -> dict[str, Any]:
    first = reply.results[0]
    if isinstance(first, ReadResult):
        return _page(first)
    searches = [result for result in reply.results if isinstance(result, SearchResult)]
    listed = {"sources": sources(item for result in searches for item in result.items), "truncated": reply.truncated}
    if tool == "x_search":
        return {**listed, "engine": first.engine or "", "status": first.status, "notes": _notes(first)}
    answer = "\n\n".join(result.summary for result in searches if result.summary)
    return {**listed, **({"answer": cut(answer, _ANSWER_CHARS)} if answer else {})}


def sources(items: Iterable[Item], snippet_chars: int = _SNIPPET_CHARS) -> list[dict[str, str]]:
    """In the shape of dsh's own, each address once."""
    found: dict[str, dict[str, str]] = {}
    for item in items:
        fields = {"title": item.title, "snippet": cut(item.snippet, snippet_chars), "publishedAt": item.published_at}
        found.setdefault(item.url, {"url": item.url, **{name: value for name, value in fields.items() if value}})
    return list(found.values())


def _page(result: ReadResult) -> dict[str, Any]:
    return {
        "url": result.final_url,
        "title": result.title,
        "engine": result.engine or "",
        "totalChars": result.total_chars,
        "offset": result.offset,
        **({} if result.next_offset is None else {"nextOffset": result.next_offset}),
        "focused": result.focused,
        "excerpt": cut(result.content, _EXCERPT_CHARS),
        "notes": _notes(result),
    }


def _notes(result: Result) -> list[str]:
    cached = [] if result.cache_age is None else [f"From the cache, {round(result.cache_age)} s old."]
    return [*result.uncertainty, *result.warnings, *cached]
