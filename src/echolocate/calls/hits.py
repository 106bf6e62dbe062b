"""From an engine's hits to the items that a caller sees: clean, filtered, merged and honest about the rest. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from echolocate.calls.arguments import Request
from echolocate.core.results import Item
from echolocate.engines.kit.declaration import Engine, Filter, Found, Hit, Query
from echolocate.text.clean import cut, one_line, plain, visible, without_html
from echolocate.text.dates import iso_date
from echolocate.text.language import language_of
from echolocate.text.secrets import Mask
from echolocate.text.urls import MAX_URL, host_of, identity, within

SNIPPET_CHARS = 1000
"""Beyond this a vendor has sent a page, not a snippet."""
TITLE_CHARS = 300
_MOST_TEXT = 200_000
_FUSION_DAMPING = 60
_LOCAL = frozenset({Filter.SITES, Filter.EXCLUDE_SITES, Filter.SINCE, Filter.UNTIL, Filter.HANDLES})


class Listing(NamedTuple):
    items: list[Item]
    summary: str
    uncertainty: list[str]
    warnings: list[str]


class ResultOptions(NamedTuple):
    request: Request
    blocked: tuple[str, ...]
    truncate: int
    mask: Mask
    posts_only: bool = False

    def query(self, engine: Engine) -> Query:
        query = self.request.query
        return (
            query._replace(count=engine.limits.own_count)
            if engine.limits.own_count and not self.request.counted
            else query
        )


def query_for(engine: Engine, shaping: ResultOptions) -> Query:
    """What to send: within the engine's limits, and with spare results where some will be dropped here."""
    query = shaping.query(engine)
    blocked = () if query.sites or shaping.posts_only else shaping.blocked  # some vendors take only one of the lists
    thins = shaping.blocked or (shaping.request.filters & _LOCAL) - engine.filters
    return query._replace(
        text=query.text[: engine.limits.max_query],
        count=min(max(query.count * 2, query.count + 5) if thins else query.count, engine.limits.max_count),
        exclude_sites=tuple(dict.fromkeys(query.exclude_sites + blocked)),
    )


def listing_of(found: Found, engine: Engine, shaping: ResultOptions) -> Listing:
    query, mask = shaping.query(engine), shaping.mask
    merged = _merged(item for hit in found.hits if (item := _item(hit, shaping)))
    if found.hits and not merged and not shaping.posts_only:
        raise ValueError("no result has an http(s) URL")
    kept = [item for item in merged if _passes(item, shaping)]
    items = [_worded(item, engine, shaping) for item in kept[: query.count]]

    warnings = [one_line(mask.message(text)) for text in found.warnings]
    uncertainty = [one_line(mask.message(text)) for text in found.uncertainty]
    if found.hits and not merged:
        warnings.append(f"{engine.id} gave {len(found.hits)} result(s) with no link to a post, which are no evidence.")
    if len(query.text) > engine.limits.max_query:
        warnings.append(f"{engine.id} takes {engine.limits.max_query} characters of a query, so the rest was cut.")
    if query.count > engine.limits.max_count == len(items):
        warnings.append(f"{engine.id} returns at most {engine.limits.max_count} results.")
    if len(kept) < min(len(merged), query.count):
        warnings.append(f"{len(merged) - len(kept)} of {engine.id}'s results fell to the filters or to blockedDomains.")
    lacking = shaping.request.filters & ((frozenset(Filter) - engine.filters) | found.unapplied)
    warnings += _filter_warnings(engine.id, lacking, items)

    summary = _prose(mask.content(str(found.summary or "")[:_MOST_TEXT]), engine)
    if summary and len(kept) < len(merged):
        if items:
            uncertainty.append("The summary may draw on results that the filters removed.")
        else:
            summary = ""
    elif summary and not items:
        cites = "no post" if shaping.posts_only else "no source"
        uncertainty.append(
            f"Unsourced: {engine.id} answered with {cites}, so this may be a model's memory, not evidence."
        )
    return Listing(items, cut(summary, shaping.truncate) if shaping.truncate else summary, uncertainty, warnings)


def is_junk(query: str, items: Sequence[Item]) -> bool:
    """No result shares a term with the query. Results in another script cannot be judged, so they pass."""
    from echolocate.text.terms import terms

    text = " ".join(f"{item.title} {item.snippet[:300]}" for item in items)
    if not items or language_of(query) != language_of(text):
        return False
    wanted = set(terms(query))
    return bool(wanted) and wanted.isdisjoint(terms(f"{text} {' '.join(item.url for item in items)}"))


