"""Each engine reads the replies that others recorded from its vendor. Skipped where they are absent."""

import pytest

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.declaration import Query, Target
from tests.engines.contract import URL, call_directly
from tests.support.server import Response
from tests.support.shared import outside


def recording(name, status=200):
    return Response(outside(f"engines/captures/{name}").read_bytes(), status)


@pytest.mark.parametrize(
    ("engine", "name", "address_mark"),
    [
        ("tavily", "tavily/search.json", '"url"'),
        ("exa", "exa/search-highlights.json", '"url"'),
        ("exa-free", "exa/keyless-search.sse", r"\nURL: "),
        ("parallel-free", "parallel/keyless-search.trimmed.json", '"url"'),
        ("firecrawl", "firecrawl/search.trimmed.json", '"url"'),
        ("keenable-free", "keenable/search.json", '"url"'),
        ("brave", "brave/web.trimmed.json", '"search_result"'),
        ("searxng", "searxng/search.json", '"url"'),
        ("bocha", "bocha/doc-example-ok.json", '"snippet"'),
    ],
)
async def test_every_result_is_read(server, engine, name, address_mark):
    reply = recording(name)
    found = await call_directly(server, engine, reply, Query("q"))
    assert len(found.hits) == reply.body.decode().count(address_mark) > 0
    assert all(hit.url.startswith("http") and hit.title and hit.text for hit in found.hits)


@pytest.mark.parametrize(
    ("engine", "name", "titles"),
    [
        ("you-free", "you/search.trimmed.sse", ["asyncio", "Python's"]),
        ("anysearch-free", "anysearch/search.json", ["pytest"]),
    ],
)
async def test_titles(server, engine, name, titles):
    found = await call_directly(server, engine, recording(name), Query("q"))
    assert [hit.title.split()[0] for hit in found.hits if hit.text] == titles


async def test_serper(server):
    found = await call_directly(server, "serper", recording("serper/search.example.json"), Query("q"))
    assert found.hits[0][:2] == ("https://www.apple.com/", "Apple")


async def test_brave_news(server):
    [hit] = (await call_directly(server, "brave", recording("brave/news.example.json"), Query("q", news=True))).hits
    assert hit.published == "2026-01-15T14:30:00"


async def test_exa_without_text(server):
    found = await call_directly(server, "exa", recording("exa/search-no-contents.json"), Query("q"))
    assert (len(found.hits), found.hits[0].text, found.cost) == (5, None, 0.005)


async def test_sonar(server):
    found = await call_directly(
        server, "perplexity", recording("perplexity/sonar-chat.json"), Query("q"), model="sonar"
    )
    assert (len(found.hits), found.cost) == (6, 0.00519) and "Ruby" in found.summary


@pytest.mark.parametrize(
    ("engine", "name", "title"),
    [("exa", "exa/contents.json", "A Comprehensive"), ("firecrawl", "firecrawl/scrape.trimmed.json", "Firecrawl")],
)
async def test_pages(server, engine, name, title):
    page = await call_directly(server, engine, recording(name), Target(URL), "read")
    assert page.title.startswith(title) and len(page.markdown) > 300


@pytest.mark.parametrize(
    ("engine", "name", "status", "kind"),
    [
        ("anysearch-free", "anysearch/error-401.json", 401, Kind.DENIED),
        ("anysearch-free", "anysearch/error-400-query.json", 400, Kind.REQUEST),
        ("perplexity", "perplexity/error-401.json", 401, Kind.AUTH),
        ("bocha", "bocha/doc-example-400-no-key.json", 400, Kind.AUTH),
        ("bocha", "bocha/doc-example-400-no-query.json", 400, Kind.REQUEST),
        ("bocha", "bocha/doc-example-401-bad-key.json", 401, Kind.AUTH),
        ("bocha", "bocha/doc-example-403-balance.json", 403, Kind.QUOTA),
        ("bocha", "bocha/doc-example-429-rate.json", 429, Kind.RATE),
    ],
)
async def test_errors(server, engine, name, status, kind):
    with pytest.raises(Failure) as caught:
        await call_directly(server, engine, recording(name, status), Query("q"))
    assert caught.value.kind is kind
