"""The arguments of a call, from any front end, checked before anything is spent."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple, TypedDict

from echolocate.calls.query import is_under, site_in, site_operators
from echolocate.core.errors import UsageError
from echolocate.engines.kit.declaration import Filter, Query
from echolocate.text import coerce
from echolocate.text.clean import one_line
from echolocate.text.dates import iso_date
from echolocate.text.language import query_language

MAX_QUERY = 10_000
MAX_RESULTS = 100
MAX_SITES = 100
MAX_HANDLES = 20
MAX_READ = 5
MAX_WORDINGS = 5
MAX_MORE = 100
PERIODS = {"day": 1, "week": 7, "month": 30, "year": 365}


class CallOptions(TypedDict, total=False):
    engine: str | None
    """Binding: no other engine is reached."""
    timeout_ms: int | None
    fresh: bool
    model: str | None
    prompt: str | None
    workdir: str | None


class _Window(CallOptions, total=False):
    max_results: int | None
    since: str | date | None
    until: str | date | None


class SearchOptions(_Window, total=False):
    sites: Sequence[str] | str | None
    exclude_sites: Sequence[str] | str | None
    region: str | None
    language: str | None
    news: bool
    read: int | None
    """Also read this many of the top results."""
    read_chars: int | None
    """The characters that their passages share."""
    allow_private_network: bool
    """For the pages that `read` fetches."""


class XOptions(_Window, total=False):
    handles: Sequence[str] | str | None
    stand_in: bool
    """Let the web answer, marked `degraded`, when X cannot. On by default."""


class ReadOptions(CallOptions, total=False):
    offset: int | None
    more: int | None
    """The next reply of matches, from 1. With no question, a page's headings or a site's pages."""
    max_chars: int | None
    max_bytes: int | None
    """A cap on `content` in UTF-8, for hosts that count that way."""
    picture: bool
    """Give `pictures` in place of text."""
    whole_page: bool
    whole_site: bool
    language: str | None
    allow_private_network: bool


class SearchRequest(NamedTuple):
    query: Query
    filters: frozenset[Filter]
    """Those that the caller asked for; a language that we guessed is not one."""
    counted: bool = False
    """The caller chose the count."""
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    """Both with their paths. `query` has only what a vendor can apply: whole domains."""

    def with_sites(self, sites: tuple[str, ...], excluded: tuple[str, ...]) -> SearchRequest:
        query = self.query._replace(
            sites=tuple(dict.fromkeys(site.partition("/")[0] for site in sites)),
            exclude_sites=tuple(site for site in excluded if "/" not in site),
        )
        filters = self.filters | {name for name in (Filter.SITES, Filter.EXCLUDE_SITES) if getattr(query, name)}
        return self._replace(query=query, filters=filters, sites=sites, exclude_sites=excluded)


def known(options: Mapping[str, Any], declared: type) -> dict[str, Any]:
    """The options that were given a value. A name that the call does not have is refused."""
    for name in options.keys() - declared.__annotations__.keys():
        raise UsageError(f"There is no option {name!r}. {coerce.nearest(name, declared.__annotations__)}")
    return {name: value for name, value in options.items() if value not in (None, "", [], ())}


def text_of(value: object, name: str) -> str:
    value = coerce.text(value, name)
    if len(value) > MAX_QUERY:
        raise UsageError(f"{name} is longer than {MAX_QUERY:,} characters. Give a few words or one sentence.")
    return one_line(value)


def wordings_of(query: object) -> tuple[str, ...]:
    """A question is one wording, or a list of them."""
    given = query if isinstance(query, list | tuple) else [query or ""]
    wordings = tuple(dict.fromkeys(filter(None, (text_of(one, "The query").strip() for one in given))))
    if len(wordings) > MAX_WORDINGS:
        raise UsageError(f"A page takes 1 to {MAX_WORDINGS} queries, not {len(wordings)}. Ask for the rest next.")
    return wordings


def request_of(
    text: object, options: Mapping[str, Any], default_count: int, today: date | None = None
) -> SearchRequest:
    today = today or datetime.now(UTC).date()
    if not (text := text_of(text, "The query")):
        raise UsageError("The query is empty.")
    since, period = _day(options.get("since"), "since", today)
    until, _ = _day(options.get("until"), "until", today)
    if since and until and since > until:
        raise UsageError(f"since ({since}) is after until ({until}), so nothing can match.")
    if since and since > today + timedelta(days=1):  # somewhere it is tomorrow already
        raise UsageError(f"since ({since}) is in the future: today is {today}.")
    query = Query(
        text,
        count=coerce.integer(options.get("max_results", default_count), "max_results", 1, MAX_RESULTS),
        since=since,
        period=period,
        until=until,
        region=_region(options.get("region", "")),
        language=language_code(options.get("language", "")),
        news=coerce.switch(options.get("news", False), "news"),
        handles=_handles(options.get("handles", ())),
        prompt=text_of(options.get("prompt", ""), "The prompt"),
    )
    filters = frozenset(name for name in Filter if getattr(query, name))
    if not query.language:
        query = query._replace(language=query_language(text), language_is_guess=True)
    sites, excluded = (_sites(options.get(name, ()), name) for name in ("sites", "exclude_sites"))
    return SearchRequest(query, filters, "max_results" in options).with_sites(sites, excluded)


def with_site_operators(request: SearchRequest) -> SearchRequest:
    """A web search's request, with the `site:` and `-site:` of its text moved into its filters."""
    query = request.query
    if re.fullmatch(r"(?i)-?site[:：]", query.text):
        raise UsageError("The query is only an empty site filter. Write it like: tides site:example.com")
    typed = site_operators(query.text)
    if not (typed.sites or typed.exclude_sites):
        return request
    if not typed.text:
        raise UsageError("The query only excludes sites. Add the words to search for.")
    # Sites that are given both ways narrow each other. With nothing in common, both must have been meant.
    common = [site for site in typed.sites if is_under(site, request.sites)]
    common += [site for site in request.sites if is_under(site, typed.sites)]
    language = query_language(typed.text) if query.language_is_guess else query.language
    return request._replace(query=query._replace(text=typed.text, language=language)).with_sites(
        _few(common or [*request.sites, *typed.sites], "sites"),
        _few([*request.exclude_sites, *typed.exclude_sites], "exclude_sites"),
    )


