"""From an engine's hits to the items that a caller sees: clean, filtered, merged and honest about the rest. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from echolocate.calls.arguments import SearchRequest
from echolocate.calls.query import is_under
from echolocate.core import note
from echolocate.core.note import Note, is_ours, own
from echolocate.core.results import Item
from echolocate.engines.kit import Engine, Filter, Found, Hit, Query
from echolocate.text.clean import cut, one_line, plain, visible, without_html
from echolocate.text.dates import iso_date
from echolocate.text.language import language_of
from echolocate.text.secrets import Mask
from echolocate.text.urls import MAX_URL, host_of, identity

SNIPPET_CHARS = 1000
"""Beyond this a vendor has sent a page, not a snippet."""
TITLE_CHARS = 300
_MOST_TEXT = 200_000
_FUSION_DAMPING = 60
_LOCAL = frozenset({Filter.SITES, Filter.EXCLUDE_SITES, Filter.SINCE, Filter.UNTIL, Filter.HANDLES})
_TAGGED = "/questions/tagged/"
"""On Stack Exchange's sites. No question's address shows its tags, so only their own search can apply one."""
_NO_TAG = Note(
    "Filter not applied: the tag. Only the site's own search can apply one.",
    "筛选未生效：标签。只有网站自己的搜索才能按标签筛选。",
)
_SUMMARY_UNFILTERED = Note(
    "The summary may draw on results that the filters removed.", "总结可能引用了已被筛掉的结果。"
)


class CleanHits(NamedTuple):
    items: list[Item]
    summary: str
    uncertainty: list[str]
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return {
            "items": [vars(item) for item in self.items],
            "summary": self.summary,
            "uncertainty": list(map(note.to_json, self.uncertainty)),
            "warnings": list(map(note.to_json, self.warnings)),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> CleanHits:
        items = [Item(**{**item, "found_by": tuple(item["found_by"])}) for item in fields["items"]]
        uncertainty, warnings = (list(map(note.from_json, fields[name])) for name in ("uncertainty", "warnings"))
        return cls(items, fields["summary"], uncertainty, warnings)


class ResultOptions(NamedTuple):
    request: SearchRequest
    blocked: tuple[str, ...]
    truncate: int
    mask: Mask
    posts_only: bool = False
    own_site: str = ""
    """The site that the engine searches through that site's own API."""

    def applied_by(self, engine: Engine) -> frozenset[Filter]:
        if self.own_site and engine.site_search:
            return engine.site_search.filters | {Filter.SITES}
        return engine.filters

    def query(self, engine: Engine) -> Query:
        query = self.request.query
        if engine.limits.own_count and not self.request.counted:
            return query._replace(count=engine.limits.own_count)
        return query


def query_for(engine: Engine, options: ResultOptions) -> Query:
    """What to send: within the engine's limits, and with spare results where some will be dropped here."""
    query = options.query(engine)
    blocked = () if query.sites or options.posts_only else options.blocked  # some vendors take only one of the lists
    request = options.request
    by_path = any("/" in site for site in request.sites + request.exclude_sites) and not options.own_site
    drops_some = options.blocked or by_path or (request.filters & _LOCAL) - options.applied_by(engine)
    count = max(query.count * 2, query.count + 5) if drops_some else query.count
    # No vendor filters by path, but its words steer the search to the right part of the site.
    steering = []
    if by_path and len(request.sites) == 1:
        steering = request.sites[0].replace(_TAGGED, "/").split("/")[1:]
    return query._replace(
        text=_fitted(" ".join([query.text, *steering]), engine.limits.max_query),
        sites=(options.own_site,) if options.own_site else query.sites,
        count=min(count, engine.limits.max_count),
        exclude_sites=tuple(dict.fromkeys(query.exclude_sites + blocked)),
    )


