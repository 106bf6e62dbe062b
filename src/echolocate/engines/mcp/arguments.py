"""Choosing an MCP server's search tool, and saying a query in the terms of that tool's schema."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from echolocate.engines.kit import (
    Failure,
    Filter,
    Fix,
    Kind,
    Query,
    base_language,
    covering_period,
    date_range,
    day_after,
    is_traditional,
    plain_period,
    unapplied,
)

# Parameters' names, in lower case and with no separators, the likeliest first.
_QUERY = ("query", "q", "searchquery", "queries", "searchqueries", "keyword", "keywords", "objective", "question")
_COUNT = ("maxresults", "numresults", "count", "limit", "num", "topk", "maxnumresults", "numberofresults", "n")
_START = ("startdate", "fromdate", "datefrom", "startpublisheddate", "publishedafter")
_END = ("enddate", "todate", "dateto", "endpublisheddate", "publishedbefore")
_PERIOD = ("timerange", "searchrecencyfilter", "recency", "freshness", "tbs", "timelimit", "period")
_SITES = ("includedomains", "alloweddomains", "searchdomainfilter", "domains", "sites", "site", "domain")
_EXCLUDED = ("excludedomains", "excludeddomains", "blockeddomains", "excludesites")
_COUNTRY = ("country", "countrycode", "gl")
_LANGUAGE = ("language", "searchlang", "lang", "hl")
_TOPIC = ("topic", "category", "categories")
# How a period is written where the schema lists no choices.
_PERIOD_FORMS = {"freshness": "p{letter}", "tbs": "qdr:{letter}", "timelimit": "{letter}"}
_NOT_THE_WEB = {"image", "images", "video", "videos", "news", "local", "place", "code", "docs", "files", "suggestions"}


def search_tool(tools: Mapping[str, object], named: str, server: str) -> str:
    """The tool that the user named, or else the one whose name leaves no doubt."""
    words = {tool: re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool).lower()) for tool in tools}
    searches = [tool for tool in tools if {"search", "websearch"} & {*words[tool]}]
    general = [tool for tool in searches if not _NOT_THE_WEB & {*words[tool]}]
    web = [tool for tool in general if {"web", "websearch"} & {*words[tool]}]
    plain = [tool for tool in web or general if len(words[tool]) == min(len(words[t]) for t in web or general)]
    choices = [tool for tool in tools if tool == named] if named else plain or searches
    if len(choices) == 1:
        return choices[0]
    trouble = f"it has no tool {named!r}" if named else "it is not evident which tool searches the web"
    fix = Fix.set(f"mcp.{server}.tool", "NAME")
    raise Failure(Kind.SETUP, f"{trouble}; its tools are: {', '.join(list(tools)[:40]) or 'none'}", fix=fix)


def arguments_for(schema: Mapping[str, Any], query: Query) -> tuple[dict[str, Any], frozenset[Filter]]:
    """Only what the schema offers, since some servers refuse anything else; and the filters left unsaid."""
    form = _Form(schema)
    _say_text(form, query.text)
    form.put_number(_COUNT, query.count)
    form.put(("textdecorations",), False)
    said_since, said_until = _say_dates(form, query)
    said_sites = form.put_list(_SITES, query.sites)
    said_excluded = form.put_list(_EXCLUDED, query.exclude_sites) or (
        not query.sites and form.put_list(("searchdomainfilter",), [f"-{site}" for site in query.exclude_sites])
    )
    # Where a country is wanted by name, its code would be an error.
    by_name = re.search(r"full (?:\w+ )?name|country name", form.description(_COUNTRY))
    said_region = query.region and not by_name and form.put(_COUNTRY, query.region)
    said_language = query.language and form.put(_LANGUAGE, *_spellings(query))
    said_news = query.news and form.put(_TOPIC, "news")
    return form.completed(), unapplied(
        since=query.since and not said_since,
        until=query.until and not said_until,
        sites=query.sites and not said_sites,
        exclude_sites=query.exclude_sites and not said_excluded,
        region=query.region and not said_region,
        language=query.language and not said_language,
        news=query.news and not said_news,
    )


def _say_text(form: _Form, text: str) -> None:
    offered = [name for name in _QUERY if form.name((name,))]
    # Some tools want both an objective and queries. A tool with one required parameter may call it anything.
    names = [name for name in offered if name in form.required] or offered[:1] or form.required[:1]
    if not [name for name in names if form.put((name,), text) or form.put_list((name,), [text])]:
        raise Failure(Kind.SETUP, "its search tool has no parameter that takes a query")


def _say_dates(form: _Form, query: Query) -> tuple[bool, bool]:
    """Whether the start and the end were said exactly."""
    if plain_period(query) and _say_period(form, query.period):
        return True, False
    since = bool(query.since) and form.put(_START, str(query.since))
    until = bool(query.until) and form.put(_END, str(day_after(query.until)))
    if since or until:
        return since, until
    if (ends := date_range(query)) and "yyyy-mm-ddtoyyyy-mm-dd" in form.description(("freshness",)):
        said = form.put(("freshness",), "{}to{}".format(*ends))
        return said, said
    if period := covering_period(query):
        _say_period(form, period)  # it narrows the search, and the core applies the exact day
    return False, False


def _say_period(form: _Form, period: str) -> bool:
    usual = _PERIOD_FORMS.get(form.name(_PERIOD), period).format(letter=period[0])
    return form.put(_PERIOD, usual, period, f"p{period[0]}", period[0], f"one{period}", f"qdr:{period[0]}")


def _spellings(query: Query) -> tuple[str, ...]:
    other = {"zh": "zh-hant" if is_traditional(query) else "zh-hans", "ja": "jp"}.get(base_language(query), "")
    return query.language, other, base_language(query)


class _Form:
    """A tool's parameters, filled in one at a time with values that their schemas allow."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        self._properties = schema.get("properties") or {}
        self._spelling = {_plain(name): name for name in self._properties}
        self._values: dict[str, Any] = {}
        self.required = [_plain(name) for name in schema.get("required") or () if name in self._properties]

    def name(self, names: Iterable[str]) -> str:
        """The first of `names` that the tool has."""
        return next((name for name in names if name in self._spelling), "")

    def description(self, names: Iterable[str]) -> str:
        return " ".join(str(shape.get("description", "")) for shape in self._shapes(names)).lower()

    def put(self, names: Sequence[str], *spellings: str | bool) -> bool:
        """Sets the first of `spellings` that is allowed."""
        for value in spellings:
            for shape in self._shapes(names):
                if (allowed := _allowed(shape, value)) is not None:
                    return self._set(names, allowed)
        return False

    def put_list(self, names: Sequence[str], values: Sequence[str]) -> bool:
        """All of `values` or none: a part of a list of sites would hide the others."""
        for shape in self._shapes(names):
            if _is(shape, "array") and 0 < len(values) <= shape.get("maxItems", len(values)):
                return self._set(names, list(values))
        return len(values) == 1 and self.put(names, values[0])

    def put_number(self, names: Sequence[str], value: int) -> None:
        for shape in self._shapes(names):
            if _is(shape, "integer") or _is(shape, "number"):
                self._set(names, int(max(shape.get("minimum", value), min(value, shape.get("maximum", value)))))

    def completed(self) -> dict[str, Any]:
        for name in map(self._spelling.__getitem__, self.required):
            if name not in self._values:
                if "default" not in self._properties[name]:
                    raise Failure(Kind.SETUP, f"its search tool requires {name!r}, for which a search has no value")
                self._values[name] = self._properties[name]["default"]
        return self._values

    def _set(self, names: Sequence[str], value: object) -> bool:
        self._values[self._spelling[self.name(names)]] = value
        return True

    def _shapes(self, names: Iterable[str]) -> list[dict[str, Any]]:
        """A parameter's schema, and its alternatives."""
        whole = self._properties.get(self._spelling.get(self.name(names)))
        return [whole, *whole.get("anyOf", ()), *whole.get("oneOf", ())] if isinstance(whole, dict) else []


def _allowed(shape: Mapping[str, Any], value: str | bool) -> object:
    """`value` as `shape` spells it; None if it does not take it."""
    if isinstance(value, bool):
        return value if _is(shape, "boolean") else None
    if choices := [shape["const"]] if "const" in shape else shape.get("enum"):
        return next((choice for choice in choices if str(choice).lower() == value.lower()), None)
    takes_anything = not {"type", "anyOf", "oneOf", "allOf", "$ref"} & shape.keys()
    if not (value and (takes_anything or _is(shape, "string"))):
        return None
    return f"{value}T00:00:00Z" if shape.get("format") == "date-time" else value[: shape.get("maxLength")]


def _is(shape: Mapping[str, Any], kind: str) -> bool:
    declared = shape.get("type")
    return kind in declared if isinstance(declared, list) else declared == kind


def _plain(name: str) -> str:
    return re.sub(r"[_-]", "", name).lower()
