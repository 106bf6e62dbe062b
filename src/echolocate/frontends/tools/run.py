"""Running a tool: its arguments go to the client, and the result becomes text."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, ReadFailed, SearchFailed, UsageError
from echolocate.core.note import Note
from echolocate.core.picture import AS_A_PICTURE, Picture
from echolocate.core.results import Progress, ReadResult, SearchResult
from echolocate.frontends.tools import text
from echolocate.frontends.tools.arguments import checked
from echolocate.frontends.tools.schemas import TOOLS
from echolocate.frontends.tools.text import Budget, Outcome, WordFix
from echolocate.text import coerce

_PASSAGE_CHARS = 5600
_CANNOT_SEE = Note("No picture is sent, because this model takes no images.", "当前模型不支持图片，因此没有发送图片。")
_PICTURES_OFF = Note(
    "No picture is sent, because the user has switched pictures off.", "图片已关闭，因此没有发送图片。"
)


class ToolReply(NamedTuple):
    text: str
    """Complete in itself."""
    results: tuple[SearchResult | ReadResult, ...]
    """For a host's cards and log."""
    truncated: bool = False
    outcomes: tuple[Outcome, ...] = ()
    """Of each query of a search."""
    arguments: Mapping[str, Any] = {}
    """As `checked` gives them."""

    @property
    def pictures(self) -> tuple[Picture, ...]:
        """They follow the text, each under its caption."""
        return tuple(one for result in self.results if isinstance(result, ReadResult) for one in result.pictures)

    @property
    def failures(self) -> tuple[CallFailed, ...]:
        return tuple(outcome for _, outcome in self.outcomes if isinstance(outcome, CallFailed))


class QueriesFailed(SearchFailed):
    """Every query of a search failed. It speaks for the first."""

    def __init__(self, outcomes: Sequence[Outcome], first: CallFailed) -> None:
        super().__init__(*first.args)
        self.outcomes = tuple(outcomes)


async def run_tool(
    client: AsyncClient,
    name: str,
    arguments: object,
    progress: Progress | None = None,
    *,
    timeout_ms: int | None = None,
    ceiling: Budget = text.DEFAULT,
    word_fix: WordFix = text.on_a_terminal,
    sees: bool = True,
) -> ToolReply:
    """Raises an `EcholocateError`, which `text.failure_text` words for the model.

    `ceiling` is the most that the host passes on whole, which bounds `max_chars`.
    `sees` is off if the host knows that its model takes no images.
    """
    if name not in TOOLS:
        raise UsageError(f"There is no tool {name[:40]!r}. {coerce.nearest(name, TOOLS)}")
    settings = client.settings() if TOOLS[name].switch else None  # a web search needs none of them here
    if settings and not settings[TOOLS[name].switch]:
        raise UsageError(f"The user has switched {name} off.")
    given = checked(name, arguments)
    options: dict[str, Any] = given | {"timeout_ms": timeout_ms}
    if settings and name == "read_page":
        why_no_pictures = _PICTURES_OFF if not settings.general["pictures"] else "" if sees else _CANNOT_SEE
        budget = ceiling if "max_chars" in options else text.DEFAULT
        reply = await _read(client, options, budget, progress, why_no_pictures)
    elif name == "x_search":
        reply = _reply([(options["query"], await client.search_x(**options))], word_fix)
    else:
        reply = _reply(await _search(client, options), word_fix)
    return reply._replace(arguments=given)


async def _search(client: AsyncClient, options: dict[str, Any]) -> list[Outcome]:
    queries = options.pop("queries")

    async def search(query: str) -> Outcome:
        try:
            return query, await client.search(query, read_chars=_PASSAGE_CHARS // len(queries), **options)
        except SearchFailed as failure:
            return query, failure

    if len(queries) == 1:
        return [await search(queries[0])]
    tasks = [asyncio.create_task(search(query)) for query in queries]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def _reply(outcomes: Sequence[Outcome], word_fix: WordFix) -> ToolReply:
    results = tuple(result for _, result in outcomes if isinstance(result, SearchResult))
    if not results and isinstance(first := outcomes[0][1], CallFailed):
        raise QueriesFailed(outcomes, first)
    reply, truncated = text.search_text(outcomes, word_fix=word_fix)
    return ToolReply(reply, results, truncated, tuple(outcomes))


async def _read(
    client: AsyncClient, options: dict[str, Any], budget: Budget, progress: Progress | None, why_no_pictures: str
) -> ToolReply:
    # What is around the content (title, notes, map) is usually well under a tenth of the default budget.
    room = Budget(budget.chars - 900, budget.bytes - 2500)
    if "max_chars" in options:
        options["max_chars"] = min(coerce.integer(options["max_chars"], "max_chars", 1), room.chars)
    refusal = (why_no_pictures,) if why_no_pictures and coerce.switch(options.pop("picture", False), "picture") else ()
    try:
        result = await client.read(
            query=options.pop("queries", None), max_bytes=room.bytes, progress=progress, **options
        )
    except ReadFailed as failure:
        failure.remarks += refusal
        failure.fixes = tuple(fix for fix in failure.fixes if fix != AS_A_PICTURE or not why_no_pictures)
        raise
    if result.pictures:
        return ToolReply(text.pictures_text(result), (result,))
    if refusal:
        result = replace(result, warnings=(*result.warnings, *refusal))
    reply = text.page_text(result, budget=budget, sees=not why_no_pictures)
    return ToolReply(reply, (result,), result.focused or result.next_offset is not None)
