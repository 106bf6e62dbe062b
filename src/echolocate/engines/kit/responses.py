"""A model's answer with its sources, and the Responses API in which several vendors give one."""

from __future__ import annotations

from typing import Any, NamedTuple

from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.engines.kit.declaration import Found, Hit
from echolocate.engines.kit.replies import dig, hits_in, text_of
from echolocate.text.links import is_citation_mark, links_in

_CUT_SHORT = Note("The model's answer was cut short.", "模型的回答被截断了。")
_FROM_MEMORY = Note(
    "The model ran no search: it answered from memory, links included.", "模型没有搜索：回答和链接都来自它的记忆。"
)
_OWN_LINKS = Note(
    "The vendor listed no sources. These links are from the model's own text and may be wrong.",
    "服务商未列出来源；这些链接取自模型的回答，可能有误。",
)


class ModelAnswer(NamedTuple):
    text: str
    citations: list[Hit]
    """The `url_citation` annotations, each URL once."""
    results: list[Hit]
    """What the searches found, where the vendor lists it."""
    searched: bool
    """Without a search, the text comes from the model's memory."""
    warnings: tuple[str, ...]


def read_answer(body: Any) -> ModelAnswer:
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
    return ModelAnswer(
        text,
        citations,
        results,
        searched=bool(citations or searches) or any(map(_is_search, output)),
        warnings=(_CUT_SHORT,) if body.get("status") == "incomplete" else (),
    )


def answered(text: str | None, references: list[Hit], searched: bool = True) -> Found:
    """A model's answer with its sources. Where the vendor lists none, they are the links in the text."""
    if references:
        return Found(references, text)
    if not searched:
        return Found([], text, uncertainty=[_FROM_MEMORY])
    hits = [Hit(url, title or None) for title, url in links_in(text or "")]
    return Found(hits, text, uncertainty=[_OWN_LINKS] if hits else ())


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
