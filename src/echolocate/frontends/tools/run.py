"""Running a tool: hosts pass a model's arguments on unchecked, so every check is here or in the client."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, SearchFailed, UsageError
from echolocate.core.results import ReadResult, SearchResult
from echolocate.frontends.tools import text
from echolocate.frontends.tools.schemas import MAX_QUERIES, MAX_RESULTS, TOOLS
from echolocate.frontends.tools.text import Budget
from echolocate.text import coerce

_PASSAGE_CHARS = 5600


class ToolReply(NamedTuple):
    text: str
    """Complete in itself."""
    results: tuple[SearchResult | ReadResult, ...]
    """For a host's cards and log."""
    truncated: bool = False
    failures: tuple[CallFailed, ...] = ()
    """Of those queries that failed while others did not."""


async def run_tool(
    client: AsyncClient, name: str, arguments: object, *, seconds: float | None = None, ceiling: Budget = text.DEFAULT
) -> ToolReply:
    """Raises an `EcholocateError` whose text is meant for the model.

    `seconds` is the host's own deadline. `ceiling` is the most that it passes on whole, which bounds `max_chars`.
    """
    if name not in TOOLS:
        raise UsageError(f"There is no tool {name[:40]!r}. {coerce.nearest(name, TOOLS)}")
    settings = client.settings()
    if TOOLS[name].switch and not settings[TOOLS[name].switch]:
        raise UsageError(f"The user has switched {name} off.")
    options = _checked(name, arguments)
    if seconds is not None:
        options["timeout_ms"] = max(1, min(int(seconds * 1000), settings.general["timeoutMs"]))
    if name == "read_page":
        return await _read(client, options, ceiling if "max_chars" in options else text.DEFAULT)
    if name == "x_search":
        return _reply([(options["query"], await client.search_x(**options))])
    return await _search(client, options)


def _checked(name: str, arguments: object) -> dict[str, Any]:
    schema = TOOLS[name].parameters
    if not isinstance(arguments, Mapping | None):
        raise UsageError(f"The arguments of {name} must be an object.")
    given = {key: value for key, value in (arguments or {}).items() if value not in (None, "", [])}
    if name == "web_search" and "query" in given and "queries" not in given:
        given["queries"] = given.pop("query")  # the name that every other search tool uses
    for key, value in given.items():
        if key not in schema["properties"]:
            raise UsageError(f"{name} has no argument {key[:40]!r}. {coerce.nearest(key, schema['properties'])}")
        if schema["properties"][key]["type"] == "array" and isinstance(value, str):
            given[key] = _as_list(value)
    if (required := schema["required"][0]) not in given:
        raise UsageError(f"{name} needs {required}: {schema['properties'][required]['description']}")
    if "max_results" in given:
        given["max_results"] = coerce.integer(given["max_results"], "max_results", 1, MAX_RESULTS)
    return given


def _as_list(value: str) -> Any:
    """Models send one item without its list, or the list as JSON text."""
    try:
        parsed = json.loads(value) if value.lstrip().startswith("[") else None
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, list) else [value]


async def _search(client: AsyncClient, options: dict[str, Any]) -> ToolReply:
    queries = options.pop("queries")
    if not isinstance(queries, list) or not all(isinstance(query, str) and query.strip() for query in queries):
        raise UsageError('queries must be a list of non-empty strings, such as ["how bats echolocate"].')
    if not 1 <= len(queries := list(dict.fromkeys(query.strip() for query in queries))) <= MAX_QUERIES:
        raise UsageError(f"queries takes 1 to {MAX_QUERIES}, not {len(queries)}. Make another call for the rest.")

    async def search(query: str) -> tuple[str, SearchResult | CallFailed]:
        try:
            return query, await client.search(query, read_chars=_PASSAGE_CHARS // len(queries), **options)
        except SearchFailed as failure:
            return query, failure

    if len(queries) == 1:
        return _reply([await search(queries[0])])
    tasks = [asyncio.create_task(search(query)) for query in queries]
    try:
        return _reply(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()


def _reply(outcomes: list[tuple[str, SearchResult | CallFailed]]) -> ToolReply:
    results = tuple(result for _, result in outcomes if isinstance(result, SearchResult))
    failures = tuple(result for _, result in outcomes if isinstance(result, CallFailed))
    if not results:
        raise failures[0]
    reply, truncated = text.search_text(outcomes)
    return ToolReply(reply, results, truncated, failures)


async def _read(client: AsyncClient, options: dict[str, Any], budget: Budget) -> ToolReply:
    # The frame around the content (title, notes, outline) is usually well under a fifth of the default budget.
    room = Budget(budget.chars - 1900, budget.bytes - 3500)
    if "max_chars" in options:
        options["max_chars"] = min(coerce.integer(options["max_chars"], "max_chars", 1), room.chars)
    result = await client.read(max_bytes=room.bytes, **options)
    return ToolReply(text.page_text(result, budget=budget), (result,), result.focused or result.next_offset is not None)