def cleaned(found: Found, engine: Engine, options: ResultOptions) -> CleanHits:
    query, mask = options.query(engine), options.mask
    merged = _merged(item for hit in found.hits if (item := _item(hit, options)))
    if found.hits and not merged and not options.posts_only:
        raise ValueError("no result has an http(s) URL")
    kept = [item for item in merged if _passes(item, options)]
    items = [_worded(item, engine, options) for item in kept[: query.count]]

    uncertainty = [_said(text, mask) for text in found.uncertainty]
    lacking = options.request.filters & ((frozenset(Filter) - options.applied_by(engine)) | found.unapplied)
    by_path = not options.own_site and any("/" in site for site in options.request.sites)
    warnings = [
        *(_said(text, mask) for text in found.warnings),
        *_limit_warnings(engine, query, len(items)),
        *_loss_warnings(own(engine.id), len(found.hits), len(merged), len(kept), query.count, by_path),
        *_filter_warnings(own(engine.id), lacking, items, query.count),
        *([_NO_TAG] if by_path and any(_TAGGED in site for site in options.request.sites) else []),
    ]

    summary = _prose(mask.content(str(found.summary or "")[:_MOST_TEXT]), engine)
    if summary and len(kept) < len(merged):
        if items:
            uncertainty.append(_SUMMARY_UNFILTERED)
        else:
            summary = ""
    elif summary and not items:
        what = Note("post", "帖子") if options.posts_only else Note("source", "来源")
        en = "Unsourced: {engine} answered with no {what}, so this may be a model's memory, not evidence."
        zh = "无来源：{engine} 的回答没有附{what}，可能出自模型的记忆，不能作为证据。"
        uncertainty.append(Note(en, zh, engine=own(engine.id), what=what))
    return CleanHits(items, cut(summary, options.truncate) if options.truncate else summary, uncertainty, warnings)


def is_junk(query: str, items: Sequence[Item]) -> bool:
    """No result shares a term with the query. Results in another script cannot be judged, so they pass."""
    from echolocate.text.terms import terms

    wanted = set(terms(query))
    texts = [text for item in items for text in (item.title, item.snippet[:300])]
    if any(wanted.intersection(terms(text)) for text in (*texts, *(item.url for item in items))):
        return False
    return bool(wanted and items) and language_of(query) == language_of(" ".join(texts))


def fused(rankings: Mapping[str, Sequence[Item]]) -> list[Item]:
    """Several engines' lists merged by reciprocal rank; a tie goes to the earlier engine."""
    scores: dict[str, float] = {}
    for items in rankings.values():
        for rank, item in enumerate(items, 1):
            page = identity(item.url)
            scores[page] = scores.get(page, 0) + 1 / (_FUSION_DAMPING + rank)
    merged = _merged(replace(item, found_by=(engine,)) for engine, items in rankings.items() for item in items)
    return sorted(merged, key=lambda item: -scores[identity(item.url)])


def _fitted(text: str, limit: int) -> str:
    """The start of a query, cut between words where there are any."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit * 3 // 4, limit + 1)
    return text[: space if space > 0 else limit]


def _item(hit: Hit, options: ResultOptions) -> Item | None:
    url = options.mask.content(visible(hit.url).strip()) if isinstance(hit.url, str) else ""
    url = re.sub(r"[\s<>\"]", lambda odd: quote(odd[0]), url)
    if not (host := host_of(url)) or len(url) > MAX_URL:
        return None
    published = iso_date(hit.published)
    if options.posts_only:
        from echolocate.text.posts import post_of

        if not (post := post_of(url)):
            return None
        url, host, published = post.url, "x.com", post.date or published
    title, text = (value[:_MOST_TEXT] if isinstance(value, str) else "" for value in (hit.title, hit.text))
    state = hit.state and cut(one_line(options.mask.content(hit.state)), TITLE_CHARS)
    return Item(title, url, text, host, published, state=state or None)


def _merged(items: Iterable[Item]) -> list[Item]:
    """One item for each page, or for each place in a page that comes with a snippet of its own."""
    merged: list[Item] = []
    positions_by_page: dict[str, list[int]] = {}
    for item in items:
        page = identity(item.url)
        page = page.rpartition("/status/")[2] if item.source == "x.com" else page  # the same post under any handle
        positions = positions_by_page.setdefault(page, [])
        same = next((position for position in positions if _repeats(item, merged[position])), None)
        if same is None:
            positions.append(len(merged))
            merged.append(item)
            continue
        first = merged[same]
        merged[same] = replace(
            first,
            title=first.title or item.title,
            snippet=max(first.snippet, item.snippet, key=len),
            published_at=first.published_at or item.published_at,
            state=first.state or item.state,
            found_by=tuple(dict.fromkeys(first.found_by + item.found_by)),
        )
    return merged


def _repeats(item: Item, earlier: Item) -> bool:
    """Of two results for one page: whether merging them leaves each snippet with its own address."""
    return _anchor(item.url) == _anchor(earlier.url) or item.snippet in ("", earlier.snippet)


def _anchor(url: str) -> str:
    """The place that a URL names in its page. What follows `:~:` only highlights text."""
    return unquote(url.partition("#")[2].partition(":~:")[0])


def _passes(item: Item, options: ResultOptions) -> bool:
    query, day = options.request.query, item.published_at
    if day and ((query.since and day < str(query.since)) or (query.until and day > str(query.until))):
        return False
    if options.posts_only:
        author = item.url.split("/")[3].lower()
        return not query.handles or author in ("i", *map(str.lower, query.handles))
    request = options.request
    if not (request.sites or request.exclude_sites or options.blocked):
        return True
    place = item.source + urlsplit(item.url).path
    # A site's API narrows the search itself, and knows that `/pulls` lists `/pull/1`.
    sites = query.sites if options.own_site else [site.partition(_TAGGED)[0] for site in request.sites]
    if sites and not is_under(place, sites):
        return False
    return not is_under(place, request.exclude_sites + options.blocked)


def _worded(item: Item, engine: Engine, options: ResultOptions) -> Item:
    """Only the items that are kept pay for this."""
    title, text = (options.mask.content(plain(raw, engine.html_text)) for raw in (item.title, item.snippet))
    limit = options.truncate or SNIPPET_CHARS
    snippet = one_line(text)
    if len(snippet) > limit:
        from echolocate.excerpt.choose import passages

        snippet = cut(one_line(passages(text, options.request.query.text, limit) or snippet), limit)
    return Item(cut(one_line(title), TITLE_CHARS), item.url, snippet, item.source, item.published_at, state=item.state)


def _prose(answer: str, engine: Engine) -> str:
    """A vendor's answer keeps its lines, its Markdown citations and its code."""
    pieces = "\n".join(answer.splitlines()).split("`")
    pieces[::2] = [without_html(piece, engine.html_text) for piece in pieces[::2]]
    return visible("`".join(pieces)).strip()


