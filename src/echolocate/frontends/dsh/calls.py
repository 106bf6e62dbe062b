"""What dsh asks for, done by the client: our three tools, the two providers behind dsh's own, and the settings page."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, ReadFailed
from echolocate.core.failure import Kind
from echolocate.core.results import Result
from echolocate.frontends.dsh import cards
from echolocate.frontends.tools import text
from echolocate.frontends.tools.run import run_tool
from echolocate.frontends.tools.text import Budget
from echolocate.settings.current import Settings
from echolocate.text.clean import cut
from echolocate.text.secrets import without_password

Log = Callable[[str], None]

CEILING = Budget(49_000, 49_000)
"""dsh 0.2 cuts the middle out of a result of 50,000 UTF-16 units, and 0.1 out of one of 50,000 bytes."""
_FRAME_BYTES = 5000
_SNIPPET_CHARS = 700
_SUMMARY_CHARS = 2000
_NO_READ_PAGE = "The user has switched read_page off. For a later section, fetch this URL with its #fragment."


async def run(client: AsyncClient, op: str, arguments: Any, seconds: float, log: Log) -> Any:
    if op == "page":
        from echolocate.frontends.dsh.page import requests

        return await requests.handle(client, arguments)
    try:
        if op == "search":
            return await _search(client, arguments, seconds, log)
        if op == "fetch":
            return await _fetch(client, arguments["url"], seconds, log)
        reply = await run_tool(client, op, arguments, seconds=seconds, ceiling=CEILING)
    except CallFailed as failure:
        _log_failovers([failure], log)
        raise
    _log_failovers([*reply.results, *reply.failures], log)
    return {"text": reply.text, "meta": cards.card(op, reply)}


async def _search(client: AsyncClient, request: dict[str, Any], seconds: float, log: Log) -> dict[str, Any]:
    """dsh shows the model only `content` and the sources, so everything that we have to say goes in the first."""
    settings = client.settings()
    count = min(settings.general["maxResults"], request.get("maxResults") or settings.general["maxResults"])
    result = await client.search(request["query"], max_results=count, timeout_ms=_timeout_ms(settings, seconds))
    _log_failovers([result], log)
    cached = "" if result.cache_age is None else f", cached {round(result.cache_age)} s ago"
    lines = [f"{'Results' if result.items else 'No results'} via {result.engine}{cached}.", *text.notes_of(result)]
    if any(len(item.snippet) > _SNIPPET_CHARS for item in result.items):
        lines.append("Note: Long snippets are cut. Fetch a page for the rest.")
    if result.summary:
        lines.append(f"The engine's own answer: {cut(result.summary, _SUMMARY_CHARS)}")
    return {"content": "\n".join(lines), "sources": cards.sources(result.items, _SNIPPET_CHARS), "truncated": False}


async def _fetch(client: AsyncClient, url: str, seconds: float, log: Log) -> dict[str, Any]:
    settings = client.settings()
    timeout, paging = _timeout_ms(settings, seconds), settings.general["readPageTool"]
    try:
        if paging:
            result = await client.read(url, timeout_ms=timeout)
        else:  # with no tool to ask for the next part, the first is as large as dsh allows
            room = CEILING.bytes - _FRAME_BYTES
            result = await client.read(url, timeout_ms=timeout, max_chars=room, max_bytes=room)
    except ReadFailed as failure:
        # To dsh an error status is an answer. A wall that came with 200 has no status that would tell the truth.
        if not (failure.kind.concerns_page and failure.status and failure.status >= 400):
            raise
        _log_failovers([failure], log)
        return _fetched(without_password(url), failure.status, str(failure), truncated=False)
    _log_failovers([result], log)
    more = result.next_offset is not None
    body = text.page_text(result, text.DEFAULT if paging else Budget(48_000, 48_000), framed=False)
    return _fetched(result.final_url, 200, f"{_NO_READ_PAGE}\n{body}" if more and not paging else body, more)


def _fetched(url: str, status: int, content: str, truncated: bool) -> dict[str, Any]:
    return {"url": url, "statusCode": status, "body": {"kind": "text", "content": content}, "truncated": truncated}


def _timeout_ms(settings: Settings, seconds: float) -> int:
    return max(1, min(int(seconds * 1000), int(settings.general["timeoutMs"])))


def _log_failovers(outcomes: Iterable[Result | CallFailed], log: Log) -> None:
    for outcome in outcomes:
        if isinstance(outcome, CallFailed) and outcome.kind.concerns_page and len(outcome.attempts) == 1:
            continue  # a missing page, say: no engine is at fault and none took over
        sequel = "no engine answered" if isinstance(outcome, CallFailed) else f"{outcome.engine} answered"
        for attempt in outcome.attempts:
            if attempt.kind and attempt.url is None:
                verb = "was too slow" if attempt.kind is Kind.CANCELLED else f"failed ({attempt.kind})"
                log(f"{attempt.engine} {verb}: {attempt.error}; {sequel}")
