"""The files in which a site lists its pages: llms.txt, the search indexes of Sphinx and MkDocs, and sitemaps."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any, NamedTuple

from echolocate.core.document import Index, Reference
from echolocate.text import markdown
from echolocate.text.urls import parse

MOST_ENTRIES = 60_000
_TAG = re.compile(r"<[^<>]{0,500}>")
_LOCATION = re.compile(r"<loc>\s{0,99}(?:<!\[CDATA\[)?([^<>\s\]]{1,2000})")
_BASE_URL = re.compile(r"^Base URL: {0,9}<?([^\s<>]{1,2000})", re.MULTILINE | re.IGNORECASE)


class Catalogue(NamedTuple):
    """What one index says."""

    references: Sequence[Reference] = ()
    postings: Mapping[str, Sequence[str]] = {}
    """For each stemmed word, the pages that have it."""
    sitemaps: Sequence[str] = ()
    """The sitemaps that an index of sitemaps names."""


def read_index(index: Index, text: str) -> Catalogue:
    """Empty for a file that is not what it should be, such as the page that a site gives for every address."""
    text = text.removeprefix("\ufeff")
    readers = {"llms": _llms, "sitemap": _sitemap, "mkdocs": _mkdocs, "sphinx": _sphinx, "sphinx-folders": _sphinx}
    try:
        return readers[index.kind](index, text)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Catalogue()


def _llms(index: Index, text: str) -> Catalogue:
    if text.lstrip().startswith("<"):
        return Catalogue()
    declared = _BASE_URL.search(text)
    base = _absolute(declared[1].removesuffix("/") + "/", index.url) if declared else index.url
    references, section = [], ""
    for line in text.splitlines()[:MOST_ENTRIES]:
        if line.startswith("##"):
            section = line[:100]
        context = f"{markdown.unlinked(line[:2000])} {section}"
        references += [Reference(link.url, link.text, context) for link in markdown.links(line[:2000], base)]
    return Catalogue(references[:MOST_ENTRIES])


def _sitemap(index: Index, text: str) -> Catalogue:
    urls = [_absolute(unescape(location), index.url) for location in _LOCATION.findall(text)[:MOST_ENTRIES]]
    if "<sitemapindex" in text[:2000]:
        return Catalogue(sitemaps=urls)
    return Catalogue([Reference(url, "") for url in urls])


def _mkdocs(index: Index, text: str) -> Catalogue:
    data = json.loads(text)
    root = _absolute("." if index.url.endswith("/search.json") else "..", index.url)
    return Catalogue(
        [
            Reference(_absolute(entry["location"], root), _plain(entry.get("title")), _plain(entry.get("text")))
            for entry in (data.get("docs") or data["items"])[:MOST_ENTRIES]
        ]
    )


def _sphinx(index: Index, text: str) -> Catalogue:
    data = _script_object(text[text.index("(") + 1 : text.rindex(")")])
    names = data["docnames"][:MOST_ENTRIES]
    if index.kind == "sphinx-folders":
        urls = [_absolute("./" + re.sub(r"(?:^|(?<=/))index/$", "", f"{name}/"), index.url) for name in names]
    else:
        urls = [_absolute(f"./{name}.html", index.url) for name in names]
    references = [Reference(url, _plain(title)) for url, title in zip(urls, data["titles"], strict=False)]
    for table in ("alltitles", "indexentries"):
        for words, places in data.get(table, {}).items():
            references += [Reference(f"{urls[place[0]]}#{place[1]}", words) for place in places]
    postings: dict[str, list[str]] = {}
    for table in ("terms", "titleterms"):
        for word, places in data.get(table, {}).items():
            pages = [urls[place] for place in (places if isinstance(places, list) else [places])]
            postings.setdefault(word, []).extend(pages)
            if table == "titleterms" and "alltitles" not in data:
                references += [Reference(f"{page}#{word}", word) for page in pages]
    return Catalogue(references[:MOST_ENTRIES], postings)


def _script_object(source: str) -> Any:
    """Before version 5, Sphinx wrote its keys without quotes."""
    if not source.startswith('{"'):
        source = re.sub(
            r'"(?:[^"\\]|\\.)*+"?|(?<=[{,])(\w++)(?=:)', lambda one: f'"{one[1]}"' if one[1] else one[0], source
        )
    return json.loads(source)


def _plain(html: str | None) -> str:
    return unescape(_TAG.sub(" ", html or ""))


def _absolute(target: str, base: str) -> str:
    parsed = parse(target, base)
    return parsed.href if parsed else ""