def _said(text: str, mask: Mask) -> str:
    return text if is_ours(text) else one_line(mask.message(text))


def _limit_warnings(engine: Engine, query: Query, returned: int) -> Iterator[Note]:
    limits, name = engine.limits, own(engine.id)
    if len(query.text) > limits.max_query:
        en = "{engine} takes {n} characters of a query, so the rest was cut."
        yield Note(en, "{engine} 只接受查询的前 {n} 个字符，其余已截去。", engine=name, n=limits.max_query)
    if query.count > limits.max_count == returned:
        yield Note("{engine} returns at most {n} results.", "{engine} 最多返回 {n} 条结果。", engine=name, n=returned)


def _loss_warnings(engine: Note, sent: int, linked: int, kept: int, wanted: int, by_path: bool) -> Iterator[Note]:
    if sent and not linked:
        en = "{engine} gave {n} result(s) with no link to a post, which are no evidence."
        yield Note(en, "{engine} 的 {n} 条结果没有帖子链接，不能作为证据。", engine=engine, n=sent)
    if by_path and kept < min(linked, wanted):
        en = "{engine} cannot search one path, and {n} of its results fell to the filters. The path may well have more."
        zh = "{engine} 不能只搜索某个路径，其 {n} 条结果被筛掉；该路径下可能还有更多内容。"
        yield Note(en, zh, engine=engine, n=linked - kept)
    elif kept < min(linked, wanted):
        en = "{n} of {engine}'s results fell to the filters or to blockedDomains."
        yield Note(en, "{engine} 的 {n} 条结果被筛选条件或屏蔽站点排除。", engine=engine, n=linked - kept)


def _filter_warnings(engine: Note, lacking: frozenset[Filter], items: Sequence[Item], wanted: int) -> Iterator[Note]:
    """Sites can always be filtered here; dates and authors only where a result shows them."""
    if Filter.SITES in lacking and len(items) < wanted:
        en = (
            "{engine} searched the whole web, and its results were then filtered by site. The sites may well have more."
        )
        yield Note(en, "{engine} 搜索的是全网，结果再按站点筛选；这些站点上可能还有更多内容。", engine=engine)
    if dropped := ", ".join(sorted(lacking - _LOCAL)):
        en = "Filter not applied: {names}. {engine} does not support it."
        yield Note(en, "筛选未生效：{names}。{engine} 不支持。", names=own(dropped), engine=engine)
    dates = ", ".join(sorted(lacking & {Filter.SINCE, Filter.UNTIL}))
    if dates and (undated := sum(item.published_at is None for item in items)):
        en = "Filter not applied to {n} undated result(s): {names}. {engine} cannot apply it exactly."
        zh = "筛选对 {n} 条没有日期的结果未生效：{names}。{engine} 无法精确筛选。"
        yield Note(en, zh, n=undated, names=own(dates), engine=engine)
    if Filter.HANDLES in lacking and any("/i/status/" in item.url for item in items):
        en = "Filter not applied to posts whose author {engine} does not name: handles."
        yield Note(en, "筛选对 {engine} 未注明作者的帖子未生效：handles。", engine=engine)
