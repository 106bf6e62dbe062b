"""Engines that run a model: what it is asked, and its answer as a result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from echolocate.engines.kit.declaration import Found, Hit, Query
from echolocate.text.links import links_in

if TYPE_CHECKING:
    pass


def question(query: Query) -> str:
    """The prompt for a model that has a search tool and no field for filters."""
    lines = (
        "Search the web, then answer briefly in the language of the question and cite your sources.",
        query.sites and f"Use only these sites: {', '.join(query.sites)}.",
        query.since and f"Use only pages published on or after {query.since}.",
        query.until and f"Use only pages published on or before {query.until}.",
        query.news and "Prefer news reports.",
        query.prompt,
        f"Question: {query.text}",
    )
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def answered(text: str | None, references: list[Hit], searched: bool = True) -> Found:
    """A model's answer with its sources. Where the vendor lists none, they are the links in the text."""
    if references:
        return Found(references, text)
    if not searched:
        return Found([], text, uncertainty=["The model ran no search: it answered from memory, links included."])
    hits = [Hit(url, title or None) for title, url in links_in(text or "")]
    doubts = ["The vendor listed no sources. These links are from the model's own text and may be wrong."]
    return Found(hits, text, uncertainty=doubts if hits else ())
