"""Reading a reply of the Responses API, which several vendors of models have adopted."""

from __future__ import annotations

from typing import Any, NamedTuple

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.declaration import Hit
from echolocate.engines.kit.replies import dig, hits_in, text_of
from echolocate.text.links import is_citation_mark


class Answer(NamedTuple):
    text: str
    citations: list[Hit]
    """The `url_citation` annotations, each URL once."""
    results: list[Hit]
    """What the searches found, where the vendor lists it."""
    searched: bool
    """Without a search, the text comes from the model's memory."""
    warnings: tuple[str, ...]


def read_answer(body: Any) -> Answer:
    """The answer in a parsed reply. The vendor's own `error` object is the caller's to look for first."""
    if body.get("status") in ("failed", "cancelled"):
        raise Failure(Kind.SERVER, "the model did not finish its answer")
    output = body["output"]
    parts = [part for item in _of_type(output, "message") for part in _of_type(item.get("content"), "output_text")]
    text = "\n\n".join(filter(None, (text_of(part.get("text")) for part in parts))).strip()
    citations = _citations(parts)
    searches = _of_type(output, "search_results")
    results = [
        hit for item in searches for hit in hits_in(item.get("results") or [], text=["snippet"], published=["date"])
    ]
    if not (text or citations or results):
        raise ValueError("the reply holds no answer")
    return Answer(
        text,
        citations,
        results,
        searched=bool(citations or searches) or any(map(_is_search, output)),
        warnings=("The model's answer was cut short.",) if body.get("status") == "incomplete" else (),
    )


def _of_type(items: object, wanted: str) -> list[dict[str, Any]]:
    return [item for item in items if dig(item, "type") == wanted] if isinstance(items, list) else []


def _is_search(item: object) -> bool:
    # xAI reports some of its searches as custom tool calls.
    is_call = dig(item, "type") in ("web_search_call", "x_search_call", "custom_tool_call")
    return is_call and dig(item, "status") != "failed"


def _citations(parts: list[dict[str, Any]]) -> list[Hit]:
    by_url: dict[str, Hit] = {}
    for part in parts:
        for note in _of_type(part.get("annotations"), "url_citation"):
            if url := text_of(note.get("url")):
                title = text_of(note.get("title"))
                title = None if title and is_citation_mark(title) else title
                by_url.setdefault(url, Hit(url, title, text_of(note.get("summary")), note.get("publish_time")))
    return list(by_url.values())