def fused(rankings: Mapping[str, Sequence[Item]]) -> list[Item]:
    """Several engines' lists merged by reciprocal rank; a tie goes to the earlier engine."""
    scores: dict[str, float] = {}
    for items in rankings.values():
        for rank, item in enumerate(items, 1):
            page = identity(item.url)
            scores[page] = scores.get(page, 0) + 1 / (_FUSION_DAMPING + rank)
    merged = _merged(replace(item, found_by=(engine,)) for engine, items in rankings.items() for item in items)
    return sorted(merged, key=lambda item: -scores[identity(item.url)])


def _item(hit: Hit, shaping: ResultOptions) -> Item | None:
    url = shaping.mask.content(visible(hit.url).strip()) if isinstance(hit.url, str) else ""
    url = re.sub(r"[\s<>\"]", lambda odd: quote(odd[0]), url)
    if not (host := host_of(url)) or len(url) > MAX_URL:
        return None
    published = iso_date(hit.published)
    if shaping.posts_only:
        from echolocate.text.posts import post_of

        if not (post := post_of(url)):
            return None
        url, host, published = post.url, "x.com", post.date or published
    title, text = (value[:_MOST_TEXT] if isinstance(value, str) else "" for value in (hit.title, hit.text))
    return Item(title, url, text, host, published)


def _merged(items: Iterable[Item]) -> list[Item]:
    pages: dict[str, Item] = {}
    for item in items:
        page = identity(item.url)
        page = page.rpartition("/status/")[2] if item.source == "x.com" else page  # the same post under any handle
        if first := pages.get(page):
            item = replace(
                first,
                title=first.title or item.title,
                snippet=max(first.snippet, item.snippet, key=len),
                published_at=first.published_at or item.published_at,
                found_by=tuple(dict.fromkeys(first.found_by + item.found_by)),
            )
        pages[page] = item
    return list(pages.values())


def _passes(item: Item, shaping: ResultOptions) -> bool:
    query, day = shaping.request.query, item.published_at
    if day and ((query.since and day < str(query.since)) or (query.until and day > str(query.until))):
        return False
    if shaping.posts_only:
        author = item.url.split("/")[3].lower()
        return not query.handles or author in ("i", *map(str.lower, query.handles))
    if query.sites and not within(item.source, query.sites):
        return False
    return not within(item.source, query.exclude_sites + shaping.blocked)


def _worded(item: Item, engine: Engine, shaping: ResultOptions) -> Item:
    """Only the items that are kept pay for this."""
    title, text = (shaping.mask.content(plain(raw, engine.html_text)) for raw in (item.title, item.snippet))
    limit = shaping.truncate or SNIPPET_CHARS
    snippet = one_line(text)
    if len(snippet) > limit:
        from echolocate.excerpt.focus import passages

        snippet = cut(one_line(passages(text, shaping.request.query.text, limit) or snippet), limit)
    return Item(cut(one_line(title), TITLE_CHARS), item.url, snippet, item.source, item.published_at)


def _prose(answer: str, engine: Engine) -> str:
    """A vendor's answer keeps its lines, its Markdown citations and its code."""
    pieces = "\n".join(answer.splitlines()).split("`")
    pieces[::2] = [without_html(piece, engine.html_text) for piece in pieces[::2]]
    return visible("`".join(pieces)).strip()


def _filter_warnings(engine: str, lacking: frozenset[Filter], items: Sequence[Item]) -> list[str]:
    """Sites can always be filtered here; dates and authors only where a result shows them."""
    warnings = []
    if dropped := sorted(lacking - _LOCAL):
        warnings.append(f"Filter not applied: {', '.join(dropped)}. {engine} does not support it.")
    dates = sorted(lacking & {Filter.SINCE, Filter.UNTIL})
    if dates and (undated := sum(item.published_at is None for item in items)):
        warnings.append(
            f"Filter not applied to {undated} undated result(s): {', '.join(dates)}. {engine} cannot apply it exactly."
        )
    if Filter.HANDLES in lacking and any("/i/status/" in item.url for item in items):
        warnings.append(f"Filter not applied to posts whose author {engine} does not name: handles.")
    return warnings
