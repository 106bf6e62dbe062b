"""What an MCP search tool returned: sources, a known "no results", or a failure."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from echolocate.engines.kit import (
    Failure,
    Found,
    Hit,
    Kind,
    Note,
    dig,
    failure_in,
    host_of,
    kind_in,
    links_in,
    message_in,
    number_of,
    text_of,
)
from echolocate.engines.mcp.text import listed_in

_URL = ("url", "link", "href", "uri", "source_url", "sourceUrl")
_TITLE = ("title", "name", "headline")
_TEXT = ("snippet", "description", "content", "summary", "text", "excerpts", "highlights", "body", "markdown")
_DATE = ("published_date", "publishedDate", "published_at", "datePublished", "publish_date", "date", "page_age")
_RESULT_LISTS = {"results", "result", "web", "data", "items", "organic", "organic_results", "sources", "hits", "value"}
_NOT_RESULTS = re.compile(r"(?i)image|icon|thumbnail|related|suggest|paramet|metadata|paginat|^ads$")
_MAX_DEPTH = 8

_NO_RESULTS = re.compile(
    r"(?i)(?:#[^\n]*\n)?\W{0,8}(?:no (?:\w+ )?results|found 0 |0 results|detailed results:\s*\Z"
    r"|(?:没有|未)(?:找到|搜索到))"
)
_COMPLAINT = re.compile(r"(?i)[^\w#*-]{0,8}(?:[a-z_]+ ){0,2}(?:error|failed|错误|搜索失败) ?[:：(]")
_NOTICE = re.compile(r"(?i)error|fail|错误|失败|api.?key|sign.?up|upgrade|subscri")
_LONGEST_NOTICE = 600
_MAYBE_BLOCKED = Note(
    "The server found nothing, but it says the same when its own search is blocked or times out.",
    "服务器没有找到结果，但它在被拦截或超时时也会这样回答。",
)
_FROM_PROSE = Note(
    "The server answered in prose, so these are the links in its answer.", "服务器以文字作答，这些是回答中的链接。"
)


def found_in(texts: Sequence[str], data: Any, failed: bool) -> Found:
    whole = "\n\n".join(texts).strip()
    if failed:
        if _NO_RESULTS.match(whole) and not kind_in(whole):  # Brave's server reports this as an error
            return Found([])
        status = number_of(dig(data, "status"))
        said = whole or message_in(data) or "the tool failed"
        raise failure_in(f"HTTP {status}: {said}" if status else said, Kind.SERVER)
    parsed = [_parsed(text) for text in texts]
    documents = [document for document in parsed if document is not None]
    for values in ([data], documents):  # the same results often come both ways
        if hits := [hit for value in values for hit in _hits(value)]:
            return Found(hits, text_of(dig(values, 0, "answer")))
    prose = [text for text, document in zip(texts, parsed, strict=True) if document is None]
    return _without_json_hits([data, *documents], "\n\n".join(prose).strip(), whole)


def _without_json_hits(documents: list[Any], prose: str, whole: str) -> Found:
    if error := next(filter(_is_error, documents), None):
        raise failure_in(message_in(error) or "the tool failed", Kind.SERVER)
    # Servers wrap their text in an object of one field to give it as structured content.
    wrapped = (text_of(*value.values()) for value in documents if isinstance(value, dict) and len(value) == 1)
    text = prose or next(filter(None, wrapped), "")
    complains = _COMPLAINT.match(text)
    if not complains and (listed := listed_in(text)).hits:
        return listed
    if _NO_RESULTS.match(text):
        return Found([], uncertainty=[_MAYBE_BLOCKED] if "bot detection" in text else [])
    if complains or (len(text) <= _LONGEST_NOTICE and (kind_in(text) or _NOTICE.search(text))):
        raise failure_in(text, Kind.SERVER)  # Tavily's keyless limit, for one, does not come as an error
    if any(map(_is_empty, documents)):
        return Found([])
    if not text.startswith(("<", "{")) and (links := links_in(text)):
        return Found([Hit(url, title or None) for title, url in links], text, warnings=[_FROM_PROSE])
    raise Failure(Kind.UNREADABLE, "the tool's reply holds neither sources nor a known notice", sample=whole[:2000])


def _parsed(text: str) -> Any:
    """The object or list that `text` is; None for any other text."""
    try:
        value = json.loads(text.strip().removeprefix("```json").removesuffix("```"))
        value = json.loads(value) if isinstance(value, str) else value  # some servers encode it twice
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None


def _is_error(value: object) -> bool:
    return bool(dig(value, "error")) or dig(value, "success") is False


def _hits(value: Any, depth: int = 0) -> Iterator[Hit]:
    if depth > _MAX_DEPTH or _is_error(value):
        return
    if isinstance(value, list):
        for item in value:
            yield from _hits(item, depth + 1)
    elif isinstance(value, dict):
        url = _first_text(value, _URL)
        # An envelope may have a URL too, that of the search itself.
        is_envelope = depth == 0 and any(isinstance(value.get(name), list) for name in _RESULT_LISTS)
        if url and host_of(url) and not is_envelope:
            date = next(filter(None, map(value.get, _DATE)), None)
            yield Hit(url, _first_text(value, _TITLE), _first_text(value, _TEXT), date)
        else:
            yield from _hits([part for name, part in value.items() if not _NOT_RESULTS.search(name)], depth)


def _first_text(item: dict[str, Any], names: Sequence[str]) -> str | None:
    return next(filter(None, (text_of(item.get(name)) for name in names)), None)


def _is_empty(value: Any, depth: int = 0) -> bool:
    """Whether `value` has a list of results, and every such list is empty."""
    if not isinstance(value, dict) or depth > _MAX_DEPTH:
        return bool(value == [])
    parts = [part for name, part in value.items() if name in _RESULT_LISTS and isinstance(part, dict | list)]
    return bool(parts) and all(_is_empty(part, depth + 1) for part in parts)