def _day(value: object, name: str, today: date) -> tuple[date | None, str]:
    if value is None:
        return None, ""
    text = coerce.word(str(value), name).lower()
    if name == "since" and (period := re.sub(r"^(?:past|last)[ _-]", "", text)) in PERIODS:
        return today - timedelta(days=PERIODS[period]), period
    is_unix_time = text.isdecimal() and len(text) != 8
    is_range = len(re.findall(r"(?<![\d+])(?:19|20)\d\d(?:\d{4})?(?!\d)", text)) > 1
    if not (is_unix_time or is_range) and (day := iso_date(text)):
        return date.fromisoformat(day), ""
    periods = f"{', '.join(PERIODS)} or " if name == "since" else ""
    raise UsageError(f"{name} must be {periods}a date as YYYY-MM-DD, not {text[:40]!r}.")


def _sites(value: object, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(site_in, _few(coerce.words(value, name), name))))


def _few(sites: list[str], name: str) -> tuple[str, ...]:
    if len(set(sites)) > MAX_SITES:
        raise UsageError(f"{name} takes at most {MAX_SITES} sites.")
    return tuple(dict.fromkeys(sites))


def _region(value: object) -> str:
    region = coerce.word(value, "region").upper()
    if not re.fullmatch(r"(?:[A-Z]{2})?", region):
        raise UsageError(f"region must be a two-letter country code such as US or CN, not {region[:40]!r}.")
    return "GB" if region == "UK" else region


def language_code(value: object) -> str:
    text = coerce.word(value, "language").lower().replace("_", "-")
    text = {"zh-hans": "zh-cn", "zh-hant": "zh-tw", "cn": "zh", "jp": "ja"}.get(text, text)
    if not (found := re.fullmatch(r"(?:([a-z]{2,3})(?:-[a-z]{4})?(-[a-z]{2})?)?", text)):
        raise UsageError(f"language must be a code such as en, zh or zh-TW, not {text[:40]!r}.")
    return (found[1] or "") + (found[2] or "").upper()


def _handles(value: object) -> tuple[str, ...]:
    handles = []
    for word in coerce.words(value, "handles"):
        found = re.fullmatch(r"(?ai)(?:(?:https?://)?(?:www\.)?(?:x|twitter)\.com/|from:)?[@＠]?(\w{1,20})/?", word)
        if not found:
            raise UsageError(f"{word[:40]!r} is not an X handle. Give one like @NASA.")
        handles.append(found[1])
    if len(handles) > MAX_HANDLES:
        raise UsageError(f"handles takes at most {MAX_HANDLES}.")
    return tuple(dict.fromkeys(handles))
