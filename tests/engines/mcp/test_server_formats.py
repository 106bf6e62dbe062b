"""What is said to an MCP search tool, and what is read from its reply. The replies are synthetic."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.declaration import Filter, Hit, Query
from echolocate.engines.mcp.arguments import arguments_for, search_tool
from echolocate.engines.mcp.results import found_in
from echolocate.text.urls import host_of


def writer(record, between, head=""):
    return lambda hits: [head + between.join(record.format(n=n, **hit._asdict()) for n, hit in enumerate(hits, 1))]


FORMATS = {
    "tavily": writer("\nTitle: {title}\nID: {n}\nURL: {url}\nContent: {text}", "\n", "Detailed Results:\n"),
    "exa": writer("Title: {title}\nURL: {url}\nPublished: N/A\nAuthor: N/A\nHighlights:\n{text}", "\n\n---\n\n"),
    "perplexity": writer("{n}. **{title}**\n   URL: {url}\n   {text}", "\n\n", "Found 2 search results:\n\n"),
    "searxng": writer("Title: {title}\nDescription: {text}\nURL: {url}\nRelevance Score: 1.000\nEngines: a", "\n\n"),
    "npm-duckduckgo": writer(
        "### {title}\n{text}\n\n🔗 [阅读更多]({url})", "\n\n", "# DuckDuckGo 搜索结果\nq 的搜索结果\n\n---\n\n"
    ),
    "pypi-duckduckgo": writer("{n}. {title}\n   URL: {url}\n   Summary: {text}", "\n\n", "Found 2 search results:\n\n"),
    "markdown": writer("{n}. [{title}]({url})\n   {text}", "\n", "## Results\n\n"),
    "bullets": writer("- **[{title}]({url})**: {text}", "\n"),
    "brave": lambda hits: [json.dumps({"url": hit.url, "title": hit.title, "description": hit.text}) for hit in hits],
    "encoded-twice": lambda hits: [json.dumps(json.dumps([hit._asdict() | {"sources": ["a"]} for hit in hits]))],
    "json": lambda hits: [
        json.dumps(
            {
                "url": "https://search.test/?q=a",
                "images": [{"url": "https://example.com/a.png"}],
                "organic": [{"link": hit.url, "name": hit.title, "snippet": hit.text} for hit in hits],
            }
        )
    ],
}
WORDS = st.lists(
    st.sampled_from(["bat", "蝙蝠", "error", "429", "rate limit", "No results", "a:b"]), min_size=1, max_size=9
)
PHRASES = WORDS.map(" ".join).map("The {}".format)
ASIDES = st.sampled_from(
    ["", "\nSee https://other.test/page too", "\n2. A list", "\nTitle: A label", "\n### A heading"]
)
HITS = st.builds(
    Hit,
    st.from_regex(r"https://example\.com/[a-z]{1,8}(_\(x\))?(\?a=1&b=2)?", fullmatch=True),
    PHRASES,
    st.tuples(PHRASES, ASIDES).map("".join),
    st.none(),
)


@pytest.mark.parametrize("name", FORMATS)
@given(hits=st.lists(HITS, min_size=1, max_size=5))
def test_every_format_reads_back(name, hits):
    if name in ("searxng", "npm-duckduckgo"):  # the URL comes last, so a line that opens a result is one
        hits = [hit._replace(text=hit.text.replace("\nTitle:", "\n").replace("\n###", "\n-")) for hit in hits]
    read = found_in(FORMATS[name](hits), None, False).hits
    assert [(hit.url, hit.title, hit.text.split()) for hit in read] == [(h.url, h.title, h.text.split()) for h in hits]


PIECES = ["Title: ", "URL: ", "1. ", "### ", "- ", "\n", "[a](", ")", "https://a.test/b", "**", "{", '"', "Answer: "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join))
def test_any_text_gives_real_links_or_a_failure(text):
    try:
        hits = found_in([text], None, False).hits
    except Failure:
        return
    assert hits or text.strip() == "[]"
    assert all(host_of(hit.url) and hit.url in text for hit in hits)


def test_answers_dates_and_wrapped_text():
    text = "Answer: See:\n1. https://other.test/\nDetailed Results:\n\nTitle: A\nURL: https://a.test/\nDate: 2026-01-02"
    for found in (found_in([text], None, False), found_in([], {"result": text}, False)):
        assert found.hits == [Hit("https://a.test/", "A", None, "2026-01-02")]
        assert found.summary == "See:\n1. https://other.test/"


def test_prose_is_a_summary_with_its_links():
    found = found_in(["蝙蝠靠回声定位（https://a.test/b）。See [Sonar](https://b.test/)."], None, False)
    assert [(hit.url, hit.title) for hit in found.hits] == [("https://a.test/b", None), ("https://b.test/", "Sonar")]
    assert found.summary.startswith("蝙蝠")


@pytest.mark.parametrize(
    ("text", "data", "failed"),
    [
        ("Detailed Results:\n", None, False),
        ("No search results found. Try again.", None, False),
        ("No web results found", None, True),
        ("Found 0 search results:", {"results": "Found 0 search results:"}, False),
        ('🔍 No results found for "https://a.test/ rate limit"', None, False),
        ('# DuckDuckGo 搜索结果\n没有找到与 "a" 相关的结果。', None, False),
        ("No results were found. This could be due to DuckDuckGo's bot detection", None, False),
        ('{"success": true, "data": {"web": []}}', None, False),
        ("", {"result": []}, False),
    ],
)
def test_known_empty_replies(text, data, failed):
    found = found_in([text], data, failed)
    assert (found.hits, bool(found.uncertainty)) == ([], "bot" in text)


@pytest.mark.parametrize(
    ("text", "failed", "kind"),
    [
        ("Perplexity API error: 429 Too Many Requests", True, Kind.RATE),
        ("Request failed with status code 401", True, Kind.AUTH),
        ("web_search_exa error (402): no", True, Kind.QUOTA),
        ("You've hit Exa's free MCP rate limit. See https://exa.test/keys", False, Kind.RATE),
        ("Please wait.\nRetry after: 30s", False, Kind.RATE),
        ("Get an API key at https://vendor.test/", False, Kind.SERVER),
        ("Search failed, see https://vendor.test/status", False, Kind.SERVER),
        ('{"error": "Invalid API key", "url": "https://vendor.test/", "results": []}', False, Kind.AUTH),
        ("Error: the plan has ended.\n- [Renew](https://vendor.test/)", False, Kind.SERVER),
        ("", True, Kind.SERVER),
        ("", False, Kind.UNREADABLE),
        ("{}", False, Kind.UNREADABLE),
        ('{"results": [{"id": 1}], "items": []}', False, Kind.UNREADABLE),
        ('{"results": [{"url": "https://a.test/cut', False, Kind.UNREADABLE),
        ('<html><a href="https://portal.test/">Wi-Fi</a>', False, Kind.UNREADABLE),
        ("Bats use sound.", False, Kind.UNREADABLE),
        ("[" * 100_000, False, Kind.UNREADABLE),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_neither_is_a_failure(text, failed, kind):
    with pytest.raises(Failure) as caught:
        found_in([text], None, failed)
    assert caught.value.kind is kind


@pytest.mark.parametrize(
    ("tools", "wanted"),
    [
        (["fetch_content", "search"], "search"),
        (["brave_local_search", "brave_web_search", "brave_news_search"], "brave_web_search"),
        (["web_search_advanced_exa", "web_search_exa", "web_fetch_exa"], "web_search_exa"),
        (["tavily_research", "tavily_search"], "tavily_search"),
        (["webSearchPrime"], "webSearchPrime"),
        (["news_search"], "news_search"),
        (["search_a", "search_b"], None),
        (["delete_everything"], None),
    ],
)
def test_the_evident_tool(tools, wanted):
    if wanted:
        assert search_tool(dict.fromkeys(tools), "", "mine") == wanted
    else:
        with pytest.raises(Failure, match=", ".join(tools)):
            search_tool(dict.fromkeys(tools), "", "mine")


STRING, STRINGS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}


@pytest.mark.parametrize(
    ("properties", "required", "asked", "wanted", "missed"),
    [
        ({"term": STRING}, ["term"], {"news": True}, {"term": "a"}, {Filter.NEWS}),
        ({"term": {"title": "Term"}}, ["term"], {}, {"term": "a"}, set()),
        (
            {"objective": STRING, "search_queries": STRINGS, "depth": {"default": 1}},
            ["objective", "search_queries", "depth"],
            {},
            {"objective": "a", "search_queries": ["a"], "depth": 1},
            set(),
        ),
        (
            {"Query": STRING, "site": STRING, "timeRange": {"enum": ["OneDay", "OneWeek"]}},
            [],
            {"sites": ("a.test", "b.test"), "since": date(2026, 1, 1), "period": "week"},
            {"Query": "a", "timeRange": "OneWeek"},
            {Filter.SITES},
        ),
        (
            {"q": STRING, "tbs": STRING, "search_domain_filter": STRINGS, "topic": {"enum": ["general"]}},
            [],
            {"exclude_sites": ("a.test",), "since": date.today(), "news": True},
            {"q": "a", "tbs": "qdr:d", "search_domain_filter": ["-a.test"]},
            {Filter.SINCE, Filter.NEWS},
        ),
    ],
)
def test_arguments_follow_the_schema(properties, required, asked, wanted, missed):
    assert arguments_for({"properties": properties, "required": required}, Query("a", **asked)) == (wanted, missed)


@pytest.mark.parametrize("schema", [{}, {"properties": {"q": STRING, "index": STRING}, "required": ["q", "index"]}])
def test_a_tool_that_a_search_cannot_fill_in(schema):
    with pytest.raises(Failure) as caught:
        arguments_for(schema, Query("a"))
    assert caught.value.kind is Kind.SETUP
